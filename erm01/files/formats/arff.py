"""Weka's ARFF files, dense or sparse, and KEEL's dialect. No library reads all that Weka does."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...columns.cells import TEXT
from ...disk.limits import check_shape
from ...errors import InputError
from ...wording import shown
from ..table import Column, Table
from .text import encoding_of, not_encoded_as

START = r"(?i)(\s*%[^\n]*\n)*+\s*@relation\b"
# As in Weka, a comma is a space, and a quote ends with its line. Nothing backtracks, so the time is linear.
TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|[{}]|%.*|[^\x00- ,{}%]++""")
ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-7]{1,3}|.)")
ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
GAPS = ("?", "<null>", "")
WEIGHTS = "{weight}"

Line = tuple[int, str]


class _Attribute(NamedTuple):
    name: str
    is_numeric: bool
    levels: Sequence[str] | None = None

    @property
    def unsaid(self) -> str:
        """Its value in a sparse row that does not give one."""
        return "0" if self.is_numeric else self.levels[0] if self.levels else ""


def recognises(data: bytes) -> bool:
    text = data[:200_000].replace(b"\0", b"").decode("ascii", "ignore").replace("\r", "\n")
    return "@" in text and bool(re.match(START, text))


def read(data: bytes, encoding: str | None) -> Table:
    encoding = encoding or encoding_of(data)
    try:
        text = re.sub(r"\r\n?", "\n", data.decode(encoding).lstrip("\ufeff"))
    except UnicodeError:
        raise not_encoded_as(encoding) from None
    numbered = enumerate(map(str.strip, text.split("\n")), start=1)
    lines = ((number, line) for number, line in numbered if not line.lstrip(", \t").startswith("%") and line)
    attributes = _attributes(lines)
    body = list(lines)
    check_shape(len(body), len(attributes))
    rows = np.array([number for number, _ in body], dtype=np.int64)
    cells = list(zip(*(_row(number, line, attributes) for number, line in body), strict=True))
    columns = [_column(attribute, values, rows) for attribute, values in zip(attributes, cells, strict=False)]
    if not cells or set(cells[-1]) == {"1"}:
        return Table(columns)
    weights = _column(_Attribute(WEIGHTS, True), cells[-1], rows)
    return Table([*columns, weights], weights=weights)


def _attributes(lines: Iterator[Line]) -> list[_Attribute]:
    """Takes the lines up to @data."""
    attributes: list[_Attribute] = []
    for number, line in lines:
        keyword, *rest = _tokens(line) or [""]
        if keyword.lower() == "@data":
            return attributes
        if keyword.lower() == "@attribute":
            attributes.append(_attribute(number, rest))
        elif keyword and not keyword.startswith("@"):
            raise _unreadable(number, "is above @data, but declares nothing")
    raise InputError("The ARFF file has no @data line; save or export it again.")


def _attribute(number: int, tokens: list[str]) -> _Attribute:
    if len(tokens) < 2:
        raise _unreadable(number, "lacks the attribute's name or its type")
    name, kind = _value(tokens[0]), tokens[1].lower().partition("[")[0]  # KEEL adds a range
    if kind == "{" and "}" in tokens:
        return _Attribute(name, False, list(map(_value, tokens[2 : tokens.index("}")])))
    if kind in ("numeric", "real", "integer", "string", "date"):
        return _Attribute(name, kind not in ("string", "date"))
    raise _unreadable(number, f"does not declare {name!r} as numeric, string, date or a list in braces")


def _row(number: int, line: str, attributes: list[_Attribute]) -> list[str]:
    """A value for each attribute, and then the row's weight."""
    tokens, weight = _tokens(line), "1"
    if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
        tokens, weight = tokens[:-3], tokens[-2]
    if tokens[:1] == ["{"]:
        return [*_sparse_row(number, tokens, attributes), weight]
    if len(tokens) != len(attributes):  # other programs leave a gap empty, or a space unquoted
        count, tokens = len(tokens), [cell.strip() for cell in line.split(",")]
        if len(tokens) != len(attributes) or any(mark in line for mark in "'\"%{"):
            raise _unreadable(number, f"has {count} values for {len(attributes)} attributes")
    return [*map(_value, tokens), weight]


def _sparse_row(number: int, tokens: list[str], attributes: list[_Attribute]) -> list[str]:
    if tokens[-1] != "}" or len(tokens) % 2:
        raise _unreadable(number, "is no list of positions and values in braces")
    values = [attribute.unsaid for attribute in attributes]
    for position, value in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not (position.isdecimal() and int(position) < len(values)):
            raise _unreadable(number, f"has {shown(position)} for an attribute's position")
        values[int(position)] = _value(value)
    return values


def _tokens(line: str) -> list[str]:
    tokens = TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _value(token: str) -> str:
    if token.startswith(("'", '"')):
        return ESCAPE.sub(_unescaped, token[1:].removesuffix(token[0])).strip()
    return "" if token in GAPS else token


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if len(code) > 1 else ESCAPED.get(code, code)


def _column(attribute: _Attribute, values: Sequence[str], rows: np.ndarray) -> Column:
    name, is_numeric, levels = attribute
    if is_numeric:
        numbers = np.empty(len(values))
        for index, value in enumerate(values):
            try:
                numbers[index] = np.nan if value in GAPS else float(value)
            except ValueError:
                raise _unreadable(rows[index], f"holds {shown(value)} for the numeric {name!r}") from None
        return Column(name, numbers, rows)
    if levels is not None and (undeclared := set(values) - {*levels, *GAPS}):
        index = next(index for index, value in enumerate(values) if value in undeclared)
        raise _unreadable(rows[index], f"holds {shown(values[index])}, which {name!r} does not declare")
    return Column(name, np.array(values, dtype=TEXT), rows, categorical=levels is not None)


def _unreadable(number: int, fault: str) -> InputError:
    return InputError(f"The ARFF file cannot be read, since line {number} {fault}; correct it.")
