"""The body of a long, regular text table, parsed by Arrow. It gives what reading row by row would."""

import csv
import re
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from ...columns.cells import TEXT
from ...columns.spelling import BLANKS, is_missing, number
from ...disk.limits import check_shape
from ..table import Column
from .grid import Head
from .margins import may_be_footer

LINE_END = re.compile(rb"\r\n?|\n")
GAPS = sorted({spelled for word in (*BLANKS, "NaN") for spelled in (word, word.upper(), word.title())})
WHOLE = re.compile(r"-?\d+")
# Not a code such as 01007, which stays text.
PLAIN = {
    mark: re.compile(rf"(?!0\d\d)-?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][+-]?\d+)?", re.ASCII) for mark in ".,"
}


def columns(data: bytes, separator: str, head: Head, decimal: str | None) -> list[Column] | None:
    """`data` is UTF-8. None for a table with anything in it that Arrow would not see as we do."""
    import pyarrow as pa

    first_row = head.body[0][0]
    start = max((end.end() for end in islice(LINE_END.finditer(data), first_row - 1)), default=0)
    end = next(end for end in range(len(data), 0, -1) if data[end - 1] not in b"\r\n")
    has_quotes = data.find(b'"', start) >= 0
    if has_quotes and data.find(b' "', start) >= 0:  # we skip a space before a quote
        return None
    has_commas = has_quotes if separator == "," else data.find(b",", start) >= 0
    known_mark = decimal or (None if has_commas or separator == ";" else ".")
    mark, types = _types(head, known_mark)
    if not types or ("int64" in types.values() and re.search(rb"0[xX]", data)):  # Arrow reads hexadecimal
        return None
    parse = partial(_parsed, pa.py_buffer(data)[start:end], separator, len(head.names), mark)
    try:
        table = parse({j: types.get(j, "string") for j in range(len(head.names))})
    except pa.ArrowInvalid:
        return None
    check_shape(table.num_rows, table.num_columns)
    plain = {j: _floats(table[j]) for j in types}
    rows = np.arange(first_row, first_row + table.num_rows)
    if (
        (has_quotes and table.num_rows != data.count(b"\n", start, end) + 1)  # a cell holds a line break
        or _may_have_blank_rows(table, plain)
        or may_be_footer(_last_cells(data, end, separator))
    ):
        return None

    def text(j: int) -> np.ndarray:
        return _text(parse({j: "string"})[0] if j in plain else table[j])

    return [
        Column(
            name, partial(text, j), rows, plain=plain.get(j), mark=mark if types.get(j) == "float64" else None
        )
        for j, name in enumerate(head.names)
    ]


def _last_cells(data: bytes, end: int, separator: str) -> list[str]:
    line = data[data.rfind(b"\n", 0, end) + 1 : end].rpartition(b"\r")[2]
    return next(csv.reader([line.decode()], delimiter=separator))


def _types(head: Head, known_mark: str | None) -> tuple[str, dict[int, str]]:
    """The decimal mark, and Arrow's type for each column whose first rows show how to read its numbers."""
    rows = [cells for _, cells in head.body if len(cells) == len(head.names)]
    samples = [[c for c in map(str.strip, column) if not is_missing(c)] for column in zip(*rows, strict=True)]
    choices = {
        mark: {j: kind for j, sample in enumerate(samples) if (kind := _type(sample, mark, bool(known_mark)))}
        for mark in known_mark or ".,"
    }
    return max(choices.items(), key=lambda choice: len(choice[1]))


def _type(sample: list[str], mark: str, is_known: bool) -> str | None:
    if not sample or not all(map(PLAIN[mark].fullmatch, sample)):
        return None
    if is_known or any(number(cell, ".,".replace(mark, "")) is None for cell in sample):
        return "float64"
    return "int64" if all(map(WHOLE.fullmatch, sample)) else None


def _parsed(body: Any, separator: str, width: int, mark: str, types: dict[int, str]) -> Any:
    import pyarrow as pa
    from pyarrow import csv as arrow

    return arrow.read_csv(
        pa.BufferReader(body),
        arrow.ReadOptions(column_names=[str(j) for j in range(width)]),
        arrow.ParseOptions(delimiter=separator, ignore_empty_lines=False),
        arrow.ConvertOptions(
            column_types={str(j): kind for j, kind in types.items()},
            include_columns=[str(j) for j in types],
            null_values=GAPS,
            decimal_point=mark,
        ),
    )


def _floats(cells: Any) -> np.ndarray:
    kind = np.float64 if cells.type == "float64" else np.int64
    return np.concatenate([_values(chunk, kind) for chunk in cells.chunks], dtype=np.float64)


def _text(cells: Any) -> np.ndarray:
    coded = cells.dictionary_encode().combine_chunks()
    distinct = np.array([cell.strip() for cell in coded.dictionary.to_pylist()], dtype=TEXT)
    return distinct[_values(coded.indices, np.int32)]


def _values(array: Any, kind: type) -> np.ndarray:
    """Of a fresh array. Its own `to_numpy` loads pandas, which takes longer than all the parsing."""
    present, content = array.buffers()
    values: np.ndarray = np.frombuffer(content, kind, len(array))
    if not array.null_count:
        return values
    return np.where(
        np.unpackbits(np.frombuffer(present, np.uint8), count=len(array), bitorder="little"), values, np.nan
    )


def _may_have_blank_rows(table: Any, plain: dict[int, np.ndarray]) -> bool:
    if not all(table[j].null_count for j in plain):
        return False
    blank = np.logical_and.reduce([np.isnan(values) for values in plain.values()])
    return bool(blank.any())
