"""For results that were stored without a checksum, and so are counted again before they are trusted."""

import math
from typing import TYPE_CHECKING, Any

from ..batch import Record

if TYPE_CHECKING:
    from ..classifiers import Classifier


def stored_classifier(record: Record) -> "Classifier":
    from ..model_file import model_from_document
    from ..one_hot import OneHotClassifier

    model = model_from_document(record["classifier"])
    return model.classifier if isinstance(model, OneHotClassifier) else model


def agree(stored: Any, counted: Any) -> bool:
    """Another machine may sum in another order."""
    if isinstance(counted, dict):
        return stored.keys() == counted.keys() and all(agree(stored[name], counted[name]) for name in counted)
    if isinstance(counted, float):
        return math.isclose(stored, counted, rel_tol=1e-9, abs_tol=1e-12)
    return bool(stored == counted)
