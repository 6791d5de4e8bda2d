"""Classifiers as plain JSON. Every float is written with the digits that restore it exactly."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from .checks import is_whole
from .classifiers import Classifier
from .disk.source import read_source
from .disk.writing import write_json
from .errors import InputError
from .families.fields import Fields
from .families.table import FAMILIES, family_named, family_of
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
    if not isinstance(model, Classifier):
        raise InputError(f"A {type(model).__name__} cannot be saved; give a result or its classifier.")
    family = family_of(model)
    return {
        "format": FORMAT,
        "version": VERSION,
        "family": family.name,
        "n_features": int(model.n_features),
        "features": list(model.feature_names) if model.feature_names else None,
        "one_hot": {name: list(levels) for name, levels in (one_hot or {}).items()},
        **family.to_fields(model),
    }


def model_from_document(document: Any) -> Model:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(
            "This is not an erm01 model; give a saved model, or the .model.json of a stored result."
        )
    if document.get("version") != VERSION:
        raise InputError(
            f"Its version is {document.get('version')!r}, and this erm01 reads {VERSION}; upgrade erm01."
        )
    fields = Fields(document)
    classifier = _classifier(fields)
    one_hot = fields.take("one_hot", lambda value: _is_encoding(value, classifier.feature_names or ()))
    if not one_hot:
        return classifier
    return OneHotClassifier(classifier, {name: tuple(levels) for name, levels in one_hot.items()})


def _classifier(fields: Fields) -> Classifier:
    count = fields.take("n_features", lambda value: is_whole(value) and value >= 1)
    names = fields.take(
        "features", lambda value: value is None or (_are_names(value) and len(value) == count)
    )
    family = family_named(fields.take("family", lambda value: value in list(FAMILIES)))
    return family.from_fields(fields, count, tuple(names) if names else None)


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
