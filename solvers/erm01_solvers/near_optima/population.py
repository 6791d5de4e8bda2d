"""Sequential Monte Carlo: a population drawn from the prior is cooled, weighed, redrawn and moved."""

import numpy as np

from ..arrays import Floats, Indices
from ..runtime.control import Control
from ..runtime.jit import load_kernels
from .moves import move

POINTS = 128
LINES = 32
KEPT_SHARE = 0.7
ROUNDS = 16
TAKEN_SHARE = 0.3


def near_optima(
    rows: Floats, cost: Floats, signs: Indices, rng: np.random.Generator, control: Control
) -> Floats:
    """Unit directions v, drawn by the weight `exp(-cost[rows @ v > 0].sum())`."""
    load_kernels(control)
    population = Population(rows, cost, signs, rng)
    population.move()
    while population.coldness < 1:
        population.cool()
        for _ in range(1 + rows.shape[1] // 16):
            population.move()
    draws = []
    for _ in range(ROUNDS):
        population.move()
        draws.append(population.points / np.linalg.norm(population.points, axis=1, keepdims=True))
    return np.concatenate(draws)


class Population:
    def __init__(self, rows: Floats, cost: Floats, signs: Indices, rng: np.random.Generator) -> None:
        self.columns = np.ascontiguousarray(rows.T, np.float32)
        self.cost, self.signs, self.rng = cost.astype(np.float32), signs, rng
        points = rng.normal(size=(POINTS, len(signs)))
        self.points = np.where(signs, signs * np.abs(points), points)
        self.costs, self.coldness = np.zeros(POINTS), 0.0
        self.strides = np.ones(2)

    def cool(self) -> None:
        excess, rise = self.costs - self.costs.min(), 1 - self.coldness
        while (weight := np.exp(-rise * excess)).sum() ** 2 < KEPT_SHARE * POINTS * (weight @ weight):
            rise *= 0.8
        self.coldness = 1.0 if rise == 1 - self.coldness else self.coldness + rise
        marks = (np.arange(POINTS) + self.rng.random()) / POINTS * weight.sum()
        self.points = self.points[np.searchsorted(np.cumsum(weight)[:-1], marks)]

    def move(self) -> None:
        rng, width = self.rng, len(self.signs)
        on_axis = np.arange(LINES) % 4 == 0
        lines = rng.normal(size=(LINES, POINTS)) @ (self.points - self.points.mean(axis=0)) / POINTS**0.5
        lines[on_axis] = np.eye(width)[rng.integers(width, size=on_axis.sum())]
        steps = rng.normal(size=(POINTS, LINES)) * self.strides[on_axis.astype(int)]
        taken = np.zeros(LINES, np.int64)
        move(
            self.points,
            self.points.astype(np.float32) @ self.columns,
            self.costs,
            lines,
            lines.astype(np.float32) @ self.columns,
            self.cost,
            self.signs,
            steps,
            rng.standard_exponential((POINTS, LINES)),
            self.coldness,
            taken,
        )
        shares = np.array([taken[~on_axis].mean(), taken[on_axis].mean()]) / POINTS
        self.strides *= np.exp(2 * (shares - TAKEN_SHARE))
