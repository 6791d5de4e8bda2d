"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from ...columns.cells import loose
from ...columns.spelling import is_number, number_text
from ...errors import InputError
from ...wording import listed, option
from ..options import FileOptions
from ..table import Column, Table
from . import xlsx
from .grid import StoredNumber, filled_rows, grid_columns, read_head
from .header import HEAD_ROWS, Row, find_header, trimmed


@dataclass(frozen=True)
class _Sheet:
    name: str
    visible: bool
    values: Callable[[], Iterable[Sequence[Any]]]

    def rows(self) -> Iterator[Row]:
        return filled_rows(enumerate((trimmed(list(map(_text, row))) for row in self.values()), start=1))


def read_xlsx(data: bytes, options: FileOptions, expected: set[str]) -> Table:
    with xlsx.opened(data) as book:
        sheets = [
            _Sheet(page.title, page.sheet_state == "visible", partial(book.values, page))
            for page in book.pages
        ]
        return _table(sheets, options, expected)


def read_other(data: bytes, options: FileOptions, expected: set[str]) -> Table:
    """The .xls, .xlsb and .ods formats."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def values(name: str) -> Iterable[Sequence[Any]]:
        return book.get_sheet_by_name(name).to_python(skip_empty_area=False)

    sheets = [
        _Sheet(page.name, page.visible == SheetVisibleEnum.Visible, partial(values, page.name))
        for page in book.sheets_metadata
    ]
    return _table(sheets, options, expected)


def _table(sheets: list[_Sheet], options: FileOptions, expected: set[str]) -> Table:
    sheet = _best_sheet(sheets, expected) if options.sheet is None else _named_sheet(sheets, options.sheet)
    rows = sheet.rows()
    head = read_head(rows, expected, is_sheet=True, no_header=options.no_header)
    return Table(
        [_with_fault(column) for column in grid_columns(head, rows, is_sheet=True)], ".", options.no_header
    )


def _with_fault(column: Column) -> Column:
    if not (unsaved := column.cells == xlsx.UNSAVED).any():
        return column
    return replace(
        column,
        fault=f"Row {column.row(unsaved.argmax())}, column {column.name!r} holds a formula with no "
        "saved value; open the workbook in a spreadsheet program, and save it there.",
    )


def _named_sheet(sheets: list[_Sheet], name: str) -> _Sheet:
    for same in (str, loose):
        if found := [sheet for sheet in sheets if same(sheet.name) == same(name)]:
            return found[0]
    raise InputError(
        f"There is no sheet {name!r}; the sheets are {listed([sheet.name for sheet in sheets])}."
    )


def _best_sheet(sheets: list[_Sheet], expected: set[str]) -> _Sheet:
    fits = [_fit(sheet, expected) for sheet in sheets]
    best = [sheet for sheet, fit in zip(sheets, fits, strict=True) if fit == max(fits)]
    if len(best) > 1 and any(max(fits)[:2]):
        raise InputError(
            f"The sheets {listed([sheet.name for sheet in best])} each hold a table; "
            f"choose with {option('sheet', ...)}."
        )
    return best[0]


def _fit(sheet: _Sheet, expected: set[str]) -> tuple[bool, bool, bool, bool]:
    head = list(islice(sheet.rows(), HEAD_ROWS))
    if not head:
        return False, False, False, False
    header = find_header(head, expected)
    has_numbers = any(is_number(cell) for _, cells in head[header.position + 1 :] for cell in cells)
    return header.matches > 0, has_numbers, sheet.visible, True


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return StoredNumber(number_text(value) or "nan")
    return value if isinstance(value, str) else "" if value is None else str(value)
