"""An encoding as part of a model file."""

import math
from collections.abc import Callable
from dataclasses import asdict, fields
from typing import Any

from ..missing_codes import MissingCodes
from .codes import Categories, Code, Numbers, OneHot, YesOrNo
from .table import Encoding

KINDS: dict[str, type[Code]] = {
    "numbers": Numbers,
    "categories": Categories,
    "yes-no": YesOrNo,
    "one-hot": OneHot,
}
FIELD_CHECKS: dict[str, Callable[[Any], bool]] = {
    "name": lambda value: isinstance(value, str),
    "fill": lambda value: value is None or (type(value) in (int, float) and abs(value) < math.inf),
    "levels": lambda value: are_texts(value),
    "pooled": lambda value: isinstance(value, bool),
    "flagged": lambda value: isinstance(value, bool),
}


def encoding_document(encoding: Encoding) -> dict[str, Any]:
    kinds = {kind: name for name, kind in KINDS.items()}
    columns = [
        {"kind": kinds[type(code)]}
        | {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(code).items()}
        for code in encoding.codes
    ]
    return {"missing": list(encoding.missing.codes), "columns": columns}


def encoding_from(document: Any) -> Encoding | None:
    """None for what is no encoding."""
    match document:
        case {"missing": missing, "columns": list(columns)} if are_texts(missing) and all(
            map(_is_code, columns)
        ):
            return Encoding(tuple(map(_code, columns)), MissingCodes(tuple(missing)))
    return None


def are_texts(values: Any) -> bool:
    """A list of them, all different."""
    return (
        isinstance(values, list)
        and all(isinstance(v, str) for v in values)
        and len(set(values)) == len(values)
    )


def _is_code(column: Any) -> bool:
    if not (isinstance(column, dict) and column.get("kind") in list(KINDS)):
        return False
    names = [field.name for field in fields(KINDS[column["kind"]])]
    return set(column) == {"kind", *names} and all(FIELD_CHECKS[name](column[name]) for name in names)


def _code(column: dict[str, Any]) -> Code:
    values: dict[str, Any] = {
        k: tuple(v) if isinstance(v, list) else v for k, v in column.items() if k != "kind"
    }
    return KINDS[column["kind"]](**values)
