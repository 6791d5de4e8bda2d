"""What is known of how a table is written, beyond the cells of one column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from .cells import Column, containing
from .spelling import is_missing, number

MARKS = (".", ",")
EVIDENCE_CELLS = 1000


@dataclass(frozen=True, eq=False)
class Conventions:
    columns: Sequence[Column]
    usual_decimal: str | None = "."  # the mark to assume where no cell shows it; None: assume nothing
    decimal: str | None = None  # this and the next are the caller's word
    date_order: str | None = None

    @cached_property
    def marks_shown(self) -> set[str]:
        found = set()
        for column in self.columns:
            if column.is_text and not column.unnamed and column.moments is None:
                sample = [possible_marks(cell) for _, cell in islice(marked_cells(column), EVIDENCE_CELLS)]
                if all(sample):  # a column of words is no evidence
                    found |= {marks[0] for marks in sample if len(marks) == 1}
        return found


def marked_cells(column: Column) -> Iterator[tuple[int, str]]:
    """Block by block, since the first few usually settle the matter."""
    for start in range(0, len(column.cells), EVIDENCE_CELLS):
        block = slice(start, start + EVIDENCE_CELLS)
        marked = containing(column.cells[block], ".") | containing(column.cells[block], ",")
        if column.stored is not None:
            marked &= ~column.stored[block]
        for index in (start + np.flatnonzero(marked)).tolist():
            if not is_missing(column.cells[index]):
                yield index, column.cells[index]


def possible_marks(cell: str) -> list[str]:
    return [mark for mark in MARKS if number(cell, mark) is not None]
