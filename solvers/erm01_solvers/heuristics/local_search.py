"""Good directions, quickly, with no proof. Each attempt is seeded by its number."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..geometry.frame import View, rough_frame, whitened
from ..geometry.rows import Rows
from ..runtime.control import Control
from .walk import walk

SAMPLE_ENTRIES = 100_000
DESCENT_ROWS = 4000
WALK_ROWS = 600
WALK_SLICE = 20_000_000
FIRST_HEAT, LAST_HEAT = 0.5, 0.1  # in typical weights
MAGNIFICATION = 1e6  # of the walk's point, so that its levels only break ties


@dataclass(frozen=True)
class LocalSearch:
    view: View
    weight: Floats
    control: Control

    @classmethod
    def on(cls, rows: Rows, control: Control) -> "LocalSearch":
        width = rows.z.shape[1]
        stride = len(rows) // max(SAMPLE_ENTRIES // width, 400 * width) + 1
        sample = rows.take(np.arange(0, len(rows), stride)) if stride > 1 else rows
        view = control.run_interruptibly(lambda: _view(sample.z), 3 * sample.z.size * width)
        return cls(view, sample.weight / np.sort(sample.weight)[len(sample) // 2], control)

    @property
    def step_work(self) -> int:
        """The work of one step of `anneal`."""
        return 1500 + min(len(self.weight), 2 * self._walk_rows) * (self.view.frame.rank + 12) // 4

    @property
    def _walk_rows(self) -> int:
        return max(WALK_ROWS, 20 * self.view.frame.rank)

    def descend(self, attempt: int) -> Floats:
        """Newton steps on the logistic loss, then on a sigmoid, which lets go of outliers.

        Later attempts resample the weights, and so start in other valleys.
        """
        rank = self.view.frame.rank
        stride = len(self.weight) // max(DESCENT_ROWS, 200 * rank) + 1
        unit, weight = self.view.unit[attempt % stride :: stride], self.weight[attempt % stride :: stride]
        weight = weight / weight.max()
        if attempt:
            weight = weight * np.random.default_rng(attempt).exponential(size=len(weight))
        point = np.zeros(rank)
        for _ in range(3):
            wrong = _sigmoid(-unit @ point)
            point = point + self._newton_step(unit, weight * wrong, weight * wrong * (1 - wrong))
        for _ in range(8):
            point = self._sigmoid_step(unit, weight, 1.3 * point)
        return self.view.frame.direction(point)

    def _sigmoid_step(self, unit: Floats, weight: Floats, point: Floats) -> Floats:
        """Turn the point, keeping its length, which is the sigmoid's sharpness."""
        wrong = _sigmoid(-unit @ point)
        slope = weight * wrong * (1 - wrong)
        step = self._newton_step(unit, slope, slope / 2)
        trials = point[:, None] + step[:, None] * np.array([0, 0.25, 1, 2.5])
        trials *= np.linalg.norm(point) / (np.linalg.norm(trials, axis=0) + 1e-300)
        return trials[:, np.argmin(weight @ _sigmoid(-unit @ trials))]

    def anneal(self, direction: Floats, attempt: int, steps: int) -> Floats:
        if self.view.frame.rank == 1:
            return direction
        rng = np.random.default_rng(attempt)
        point = self.view.frame.point(direction)
        unit, weight = self._near(point, rng)
        rank = len(point)
        tracked = np.concatenate([unit, np.eye(rank)])
        # The first edges are the axes at right angles to the point, by a Householder reflection.
        mirror = point + np.copysign(np.arange(rank) == 0, point[0])
        rates = np.ascontiguousarray(tracked.T[1:] - np.outer(mirror[1:] / abs(mirror[0]), tracked @ mirror))
        slack = MAGNIFICATION * tracked @ point - np.concatenate(
            [rng.uniform(1, 2, len(unit)), np.zeros(rank)]
        )
        heat = FIRST_HEAT * 2.5 ** rng.uniform(-1, 1) * (LAST_HEAT / FIRST_HEAT) ** (np.arange(steps) / steps)
        chance, least, stride = rng.uniform(size=steps), np.inf, WALK_SLICE // self.step_work + 1
        for first in range(0, steps, stride):
            self.control.check()
            part = slice(first, first + stride)
            least = walk(rates, slack, weight, heat[part], chance[part], least, point)
        return self.view.frame.direction(point)

    def _newton_step(self, unit: Floats, pull: Floats, bend: Floats) -> Floats:
        def solve() -> Floats:
            curvature = (unit.T * bend) @ unit
            ridge = (1e-7 * curvature.trace() + 1e-200) * np.eye(len(curvature))
            return np.linalg.solve(curvature + ridge, pull @ unit)

        return self.control.run_interruptibly(solve, unit.size * unit.shape[1] / 10)

    def _near(self, point: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """The rows nearest the hyperplane, and a thinning sample of the others to hold it in place."""
        unit, weight, wanted = self.view.unit, self.weight, self._walk_rows
        if len(weight) <= 1.5 * wanted:
            return unit, weight
        distance = np.abs(unit @ point) + 1e-12
        chance = np.minimum(np.partition(distance, wanted)[wanted] / distance, 1) ** 3
        chosen = np.flatnonzero(rng.uniform(size=len(weight)) < chance)[: 4 * wanted]
        return unit[chosen], weight[chosen]


def interpolating(rows: Rows) -> Floats:
    """Least squares for z . v = 1, which gets every row right where they are independent."""
    points = rows.z * rows.z[:, -1:]
    centre = np.append(points[0, :-1], 0)
    with np.errstate(all="ignore"):
        centred = np.nan_to_num(points - centre)
        size = np.abs(centred).max(axis=0)
        size[size == 0] = 1
        direction = np.linalg.lstsq(centred / size, rows.z[:, -1], rcond=1e-11)[0] / size
        direction[-1] -= direction @ centre
    return direction


def _view(z: Floats) -> View:
    frame = rough_frame(z)
    return (whitened(frame, z) if len(z) > 2 * z.shape[1] else frame).view(z)


def _sigmoid(score: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(score, -30, 30)))
