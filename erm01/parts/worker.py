"""What runs on a Dask worker. The scheduler imports this too, so it loads no solver until a part comes."""

import pickle
import threading
from collections import deque
from weakref import WeakKeyDictionary

from erm01_solvers.runtime.cluster import WorkOn
from erm01_solvers.runtime.control import Control, Stopped

from .. import __version__

_opening, _listing = threading.Lock(), threading.Lock()
_sessions: WeakKeyDictionary[Control, str] = WeakKeyDictionary()
_stopped: deque[str] = deque(maxlen=1000)


def heed(session: str, control: Control) -> None:
    """Let `stop` reach this search. Dask cannot end a task that has started."""
    with _listing:
        _sessions[control] = session
        control.interrupted = session in _stopped


def stop(session: str) -> None:
    with _listing:
        _stopped.append(session)
        for control, own in _sessions.items():
            control.interrupted |= own == session


class Parcel:
    """What the parts of a search share. It travels as bytes, and each worker opens it once."""

    def __init__(self, pickled: bytes, version: str) -> None:
        self.pickled, self.version = pickled, version
        self._work_on: WorkOn | None = None

    def __reduce__(self) -> tuple:
        return Parcel, (self.pickled, self.version)

    def open(self) -> None:
        if self.version != __version__:
            raise RuntimeError(f"A worker has erm01 {__version__}, and this machine has {self.version}.")
        with _opening:
            if not self._work_on:
                from erm01_solvers.runtime.jit import load_kernels

                work_on = pickle.loads(self.pickled)
                load_kernels(Control())
                self._work_on = work_on

    def work(self, session: str, part: bytes, budget: int) -> bytes | None:
        """None after a stop."""
        from erm01_solvers.runtime.blas import single_threaded_blas

        self.open()
        assert self._work_on
        heed(session, control := Control())
        try:
            with single_threaded_blas():
                return pickle.dumps(self._work_on(pickle.loads(part), budget, control))
        except Stopped:
            return None
