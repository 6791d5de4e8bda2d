"""The `erm01` command. `commands` lists its subcommands."""

import atexit
import gc
import sys

from .console import ExitCode

YOUNG_OBJECTS = 50_000


def main() -> None:
    # Loading numba makes a great many objects and no garbage. Searching them, while they load and
    # again at exit, took a fifth of a short run.
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)
    try:
        from .commands import run

        run()
    except KeyboardInterrupt:
        sys.exit(ExitCode.INTERRUPTED)
