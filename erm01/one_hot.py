"""What `load_model` gives for a model that lists one-hot columns, and has no other encoding."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from erm01_solvers.arrays import Floats

from .classifiers import Classifier, names_of
from .encoding.table import Encoding


@dataclass(frozen=True)
class OneHotClassifier:
    """A classifier that encodes its text columns itself. It takes a DataFrame, or rows already encoded."""

    classifier: Classifier
    one_hot: Mapping[str, tuple[str, ...]]

    def decision_function(self, X: Any) -> Floats:
        return with_encoding(self).decision_function(X)

    def predict(self, X: Any) -> NDArray[np.int64]:
        return with_encoding(self).predict(X)

    def rule(self, X: Any = None) -> str:
        return with_encoding(self).rule(X)

    def __str__(self) -> str:
        return self.rule()


def with_encoding(model: Classifier | OneHotClassifier) -> Classifier:
    """Any model as a classifier that has an encoding, if only one that takes numbers as they stand."""
    classifier, one_hot = (model, {}) if isinstance(model, Classifier) else (model.classifier, model.one_hot)
    return replace(
        classifier, encoding=classifier.encoding or Encoding.of_one_hot(names_of(classifier), one_hot)
    )
