"""CSV, TSV and their relatives, in the encodings that editors and spreadsheets write."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from ...disk.limits import MAX_LINE_CHARACTERS, check_shape
from ...errors import InputError
from ...wording import option
from ..table import Table, warn
from .grid import filled_rows, grid_table
from .header import HEAD_ROWS, Row, find_header, looks_like_data, trimmed

SEPARATORS = (",", ";", "\t", "|", " ")
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
LEGACY = ("cp1252", "latin-1")  # the latter for the five bytes that the former leaves unused
NO_ROW = re.compile(r'(```\w*|"?sep=.?"?|\x1a)\s*')  # a code fence, Excel's hint, DOS's end of file
SNIFFED_CHARACTERS = 2**18


def read(data: bytes, encoding: str | None, expected: set[str]) -> Table:
    check_shape(data.count(b"\n") - HEAD_ROWS, 1)
    encoding = encoding or _encoding(data)
    try:
        sample = _sample(_lines(data, encoding))
        if "".join(sample).count("\0") > 2:  # a stray one or two may sit in a text cell
            raise _not_a_table()
        separator = max(SEPARATORS, key=lambda separator: _fit(sample, separator, expected))
        rows = filled_rows(_rows(_lines(data, encoding), separator))
        # Semicolons are what spreadsheets write where 1.234 is a thousand and more.
        return grid_table(rows, expected, is_sheet=False, usual_decimal=None if separator == ";" else ".")
    except UnicodeError:
        raise InputError(
            f"The text is not valid {encoding}; name its encoding with {option('encoding', ...)}."
        ) from None


def _encoding(data: bytes) -> str:
    with suppress(UnicodeDecodeError):
        if "\0" not in data.decode():  # the usual case must not wait for the detector to load
            return "utf-8"
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data), include_encodings=UNICODE + LEGACY)["encoding"]
    if encoding is None:
        raise _not_a_table()
    if encoding.lower() not in (*UNICODE, "ascii"):
        warn(
            f"The text is not Unicode, so it was read as {encoding}. If names look wrong, "
            f"name its encoding with {option('encoding', ...)}."
        )
    return encoding


def _not_a_table() -> InputError:
    return InputError(
        "This is not a table in a known format; save it as CSV, Excel, Parquet or NPZ. "
        f"If it is text, name its encoding with {option('encoding', ...)}."
    )


def _lines(data: bytes, encoding: str) -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(data), encoding=encoding, newline=None)
    line = stream.readline(MAX_LINE_CHARACTERS).lstrip("\ufeff")
    while line:
        if len(line) == MAX_LINE_CHARACTERS:
            raise InputError(f"A line has {MAX_LINE_CHARACTERS:,} characters or more, which is the limit.")
        yield "\n" if len(line) < 20 and NO_ROW.fullmatch(line) else line
        line = stream.readline(MAX_LINE_CHARACTERS)


def _sample(lines: Iterator[str]) -> list[str]:
    sample: list[str] = []
    size = 0
    for line in islice(filter(str.strip, lines), HEAD_ROWS):
        sample.append(line)
        size += len(line)
        if size > SNIFFED_CHARACTERS and len(sample) > 3:
            break
    return sample


def _fit(sample: list[str], separator: str, expected: set[str]) -> tuple[int, bool, bool, int]:
    """The right separator shows the expected names, and gives most rows the header's width."""
    head: list[Row] = []
    with suppress(csv.Error):
        head.extend(filled_rows(enumerate(_reader(sample, separator))))
    if not head:
        return -1, False, False, 0
    header = find_header(head, expected)
    width = len(header.names)
    body = [cells for _, cells in head[header.position + 1 :]]
    # Spaces also part the words of a title or a name, so they count only where the rows agree.
    if separator == " " and 2 * sum(len(cells) - width in (0, 1) for cells in body) <= len(body):
        return -1, False, False, 0
    regular = 2 * sum(len(trimmed(cells)) <= width <= len(cells) for cells in body) > len(body)
    return header.matches, regular, separator != " " or not header.matches, width


def _reader(lines: Iterable[str], separator: str) -> Any:
    lines = map(str.strip, lines) if separator == " " else lines
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _rows(lines: Iterator[str], separator: str) -> Iterator[Row]:
    reader = _reader(lines, separator)
    number = 1
    try:
        for cells in reader:
            if reader.line_num > number:
                _check_quotes(number, cells, separator)
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Row {number} cannot be read ({error}); look for an unclosed quote.") from None


def _check_quotes(number: int, cells: list[str], separator: str) -> None:
    """A cell may hold line breaks, but one that holds whole rows of numbers comes from a stray quote."""
    for cell in cells:
        for line in cell.split("\n")[1:]:
            parts = line.split(separator)
            if len(parts) >= max(2, len(cells)) and looks_like_data(parts):
                raise InputError(
                    f"Row {number} opens a quote that swallows the rows below; close or remove it."
                )
