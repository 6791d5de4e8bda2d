"""Messages, tables and exit codes. Users' text is never read as markup or as terminal codes."""

import sys
from collections.abc import Iterable, Sequence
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


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """On stdout. A terminal folds long cells; a pipe gets one line for each row."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for name in header:
        table.add_column(Text(printable(name)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    if sys.stdout.isatty():
        Console().print(table)
        return
    console = Console(width=10**6, color_system=None)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))
