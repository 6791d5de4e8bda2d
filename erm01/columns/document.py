"""An encoding as part of a model file."""

from dataclasses import asdict
from typing import Any

import msgspec

from ..disk.documents import Finite
from .codes import Categories, Code, Numbers, OneHot, YesOrNo
from .encoding import Encoding
from .missing_codes import MissingCodes


class _Column(msgspec.Struct, tag_field="kind", forbid_unknown_fields=True):
    name: str


class _Numbers(_Column, tag="numbers"):
    fill: Finite | None
    flagged: bool


class _Categories(_Column, tag="categories"):
    levels: tuple[str, ...]
    pooled: bool
    flagged: bool


class _YesOrNo(_Column, tag="yes-no"):
    flagged: bool


class _OneHot(_Column, tag="one-hot"):
    levels: tuple[str, ...]


class EncodingDocument(msgspec.Struct):
    missing: tuple[str, ...]
    columns: list[_Numbers | _Categories | _YesOrNo | _OneHot]


DOCUMENTS: dict[type[Code], Any] = {
    Numbers: _Numbers,
    Categories: _Categories,
    YesOrNo: _YesOrNo,
    OneHot: _OneHot,
}
CODES = {document: code for code, document in DOCUMENTS.items()}


def encoding_document(encoding: Encoding) -> EncodingDocument:
    columns = [DOCUMENTS[type(code)](**asdict(code)) for code in encoding.codes]
    return EncodingDocument(encoding.missing.codes, columns)


def encoding_from(document: EncodingDocument) -> Encoding:
    codes = tuple(CODES[type(column)](**msgspec.structs.asdict(column)) for column in document.columns)
    return Encoding(codes, MissingCodes(document.missing))
