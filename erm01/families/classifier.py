"""What every classifier has besides its scores: its rule in words, and its part of a model file."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from erm01_solvers.arrays import Floats

from ..columns.encoding import Encoding
from ..errors import InputError
from ..problem.checked import Problem
from ..problem.objectives import ObjectiveTerms
from ..problem.scorer import Scorer, features_for, names_of
from .formula import Formula

Fitted = TypeVar("Fitted", bound="Classifier")


@dataclass(frozen=True, eq=False)
class Classifier(Scorer):
    def decision_function(self, X: Any, *, lenient: bool = False) -> Floats:
        """Above 0 exactly where the row is positive."""
        return self._scores(features_for(self, X, self.used_features, lenient))

    def predict(self, X: Any, *, lenient: bool = False) -> NDArray[np.int64]:
        """0 or 1 for each row. A DataFrame's columns are matched by name.

        Rows with far more gaps or unseen values than the training rows had are refused, unless `lenient`.
        """
        return (self.decision_function(X, lenient=lenient) > 0).astype(np.int64)

    @abstractmethod
    def rule(self, X: Any = None) -> str:
        """The rule in words."""

    @property
    def used_features(self) -> list[int]:
        """The positions of those that can change a prediction."""
        return list(range(self.n_features))

    @property
    def direction(self) -> Floats | None:
        """The coefficients and then the intercept, if the positive rows lie in a half-space."""
        return None

    def cut_at(self, threshold: float) -> Self:
        """The classifier that is positive where this one's score is above the threshold."""
        raise NotImplementedError

    def formula(self) -> Formula:
        raise InputError(f"A {type(self).__name__} has no formula; apply it with predict.")

    @abstractmethod
    def to_document(self) -> dict[str, Any]:
        """Its own fields of a model file, with the name of its `family`."""

    @classmethod
    def from_document(cls, document: Mapping[str, Any], columns: int, names: tuple[str, ...] | None) -> Self:
        """Raises `DamagedDocument`."""
        raise NotImplementedError

    def __str__(self) -> str:
        return self.rule()


def held_to_objective(classifier: Fitted, problem: Problem) -> Fitted:
    """For one that was fitted on `problem.for_ranking()`."""
    if not isinstance(problem.terms, ObjectiveTerms):
        return classifier
    return classifier.cut_at(problem.terms.best_threshold(classifier._scores(problem.X)))


def with_encoding(classifier: Classifier) -> Classifier:
    """The same classifier with an encoding, if only one that takes numbers as they stand."""
    return replace(classifier, encoding=classifier.encoding or Encoding.of_one_hot(names_of(classifier), {}))
