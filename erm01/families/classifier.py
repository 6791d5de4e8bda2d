"""What every classifier has besides its scores: its rule in words, and its part of a model file."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from erm01_solvers.arrays import Floats

from ..columns.encoding import Encoding
from ..errors import InputError
from ..problem.chances.layout import Layout, freedom_of_splits, freedom_of_terms
from ..problem.chances.table import Chances, Deferred
from ..problem.checked import Problem
from ..problem.objectives import ObjectiveTerms
from ..problem.scorer import Scorer, features_for, names_of
from ..wording import option
from .bands import Band, Card, Path, score_bands
from .formula import Formula

if TYPE_CHECKING:
    import pandas as pd

NO_CHANCES = (
    "This model has no chances: it was fitted by an earlier erm01 or without labelled rows, or written by "
    "hand. Fit it again on labelled rows."
)
Fitted = TypeVar("Fitted", bound="Classifier")


@dataclass(frozen=True, eq=False)
class Classifier(Scorer):
    _chances: Deferred | None = field(default=None, kw_only=True, repr=False, compare=False)

    def decision_function(self, X: Any, *, lenient: bool = False) -> Floats:
        """Above 0 exactly where the row is positive."""
        return self._scores(features_for(self, X, self.used_features, lenient))

    def predict(self, X: Any, *, lenient: bool = False) -> NDArray[np.int64]:
        """0 or 1 for each row. A DataFrame's columns are matched by name.

        Rows with far more gaps or unseen values than the training rows had are refused, unless `lenient`.
        """
        return (self.decision_function(X, lenient=lenient) > 0).astype(np.int64)

    def chance(self, X: Any, *, lenient: bool = False) -> Floats:
        """The chance that each row is positive, labelled or not. It never falls as the score rises."""
        if self.require_chances().prior is None:
            raise InputError(
                f"A chance needs a {option('propensity')} or a {option('prior')}, and this rule was fitted "
                "with neither. Fit it with one, or use lift(X), which needs none."
            )
        return self._values(X, lenient)

    def lift(self, X: Any, *, lenient: bool = False) -> Floats:
        """How many times as likely each row is to be positive as one picked at random."""
        return self._values(X, lenient) / (self.require_chances().prior or 1)

    def chance_table(self, X: Any = None) -> "pd.DataFrame":
        """A line for each leaf, total or band of scores, from the highest down. X serves as in `rule`.

        The columns are `where`, `prediction`, the training `rows` and the `labelled` ones, and `chance`.
        A rule that was fitted with no propensity or prior has `lift` in its place.
        """
        import pandas as pd  # slow to load, and the commands do without

        self.require_chances()
        return pd.DataFrame(self.chance_lines(X))

    def chance_lines(self, X: Any = None) -> list[dict[str, Any]] | None:
        """Those of `chance_table`, or None for a rule without chances."""
        if (chances := self.chances) is None:
            return None
        bands = self._bands(chances, X), chances.rows, chances.labelled, chances.values
        return [
            {
                "where": where,
                "prediction": int(called),
                "rows": rows,
                "labelled": labelled,
                chances.kind: value,
            }
            for (where, called), rows, labelled, value in zip(*bands, strict=True)
        ][::-1]

    @property
    def chances(self) -> Chances | None:
        return self._chances.get() if self._chances else None

    def require_chances(self) -> Chances:
        if (chances := self.chances) is None:
            raise InputError(NO_CHANCES)
        return chances

    @property
    def _least_version(self) -> int:
        """Of a model file that can hold it."""
        return 0

    def _values(self, X: Any, lenient: bool) -> Floats:
        return self.require_chances().at(self._places(features_for(self, X, self.used_features, lenient)))

    def _places(self, X: Floats) -> Floats:
        """What a checked row's chance is looked up by: its score, or with leaves the rank of its leaf."""
        return self._scores(X)

    def _paths(self, X: Any = None) -> list[Path] | None:
        """For a rule with leaves. In their order, those of one score rank from the lowest."""
        return None

    def _card(self, X: Any = None) -> Card | None:
        """For a rule that is a sum, and not constant."""
        return None

    def _layout(self) -> Layout:
        if paths := self._paths():
            return Layout(freedom_of_splits(len(paths) - 1, self.n_features), sorted(p.score for p in paths))
        return Layout(freedom_of_terms(len(self.used_features), self.n_features))

    def _bands(self, chances: Chances, X: Any) -> list[Band]:
        if paths := self._paths(X):
            return [path.band for path in sorted(paths, key=lambda path: path.score)]
        return score_bands(chances)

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
        """The classifier that is positive where this one's score is above the threshold, with no chances."""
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
