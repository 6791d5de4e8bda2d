"""Weka's ARFF files, dense or sparse, and KEEL's dialect of them."""

import re
from typing import Any

import numpy as np

from ...disk.limits import check_shape
from ...errors import InputError
from ..table import TEXT, Column, Table
from .text import encoding_of, not_encoded_as

START = r"(?i)(\s*%[^\n]*\n)*+\s*@relation\b"
DATA = r"(?im)^[ \t]*@data\b.*\n?"
# liac-arff knows no dates and no ranges, cuts the fraction off an integer, and needs a space before a brace.
ATTRIBUTE = r"""(?im)^[ \t]*@attribute\s+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*"""
RESPELLINGS = (
    (ATTRIBUTE + r"(?<=\s)(numeric|real|integer)\b.*", r"@attribute \1 numeric"),
    (ATTRIBUTE + r"(?<=\s)date\b.*", r"@attribute \1 string"),
    (ATTRIBUTE + r"\{", r"@attribute \1 {"),
)


def recognises(data: bytes) -> bool:
    text = data[:200_000].replace(b"\0", b"").decode("ascii", "ignore").replace("\r", "\n")
    return "@" in text and bool(re.match(START, text))


def read(data: bytes, encoding: str | None) -> Table:
    import arff

    encoding = encoding or encoding_of(data)
    try:
        text = re.sub(r"\r\n?", "\n", data.decode(encoding).lstrip("\ufeff"))
    except UnicodeError:
        raise not_encoded_as(encoding) from None
    start = re.search(DATA, text)
    if not start:
        raise InputError("The ARFF file has no @data line; save or export it again.")
    header, body = text[: start.end()], text[start.end() :].replace("<null>", "?")
    for pattern, replacement in RESPELLINGS:
        header = re.sub(pattern, replacement, header)
    lines = enumerate(map(str.strip, body.split("\n")), start=text.count("\n", 0, start.end()) + 1)
    rows = np.array([number for number, line in lines if line and not line.startswith("%")], dtype=np.int64)
    check_shape(len(rows), header.lower().count("@attribute"))
    try:
        content = arff.loads(header + body)
    except arff.ArffException as error:
        raise InputError(f"The ARFF file cannot be read: {error}") from None
    cells = zip(*content["data"], strict=True)
    return Table(
        [
            _column(name, kind, values, rows)
            for (name, kind), values in zip(content["attributes"], cells, strict=False)
        ]
    )


def _column(name: str, kind: Any, values: tuple[Any, ...], rows: np.ndarray) -> Column:
    if kind == "NUMERIC":
        return Column(name, np.array(values, dtype=np.float64), rows)
    text = np.array([(value or "").strip() for value in values], dtype=TEXT)
    return Column(name, text, rows, categorical=isinstance(kind, list))
