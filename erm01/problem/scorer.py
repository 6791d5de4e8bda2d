"""What the rows of a problem are scored by: a classifier of any family, or a smooth fit."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from erm01_solvers.arrays import Flags, Floats

from ..columns.encoding import Encoding
from ..columns.frames import column_names, selected
from ..columns.inputs import as_features, default_names
from ..columns.label import PositiveLabel
from ..columns.tables import encoded
from ..errors import InputError


@dataclass(frozen=True, eq=False)
class Scorer(ABC):
    # From a table's columns to the features. With one, the scorer takes raw rows too.
    encoding: Encoding | None = field(default=None, kw_only=True, repr=False)
    # What meant positive in its training rows, where that had to be named.
    label: PositiveLabel | None = field(default=None, kw_only=True, repr=False, compare=False)

    if TYPE_CHECKING:  # a subclass has these as fields or as properties

        @property
        def n_features(self) -> int: ...

        @property
        def feature_names(self) -> tuple[str, ...] | None: ...

    @abstractmethod
    def _scores(self, X: Floats) -> Floats:
        """`decision_function` on a checked matrix."""

    def decision_function(self, X: Any) -> Floats:
        """Above 0 exactly where the row is positive."""
        return self._scores(features_for(self, X))

    def predict(self, X: Any) -> NDArray[np.int64]:
        """0 or 1 for each row."""
        return (self.decision_function(X) > 0).astype(np.int64)


@dataclass(frozen=True, eq=False)
class LinearScorer(Scorer):
    """`X @ coef + intercept`."""

    coef: Floats
    intercept: float
    feature_names: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "coef", np.array(self.coef, dtype=np.float64))

    @property
    def n_features(self) -> int:
        return len(self.coef)

    @np.errstate(over="ignore")
    def _scores(self, X: Floats) -> Floats:
        return X @ self.coef + self.intercept


def called_positive(scorer: Scorer, X: Floats) -> Flags:
    """`predict` on a matrix that is already checked."""
    return scorer._scores(X) > 0


def names_of(scorer: Scorer) -> tuple[str, ...]:
    return scorer.feature_names or default_names(scorer.n_features)


def features_for(scorer: Scorer, X: Any, used: Iterable[int] = (), lenient: bool = False) -> Floats:
    """The caller's rows as the checked matrix that is scored. They must look sound in the features `used`."""
    if scorer.encoding:
        X = encoded(X, scorer.encoding, {names_of(scorer)[j] for j in used}, lenient)
    given = column_names(X)
    if given and scorer.feature_names and given != scorer.feature_names:
        X = selected(X, scorer.feature_names)
    matrix, _ = as_features(X)
    if matrix.shape[1] != scorer.n_features:
        raise InputError(
            f"X has {matrix.shape[1]} columns, but the classifier was fitted on {scorer.n_features}; "
            "give the same columns in the same order."
        )
    return matrix
