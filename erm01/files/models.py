"""Model files, saved and loaded."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..columns.encoding import Encoding
from ..disk.documents import DamagedDocument, require_fit
from ..disk.outputs import FilePath, write_json
from ..disk.source import read_source
from ..errors import InputError
from ..families.classifier import Classifier
from ..solving.result import Result
from .migrations.models import as_version_3
from .model_documents import FORMAT, PLAIN_VERSION, VERSION, classifier_from, model_document


def save_model(model: Any, path: FilePath, *, one_hot: Mapping[str, Sequence[str]] | None = None) -> None:
    """Write a classifier, or that of a result or a fitted estimator. It will predict 1 for a positive.

    With an instance's `one_hot`, the model encodes those columns. A classifier that has an encoding of
    its own keeps that, and needs no `one_hot`.
    """
    classifier = classifier_of(model)
    if one_hot and not (classifier.encoding and classifier.encoding.one_hot != {}):
        classifier = replace(classifier, encoding=_one_hot_encoding(classifier, one_hot))
    document = model_document(classifier)
    model_from_document(document)  # never write what could not be read back
    write_json(path, document)


def classifier_of(model: Any) -> Classifier:
    if isinstance(model, Result):
        return model.classifier
    if hasattr(model, "best_estimator_"):
        return classifier_of(model.best_estimator_)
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


def model_from_document(document: Any) -> Classifier:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(
            "This is not an erm01 model; give a saved model, or the .model.json of a stored result."
        )
    document = as_version_3(document)
    if (version := document.get("version")) not in range(PLAIN_VERSION, VERSION + 1):
        raise InputError(f"Its version is {version!r}, and this erm01 reads up to {VERSION}; upgrade erm01.")
    return classifier_from(document)


def _one_hot_encoding(classifier: Classifier, one_hot: Mapping[str, Sequence[str]]) -> Encoding:
    names = classifier.feature_names or ()
    encoding = Encoding.of_one_hot(names, one_hot)
    require_fit(sorted(encoding.features) == sorted(names) and set(one_hot) <= {*encoding.columns}, "one_hot")
    return encoding
