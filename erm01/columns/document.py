"""An encoding as part of a model file."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

import msgspec

from ..disk.documents import Finite, Position, require_fit
from .codes import Categories, Code, Numbers, OneHot, Seen, YesOrNo
from .encoding import Encoding
from .missing_codes import MissingCodes
from .scales import Calendar, DateOrder, Mark, Quantity, Ranks


class _Seen(msgspec.Struct, forbid_unknown_fields=True):
    rows: Annotated[int, msgspec.Meta(ge=0, le=2**53)]
    gaps: Position
    novel: Position
    low: Finite
    high: Finite


class _Column(msgspec.Struct, tag_field="kind", forbid_unknown_fields=True):
    name: str
    seen: _Seen | None


class _Ordered(_Column):
    fill: Finite | None
    flagged: bool


class _Numbers(_Ordered, tag="numbers", omit_defaults=True):
    decimal: Mark | None
    unit: str | None
    unusual: str | None = None


class _Dates(_Ordered, tag="dates", omit_defaults=True):
    holds: Literal["dates", "timestamps", "times"]
    order: DateOrder | None
    zoned: bool
    unusual: str | None = None


class _Ranks(_Ordered, tag="ordered"):
    levels: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]


class _Categories(_Column, tag="categories"):
    levels: tuple[str, ...]
    pooled: bool
    flagged: bool
    width: Annotated[int, msgspec.Meta(ge=0, le=1000)]
    rare: tuple[int, ...] | None


class _YesOrNo(_Column, tag="yes-no"):
    flagged: bool


class _OneHot(_Column, tag="one-hot"):
    levels: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    width: Annotated[int, msgspec.Meta(ge=0, le=1000)]


class EncodingDocument(msgspec.Struct):
    missing: tuple[str, ...]
    columns: list[_Numbers | _Dates | _Ranks | _Categories | _YesOrNo | _OneHot]


# By the type of an ordered column's scale, or else of the code.
DOCUMENTS: dict[type, Any] = {Quantity: _Numbers, Calendar: _Dates, Ranks: _Ranks}
DOCUMENTS |= {Categories: _Categories, YesOrNo: _YesOrNo, OneHot: _OneHot}
TYPES = {document: kind for kind, document in DOCUMENTS.items()}


def encoding_document(encoding: Encoding) -> EncodingDocument:
    return EncodingDocument(encoding.missing.codes, list(map(_column_document, encoding.codes)))


def encoding_from(document: EncodingDocument) -> Encoding:
    return Encoding(tuple(map(_code_from, document.columns)), MissingCodes(document.missing))


def _column_document(code: Code) -> Any:
    fields: dict[str, Any] = asdict(code) | {"seen": code.seen and _Seen(**asdict(code.seen))}
    scale = fields.pop("scale", {})
    return DOCUMENTS[type(code.scale if isinstance(code, Numbers) else code)](**fields, **scale)


def _code_from(column: _Column) -> Code:
    fields, kind = msgspec.structs.asdict(column), TYPES[type(column)]
    if seen := column.seen:
        require_fit(max(seen.gaps, seen.novel) <= seen.rows and seen.low <= seen.high, "seen")
        fields["seen"] = Seen(**msgspec.structs.asdict(seen))
    if isinstance(column, _Ranks):
        require_fit(0 <= (column.fill or 0) < len(column.levels), "fill")
    if isinstance(column, _Ordered):
        common = {name: fields.pop(name) for name in _Ordered.__struct_fields__}
        return Numbers(**common, scale=kind(**fields))
    return kind(**fields)
