"""`bins`: where a scorecard's columns are cut into yes/no items, and when they should be."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from erm01_solvers.arrays import Flags, Floats, Indices

from ...columns.scales import DIGITS, Quantity
from ...disk.limits import MAX_CELLS
from ...errors import InputError, warn
from ...problem.checked import Problem
from ...problem.objectives import ObjectiveTerms
from ...wording import listed, option, shown
from ..classifier import Classifier
from ..words import Vocabulary
from .auto_cuts import signed_cuts
from .classifier import Cuts, Scorecard, items_of
from .stump_cuts import best_sides, corner_sides

Bins = int | Literal["auto"] | None

AUTO = "auto"
ROWS_FOR_A_SCALE = 2000
COLUMNS_SHOWN = 20
MARKS = {1: " (+)", -1: " (-)", 0: ""}


class Items(NamedTuple):
    """All that a card may give points to."""

    cuts: Cuts
    X: Floats  # the value of each item on each row
    signs: Indices  # +1, -1 or 0 for each item
    required: tuple[Indices, ...] = ()  # the items of each included column, of which one must get points

    def requiring(self, groups: Iterable[Indices]) -> "Items":
        """Each group holds features."""
        owners = np.array([item.feature for item in items_of(self.cuts)])
        return self._replace(required=tuple(np.flatnonzero(np.isin(owners, group)) for group in groups))

    def points_of(self, classifiers: Iterable[Classifier | None]) -> list[Indices]:
        """Of those that are cards on these items."""
        cuts = self.cuts if any(self.cuts) else None
        return [card.coef for card in classifiers if isinstance(card, Scorecard) and card.cuts == cuts]

    def in_words(self, words: Vocabulary, listed_by: str | None = "the model") -> str:
        """The cuts, with the sign that each is held to. A long list is cut short if something else has it."""
        texts: dict[int, list[str]] = {}
        for (feature, cut), sign in zip(items_of(self.cuts), self.signs.tolist(), strict=True):
            if cut is not None:
                texts.setdefault(feature, []).append(words.scale(feature).text(cut) + MARKS[sign])
        parts = [f"{words.name(feature)} > {', '.join(own)}" for feature, own in texts.items()]
        if listed_by and len(parts) > COLUMNS_SHOWN:
            parts[COLUMNS_SHOWN:] = [f"the other cuts that {listed_by} lists"]
        return "; ".join(parts) + ("; and the yes/no columns" if len(texts) < len(self.cuts) else "")


def item_table(problem: Problem, bins: Bins, signs: Indices, for_trade_off: bool = False) -> Items:
    """`signs` has one for each feature."""
    if bins is None:
        return Items(((),) * problem.X.shape[1], problem.X, signs)
    features, weight = np.asfortranarray(problem.X), problem.terms.weight
    is_cut = ~((features == 0) | (features == 1)).all(axis=0)
    if isinstance(bins, str):
        signed = _chosen_cuts(problem, features, is_cut, signs, for_trade_off)
    else:
        signed = [
            dict.fromkeys(_quantile_cuts(values, weight, bins) if own else (), sign)
            for values, own, sign in zip(features.T, is_cut, signs.tolist(), strict=True)
        ]
    items = items_of(cuts := tuple(map(tuple, signed)))
    if len(items) * len(features) > MAX_CELLS:
        raise InputError(
            f"{option('bins', bins)} makes {len(items):,} items, too many for so many rows; use fewer bins."
        )
    X = np.empty((len(features), len(items)), order="F")
    for j, item in enumerate(items):
        X[:, j] = item.values(features)
    return Items(cuts, X, np.array([signs[j] if cut is None else signed[j][cut] for j, cut in items]))


def _chosen_cuts(
    problem: Problem, features: Floats, is_cut: Flags, signs: Indices, for_trade_off: bool
) -> list[dict[float, int]]:
    terms, scales = problem.terms, problem.encoding.scales if problem.encoding else {}
    corners = None
    if for_trade_off:
        assert isinstance(terms, ObjectiveTerms)
        corners = corner_sides(features, terms.goal, signs)
    signed: list[dict[float, int]] = [{} for _ in signs]
    for j in np.flatnonzero(is_cut).tolist():
        values, sign, scale = features[:, j], int(signs[j]), scales.get(problem.features[j], Quantity())
        stumps = corners[j] if corners else best_sides(values, terms, sign)
        signed[j] = signed_cuts(values, terms.capped_cost, terms.weight, scale, sign, stumps)
    return signed


def _quantile_cuts(values: Floats, weight: Floats, bins: int) -> tuple[float, ...]:
    """In the gap nearest to each quantile, or in every gap if there are fewer than `bins`."""
    distinct, code = np.unique(values, return_inverse=True)
    gaps = np.arange(len(distinct) - 1)
    if len(distinct) > bins:
        below = np.bincount(code, weight / weight.max()).cumsum()
        shares = below[:-1] / below[-1]
        # A quantile halfway between two gaps takes the lower, however the weights were rounded.
        gaps = np.unique(((shares[:-1] + shares[1:]) / 2).searchsorted(np.arange(1, bins) / bins - 1e-12))
    return tuple(_shortest(*distinct[gap : gap + 2].tolist()) for gap in gaps)


def _shortest(low: float, high: float) -> float:
    """The number of fewest digits that is at least `low` and below `high`."""
    near = (
        float(f"{value:.{digits}g}")
        for digits in range(1, DIGITS.stop)
        for value in (low, low / 2 + high / 2)
    )
    return next((cut for cut in near if low <= cut < high), low) + 0.0


def warn_of_scales(problem: Problem, max_points: int) -> None:
    """Of columns whose whole range, at full points, counts for less than one point on another."""
    X, names = problem.X, problem.features
    some = X[:: 1 + len(X) // ROWS_FOR_A_SCALE]
    typical = np.abs(some - np.median(some, axis=0)).mean(axis=0)
    reach = max_points * np.ptp(X, axis=0)
    if drowned := [names[j] for j in np.flatnonzero((reach > 0) & (reach < typical.max()))]:
        warn(
            f"Whole points cannot balance these columns: one point for each unit of "
            f"{shown(names[typical.argmax()])} outweighs {max_points} for {listed(drowned)}. "
            f"Rescale them, or cut them into yes/no items with {option('bins', AUTO)}."
        )
