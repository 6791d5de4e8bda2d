"""Messages, tables and exit codes. Users' text is never read as markup or as terminal codes."""

import sys
from collections.abc import Iterable, Iterator, Sequence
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


def rule_lines(heading: str, rule: str) -> Iterator[str]:
    """A rule of one line follows its heading, and a longer one stands under it."""
    if "\n" in rule:
        yield heading
        yield from (f"  {line}" for line in rule.split("\n"))
    else:
        yield f"{heading} {rule}"


class RulesBelow:
    """A rule of several lines fits no cell. It gets a number there, and is printed under the table."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def cell(self, rule: str) -> str:
        if "\n" not in rule:
            return rule
        return f"rule {self._numbers.setdefault(rule, len(self._numbers) + 1)}"

    def print(self) -> None:
        for rule, number in self._numbers.items():
            print(*map(printable, rule_lines(f"rule {number}:", rule)), sep="\n")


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
