"""CSV, TSV and their relatives, in the encodings that editors and spreadsheets write."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from ...columns.spelling import is_number
from ...disk import limits
from ...disk.limits import MAX_LINE_CHARACTERS
from ...errors import InputError
from ..options import FileOptions
from ..table import Table
from .grid import filled_rows, grid_columns, read_head
from .header import HEAD_ROWS, Row, find_header, looks_like_data, trimmed
from .text import encoding_of, not_a_table, not_encoded_as

SEPARATORS = (",", ";", "\t", "|", " ")
NO_ROW = re.compile(r'(```\w*|"?sep=.?"?|\x1a)\s*')  # a code fence, Excel's hint, DOS's end of file
SNIFFED_CHARACTERS = 2**18
UNFIT = (-1, False, False, False, 0)
BULK_BYTES = 2**21  # a shorter file is read before Arrow has loaded


def read(data: bytes, options: FileOptions, expected: set[str]) -> Table:
    encoding = options.encoding or encoding_of(data)
    expected = set() if options.no_header else expected
    try:
        sample = _sample(_lines(data, encoding))
        if "".join(sample).count("\0") > 2:  # a stray one or two may sit in a text cell
            raise not_a_table()
        if options.no_header:
            sample = [line for line in sample if not line.startswith("#")] or sample
        separator = max(SEPARATORS, key=lambda separator: _fit(sample, separator, expected))
        rows = filled_rows(_rows(_lines(data, encoding), separator))
        head = read_head(rows, expected, is_sheet=False, no_header=options.no_header)
        _check_length(data, separator, len(head.names))
        columns = None
        if len(data) >= BULK_BYTES and separator != " " and len(head.names) > 1 and head.body:
            from . import bulk

            utf8 = data if encoding in ("ascii", "utf-8") else data.decode(encoding).encode()
            columns = bulk.columns(utf8, separator, head, options.decimal)
        columns = columns or grid_columns(head, rows, is_sheet=False)
    except UnicodeError:
        raise not_encoded_as(encoding) from None
    # Semicolons are what spreadsheets write where 1.234 is a thousand and more.
    return Table(columns, None if separator == ";" else ".", options.no_header)


def _check_length(data: bytes, separator: str, width: int) -> None:
    """Before any parsing. Some lines are blank, and some separators in quotes, so the lesser count holds."""
    if len(data) > min(limits.MAX_CELLS, limits.MAX_ROWS * width):
        lines = data.count(b"\n") or data.count(b"\r")
        full_rows = data.count(separator.encode()) // (width - 1) if width > 1 else lines
        limits.check_shape(min(lines, full_rows) - HEAD_ROWS, width)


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


def _fit(sample: list[str], separator: str, expected: set[str]) -> tuple[int, bool, bool, bool, int]:
    """The right separator shows the expected names, and gives most rows the header's width."""
    head: list[Row] = []
    with suppress(csv.Error):
        head.extend(filled_rows(enumerate(_reader(sample, separator))))
    if not head:
        return UNFIT
    header = find_header(head, expected)
    width = len(header.names)
    body = [cells for _, cells in head[header.position + 1 :]]
    # Spaces also part the words of a title or a name, so they count only where the rows agree.
    if separator == " " and 2 * sum(len(cells) - width in (0, 1) for cells in body) <= len(body):
        return UNFIT
    regular = 2 * sum(len(trimmed(cells)) <= width <= len(cells) for cells in body) > len(body)
    # Where none of the names is found, a wrong separator shows in names that hold quotes or numbers.
    is_miscut = bool(expected) and not header.matches and any(map(_is_miscut, header.names))
    if separator == " " and width > 1 and expected and not header.matches:
        regular = True  # the rows agree, though R's are one cell longer than its header
    return (
        header.matches,
        regular,
        not is_miscut,
        separator != " " and (header.matches > 0 or width > 1),
        width,
    )


def _is_miscut(name: str) -> bool:
    return '"' in name or (" " in name and any(map(is_number, name.split())))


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
