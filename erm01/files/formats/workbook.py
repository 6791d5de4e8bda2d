"""Excel and OpenDocument workbooks."""

import io
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from ...errors import InputError
from ...wording import option
from ..spelling import is_number
from ..table import Table, listed, loose, number_text
from .grid import StoredNumber, filled_rows, grid_table
from .header import HEAD_ROWS, Row, find_header, trimmed


@dataclass(frozen=True)
class _Sheet:
    name: str
    visible: bool
    values: Callable[[], Iterable[Sequence[Any]]]

    def rows(self) -> Iterator[Row]:
        return filled_rows(enumerate((trimmed(list(map(_text, row))) for row in self.values()), start=1))


def read_xlsx(data: bytes, sheet: str | None, expected: set[str]) -> Table:
    """With openpyxl, which streams, and tells #DIV/0! from a blank."""
    import openpyxl

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # it warns of styles and extensions
        with closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book:
            return _table([_xlsx_sheet(page) for page in book.worksheets], sheet, expected)


def _xlsx_sheet(page: Any) -> _Sheet:
    page.reset_dimensions()  # some programs state too small a size, which would cut the table short
    return _Sheet(page.title, page.sheet_state == "visible", partial(page.iter_rows, values_only=True))


def read_other(data: bytes, sheet: str | None, expected: set[str]) -> Table:
    """The .xls, .xlsb and .ods formats."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def values(name: str) -> Iterable[Sequence[Any]]:
        return book.get_sheet_by_name(name).to_python(skip_empty_area=False)

    sheets = [
        _Sheet(page.name, page.visible == SheetVisibleEnum.Visible, partial(values, page.name))
        for page in book.sheets_metadata
    ]
    return _table(sheets, sheet, expected)


def _table(sheets: list[_Sheet], name: str | None, expected: set[str]) -> Table:
    sheet = _best_sheet(sheets, expected) if name is None else _named_sheet(sheets, name)
    return grid_table(sheet.rows(), expected, is_sheet=True, usual_decimal=".")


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
    if len(best) > 1 and max(fits)[0]:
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
    return "" if value is None else str(value)
