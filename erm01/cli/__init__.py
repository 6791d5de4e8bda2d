"""The `erm01` command. `app` lists its subcommands."""

import atexit
import gc
import os
import sys
import threading
from contextlib import suppress

from .console import ExitCode

YOUNG_OBJECTS = 200_000


def main() -> None:
    # Loading numba makes a great many objects and no garbage. Searching them, while they load and
    # again at exit, took a fifth of a short run.
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)
    try:
        from .app import run

        run()
    except KeyboardInterrupt:
        sys.exit(ExitCode.INTERRUPTED)


def program() -> None:
    """`main` in a process of its own, which need not wait for the work that a stop abandoned."""
    try:
        main()
    except SystemExit as stop:
        if threading.active_count() == 1:  # as after --help, which then need not load the solvers' runtime
            raise
        from erm01_solvers.search.control import long_task_is_running

        if not long_task_is_running():
            raise
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                stream.flush()
        os._exit(int(stop.code or 0))
