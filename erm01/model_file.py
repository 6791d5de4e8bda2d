"""Classifiers as plain JSON. Every float is written with the digits that restore it exactly."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .classifiers import Classifier, LinearClassifier, Stump
from .errors import InputError
from .files.source import read_source
from .files.writing import write_json
from .one_hot import OneHotClassifier, encoded_name
from .result import Result

FORMAT = "erm01-model"
VERSION = 1

Model = Classifier | OneHotClassifier
Categories = Mapping[str, Sequence[str]]


def save_model(
    model: Model | Result, path: str | os.PathLike[str], *, one_hot: Categories | None = None
) -> None:
    """Write a classifier, or a result's. With an instance's `one_hot`, the model encodes those columns."""
    document = model_document(model.classifier if isinstance(model, Result) else model, one_hot)
    model_from_document(document)  # never write what could not be read back
    write_json(path, document)


def load_model(path: str | os.PathLike[str]) -> Model:
    """The saved classifier, which predicts bit for bit as it did.

    Raises:
        InputError: The file is not a model that this version reads.
    """
    try:
        return model_from_document(json.loads(read_source(path).data))
    except InputError as error:
        raise InputError(f"{os.fspath(path)}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{os.fspath(path)}: This is not JSON ({error}); give a model saved by erm01."
        ) from None


def model_document(model: Model, one_hot: Categories | None = None) -> dict[str, Any]:
    if isinstance(model, OneHotClassifier):
        return model_document(model.classifier, model.one_hot)
    if not isinstance(model, LinearClassifier | Stump):
        raise InputError(f"A {type(model).__name__} cannot be saved; give a result or its classifier.")
    shared = {
        "format": FORMAT,
        "version": VERSION,
        "family": "stump" if isinstance(model, Stump) else "linear",
        "n_features": int(model.n_features),
        "features": list(model.feature_names) if model.feature_names else None,
        "one_hot": {name: list(levels) for name, levels in (one_hot or {}).items()},
    }
    if isinstance(model, LinearClassifier):
        return shared | {"coef": model.coef.tolist(), "intercept": float(model.intercept)}
    threshold = None if model.threshold == -math.inf else float(model.threshold)  # JSON has no infinity
    return shared | {
        "feature": int(model.feature),
        "threshold": threshold,
        "positive_above": bool(model.positive_above),
    }


def model_from_document(document: Any) -> Model:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("This is not an erm01 model; give a file from --save, or a .model.json from --out.")
    if document.get("version") != VERSION:
        raise InputError(
            f"Its version is {document.get('version')!r}, and this erm01 reads {VERSION}; upgrade erm01."
        )
    classifier = _classifier(document)
    one_hot = _field(document, "one_hot", lambda value: _is_encoding(value, classifier.feature_names or ()))
    if not one_hot:
        return classifier
    return OneHotClassifier(classifier, {name: tuple(levels) for name, levels in one_hot.items()})


def _classifier(document: dict[str, Any]) -> Classifier:
    count = _field(document, "n_features", lambda value: type(value) is int and value >= 1)
    names = _field(
        document, "features", lambda value: value is None or (_are_names(value) and len(value) == count)
    )
    names = tuple(names) if names else None
    if _field(document, "family", lambda value: value in ("linear", "stump")) == "linear":
        coef = _field(document, "coef", lambda value: _are_numbers(value) and len(value) == count)
        return LinearClassifier(
            np.array(coef, float), float(_field(document, "intercept", _is_number)), names
        )
    feature = _field(document, "feature", lambda value: type(value) is int and 0 <= value < count)
    threshold = _field(document, "threshold", lambda value: value is None or _is_number(value))
    above = _field(document, "positive_above", lambda value: isinstance(value, bool))
    return Stump(feature, -math.inf if threshold is None else float(threshold), above, count, names)


def _field(document: dict[str, Any], name: str, is_valid: Any) -> Any:
    if name not in document or not is_valid(document[name]):
        raise InputError(f"The model's {name!r} is missing or does not fit the rest; save the model again.")
    return document[name]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= float(np.finfo(float).max)


def _are_numbers(values: Any) -> bool:
    return isinstance(values, list) and all(map(_is_number, values))


def _are_names(values: Any) -> bool:
    return (
        isinstance(values, list)
        and all(isinstance(v, str) for v in values)
        and 0 < len(set(values)) == len(values)
    )


def _is_encoding(one_hot: Any, features: Sequence[str]) -> bool:
    return isinstance(one_hot, dict) and all(
        _are_names(levels) and {encoded_name(name, level) for level in levels} <= set(features)
        for name, levels in one_hot.items()
    )
