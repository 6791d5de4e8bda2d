"""The best rule in the caller's units, under a goal."""

import numpy as np

from ..arrays import Floats, Indices
from ..goals.bar import clears, lift
from ..goals.goal import Goal, Sums
from ..goals.thresholds import best_cuts
from .columns import LongColumn
from .rules import BestRule


class BestRuleFor:
    """Takes coefficients, and finds the best threshold that rounding cannot move a row across."""

    def __init__(self, X: Floats, goal: Goal, long: list[LongColumn], signs: Indices, positive: bool) -> None:
        """It starts from the constant rule of that class, which must keep to the limit."""
        self.goal, self._rule = goal, BestRule(X, np.zeros(len(X)), long, signs)
        self.coef, self.gap = np.zeros(X.shape[1]), (-1.0, 0.0) if positive else (0.0, 1.0)
        self._bar = goal.bar(goal.sums(np.full(len(X), positive)))

    def reaches(self, sums: Sums) -> bool:
        return not clears(self._bar, *sums)

    def offer(self, coef: Floats) -> None:
        """Of two that tie, the earlier stays."""
        if (found := best_safe_gap(self._rule, coef, self.goal)) and clears(self._bar, *found[1]):
            lift(self._bar, *found[1])
            self.coef, self.gap = coef, found[0]


def best_safe_gap(rule: BestRule, coef: Floats, goal: Goal) -> tuple[tuple[float, float], Sums] | None:
    """The best range of thresholds that rounding cannot move a row across, unless a constant is as good."""
    if not (gaps := rule.gaps(coef)):
        return None
    order, starts, ends = gaps
    gaps_below = np.empty(len(order))
    gaps_below[order] = np.append(0, np.cumsum(starts < ends))
    threshold, sums = best_cuts(gaps_below, goal)[0]
    if not np.isfinite(threshold):
        return None
    gap = np.flatnonzero(starts < ends)[int(threshold)]
    return (float(starts[gap]), float(ends[gap])), sums
