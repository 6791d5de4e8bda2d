"""The units above a table's rows, and the totals and notes below them. What can be read as data stays."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

import numpy as np

from ...columns.spelling import is_missing, is_number, number
from ...errors import InputError, warn
from ...wording import shown
from ..table import Column
from .header import Row, has_names

FOOTER_ROWS = 20
TOTAL = re.compile(r"(?i)((grand |sub-?)?totals?|sum|mean|average):?")
UNIT = re.compile(
    r"[(\[].*[)\]]|-{3,}|:-+:?|-+:|[%\u2030$\u00a3\u20ac\u00a5#]|\u00b0.*|.*[\u00b2\u00b3]"
    r"|([^\W\d]|%|1|0|10\^\d+)[\w.^ ]* ?/ ?[\w.^/ ]+"  # mg/dL, 1/min, yes/no
    r"|[kcdmn\u00b5\u03bcuMG]?(m\^?[23]?|g|[lL]|s|mol|Pa|Hz|Wh?|V|J|B|bar|cal)"
    r"|hPa|mm ?Hg|[hdKCF]|USD|EUR|GBP|CHF"
    r"|(?i:(sec(ond)?|min(ute)?|h(ou)?r|day|week|month|y(ea)?r|met(er|re)|mile|lb|gram|dollar|euro"
    r"|unit|point)s?|in|inch(es)?|ft|feet|oz|ha|mph|kph|[bpr]pm|ppb|psi|deg(rees?)?( ?[cf])?"
    r"|percent|pct|count|ratio|fraction"
    r"|int(eger)?\d*|float\d*|double|numeric|number|real|continuous|discrete|string|text|bool(ean)?|flag)"
)
NOTE = re.compile(
    r"(?i)[#*\u00a9\u2020]+ ?[^\W\d]+ |\(?\d+ (rows?|records?)\b|[^\W\d][\w ]*:( |$)"
    r"|(sources?|notes?|generated|exported|printed|downloaded|copyright|end of) "
)


def without_units(body: list[Row], names: list[str]) -> list[Row]:
    if len(body) < 2 or has_names(body[0][1], names) or not _are_units(body[0][1], body[1:]):
        return body
    _tell(*body[0], "a row of units")
    return body[1:]


def _are_units(cells: list[str], rows: list[Row]) -> bool:
    """A known unit stands above numbers, and no cell could be a value of its column."""
    found = False
    for position, cell in enumerate(map(str.strip, cells)):
        if is_missing(cell):
            continue
        below = _filled(rows, position)
        if is_number(cell) or cell in below:
            return False
        is_unit, above_numbers = bool(UNIT.fullmatch(cell)), _are_mostly_numbers(below)
        if below and not is_unit and (not above_numbers or any(map(str.isdigit, cell))):
            return False
        found |= is_unit and above_numbers
    return found


def may_be_footer(cells: list[str]) -> bool:
    filled = [cell for cell in map(str.strip, cells) if cell]
    return bool(filled) and (bool(TOTAL.fullmatch(filled[0])) or _is_lone_text(filled))


def without_notes(rows: Iterator[Row], body: list[Row], is_sheet: bool) -> Iterator[Row]:
    last = deque(islice(rows, FOOTER_ROWS))
    for row in rows:
        yield last.popleft()
        last.append(row)
    kept = list(last)
    start = len(kept)
    while start > 1 and _is_lone_text([cell for cell in map(str.strip, kept[start - 1][1]) if cell]):
        start -= 1
    above = [row for row in body if start and row[0] <= kept[start - 1][0]]
    is_apart = False
    yield from kept[:start]
    for index in range(start, len(kept)):
        place, cells = kept[index]
        is_apart |= place > kept[index - 1][0] + 1
        if _is_note(cells, above, is_apart, is_sheet):
            _tell(place, cells, "a note")
        else:
            yield place, cells


def _is_lone_text(filled: list[str]) -> bool:
    return len(filled) == 1 and not is_number(filled[0]) and not is_missing(filled[0])


def _is_note(cells: list[str], above: list[Row], is_apart: bool, is_sheet: bool) -> bool:
    """Of a row with one cell of text, which may also be a record whose other cells are gaps."""
    if all(sum(bool(cell.strip()) for cell in row) < 2 for _, row in above):
        return False
    position, text = next((position, cell) for position, cell in enumerate(map(str.strip, cells)) if cell)
    others, words = _filled(above, position), len(text.split())
    if text in others:
        return False
    if NOTE.match(text) and not any(map(NOTE.match, others)):
        return True
    if words > 1 and not is_sheet and len(cells) < len(above[-1][1]):
        return True
    if TOTAL.fullmatch(text):
        return is_apart or all(map(is_number, others))
    most_words = max((len(other.split()) for other in others), default=0)
    return words > (most_words if is_apart else 2 * most_words + 1)


def without_totals(columns: list[Column]) -> list[Column]:
    count = end = len(columns[0].rows) if columns else 0
    while end > max(1, count - FOOTER_ROWS) and _total_word(columns, end - 1):
        end -= 1
    # A total is of the data above it, which may end with a firm that is called Total.
    while end < count and not _is_total(columns, end):
        end += 1
    if end == count:
        return columns
    kept = np.arange(count) < end
    for index in range(end, count):
        _tell(columns[0].rows[index], [column.cells[index] for column in columns], "a total")
    return [column.keeping(kept) for column in columns]


def _total_word(columns: list[Column], index: int) -> Column | None:
    first = next((column for column in columns if column.cells[index]), None)
    return first if first and TOTAL.fullmatch(first.cells[index]) else None


def _is_total(columns: list[Column], index: int) -> bool:
    """The word stands among numbers, or the row's numbers are the sums or the means of those above."""
    named = _total_word(columns, index)
    assert named
    word, above = named.cells[index], [cell for cell in named.cells[:index].tolist() if not is_missing(cell)]
    if word in above:
        return False
    if all(map(is_number, set(above))):
        return True
    figures = [_Figure(column, index) for column in columns if is_number(column.cells[index])]
    if any(figure.is_sum and figure.is_outside for figure in figures):
        return True
    has_mean = any(figure.is_mean and figure.is_new for figure in figures)
    if len(set(above)) < len(above) and word.casefold() in ("mean", "average") and not has_mean:
        return False  # a category, as below "good" and "poor"
    if figures and all(figure.is_sum or figure.is_mean for figure in figures):
        return True
    if not figures or _is_stale(figures) or (has_mean and 2 * sum(f.is_mean for f in figures) > len(figures)):
        raise InputError(
            f"Row {named.rows[index]} begins with {shown(word)}, and may be a total or a record; "
            "remove the row, or call the record something else."
        )
    return False


class _Figure:
    """How one number of a supposed total compares with the column above it, under either decimal mark."""

    def __init__(self, column: Column, index: int) -> None:
        cell = column.cells[index]
        cells, counts = np.unique(column.cells[:index], return_counts=True)
        self.is_sum = self.is_mean = self.is_outside = False
        self.is_new = cell not in cells
        for mark in ".,":
            values = np.array([number(other, mark) for other in cells.tolist()], dtype=np.float64)
            known, value = np.isfinite(values), number(cell, mark)
            if value is None or not known.any():
                continue
            total = float(values[known] @ counts[known])
            decimals = sum(map(str.isdigit, cell.partition(mark)[2]))
            rounding = 1e-9 * abs(value) + (10.0**-decimals / 2 if decimals else 0)
            self.is_sum |= abs(value - total) <= (max(rounding, 0.5) if abs(value) > 100 else rounding)
            self.is_mean |= abs(value - total / counts[known].sum()) <= rounding
            self.is_outside |= not values[known].min() <= value <= values[known].max()


def _is_stale(figures: list[_Figure]) -> bool:
    """A total of rows that have since changed lies beyond every column, as few records do."""
    return len(figures) > 1 and all(figure.is_outside for figure in figures)


def _filled(rows: list[Row], position: int) -> list[str]:
    cells = (row[position].strip() for _, row in rows if position < len(row))
    return [cell for cell in cells if not is_missing(cell)]


def _are_mostly_numbers(cells: list[str]) -> bool:
    return 2 * sum(map(is_number, cells)) > len(cells)


def _tell(row: int, cells: list[str], kind: str) -> None:
    warn(f"Row {row} ({shown(' '.join(cells).strip())}) is taken for {kind}, and left out.")
