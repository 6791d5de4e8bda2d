"""The program of a process that compiles the kernels named in its arguments."""

import gc
import os
import signal
import sys
import threading
import time
from importlib import import_module

YOUNG_OBJECTS = 200_000  # numba makes a great many objects, and searching them for garbage is slow
SECONDS_BETWEEN_LOOKS = 0.05


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.set_threshold(YOUNG_OBJECTS)
    # numba imports scipy.linalg only to choose how it convolves, which no kernel does.
    sys.modules["scipy.linalg.cython_blas"] = None  # type: ignore[assignment]
    from .kernels import KERNELS

    for name in sys.argv[1:]:
        import_module(name.rpartition(".")[0])
    wanted = [KERNELS[name] for name in sys.argv[1:]]
    while not all(kernel.load() for kernel in wanted):
        if not any(kernel.advance() for kernel in wanted):
            time.sleep(SECONDS_BETWEEN_LOOKS)
        if any(kernel.is_loaded and not kernel.entry.exists() for kernel in wanted):
            os._exit(1)  # the cache takes nothing, so the parent must compile for itself
    os._exit(0)


def _exit_with_parent() -> None:
    # A poll of the parent's id would fail on Windows, where an orphan goes on naming it.
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
