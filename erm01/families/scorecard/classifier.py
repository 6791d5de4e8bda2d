"""The scorecard: how it predicts, its table of points, and its JSON."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated, Any, NamedTuple, Self

import msgspec
import numpy as np

from erm01_solvers.arrays import Floats, Indices

from ...disk.documents import Finite, require_fit, validated
from ...errors import InputError
from ...problem.chances.layout import Layout, freedom_of_terms
from ...problem.chances.table import Chances
from ...problem.scorer import features_for, names_of
from ..bands import Band, Card, score_bands, total_bands
from ..classifier import Classifier
from ..formula import Above, Branch, Formula, Total
from ..words import Vocabulary, constant_rule, split_condition, vocabulary_of, written

Cuts = tuple[tuple[float, ...], ...]
MOST_POINTS = 1_000_000
CUTS_TRIED = 6  # choosing a column's cuts with the costs fits about as much noise as trying so many


class _Document(msgspec.Struct, tag_field="family", tag="scorecard"):
    points: list[Annotated[int, msgspec.Meta(ge=-MOST_POINTS, le=MOST_POINTS)]]
    threshold: Finite
    cuts: list[list[Finite]] | None


class Item(NamedTuple):
    """A feature as it stands or, with a cut, 1 where it is above that and 0 elsewhere."""

    feature: int
    cut: float | None = None

    def values(self, X: Floats) -> Floats:
        return X[:, self.feature] if self.cut is None else (X[:, self.feature] > self.cut).astype(np.float64)

    def name(self, words: Vocabulary) -> str:
        if self.cut is not None:
            return split_condition(self.feature, self.cut, True, words, None)
        return (
            words.statement(self.feature, True)
            if words.is_statement(self.feature)
            else words.term(self.feature)
        )


@dataclass(frozen=True, eq=False)
class Scorecard(Classifier):
    """Positive where the total, of each item's value times its whole points in `coef`, is above `threshold`.

    The items are the features. With `cuts`, each feature that has any gives way to a yes/no item for each.
    `items` has their names, and `totals(X)` each row's total. `intercept` is minus the threshold.
    """

    coef: Indices
    threshold: float
    feature_names: tuple[str, ...] | None = None
    cuts: Cuts | None = None

    def __post_init__(self) -> None:
        points = np.array(self.coef, dtype=np.float64)
        if points.ndim != 1 or not ((np.abs(points) < 2**53) & (points == np.rint(points))).all():
            raise InputError(f"The points are {self.coef!r}; give a whole number for each item.")
        cuts = tuple(tuple(map(float, own)) for own in self.cuts or ())
        object.__setattr__(self, "coef", points.astype(np.int64))
        object.__setattr__(self, "threshold", float(self.threshold))
        object.__setattr__(self, "cuts", cuts if any(cuts) else None)
        if self.cuts and len(points) != len(items_of(self.cuts)):
            raise InputError(f"The cuts make {len(items_of(self.cuts))} items; give points for each.")

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Scorecard)
            and np.array_equal(self.coef, other.coef)
            and (self.threshold, self.cuts, self.feature_names, self.encoding)
            == (other.threshold, other.cuts, other.feature_names, other.encoding)
        )

    @property
    def n_features(self) -> int:
        return len(self.cuts or self.coef)

    @property
    def intercept(self) -> float:
        return -self.threshold

    @property
    def items(self) -> tuple[str, ...]:
        """The name of each entry of `coef`."""
        names, words = names_of(self), vocabulary_of(self)
        return tuple(item.name(words) for item in items_of(self.cuts)) if self.cuts else names

    @property
    def used_features(self) -> list[int]:
        return sorted({item.feature for item, _ in scored_items(self)})

    @property
    def direction(self) -> Floats | None:
        return None if self.cuts else np.append(self.coef, self.intercept)

    def totals(self, X: Any) -> Floats:
        """Each row's points."""
        return self._totals(features_for(self, X))

    def _totals(self, X: Floats) -> Floats:
        """Item by item, as the search adds them. A matrix product may add in any order."""
        totals = np.zeros(len(X))
        with np.errstate(over="ignore", invalid="ignore"):
            for item, points in scored_items(self):
                totals += points * item.values(X)
        return totals

    def _scores(self, X: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return self._totals(X) - self.threshold

    def rule(self, X: Any = None) -> str:
        """The table of points. The rows of X tell which columns hold only whole numbers, or only 0 and 1."""
        if not (card := self._card(X)):
            return constant_rule(self.threshold < 0)
        lines = [card.heads, *card.lines]
        width = max(len(name) for name, _ in lines)
        verdict = vocabulary_of(self).rule(card.verdict, self.used_features)
        return "\n".join([*(f"{name:{width}}  {points}" for name, points in lines), verdict])

    def _card(self, X: Any = None) -> Card | None:
        scored, words = scored_items(self), vocabulary_of(self)
        if not scored:
            return None
        rows = None if X is None else features_for(self, X)
        lines, whole = [], abs(self.threshold) < 2**53
        for item, points in scored:
            yes_or_no = item.cut is not None or words.is_statement(item.feature)
            if not yes_or_no and rows is not None:
                values = item.values(rows)
                yes_or_no = bool(np.isin(values, (0, 1)).all())
                whole = whole and bool((values == np.rint(values)).all())
            elif not yes_or_no:
                whole = False
            lines.append((item.name(words), f"{points:+}{'' if yes_or_no else ' per unit'}"))
        needed = f"{math.floor(self.threshold) + 1} or more" if whole else f"above {written(self.threshold)}"
        return Card(("item", "points"), lines, f"the total is {needed}")

    def _layout(self) -> Layout:
        choices = max(len(self.coef), CUTS_TRIED * self.n_features if self.cuts else 0)
        return Layout(freedom_of_terms(len(scored_items(self)), choices), threshold=self.threshold)

    def _bands(self, chances: Chances, X: Any) -> list[Band]:
        if chances.curve:
            return score_bands(chances, "total", self.threshold)
        return total_bands(chances, self.threshold)

    def cut_at(self, threshold: float) -> Self:
        if np.isinf(threshold):
            return replace(self, coef=0 * self.coef, threshold=math.copysign(0.5, threshold), _chances=None)
        return replace(self, threshold=self.threshold + threshold, _chances=None)

    def formula(self) -> Formula:
        terms: list[tuple[float, int | Above]] = [
            (points, item.feature if item.cut is None else Above(item.feature, item.cut))
            for item, points in scored_items(self)
        ]
        return Branch(Total(terms, self.threshold))

    def to_document(self) -> dict[str, Any]:
        cuts = None if self.cuts is None else list(map(list, self.cuts))
        return msgspec.to_builtins(_Document(self.coef.tolist(), self.threshold, cuts))

    @classmethod
    def from_document(cls, document: Mapping[str, Any], columns: int, names: tuple[str, ...] | None) -> Self:
        fields = validated(document, _Document)
        cuts = None if fields.cuts is None else tuple(map(tuple, fields.cuts))
        if cuts is not None:
            rise = all(low < high for own in cuts for low, high in pairwise(own))
            require_fit(rise and len(cuts) == columns, "cuts")
        require_fit(len(fields.points) == (columns if cuts is None else len(items_of(cuts))), "points")
        return cls(np.array(fields.points), fields.threshold, names, cuts)


def items_of(cuts: Cuts) -> list[Item]:
    return [Item(feature, cut) for feature, own in enumerate(cuts) for cut in own or (None,)]


def scored_items(card: Scorecard) -> list[tuple[Item, int]]:
    """The items that have points, with them."""
    items = items_of(card.cuts or ((),) * card.n_features)
    return [(items[j], int(card.coef[j])) for j in np.flatnonzero(card.coef)]
