"""Sequential Monte Carlo: directions drawn from the prior are weighed, drawn again and moved as they cool."""

import numpy as np

from ...arrays import Floats, Indices
from ...search.control import Control
from .moves import move

POINTS = 64
LINES = 48
SPREAD, ANY_WAY, ON_AXIS = range(3)  # a line follows the population's spread, the prior's, or one column
KINDS = np.resize([SPREAD, ON_AXIS, SPREAD, ANY_WAY], LINES)
TAKEN_SHARE = 0.3
KEPT_SHARE = 0.7  # the effective share of the points that outlives a step of cooling
MOST_COOLINGS = 150
WIDTH_PER_MOVE, MOST_MOVES = 16, 4
SETTLING_MOVES = 60


class Population:
    def __init__(
        self, rows: Floats, cost: Floats, signs: Indices, rng: np.random.Generator, control: Control
    ) -> None:
        self.columns = np.ascontiguousarray(rows.T / np.abs(rows).max(axis=1), np.float32)
        self.cost = cost.astype(np.float32)
        self.signs, self.rng, self.control = signs, rng, control
        points = rng.normal(size=(POINTS, len(signs)))
        self.points = np.where(signs, signs * np.abs(points), points)
        self.totals, self.coldness, self.strides = np.zeros(POINTS), 0.0, np.ones(3)

    def cool(self) -> None:
        self._move()
        for _ in range(MOST_COOLINGS):
            if self.coldness < 1:
                self._redraw_colder()
                self.mix()
        self.coldness = 1.0

    def settle_at(self, direction: Floats) -> None:
        self.points[:] = direction * np.sqrt(len(direction) / (direction @ direction))
        for _ in range(SETTLING_MOVES):
            self._move()

    def mix(self) -> Floats:
        """The points as unit directions, after some moves."""
        for _ in range(min(1 + len(self.signs) // WIDTH_PER_MOVE, MOST_MOVES)):
            self._move()
        return self.points / np.linalg.norm(self.points, axis=1, keepdims=True)

    def _redraw_colder(self) -> None:
        excess, rise = self.totals - self.totals.min(), 1 - self.coldness
        while (weight := np.exp(-rise * excess)).sum() ** 2 < KEPT_SHARE * POINTS * (weight @ weight):
            rise *= 0.8
        self.coldness = 1.0 if rise == 1 - self.coldness else self.coldness + rise
        marks = (np.arange(POINTS) + self.rng.random()) / POINTS * weight.sum()
        self.points = self.points[np.searchsorted(np.cumsum(weight)[:-1], marks)]

    def _move(self) -> None:
        self.control.check()
        lines, taken = self._lines(), np.zeros(LINES, np.int64)
        move(
            self.points,
            self.points.astype(np.float32) @ self.columns,
            self.totals,
            lines,
            lines.astype(np.float32) @ self.columns,
            self.cost,
            self.signs,
            self.rng.normal(size=(POINTS, LINES)) * self.strides[KINDS],
            self.rng.standard_exponential((POINTS, LINES)),
            self.coldness,
            taken,
        )
        shares = np.bincount(KINDS, taken) / np.bincount(KINDS) / POINTS
        self.strides = np.minimum(self.strides * np.exp(2 * (shares - TAKEN_SHARE)), 4)

    def _lines(self) -> Floats:
        width = len(self.signs)
        lines = self.rng.normal(size=(LINES, width)) / width**0.5
        mixes = self.rng.normal(size=(np.sum(KINDS == SPREAD), POINTS)) / POINTS**0.5
        lines[KINDS == SPREAD] = mixes @ (self.points - self.points.mean(axis=0))
        lines[KINDS == ON_AXIS] = np.arange(width) == self.rng.integers(
            width, size=(np.sum(KINDS == ON_AXIS), 1)
        )
        return lines
