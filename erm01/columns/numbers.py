"""Cells as numbers. The decimal mark and the unit are found from the cells, and held to the model's."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..errors import InputError
from ..wording import listed, option, shown
from .cells import Column, containing
from .codes import Seen
from .conventions import MARKS, Conventions, marked_cells, possible_marks
from .missing_codes import MissingCodes
from .scales import PERCENT, Quantity
from .spelling import YES, YES_AND_NO, currency, is_missing, is_number, number, starts_with_currency

PADDED = re.compile(r"0\d{2,}([.,]\d+)?")  # two digits, as in 07, are more often an hour or a month
HEAD_CELLS = 100
REACH = 10  # two readings of 1.234 differ a thousandfold, and those of 12% a hundredfold
SAME_CURRENCY = {"EUR": "\u20ac", "GBP": "\u00a3", "USD": "$", "US$": "$", "kr.": "kr"}


class NotANumberError(InputError):
    """Its message names the cell. The caller knows the cure."""


class Trained(NamedTuple):
    """What a model knows of a column."""

    scale: Quantity = Quantity()
    seen: Seen | None = None

    def could_hold(self, sizes: Iterable[float]) -> bool:
        if not self.seen:
            return True
        least, most = max(self.seen.low, 0) / REACH, self.seen.largest * REACH
        return all(least <= abs(size) <= most for size in sizes)


UNTRAINED = Trained()


def read_numbers(
    column: Column, conventions: Conventions, missing: MissingCodes, trained: Trained = UNTRAINED
) -> tuple[Floats, Quantity]:
    """NaN where a value is missing."""
    if column.moments is not None:
        raise NotANumberError(f"{column.holding(np.isnat(column.moments).argmin())}, not a number")
    mark: Any
    percent, unit = np.zeros(len(column.rows), dtype=bool), ""
    if column.numbers is not None and (
        not column.mark or conventions.decimal or trained.scale.decimal in (None, column.mark)
    ):
        values = column.numbers.astype(np.float64, copy=False)
        is_shown = column.mark and (conventions.decimal or _has_fractions(values))
        mark = column.mark if is_shown else None
    else:
        _refuse_first_word(column, missing)
        mark = conventions.decimal or _mark_of(column, conventions, missing, trained)
        stored = percent.copy() if column.stored is None else column.stored
        values = np.empty(len(column.rows))
        values[stored] = column.cells[stored].astype(np.float64)
        written = column.keeping(~stored)
        if (plain := _plain_numbers(written.cells, mark or ".")) is not None:
            values[~stored] = plain
        else:
            values[~stored], unit = _spelled_numbers(written, mark or ".", missing)
            percent = containing(column.cells, PERCENT)
    values = missing.blanked(values)
    if column.percent is not None:
        percent = percent | column.percent
    if percent.any() and (percent := percent & ~np.isnan(values)).any():
        if (bare := ~percent & (np.abs(values) > 1)).any():
            raise InputError(f"{column.holding(bare.argmax())} among percentages; write % on all or on none.")
        unit = PERCENT
    if trained.seen and trained.scale.unit not in (None, unit):
        _check_unit(column, values, unit, trained.scale, trained.seen)
    return values, Quantity(mark, unit)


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


def padded_code(column: Column, values: Floats) -> int | None:
    """The first row that holds a code such as 01007, which no one writes for a measurement.

    Only a column of one width is searched beyond its first rows, since making its text again is slow.
    """
    if not column.is_text:
        return None
    if _is_of_one_width(values):
        cells = column.cells
    elif column.plain is None:
        cells = column.cells[:HEAD_CELLS]
    else:  # a parser leaves such first rows as text
        return None
    rows = np.flatnonzero(np.strings.startswith(cells, "0") & (values[: len(cells)] >= 1))
    return next((row for row in rows.tolist() if PADDED.fullmatch(cells[row])), None)


def _is_of_one_width(values: Floats) -> bool:
    """In its first rows, with smaller values later."""
    head = values[:HEAD_CELLS][values[:HEAD_CELLS] >= 0]
    widths = {len(f"{value:.0f}") for value in np.floor(head).tolist()}
    return len(widths) == 1 and min(widths) > 2 and bool((values < 10.0 ** (min(*widths, 99) - 1)).any())


def _has_fractions(values: Floats) -> bool:
    return any((part > np.floor(part)).any() for part in (values[:HEAD_CELLS], values))


def _refuse_first_word(column: Column, missing: MissingCodes) -> None:
    """A column of words shows itself at once, and is spared the search for its decimal mark."""
    for row, cell in enumerate(column.cells[:HEAD_CELLS].tolist()):
        if not (is_missing(cell) or cell in missing or is_number(cell) or cell[1:].casefold() == "nan"):
            raise NotANumberError(f"{column.holding(row)}, not a number")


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


def _spelled_numbers(column: Column, mark: str, missing: MissingCodes) -> tuple[Floats, str]:
    """With their currency, if they have one."""
    cells = column.cells.tolist()
    readings: dict[str, float] = {}
    for cell in dict.fromkeys(cells):
        if (value := np.nan if is_missing(cell) or cell in missing else number(cell, mark)) is None:
            finding = column.holding(cells.index(cell))
            if is_number(cell):
                raise InputError(
                    f"{finding}, but the decimal mark is {shown(mark)}; use one mark throughout."
                )
            raise NotANumberError(f"{finding}, not a number")
        readings[cell] = value
    signs = sorted({SAME_CURRENCY.get(sign, sign) for sign in map(currency, readings) if sign})
    if len(signs) > 1:
        raise InputError(f"Column {column.name!r} mixes the currencies {listed(signs)}; convert it to one.")
    return np.array([readings[cell] for cell in cells], dtype=np.float64), "".join(signs)


def _mark_of(column: Column, conventions: Conventions, missing: MissingCodes, trained: Trained) -> str | None:
    """The first cell that only one mark can read decides; else the model does, or the other columns."""
    kept, own = trained.scale.decimal, None
    ambiguous: dict[str, int] = {}
    for index, cell in marked_cells(column):
        marks = [] if cell in ambiguous or cell in missing else possible_marks(cell)
        if len(marks) == 1:
            own = own or marks[0]
            if kept in (None, own):
                return own
        elif marks and number(cell, ".") != number(cell, ","):
            ambiguous[cell] = index
    if not ambiguous:
        return own
    fitting = [mark for mark in MARKS if trained.could_hold(number(cell, mark) or 0 for cell in ambiguous)]
    cell, index = next(iter(ambiguous.items()))
    shown_by = own or (min(conventions.marks_shown) if len(conventions.marks_shown) == 1 else None)
    if kept and shown_by not in (None, kept):  # only the sizes of the training values can settle that
        mark = shown_by if fitting == [shown_by] else kept if fitting == [kept] and not own else None
    else:
        mark = kept or shown_by or _assumed_mark(cell, conventions)
    if mark and (mark in fitting or not fitting or shown_by):
        return mark
    readings = " or ".join(f"{number(cell, mark):g}" for mark in MARKS)
    cures = " or ".join(option("decimal", mark) for mark in MARKS)
    raise InputError(
        f"{column.holding(index)}, which is {readings}"
        + f" (the training rows had the decimal mark {kept!r})" * bool(kept)
        + (f"; give {cures}" if column.in_file else "; convert the column to numbers.")
    )


def _assumed_mark(cell: str, conventions: Conventions) -> str | None:
    # An amount with three decimals is too rare to assume, but $1,250 is plain enough.
    has_point = starts_with_currency(cell) and "," in cell if currency(cell) else "." in cell
    return conventions.usual_decimal if has_point and not conventions.marks_shown else None


def _check_unit(column: Column, values: Floats, unit: str, scale: Quantity, seen: Seen) -> None:
    """A currency may come or go, since that leaves the number as it is. A percent sign does not."""
    sizes = np.nan_to_num(np.abs(values))
    if not sizes.any() or (PERCENT not in (unit, scale.unit) and not (unit and scale.unit)):
        return
    if unit == PERCENT and not scale.unit and seen.largest / REACH <= sizes.max() and seen.largest <= 1:
        return  # the training rows held fractions
    if not unit and _are_fractions(column, sizes, seen):
        return
    cure = f"write this column as they did, such as {scale.text(seen.high)}"
    had = f"were in {scale.unit}" if scale.unit else "had no unit"
    raise InputError(f"{column.holding((sizes > 0).argmax())}, but the training rows {had}; {cure}.")


def _are_fractions(column: Column, sizes: Floats, seen: Seen) -> bool:
    """A data frame holds a spreadsheet's percentages so. In text, 0.5 may as well have lost its % sign."""
    stored: Flags | bool = (
        column.stored if column.stored is not None else not column.mark and column.numbers is not None
    )
    are_like_them = sizes.max() <= 2 * seen.largest and (seen.largest >= 1 or (sizes % 1).any())
    return bool(np.all(stored | (sizes == 0)) and are_like_them)
