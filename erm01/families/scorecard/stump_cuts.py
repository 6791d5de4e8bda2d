"""The thresholds that a card needs, never to be worse than a stump."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from erm01_solvers.arrays import Floats, Indices
from erm01_solvers.goals.bar import clears
from erm01_solvers.goals.goal import Goal
from erm01_solvers.goals.thresholds import best_cuts
from erm01_solvers.search.control import Control
from erm01_solvers.sweep import between, sweep

from ...problem.objectives import ObjectiveTerms
from ...problem.risk import RiskTerms


class Side(NamedTuple):
    """The rows above a threshold if the sign is +1, and the others if it is -1."""

    threshold: float
    sign: int


def best_sides(values: Floats, terms: RiskTerms, sign: int) -> list[Side]:
    """A column's best stump of this sign, unless a constant is as good. A sign of 0 allows both."""
    if not isinstance(terms, ObjectiveTerms):
        split = sweep(values[:, None], terms.capped_cost, Control(), np.array([sign])).classifier
        return [Side(split.threshold, 1 if split.positive_above else -1)] if split.threshold > -np.inf else []
    goal, best = terms.goal, []
    if terms.options.has_limit:
        bar_after = [goal.sums(np.full(len(values), positive)) for positive in (False, True)]
        for cut, own in zip(best_cuts(values, goal), (1, -1), strict=True):
            if sign != -own and clears(goal.bar(*bar_after), *cut.sums):
                best = [Side(cut.threshold, own)] if np.isfinite(cut.threshold) else []
                bar_after.append(cut.sums)
        return best
    if corners := list(_corners_of_column(values, goal, sign)):  # F1 is best at a corner
        sides, shares = zip(*corners, strict=True)
        prior, (workload, recall) = terms.total_positive / terms.total, np.transpose(shares)
        best = [sides[terms.risk_of_shares(prior, prior * recall, workload).argmin()]]
    return best


def corner_sides(X: Floats, goal: Goal, signs: Indices) -> list[list[Side]]:
    """For each column, those of its stumps that are the best of all stumps at some propensity."""
    found = [
        (column, side, shares)
        for column, sign in enumerate(signs.tolist())
        for side, shares in _corners_of_column(X[:, column], goal, sign)
    ]
    sides: list[list[Side]] = [[] for _ in signs]
    for corner in _corners(np.array([shares for *_, shares in found]).reshape(-1, 2)):
        column, side, _ = found[corner]
        sides[column].append(side)
    return sides


def _corners_of_column(values: Floats, goal: Goal, sign: int) -> Iterator[tuple[Side, Floats]]:
    """Each with its workload and recall."""
    order = values.argsort()
    ordered = values[order]
    ends = np.flatnonzero(ordered[:-1] < ordered[1:])
    below = np.column_stack([own.values[order].cumsum()[ends] / own.total for own in (goal.load, goal.gain)])
    for own, shares in (1, 1 - below), (-1, below):
        for corner in _corners(shares) if sign != -own else ():
            yield Side(between(*ordered[ends[corner] : ends[corner] + 2]), own), shares[corner]


def _corners(points: Floats) -> Iterator[int]:
    """The positions of those on the upper convex hull from (0, 0) to (1, 1)."""
    edges = [(np.zeros(2), np.ones(2), np.arange(len(points)))]
    while edges:
        low, high, among = edges.pop()
        (run, rise), (x, y) = high - low, (points[among] - low).T
        if (above := (height := run * y - rise * x) > 0).any():
            yield (corner := int(among[height.argmax()]))
            among = among[above & (among != corner)]
            edges += (low, points[corner], among), (points[corner], high, among)
