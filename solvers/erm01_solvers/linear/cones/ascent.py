"""Good rules with no proof: climb a smoothed gain, with the threshold held at the goal's limit."""

import numpy as np

from ...arrays import Floats, Indices
from ...goals.goal import Goal
from ...sampling import seeded

MOST_ROWS, MOST_MOVED = 20_000, 48  # the sample, and the columns that one attempt moves
STEPS, NARROWEST, LEAST_WINDOW = 30, 0.03, 4
ROW_WORK, STEP_WORK = 40, 150_000


class Ascent:
    """Its arrays never change, so that attempts can run on any thread."""

    def __init__(
        self, X: Floats, goal: Goal, signs: Indices, columns: Indices, size: int, included: int = 0
    ) -> None:
        """The last `included` of the columns are always among the `size`."""
        self.free = len(columns) - included
        self.goal, self.columns, self.size, self.signs = goal, columns, size, signs[columns]
        gain, load = goal.gain.values, goal.load.values
        chance = np.minimum(MOST_ROWS / 2 * (gain / goal.gain.total + load / goal.load.total), 1)
        chance = chance if len(X) > MOST_ROWS else np.ones(len(X))
        rows = np.flatnonzero(seeded().random(len(X)) < chance)
        self.gain, self.load = gain[rows] / chance[rows], load[rows] / chance[rows]
        table = X[np.ix_(rows, columns)]
        largest = np.abs(table).max(axis=0) + 1e-300
        table = table / largest
        table -= np.median(table, axis=0)
        spread = np.abs(table).mean(axis=0) + 1e-300
        self.by_columns, self.unit = np.ascontiguousarray((table / spread).T), largest * spread
        self.width, moved = X.shape[1], min(size, MOST_MOVED)
        self.work = STEPS * (STEP_WORK + len(rows) * (ROW_WORK + moved)) + 2 * table.size + ROW_WORK * len(X)

    def attempt(self, number: int, start: Floats) -> Floats:
        """From these coefficients, shaken more or less."""
        rng = seeded(number)
        with np.errstate(all="ignore"):
            point = start[self.columns] * self.unit
            point = point / np.abs(point).max() if point.any() else point
            moved = self._columns_to_move(point, rng)
            point[moved] += (
                rng.choice([0.02, 0.1, 0.3, 1.0]) * rng.normal(size=len(moved)) / len(moved) ** 0.5
            )
            coef = np.zeros(self.width)
            coef[self.columns] = self._climb(point, moved, rng.choice([0.1, 0.3, 1.0]), rng) / self.unit
        return coef

    def _columns_to_move(self, point: Floats, rng: np.random.Generator) -> Indices:
        """Steep columns are likelier to come in. Those that make way for them are zeroed in `point`."""
        if len(point) <= min(self.size, MOST_MOVED):
            return np.arange(len(point))
        if self.size < len(point) and len(used := np.flatnonzero(point[: self.free])):
            surplus = max(len(used) + len(point) - self.free - self.size + rng.choice([0, 1, 1, 2]), 0)
            point[used[np.argsort(np.abs(point[used]) * rng.exponential(size=len(used)))[:surplus]]] = 0
        near, weight, pull = self._forces(point @ self.by_columns + 1e-9 * rng.random(len(self.gain)), 1.0)[
            1:
        ]
        rows = self.by_columns[:, near]
        rows = rows - (rows @ weight / weight.sum())[:, None]
        slope = rows @ pull / np.sqrt(rows**2 @ weight + 1e-9)
        appeal = np.nan_to_num(
            np.where(self.signs * slope < 0, 0, np.abs(slope)) * rng.exponential(size=len(point))
        )
        chosen = np.lexsort((-appeal, point == 0, np.arange(len(point)) < self.free))[: self.size]
        return chosen[np.argsort(-appeal[chosen])[:MOST_MOVED]]

    def _climb(self, point: Floats, moved: Indices, widest: float, rng: np.random.Generator) -> Floats:
        """Each step is a weighted regression on the rows near the threshold, in an ever narrower window."""
        point[self.signs * point < 0] = 0
        fixed = np.setdiff1d(np.flatnonzero(point), moved)
        base, rows = point[fixed] @ self.by_columns[fixed], self.by_columns[moved]
        best, best_merit = point.copy(), -np.inf
        for window in np.geomspace(widest, NARROWEST, STEPS):
            scores = base + point[moved] @ rows
            merit, near, weight, pull = self._forces(scores, window)
            if merit > best_merit:
                best, best_merit = point.copy(), merit
            local = rows[:, near]
            local = local - (local @ weight / weight.sum())[:, None]
            curvature = (local * weight) @ local.T
            curvature += np.diag(1e-6 * curvature.diagonal() + 1e-9 * weight.sum())
            if not np.isfinite(curvature).all() or not weight.any():
                break
            step = np.linalg.solve(curvature, local @ pull)
            length = np.ptp(scores[near]) / np.sqrt((step @ local) ** 2 @ weight / weight.sum())
            if not 0 < length < np.inf:
                break
            point[moved] += rng.uniform(0.02, 0.15) * length * step
            point[self.signs * point < 0] = 0
        return best

    def _forces(self, scores: Floats, window: float) -> tuple[float, Indices, Floats, Floats]:
        """The scores' merit; the rows near their threshold; each one's weight, and its pull upwards."""
        goal, order = self.goal, np.argsort(-scores)
        gain, load = self.gain[order].cumsum(), self.load[order].cumsum()
        place = (
            load.searchsorted(goal.limit, "right") - 1 if goal.caps_load else gain.searchsorted(goal.limit)
        )
        cut = int(np.clip(place, 0, len(order) - 1))
        ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))  # no threshold parts equal scores
        if goal.caps_load:
            end = ends[max(int(ends.searchsorted(cut, "right")) - 1, 0)]
            end_of_gain = ends[ends.searchsorted(gain.searchsorted(gain[end]))]
            merit = gain[end] * (end <= cut) - load[end_of_gain] / load[-1]
        else:
            end = ends[ends.searchsorted(cut)]
            merit = gain[end] / gain[-1] - load[end]
        reach = int(2 * window * min(cut, len(order) - cut)) + LEAST_WINDOW
        places = np.arange(max(cut - reach, 0), min(cut + reach + 1, len(order)))
        near, bump = order[places], (1 - ((places - cut) / (reach + 1)) ** 2) ** 2
        gains, loads = bump * self.gain[near], bump * self.load[near]
        gains, loads = gains / (gains.sum() + 1e-300), loads / (loads.sum() + 1e-300)
        return float(merit), near, gains + loads, gains - loads
