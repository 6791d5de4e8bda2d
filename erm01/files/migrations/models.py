"""Model files of versions 1 and 2. They kept nothing of how the training rows were written."""

from typing import Any

import msgspec

from ...columns.missing_options import split_entry
from ...disk.documents import require_fit, validated

# What each kind of column lacked, with the values that read any new row as it was read then.
LATER_FIELDS: dict[str, dict[str, Any]] = {
    "numbers": {"decimal": None, "unit": None},
    "categories": {"width": 0, "rare": None},
    "one-hot": {"width": 0},
}


class _Encoding(msgspec.Struct):
    missing: list[str]
    columns: list[dict[str, Any]]


class _Document(msgspec.Struct):
    version: int
    features: list[str] | None
    one_hot: dict[str, list[str]]
    encoding: _Encoding | None = None


def as_version_3(document: dict[str, Any]) -> dict[str, Any]:
    if document.get("version") not in (1, 2):
        return document
    fields = validated(document, _Document)
    require_fit((fields.encoding is not None) == (fields.version == 2), "encoding")
    earlier = fields.encoding or (
        _of_one_hot(fields.features or [], fields.one_hot) if fields.one_hot else None
    )
    encoding = earlier and {
        "missing": [code for code in earlier.missing if not split_entry(code)[0]],  # a=9 was merely a word
        "columns": [
            column | {"seen": None} | LATER_FIELDS.get(str(column.get("kind")), {})
            for column in earlier.columns
        ],
    }
    columns = earlier.columns if earlier else []
    one_hot = {
        str(column.get("name")): column.get("levels") for column in columns if column.get("kind") == "one-hot"
    }
    return document | {"version": 3, "one_hot": one_hot, "encoding": encoding, "label": None}


def _of_one_hot(features: list[str], one_hot: dict[str, list[str]]) -> _Encoding:
    source = {f"{name}={level}": name for name, levels in one_hot.items() for level in levels}
    require_fit(all(one_hot.values()) and source.keys() <= set(features), "one_hot")
    columns: list[dict[str, Any]] = [
        {"kind": "one-hot", "name": name, "levels": one_hot[name]}
        if name in one_hot
        else {"kind": "numbers", "name": name, "fill": None, "flagged": False}
        for name in dict.fromkeys(source.get(feature, feature) for feature in features)
    ]
    return _Encoding([], columns)
