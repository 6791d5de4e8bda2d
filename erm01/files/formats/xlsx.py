"""The values in an .xlsx workbook, from openpyxl, which streams and tells #DIV/0! from a blank."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from typing import Any

from ...columns.spelling import number_text
from .grid import StoredPercentage

UNSAVED = "#UNSAVED FORMULA"
QUOTED = re.compile(r'"[^"]*"|\\.')  # in a number format, a % there is mere text
NEVER_RUN = re.compile(rb'fullCalcOnLoad="(1|true)"')
# Strict Open XML is the usual format under other namespaces.
STRICT = b"http://purl.oclc.org/ooxml/"
USUAL = b"http://schemas.openxmlformats.org/"
USUAL_NAMES = {
    STRICT + b"spreadsheetml/main": USUAL + b"spreadsheetml/2006/main",
    STRICT + b"officeDocument/relationships": USUAL + b"officeDocument/2006/relationships",
}


class Book:
    def __init__(self, data: bytes, closer: ExitStack) -> None:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            about = b"".join(
                archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml")
            )
            self._data = _with_usual_names(archive) if STRICT in about else data
        self._closer = closer
        # XlsxWriter saves 0 for every formula, and asks the spreadsheet to run them.
        self._unsaved_values = (None, 0) if NEVER_RUN.search(about) else (None,)
        self.pages = self._load(data_only=True).worksheets

    def values(self, page: Any) -> Iterator[list[Any]]:
        """Formulas are read beside the values only once a cell may be one that was never run."""
        from openpyxl.cell.read_only import EMPTY_CELL

        formulas: Iterator[Any] | None = None
        written: Any = ()
        read = 0
        for number, cells in enumerate(_rows(page), start=1):
            values = [_value(cell) for cell in cells]
            for j, cell in enumerate(cells):
                if (
                    cell is not EMPTY_CELL
                    and cell.data_type == "n"
                    and cell.value in self._unsaved_values
                    and self._has_formulas
                ):
                    formulas = formulas or _rows(self._formulas[page.title])
                    while read < number:
                        written, read = next(formulas), read + 1
                    if written[j].data_type == "f":
                        values[j] = UNSAVED
            yield values

    @cached_property
    def _has_formulas(self) -> bool:
        with zipfile.ZipFile(io.BytesIO(self._data)) as archive:
            sheets = (archive.read(name) for name in archive.namelist() if "sheet" in name)
            return any(re.search(rb"[<:]f[ >/]", sheet) for sheet in sheets)

    @cached_property
    def _formulas(self) -> Any:
        return self._load(data_only=False)

    def _load(self, data_only: bool) -> Any:
        import openpyxl

        book = openpyxl.load_workbook(io.BytesIO(self._data), read_only=True, data_only=data_only)
        return self._closer.enter_context(closing(book))


@contextmanager
def opened(data: bytes) -> Iterator[Book]:
    with warnings.catch_warnings(), ExitStack() as closer:
        warnings.filterwarnings("ignore", module="openpyxl")  # it warns of styles and extensions
        yield Book(data, closer)


def _rows(page: Any) -> Iterator[Any]:
    page.reset_dimensions()  # some programs state too small a size, which would cut the table short
    return page.iter_rows()


def _value(cell: Any) -> Any:
    is_number = cell.data_type == "n" and cell.value is not None
    if is_number and cell.has_style and "%" in QUOTED.sub("", cell.number_format):
        return StoredPercentage(number_text(cell.value))
    return cell.value


def _with_usual_names(archive: zipfile.ZipFile) -> bytes:
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as target:
        for name in archive.namelist():
            content = archive.read(name)
            for strict, usual in USUAL_NAMES.items():
                content = content.replace(strict, usual)
            target.writestr(name, content)
    return copy.getvalue()
