"""Classifiers as plain JSON. Every float is written with the digits that restore it exactly."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

import msgspec

from ..columns.document import EncodingDocument, encoding_document, encoding_from
from ..columns.encoding import Encoding
from ..disk.documents import DamagedDocument, require_fit, validated
from ..disk.outputs import FilePath, write_json
from ..disk.source import read_source
from ..errors import InputError
from ..families.classifier import Classifier
from ..families.registry import FAMILIES, family_class
from ..problem.scorer import names_of
from ..solving.result import Result

FORMAT = "erm01-model"
PLAIN_VERSION, ENCODED_VERSION = 1, 2  # only a model that encodes more than one-hot columns needs the later


class _Document(msgspec.Struct, omit_defaults=True):
    """The fields of every family."""

    format: str
    version: int
    family: str
    n_features: Annotated[int, msgspec.Meta(ge=1)]
    features: tuple[str, ...] | None
    one_hot: dict[str, Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]]
    encoding: EncodingDocument | None = None


def save_model(model: Any, path: FilePath, *, one_hot: Mapping[str, Sequence[str]] | None = None) -> None:
    """Write a classifier, or that of a result or a fitted estimator. It will predict 1 for a positive.

    With an instance's `one_hot`, the model encodes those columns. A classifier that has an encoding of
    its own keeps that, and needs no `one_hot`.
    """
    classifier = _classifier_of(model)
    if one_hot and not classifier.encoding:
        classifier = replace(classifier, encoding=_one_hot_encoding(classifier, one_hot))
    document = model_document(classifier)
    model_from_document(document)  # never write what could not be read back
    write_json(path, document)


def _classifier_of(model: Any) -> Classifier:
    if isinstance(model, Result):
        return model.classifier
    if hasattr(model, "best_estimator_"):
        return _classifier_of(model.best_estimator_)
    if hasattr(model, "_saved_classifier"):
        return model._saved_classifier()
    if not isinstance(model, Classifier):
        raise InputError(
            f"A {type(model).__name__} cannot be saved as one rule; give a result, its classifier or a "
            "fitted erm01 estimator, or use pickle."
        )
    return model


def load_model(path: FilePath) -> Classifier:
    """The saved classifier, which predicts bit for bit as it did.

    Raises:
        InputError: The file is not a model that this version reads.
    """
    try:
        return model_from_document(json.loads(read_source(path).data))
    except DamagedDocument as error:
        problem = f"The model is damaged: {error}; save it again."
    except InputError as error:
        problem = str(error)
    except (ValueError, RecursionError) as error:
        problem = f"This is not JSON ({error}); give a model saved by erm01."
    raise InputError(f"{os.fspath(path)}: {problem}")


def model_document(classifier: Classifier) -> dict[str, Any]:
    own, encoding = classifier.to_document(), classifier.encoding
    one_hot = encoding.one_hot if encoding else {}
    document = _Document(
        format=FORMAT,
        version=ENCODED_VERSION if one_hot is None else PLAIN_VERSION,
        family=own["family"],
        n_features=int(classifier.n_features),
        features=tuple(map(str, classifier.feature_names)) if classifier.feature_names else None,
        one_hot=one_hot or {},
        encoding=encoding_document(encoding) if encoding and one_hot is None else None,
    )
    return msgspec.to_builtins(document) | own


def model_from_document(document: Any) -> Classifier:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(
            "This is not an erm01 model; give a saved model, or the .model.json of a stored result."
        )
    if (version := document.get("version")) not in (PLAIN_VERSION, ENCODED_VERSION):
        raise InputError(
            f"Its version is {version!r}, and this erm01 reads up to {ENCODED_VERSION}; upgrade erm01."
        )
    fields = validated(document, _Document)
    names = fields.features
    require_fit(names is None or len(set(names)) == len(names) == fields.n_features, "features")
    require_fit(fields.family in FAMILIES, "family")
    require_fit((fields.encoding is not None) == (version == ENCODED_VERSION), "encoding")
    classifier = family_class(fields.family).classifier.from_document(document, fields.n_features, names)
    if fields.encoding:
        encoding = encoding_from(fields.encoding)
        require_fit(encoding.features == names_of(classifier), "encoding")
        return replace(classifier, encoding=encoding)
    if fields.one_hot:
        return replace(classifier, encoding=_one_hot_encoding(classifier, fields.one_hot))
    return classifier


def _one_hot_encoding(classifier: Classifier, one_hot: Mapping[str, Sequence[str]]) -> Encoding:
    names = classifier.feature_names or ()
    encoding = Encoding.of_one_hot(names, one_hot)
    require_fit(sorted(encoding.features) == sorted(names) and set(one_hot) <= {*encoding.columns}, "one_hot")
    return encoding
