"""What runs on a Dask worker or its scheduler. It loads no solver until a part comes."""

import pickle
import threading
from collections import deque
from io import BytesIO
from typing import Any
from weakref import WeakKeyDictionary

from erm01_solvers.search.cluster import WorkOn
from erm01_solvers.search.control import Control, Stopped

_opening, _listing = threading.Lock(), threading.Lock()
_sessions: WeakKeyDictionary[Control, str] = WeakKeyDictionary()
_stopped: deque[str] = deque(maxlen=1000)
_opened: WeakKeyDictionary[BytesIO, WorkOn] = WeakKeyDictionary()


async def offer(resource: str, dask_worker: Any) -> None:
    """Let each of this worker's threads take tasks that require the resource."""
    if resource not in dask_worker.state.total_resources:
        await dask_worker.set_resources(**{resource: dask_worker.state.nthreads})


def schedule_waiting_tasks(address: str, dask_scheduler: Any) -> None:
    """Dask does this when a worker joins, but not when it gains a resource."""
    if joined := dask_scheduler.workers.get(address):
        runnable = dask_scheduler.bulk_schedule_unrunnable_after_adding_worker(joined)
        dask_scheduler.transitions(runnable, stimulus_id=f"erm01-admitted-{address}")


def register_for_cancellation(session: str, control: Control) -> None:
    """Let `stop` reach this search. Dask cannot end a task that has started."""
    with _listing:
        _sessions[control] = session
        control.interrupted = session in _stopped


def stop(session: str) -> None:
    with _listing:
        _stopped.append(session)
        for control, own in _sessions.items():
            control.interrupted |= own == session


def open_parcel(parcel: BytesIO) -> None:
    """A parcel is what the parts of a search share, pickled. Each worker opens it once.

    It is of no class of ours, since a worker that retires may hand its data to one that lacks erm01.
    """
    with _opening:
        if parcel not in _opened:
            from erm01_solvers.compiling.kernels import compile_kernels

            work_on = pickle.loads(parcel.getvalue())
            compile_kernels(Control())
            _opened[parcel] = work_on


def run_part(parcel: BytesIO, session: str, part: bytes, budget: int) -> bytes | None:
    """None after a stop."""
    from erm01_solvers.search.blas import single_threaded_blas

    open_parcel(parcel)
    register_for_cancellation(session, control := Control())
    try:
        with single_threaded_blas():
            return pickle.dumps(_opened[parcel](pickle.loads(part), budget, control))
    except Stopped:
        return None
