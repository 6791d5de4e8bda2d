"""From the rows of a text file or a sheet to a table, leaving out what people put around one."""

from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from typing import NamedTuple

import numpy as np

from ...columns.cells import TEXT, loose
from ...columns.spelling import is_number
from ...disk.limits import check_shape
from ...errors import InputError, warn
from ...wording import option
from ..table import Column
from .header import HEAD_ROWS, Row, find_header, has_names, is_blank, looks_like_data, recurs_below, trimmed
from .margins import without_notes, without_totals, without_units

CHUNK_CELLS = 2**13  # Python's strings take several times the memory of numpy's, so few exist at once


class StoredNumber(str):
    """The digits of a cell that the workbook holds as a number."""


class StoredPercentage(StoredNumber):
    """It holds 0.57 and shows 57%."""


CELL_KINDS: dict[type, int] = {StoredNumber: 1, StoredPercentage: 2}


class Head(NamedTuple):
    names: list[str]
    body: list[Row]  # the first rows of data


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def read_head(rows: Iterator[Row], expected: set[str], *, is_sheet: bool, no_header: bool) -> Head:
    """`rows` holds no blank row. In a sheet, a short row is ordinary and a cell may be a stored number."""
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        raise InputError("The file is empty; save or export it again.")
    check_shape(0, max(len(trimmed(cells)) for _, cells in head))
    if no_header:
        return _numbered(head, is_sheet)
    header = find_header(head, expected)
    below = head[header.position + 1 :]
    cure = f"add a header row above it, or give {option('no_header', True)}"
    if not header.matches and looks_like_data(header.names):
        raise InputError(f"Row {head[header.position][0]} holds numbers, not names; {cure}.")
    if recurs_below(header.names, below):
        raise InputError(
            f"Row {head[0][0]} holds data, not names, since the same values stand further down; {cure}."
        )
    for number, cells in head[: header.position]:
        if looks_like_data(cells):
            warn(f"Row {number} holds numbers, but is above the header, and is left out.")
    body = without_units(below, header.names)
    return Head(_with_unnamed_columns(header.names, body, is_sheet), body)


def grid_columns(head: Head, rest: Iterator[Row], *, is_sheet: bool) -> list[Column]:
    rows = without_notes(_without_headers(chain(head.body, rest), head.names), head.body, is_sheet)
    return without_totals(_columns(head.names, _of_width(rows, len(head.names), is_sheet), is_sheet))


def _numbered(head: list[Row], is_sheet: bool) -> Head:
    def is_comment(row: Row) -> bool:
        """In a row as wide as the last, #A1 is an id."""
        cells = row[1]
        return _is_comment(cells) and (cells[0].startswith(("# ", "##")) or len(cells) != len(head[-1][1]))

    body = list(dropwhile(is_comment, head)) or head
    widths = [len(cells) for _, cells in body]
    width = max(widths) if is_sheet else max(widths, key=widths.count)
    return Head([f"column_{j + 1}" for j in range(width)], body)


def _without_headers(rows: Iterator[Row], names: list[str]) -> Iterator[Row]:
    """Files that were joined bring theirs along."""
    known = {name.casefold() for name in names if name}
    can_tell = not all(is_number(name) for name in known)
    repeats = []
    for number, cells in rows:
        probe = cells[min(len(cells), len(names)) - 1].strip().casefold()
        if not (probe in known and can_tell and has_names(cells, names)):
            yield number, cells
        elif list(filter(None, map(loose, cells))) == list(filter(None, map(loose, names))):
            repeats.append(number)
        else:
            raise InputError(
                f"Row {number} repeats the header with its names in another order; "
                "put the columns of the joined files in one order."
            )
    if repeats:
        others = f", like {len(repeats) - 1} more," * (len(repeats) > 1)
        warn(f"Row {repeats[0]}{others} repeats the header, and is left out.")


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
                np.array([[CELL_KINDS.get(type(cell), 0) for cell in cells] for _, cells in chunk], np.int8)
            )
    if not count:
        return []
    row_numbers, text = np.concatenate(numbers), np.concatenate(texts)
    if not is_sheet:
        return [Column(name, text[:, j], row_numbers) for j, name in enumerate(names)]
    kinds = np.concatenate(stored)
    stored_numbers, percentages = kinds > 0, kinds == CELL_KINDS[StoredPercentage]
    return [
        Column(name, text[:, j], row_numbers, stored_numbers[:, j], percentages[:, j])
        for j, name in enumerate(names)
    ]
