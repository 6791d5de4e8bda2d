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
        if not (gaps := self._rule.gaps(coef)):
            return
        order, starts, ends = gaps
        gaps_below = np.empty(len(order))
        gaps_below[order] = np.append(0, np.cumsum(starts < ends))
        threshold, sums = best_cuts(gaps_below, self.goal)[0]
        if np.isfinite(threshold) and clears(self._bar, *sums):
            lift(self._bar, *sums)
            gap = np.flatnonzero(starts < ends)[int(threshold)]
            self.coef, self.gap = coef, (float(starts[gap]), float(ends[gap]))
