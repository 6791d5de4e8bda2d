"""From the rows of a text file or a sheet to a table, leaving out what people put around one."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from ...errors import InputError
from ..limits import check_shape
from ..spelling import NO, YES, is_missing, is_number
from ..table import TEXT, Column, Table, shown, warn
from .header import HEAD_ROWS, Row, find_header, is_blank, looks_like_data, trimmed

CHUNK_CELLS = 2**16  # Python's strings take several times the memory of numpy's, so few exist at once
FOOTER_ROWS = 20
TOTALS = ("total", "totals", "grand total", "sum", "mean", "average")


class StoredNumber(str):
    """The digits of a cell that the workbook holds as a number."""


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if not is_blank(row[1]))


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
    words = [cell for cell in above_numbers if not is_missing(cell) and cell.casefold() not in YES | NO]
    if not words or any(is_number(cell.strip()) for cell in first):
        return body
    warn(f"Row {number} holds words such as {shown(words[0])} above numbers, so it is left out as units.")
    return body[1:]


def _with_unnamed_columns(names: list[str], body: list[Row], is_sheet: bool) -> list[str]:
    if is_sheet:
        return names + [""] * (max((len(cells) for _, cells in body), default=0) - len(names))
    # R's write.table gives the row names no header cell.
    if (
        body
        and all(len(cells) == len(names) + 1 for _, cells in body)
        and any(c[-1].strip() for _, c in body)
    ):
        firsts = [cells[0].strip() for _, cells in body]
        if firsts == [str(row + 1) for row in range(len(firsts))] or _are_row_names(firsts):
            return ["", *names]
    return names


def _are_row_names(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) and not any(map(is_number, cells))


def _without_footer(rows: Iterator[Row], body: list[Row]) -> Iterator[Row]:
    last = deque(islice(rows, FOOTER_ROWS))
    for row in rows:
        yield last.popleft()
        last.append(row)
    footer = []
    while len(last) > 1 and _is_footer(last[-1][1], body[0][1]):
        footer.append(last.pop())
    yield from last
    for number, cells in reversed(footer):
        warn(f"Row {number} ({shown(' '.join(cells).strip())}) is taken for a note or a total, and left out.")


def _is_footer(cells: list[str], first_row: list[str]) -> bool:
    filled = [cell for cell in map(str.strip, cells) if cell]
    if filled[0].casefold().rstrip(":") in TOTALS:
        return not any(cell.strip().casefold() in TOTALS for cell in first_row)
    is_words = not is_number(filled[0]) and not is_missing(filled[0])
    return len(filled) == 1 and is_words and sum(bool(cell.strip()) for cell in first_row) > 1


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
        elif not cells[0].startswith("#") or is_missing(cells[0]):
            raise InputError(
                f"Row {number} has {len(cells)} cells, but the header has {width}; give every row one cell "
                "for each column, and put quotes around a cell that holds the separator."
            )


def _columns(names: list[str], rows: Iterator[Row], is_sheet: bool) -> list[Column]:
    numbers, texts, stored = [], [], []
    count = 0
    while chunk := list(islice(rows, CHUNK_CELLS // len(names) + 1)):
        count += len(chunk)
        check_shape(count, len(names))
        numbers.append(np.array([number for number, _ in chunk], dtype=np.int64))
        texts.append(
            np.array([cell.strip() for _, cells in chunk for cell in cells], TEXT).reshape(len(chunk), -1)
        )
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
