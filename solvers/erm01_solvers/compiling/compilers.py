"""Processes that compile kernels into the cache. In one process, numba uses one core."""

import atexit
import os
import subprocess
import sys
import threading
from contextlib import suppress

from . import clock
from .cache import writable_folder

MOST_COMPILERS = 8  # each takes about half a gigabyte, and more would only wait for the longest kernel
_WORK = f"from {__package__}.compiler_process import main; main()"


class Compilers:
    def __init__(self) -> None:
        self._running: set[subprocess.Popen] = set()
        self._finished: set[str] = set()
        self._have_failed = False
        self._owner = os.getpid()
        atexit.register(self.stop)

    @property
    def count(self) -> int:
        return len(self._running)

    def grow_to(self, count: int, kernels: list[str]) -> None:
        """They take the kernels in this order, each the next that no other process has taken."""
        # One that is finished and still wanted is no use here, as where the source has changed since.
        kernels = [kernel for kernel in kernels if kernel not in self._finished]
        try:
            while not self._have_failed and self.count < min(count, len(kernels), MOST_COMPILERS):
                self._start(kernels)
        except (OSError, RuntimeError):
            self._have_failed = True
            self.stop()

    def stop(self) -> None:
        """What they have finished stays in the cache."""
        while self._running and self._owner == os.getpid():
            with suppress(KeyError):
                process = self._running.pop()
                process.kill()
                process.wait()

    def _start(self, kernels: list[str]) -> None:
        writable_folder()
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _WORK, *kernels],
            stdin=subprocess.PIPE,  # it ends when this closes, however this process dies
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
        )
        self._running.add(process)
        threading.Thread(target=self._watch, args=(process, kernels), daemon=True).start()

    def _watch(self, process: subprocess.Popen, kernels: list[str]) -> None:
        with clock.paused(), process:  # it takes a core from the search
            if not process.wait():
                self._finished.update(kernels)
            elif process in self._running:
                self._have_failed = True
            self._running.discard(process)
