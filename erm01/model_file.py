"""Classifiers as plain JSON. Every float is written with the digits that restore it exactly."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from .checks import is_whole
from .classifiers import Classifier, names_of
from .disk.source import read_source
from .disk.writing import write_json
from .encoding.codes import OneHot
from .encoding.document import are_texts, encoding_document, encoding_from
from .errors import InputError
from .families.fields import Fields
from .families.table import FAMILIES, family_named, family_of
from .one_hot import OneHotClassifier
from .result import Result

FORMAT = "erm01-model"
PLAIN_VERSION, ENCODED_VERSION = 1, 2  # only a model with an encoding needs the later one

Model = Classifier | OneHotClassifier
Categories = Mapping[str, Sequence[str]]


def save_model(model: Any, path: str | os.PathLike[str], *, one_hot: Categories | None = None) -> None:
    """Write a classifier, or that of a result or a fitted estimator. It will predict 1 for a positive.

    With an instance's `one_hot`, the model encodes those columns. A classifier that has an encoding of
    its own keeps that, and needs no `one_hot`.
    """
    document = model_document(_classifier_of(model), one_hot)
    model_from_document(document)  # never write what could not be read back
    write_json(path, document)


def _classifier_of(model: Any) -> Any:
    if isinstance(model, Result):
        return model.classifier
    if hasattr(model, "best_estimator_"):
        return _classifier_of(model.best_estimator_)
    return model._saved_classifier() if hasattr(model, "_saved_classifier") else model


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
        raise InputError(
            f"A {type(model).__name__} cannot be saved as one rule; give a result, its classifier or a "
            "fitted erm01 estimator, or use pickle."
        )
    family, encoding = family_of(model), model.encoding
    return {
        "format": FORMAT,
        "version": ENCODED_VERSION if encoding else PLAIN_VERSION,
        "family": family.name,
        "n_features": int(model.n_features),
        "features": list(model.feature_names) if model.feature_names else None,
        "one_hot": {name: list(levels) for name, levels in (one_hot or {}).items() if not encoding},
        **({"encoding": encoding_document(encoding)} if encoding else {}),
        **family.to_fields(model),
    }


def model_from_document(document: Any) -> Model:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(
            "This is not an erm01 model; give a saved model, or the .model.json of a stored result."
        )
    version = document.get("version")
    if version not in (PLAIN_VERSION, ENCODED_VERSION):
        raise InputError(
            f"Its version is {version!r}, and this erm01 reads up to {ENCODED_VERSION}; upgrade erm01."
        )
    fields = Fields(document)
    classifier = _classifier(fields)
    if version == ENCODED_VERSION or "encoding" in document:
        encoding = encoding_from(document.get("encoding"))
        if not encoding or encoding.features != names_of(classifier) or version != ENCODED_VERSION:
            raise InputError(
                f"Its version is {version}, but its 'encoding' is missing or does not fit; save it again."
            )
        return replace(classifier, encoding=encoding)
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
    return are_texts(values) and bool(values)


def _is_encoding(one_hot: Any, features: Sequence[str]) -> bool:
    return isinstance(one_hot, dict) and all(
        _are_names(levels) and set(OneHot(name, tuple(levels)).features) <= set(features)
        for name, levels in one_hot.items()
    )
