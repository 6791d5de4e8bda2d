"""From the rows of a text file or a sheet to a table, leaving out what people put around one."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from ...disk.limits import check_shape
from ...errors import InputError
from ..spelling import NO, YES, is_missing, is_number
from ..table import TEXT, Column, Table, shown, warn
from .header import HEAD_ROWS, Row, find_header, is_blank, looks_like_data, trimmed

CHUNK_CELLS = 2**13  # Python's strings take several times the memory of numpy's, so few exist at once
FOOTER_ROWS = 20
DISTINCT_IDS = 10
TOTALS = ("total", "totals", "grand total", "sum", "mean", "average")


class StoredNumber(str):
    """The digits of a cell that the workbook holds as a number."""


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def grid_table(
    rows: Iterator[Row], expected: set[str], *, is_sheet: bool, usual_decimal: str | None
) -> Table:
    """`rows` holds no blank row. In a sheet, a short row is ordinary and a cell may be a stored number."""
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        raise InputError("The file is empty; save or export it again.")
    check_shape(0, max(len(trimmed(cells)) for _, cells in head))
    header = find_header(head, expected)
    if not header.matches and looks_like_data(header.names):
        raise InputError(
            f"Row {head[header.position][0]} holds numbers, not names; add a header row above it."
        )
    for number, cells in head[: header.position]:
        if looks_like_data(cells):
            warn(f"Row {number} holds numbers, but is above the header, and is left out.")
    body = _without_units(head[header.position + 1 :])
    names = _with_unnamed_columns(header.names, body, is_sheet)
    complete = _of_width(_without_footer(chain(body, rows), body), len(names), is_sheet)
    return Table(_columns(names, complete, is_sheet), usual_decimal)


def _without_units(body: list[Row]) -> list[Row]:
    if len(body) < 2:
        return body
    (number, first), (_, second) = body[:2]
    above_numbers = [
        cell.strip() for cell, below in zip(first, second, strict=False) if is_number(below.strip())
    ]
    if not any(map(_may_be_unit, above_numbers)) or any(is_number(cell.strip()) for cell in first):
        return body
    warn(f"Row {number} ({shown(' '.join(first).strip())}) is taken for a row of units, and left out.")
    return body[1:]


def _may_be_unit(cell: str) -> bool:
    return cell == "-" or not (is_missing(cell) or cell.casefold() in YES | NO)


def _with_unnamed_columns(names: list[str], body: list[Row], is_sheet: bool) -> list[str]:
    if is_sheet:
        return names + [""] * (max((len(cells) for _, cells in body), default=0) - len(names))
    return ["", *names] if _has_row_names(len(names), body) else names


def _has_row_names(width: int, body: list[Row]) -> bool:
    """R's write.table gives them no header cell, so every row is one cell longer."""
    if any(len(cells) != width + 1 for _, cells in body) or not any(cells[-1].strip() for _, cells in body):
        return False
    firsts = [cells[0].strip() for _, cells in body]
    if len(set(firsts)) < len(firsts) or any(is_number(cell) and not cell.isdigit() for cell in firsts):
        return False
    if firsts != [str(row + 1) for row in range(len(firsts))] and any(map(is_number, firsts)):
        warn("Each row has one cell more than the header; the first is taken for a row name, and left out.")
    return True


def _without_footer(rows: Iterator[Row], body: list[Row]) -> Iterator[Row]:
    last = deque(islice(rows, FOOTER_ROWS))
    for row in rows:
        yield last.popleft()
        last.append(row)
    footer = []
    while len(last) > 1 and _is_footer(last[-1][1], body):
        footer.append(last.pop())
    yield from last
    for number, cells in reversed(footer):
        warn(f"Row {number} ({shown(' '.join(cells).strip())}) is taken for a note or a total, and left out.")


def _is_footer(cells: list[str], body: list[Row]) -> bool:
    filled = [(position, cell) for position, cell in enumerate(map(str.strip, cells)) if cell]
    position, first = filled[0]
    if first.casefold().rstrip(":") in TOTALS:
        # Below ids or numbers it is a total, but below "good" and "poor", "average" is data.
        above = [row[position].strip() for _, row in body if position < len(row) and row is not cells]
        words = [cell for cell in above if not is_missing(cell) and not is_number(cell)]
        return len(set(words)) == len(words) and first not in words and not 0 < len(words) < DISTINCT_IDS
    is_note = len(filled) == 1 and not is_number(first) and not is_missing(first)
    return is_note and sum(bool(cell.strip()) for cell in body[0][1]) > 1


def _of_width(rows: Iterator[Row], width: int, is_sheet: bool) -> Iterator[Row]:
    for number, cells in rows:
        if len(cells) == width:
            yield number, cells
        elif len(cells) > width and is_blank(cells[width:]):
            yield number, cells[:width]
        elif is_sheet and len(cells) < width:
            yield number, cells + [""] * (width - len(cells))
        elif is_sheet:
            warn(f"Row {number} has a cell to the right of the table, which is left out.")
            yield number, cells[:width]
        elif not _is_comment(cells):
            raise InputError(
                f"Row {number} has {len(cells)} cells, but the header has {width}; give every row one cell "
                "for each column, and put quotes around a cell that holds the separator."
            )


def _is_comment(cells: list[str]) -> bool:
    """Not a broken row whose id is #1001, or whose first cell is #N/A."""
    return cells[0].startswith("#") and not any(is_number(cell.strip()) for cell in cells[1:])


def _columns(names: list[str], rows: Iterator[Row], is_sheet: bool) -> list[Column]:
    numbers, texts, stored = [], [], []
    count = 0
    while chunk := list(islice(rows, CHUNK_CELLS // len(names) + 1)):
        count += len(chunk)
        check_shape(count, len(names))
        numbers.append(np.array([number for number, _ in chunk], dtype=np.int64))
        stripped = list(map(str.strip, chain.from_iterable(cells for _, cells in chunk)))
        texts.append(np.array(stripped, dtype=TEXT).reshape(len(chunk), -1))
        if is_sheet:
            stored.append(
                np.array([[isinstance(cell, StoredNumber) for cell in cells] for _, cells in chunk])
            )
    if not count:
        return []
    row_numbers, text = np.concatenate(numbers), np.concatenate(texts)
    flags = np.concatenate(stored) if is_sheet else None
    return [
        Column(name, text[:, j], row_numbers, None if flags is None else flags[:, j])
        for j, name in enumerate(names)
    ]
