"""The one renderer: records to stdout, for people, as JSON or as CSV."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from ..disk.outputs import write_csv
from ..files.records import Record
from ..wording import printable

NAME_WIDTH = 12


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


class Table(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]


class Fact(NamedTuple):
    """A name, and beside it a value of one line or several."""

    name: str
    value: str


Block = str | Table | Fact


@dataclass(frozen=True, kw_only=True)
class View:
    """How a command shows its records. As JSON, each is a line of its own."""

    sheet: Callable[[list[Record]], Table]  # as CSV
    page: Callable[[Record], Iterable[Block]] = lambda _: ()  # for people, as soon as a record is known
    summary: Callable[[list[Record]], Iterable[Block]] = lambda _: ()  # for people, at the end

    def show(self, record: Record, output: Format) -> None:
        if output == Format.JSON:
            print(json.dumps(record), flush=True)
        elif output == Format.TABLE and record.get("status") != "error":  # which stderr has told of
            print_blocks(self.page(record))

    def finish(self, records: list[Record], output: Format) -> None:
        if output == Format.CSV:
            print_rows(self.sheet(records), output)
        elif output == Format.TABLE:
            print_blocks(self.summary(records))

    def render(self, record: Record, output: Format) -> None:
        """For a command that has only one."""
        self.show(record, output)
        self.finish([record], output)


def print_rows(table: Table, output: Format) -> None:
    """A table that is the whole output. As JSON, each row is an object."""
    if output == Format.CSV:
        write_csv(sys.stdout, *table)
    elif output == Format.JSON:
        sys.stdout.writelines(
            json.dumps(dict(zip(table.header, row, strict=True))) + "\n" for row in table.rows
        )
    else:
        _print_table(table)
    sys.stdout.flush()


def print_blocks(blocks: Iterable[Block]) -> None:
    for block in blocks:
        if isinstance(block, Table):
            _print_table(block)
        elif isinstance(block, Fact):
            for place, line in enumerate(block.value.split("\n")):
                print(f"{'' if place else block.name:<{NAME_WIDTH}} {printable(line)}")
        else:
            print(printable(block))
    sys.stdout.flush()


def rule_lines(heading: str, rule: str) -> Iterator[str]:
    """A rule of one line follows its heading, and a longer one stands under it."""
    if "\n" in rule:
        yield heading
        yield from (f"  {line}" for line in rule.split("\n"))
    else:
        yield f"{heading} {rule}"


def _print_table(table: Table) -> None:
    """A rule of several lines fits no cell. It gets a number there, and is printed under the table."""
    rules: dict[str, int] = {}

    def cell(name: str, value: Any) -> str:
        text = "" if value is None else str(value)
        is_long_rule = name == "rule" and "\n" in text
        return f"rule {rules.setdefault(text, len(rules) + 1)}" if is_long_rule else printable(text)

    _print_aligned(
        [list(map(printable, table.header)), *(list(map(cell, table.header, row)) for row in table.rows)]
    )
    for rule, number in rules.items():
        print_blocks(rule_lines(f"rule {number}:", rule))


def _print_aligned(rows: list[list[str]]) -> None:
    """A terminal folds the cells of a table that is too wide; a pipe gets one line for each row."""
    cell_len: Callable[[str], int] = len
    if not all(text.isascii() for row in rows for text in row):
        from rich import cells  # which would slow every solve

        cell_len = cells.cell_len
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    if sys.stdout.isatty() and sum(widths) + 2 * (len(widths) - 1) > shutil.get_terminal_size().columns:
        _print_folded(rows)
        return
    for row in rows:
        padded = (text + " " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True))
        print("  ".join(padded).rstrip())


def _print_folded(rows: list[list[str]]) -> None:
    from rich import console, table, text

    folded = table.Table(box=None, pad_edge=False)
    for name in rows[0]:
        folded.add_column(text.Text(name), overflow="fold")
    for row in rows[1:]:
        folded.add_row(*map(text.Text, row))
    console.Console().print(folded)
