"""The best hyperplane so far under a goal. Nothing gets in without a recount in the caller's units."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...goals.bar import clears, lift
from ...goals.goal import Goal, Sums
from ...goals.thresholds import best_cuts
from ...tolerances import RETURNED_CLEARANCE, ROUNDOFF


@dataclass(eq=False)
class BestPlane:
    X: Floats
    goal: Goal
    signs: Indices
    bar: Indices
    direction: Floats | None = None  # of the last rule that cleared the bar

    def rival(self) -> Self:
        """One with the same bar, for another thread."""
        return replace(self, bar=self.bar.copy(), direction=None)

    def positive(self, direction: Floats) -> Flags:
        used = np.flatnonzero(direction[:-1])
        return np.asarray(self.X[:, used] @ direction[used] + direction[-1] > 0)

    def sums(self, direction: Floats) -> Sums:
        return self.goal.sums(self.positive(direction))

    def offer(self, direction: Floats) -> None:
        """It must keep to the signs, and clear every row."""
        used = np.flatnonzero(direction[:-1])
        rows, coef = self.X[:, used], direction[used]
        least = max(RETURNED_CLEARANCE, RETURNED_CLEARANCE / 2 + len(used) * ROUNDOFF)
        with np.errstate(all="ignore"):
            values, sizes = rows @ coef + direction[-1], np.abs(rows) @ np.abs(coef) + abs(direction[-1])
            is_clear = (np.abs(values) > least * sizes + 1e-320).all()
        if is_clear and (self.signs[used] * coef >= 0).all():
            self._keep(direction, self.goal.sums(values > 0))

    def offer_coefficients(self, coef: Floats) -> None:
        """With their best threshold."""
        used = np.flatnonzero(coef)
        with np.errstate(all="ignore"):
            scores = self.X[:, used] @ coef[used]
        if np.isfinite(scores).all() and clears(self.bar, *(cut := best_cuts(scores, self.goal)[0]).sums):
            self.offer(np.append(coef, -cut.threshold))

    def adopt(self, direction: Floats | None) -> None:
        """One that needs no check of its clearance: a stump, or a rule that has passed one."""
        if direction is not None:
            self._keep(direction, self.sums(direction))

    def _keep(self, direction: Floats, sums: Sums) -> None:
        if clears(self.bar, *sums):
            lift(self.bar, *sums)
            self.direction = direction
