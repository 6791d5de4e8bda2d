"""The classifiers: how each predicts, and its rule in words."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from erm01_solvers.arrays import Flags, Floats

from .encoding.codes import Numbers
from .encoding.reading import encoded
from .encoding.table import Encoding
from .errors import InputError
from .frames import column_names, selected
from .inputs import as_features, default_names
from .rules import Vocabulary, linear_rule, stump_rule


@dataclass(frozen=True, eq=False)
class Classifier(ABC):
    # From a table's columns to the features. With one, the classifier takes raw rows too.
    encoding: Encoding | None = field(default=None, kw_only=True, repr=False)

    if TYPE_CHECKING:  # a subclass has these as fields or as properties

        @property
        def n_features(self) -> int: ...

        @property
        def feature_names(self) -> tuple[str, ...] | None: ...

    @abstractmethod
    def _scores(self, X: Floats) -> Floats:
        """`decision_function` on a checked matrix."""

    @abstractmethod
    def rule(self, X: Any = None) -> str:
        """The rule in words."""

    def decision_function(self, X: Any) -> Floats:
        """Above 0 exactly where the row is positive."""
        return self._scores(features_for(self, X))

    def predict(self, X: Any) -> NDArray[np.int64]:
        """0 or 1 for each row. A DataFrame's columns are matched by name."""
        return (self.decision_function(X) > 0).astype(np.int64)

    def __str__(self) -> str:
        return self.rule()


@dataclass(frozen=True, eq=False)
class LinearClassifier(Classifier):
    """Positive where `X @ coef + intercept > 0`."""

    coef: Floats
    intercept: float
    feature_names: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "coef", np.array(self.coef, dtype=np.float64))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, LinearClassifier)
            and np.array_equal(self.coef, other.coef)
            and (self.intercept, self.feature_names, self.encoding)
            == (other.intercept, other.feature_names, other.encoding)
        )

    @property
    def n_features(self) -> int:
        return len(self.coef)

    def _scores(self, X: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return X @ self.coef + self.intercept

    def rule(self, X: Any = None) -> str:
        """The rule in words: every digit, or the fewest that classify the rows of X as `predict` does."""
        rows = None if X is None else features_for(self, X)
        return linear_rule(self.coef, self.intercept, vocabulary_of(self), rows)


@dataclass(frozen=True)
class Stump(Classifier):
    """Positive where `x[feature] > threshold`, or elsewhere if not `positive_above`.

    The two constant classifiers have a threshold of -inf.
    """

    feature: int
    threshold: float
    positive_above: bool
    n_features: int
    feature_names: tuple[str, ...] | None = None

    def _scores(self, X: Floats) -> Floats:
        """The signed distance from the threshold: above 0 exactly where the row is positive."""
        values = X[:, self.feature]
        if self.threshold == -np.inf:
            return np.full(len(values), 1.0 if self.positive_above else -1.0)
        with np.errstate(over="ignore"):
            if self.positive_above:
                return values - self.threshold
            return np.nextafter(self.threshold, np.inf) - values

    def rule(self, X: Any = None) -> str:
        """The rule in words: every digit, or the fewest that classify the rows of X as `predict` does."""
        values = None if X is None else features_for(self, X)[:, self.feature]
        return stump_rule(self.feature, self.threshold, self.positive_above, vocabulary_of(self), values)


def called_positive(classifier: Classifier, X: Floats) -> Flags:
    """`predict` on a matrix that is already checked."""
    return classifier._scores(X) > 0


def names_of(classifier: Classifier) -> tuple[str, ...]:
    return classifier.feature_names or default_names(classifier.n_features)


def vocabulary_of(classifier: Classifier) -> Vocabulary:
    if not (encoding := classifier.encoding):
        return Vocabulary(names_of(classifier))
    fills = {code.name: code.fill for code in encoding.codes if isinstance(code, Numbers) and code.flagged}
    return Vocabulary(names_of(classifier), encoding.statements, fills)


def features_for(classifier: Classifier, X: Any) -> Floats:
    """The caller's rows as the checked matrix that the classifier scores."""
    if classifier.encoding:
        X = encoded(X, classifier.encoding)
    given = column_names(X)
    if given and classifier.feature_names and given != classifier.feature_names:
        X = selected(X, classifier.feature_names)
    matrix, _ = as_features(X)
    if matrix.shape[1] != classifier.n_features:
        raise InputError(
            f"X has {matrix.shape[1]} columns, but the classifier was fitted on {classifier.n_features}; "
            "give the same columns in the same order."
        )
    return matrix
