"""What every classifier has besides its scores: its rule in words, and its part of a model file."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from erm01_solvers.arrays import Floats

from ..columns.encoding import Encoding
from ..problem.scorer import Scorer, names_of


@dataclass(frozen=True, eq=False)
class Classifier(Scorer):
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

    @abstractmethod
    def to_document(self) -> dict[str, Any]:
        """Its own fields of a model file, with the name of its `family`."""

    @classmethod
    def from_document(cls, document: Mapping[str, Any], columns: int, names: tuple[str, ...] | None) -> Self:
        """Raises `DamagedDocument`."""
        raise NotImplementedError

    def __str__(self) -> str:
        return self.rule()


def with_encoding(classifier: Classifier) -> Classifier:
    """The same classifier with an encoding, if only one that takes numbers as they stand."""
    return replace(classifier, encoding=classifier.encoding or Encoding.of_one_hot(names_of(classifier), {}))
