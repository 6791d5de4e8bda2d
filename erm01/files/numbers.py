"""Columns of text as numbers. The decimal mark is found from the cells, and never guessed."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..columns.missing_codes import MissingCodes
from ..columns.spelling import YES, YES_AND_NO, currency, is_missing, is_number, number, starts_with_currency
from ..errors import InputError
from ..wording import listed, option, shown
from .table import Column, Table

MARKS = (".", ",")
EVIDENCE_CELLS = 1000


class NotANumberError(InputError):
    """Its message names the cell. The caller knows the cure."""


class NumberReader:
    def __init__(self, table: Table, decimal: str | None, missing: MissingCodes) -> None:
        self._table = table
        self._decimal = decimal
        self._missing = missing

    def read(self, column: Column) -> Floats:
        """NaN where a value is missing."""
        return self._missing.blanked(self._read(column))

    def _read(self, column: Column) -> Floats:
        if column.numbers is not None:
            return column.numbers.astype(np.float64, copy=False)
        if column.stored is None:
            return self._read_text(column)
        values = np.empty(len(column.cells))
        values[column.stored] = column.cells[column.stored].astype(np.float64)
        values[~column.stored] = self._read_text(column.keeping(~column.stored))
        return values

    def _read_text(self, column: Column) -> Floats:
        mark = self._decimal or self._mark_of(column)
        if (values := _plain_numbers(column.cells, mark)) is not None:
            return values
        cells = column.cells.tolist()
        readings = {
            cell: np.nan if is_missing(cell) or cell in self._missing else number(cell, mark)
            for cell in set(cells)
        }
        if unread := {cell for cell, value in readings.items() if value is None}:
            raise _not_a_number(column, next(i for i, cell in enumerate(cells) if cell in unread), mark)
        values = np.array([readings[cell] for cell in cells], dtype=np.float64)
        _check_percentages(column, self._missing.blanked(values))
        _check_currencies(column, readings)
        return values

    def _mark_of(self, column: Column) -> str:
        """The first cell that only one mark can read decides; else the other columns do."""
        ambiguous = None
        for index, cell in _marked_cells(column):
            marks = _possible_marks(cell)
            if cell in self._missing:
                continue
            if len(marks) == 1:
                return marks[0]
            if marks and ambiguous is None:
                ambiguous = index
        if ambiguous is None:
            return "."
        if len(self._marks_elsewhere) == 1:
            return next(iter(self._marks_elsewhere))
        cell = column.cells[ambiguous]
        # An amount with three decimals is too rare to assume, but $1,250 is plain enough.
        has_point = starts_with_currency(cell) and "," in cell if currency(cell) else "." in cell
        if not self._marks_elsewhere and self._table.usual_decimal and has_point:
            return self._table.usual_decimal
        readings = " or ".join(f"{number(cell, mark):g}" for mark in MARKS)
        cures = " or ".join(option("decimal", mark) for mark in MARKS)
        raise InputError(f"{column.holding(ambiguous)}, which is {readings}; give {cures}")

    @cached_property
    def _marks_elsewhere(self) -> set[str]:
        found = set()
        for column in self._table.columns:
            if column.is_text and not column.unnamed:
                sample = [_possible_marks(cell) for _, cell in islice(_marked_cells(column), EVIDENCE_CELLS)]
                if all(sample):  # a column of words is no evidence
                    found |= {marks[0] for marks in sample if len(marks) == 1}
        return found


def yes_or_no(column: Column, missing: MissingCodes) -> Floats | None:
    """1, 0 and NaN for a column of yes/no or TRUE/FALSE; None for any other."""
    if not column.is_text:
        return None
    cells = column.cells.tolist()
    words = {cell: cell.casefold() for cell in set(cells) if not is_missing(cell) and cell not in missing}
    distinct = set(words.values())
    if not any(distinct <= set(pair) for pair in YES_AND_NO):
        return None
    readings = {cell: float(word in YES) for cell, word in words.items()}
    return np.array([readings.get(cell, np.nan) for cell in cells])


def containing(cells: np.ndarray, character: str) -> Flags:
    return np.strings.find(cells, character) >= 0


def _plain_numbers(cells: np.ndarray, mark: str) -> Floats | None:
    """The quick way, for what Python's `float` reads. That includes 1_000, which people mean as a code."""
    if containing(cells, "_").any() or (mark == "," and containing(cells, ".").any()):
        return None
    if mark == ",":
        cells = np.strings.replace(cells, ",", ".")
    filled = (cells != "") & (cells != "NA")
    values = np.full(len(cells), np.nan)
    try:
        with np.errstate(over="ignore", under="ignore"):
            values[filled] = (cells if filled.all() else cells[filled]).astype(np.float64)
    except ValueError:
        return None
    return values


def _marked_cells(column: Column) -> Iterator[tuple[int, str]]:
    """Block by block, since the first few usually settle the matter."""
    for start in range(0, len(column.cells), EVIDENCE_CELLS):
        block = slice(start, start + EVIDENCE_CELLS)
        marked = containing(column.cells[block], ".") | containing(column.cells[block], ",")
        if column.stored is not None:
            marked &= ~column.stored[block]
        for index in (start + np.flatnonzero(marked)).tolist():
            if not is_missing(column.cells[index]):
                yield index, column.cells[index]


def _possible_marks(cell: str) -> list[str]:
    return [mark for mark in MARKS if number(cell, mark) is not None]


def _not_a_number(column: Column, index: int, mark: str) -> InputError:
    if is_number(column.cells[index]):
        return InputError(
            f"{column.holding(index)}, but the decimal mark is {shown(mark)}; use one mark throughout."
        )
    return NotANumberError(f"{column.holding(index)}, not a number")


def _check_percentages(column: Column, values: Floats) -> None:
    percent = containing(column.cells, "%")
    if percent.any() and (bare := ~percent & (np.abs(values) > 1)).any():
        raise InputError(f"{column.holding(bare.argmax())} among percentages; write % on all or on none.")


def _check_currencies(column: Column, cells: Iterable[str]) -> None:
    if len(signs := sorted(set(filter(None, map(currency, cells))))) > 1:
        raise InputError(f"Column {column.name!r} mixes the currencies {listed(signs)}; convert it to one.")
