"""Good directions, quickly, with no proof. Each attempt is seeded by its number."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .frame import View, whitened_frame
from .rows import Rows
from .walk import walk

WALK_ROWS = 600
H = np.array([0.5, 0.1, 30.0, 2.0])


@dataclass(frozen=True)
class Heuristics:
    view: View
    weight: Floats

    @classmethod
    def on(cls, rows: Rows) -> "Heuristics":
        sample = rows if len(rows) < 40_000 else rows.take(np.arange(0, len(rows), len(rows) // 20_000))
        return cls(whitened_frame(sample.z).view(sample.z), sample.weight / sample.weight.mean())

    def descend(self, attempt: int) -> Floats:
        """Minimise a sigmoid loss that grows sharper, from a least-squares fit on resampled weights."""
        rng = np.random.default_rng(attempt)
        stride = len(self.weight) // 4000 + 1
        unit, weight = self.view.unit[attempt % stride :: stride], self.weight[attempt % stride :: stride]
        weight = weight * rng.exponential(size=len(weight)) ** 2 if attempt else weight
        point, ridge = np.zeros(unit.shape[1]), 1e-4 * np.eye(unit.shape[1])
        for step in range(10):
            score = np.clip(unit @ point, -30, 30)
            wrong = 1 / (1 + np.exp(score))
            pull = weight * (wrong if step < 3 else wrong * (1 - wrong))
            curvature = (unit.T * (pull * (1 - wrong))) @ unit
            point += np.linalg.solve(curvature + ridge * (1 + 1e-3 * curvature.trace()), pull @ unit)
        return self.view.frame.direction(point)

    def anneal(self, direction: Floats, attempt: int, steps: int) -> Floats:
        rng = np.random.default_rng(attempt)
        point = self.view.frame.point(direction)
        unit, weight = self._near(point, rng)
        rank = len(point)
        rates = np.ascontiguousarray(np.r_[unit, np.eye(rank)].T)
        slack = 1e6 * point @ rates - np.r_[rng.uniform(1, 2, len(unit)), np.zeros(rank)]
        heat = np.geomspace(H[0] * H[3] ** rng.uniform(-1, 1), H[1], steps)
        walk(rates, slack, weight, heat, rng.uniform(size=steps), point)
        return self.view.frame.direction(point)

    def _near(self, point: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """The rows nearest the hyperplane, and a reweighted sample of the others to hold it in place."""
        unit, weight = self.view.unit, self.weight
        if len(weight) <= 1.5 * WALK_ROWS:
            return unit, weight
        distance = np.abs(unit @ point) + 1e-12
        chance = np.minimum(np.partition(distance, WALK_ROWS)[WALK_ROWS] / distance, 1) ** 3
        chosen = np.flatnonzero(rng.uniform(size=len(weight)) < chance)[: 4 * WALK_ROWS]
        return unit[chosen], weight[chosen]
