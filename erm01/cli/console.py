"""Messages on stderr, and exit codes. Users' text is never read as terminal codes."""

import sys
from enum import IntEnum

from ..wording import printable


class ExitCode(IntEnum):
    PROVED = 0
    FAILED = 1
    USAGE = 2
    UNPROVED = 3
    INTERRUPTED = 130


def note(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    note(f"warning: {message}")


def complain(message: str) -> None:
    note(f"error: {message}")
