"""The near-optima of several independent populations, each on as many rows as it can afford."""

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import load_kernels
from ...preparing.equal_rows import first_equal_rows
from ...sampling import seeded, weighted_sample
from ...search.control import Control
from .population import Population

POPULATIONS = 4
ROUNDS = 8
MOST_ROWS = 12_000
ROWS_AT_ONCE = 8192
NEAR = 3.0  # standard deviations of a row's score over the near-optima


def near_optima(
    rows: Floats, cost: Floats, signs: Indices, best: Floats, seed: int, control: Control
) -> Floats:
    """Unit directions v within `signs`, drawn by the weight `exp(-cost @ (rows @ v > 0))`.

    `best` is a direction of low cost. It plays no part unless a population misses it by far, so the draws
    seldom depend on how long it was sought. After a stop there are fewer of them, or none.
    """
    load_kernels(control)
    rng, draws = seeded(seed), [np.empty((0, len(signs)))]
    with control.until_stopped():
        rows, cost = _merged(rows, cost)
        importance = np.abs(cost)
        if len(rows) > MOST_ROWS:
            # A sample is noisier than the whole, and so is kept warmer.
            sample, weights = _sample(rows, cost * (MOST_ROWS / len(rows)) ** 0.5, importance, rng)
            pilot = _cooled(sample, weights, signs, best, rng, control).mix()
            draws = [pilot]
            importance = importance * _nearness(rows, pilot, control)
        for index in range(POPULATIONS):
            population = _cooled(*_sample(rows, cost, importance, rng), signs, best, rng, control)
            drawn = [population.mix() for _ in range(2 * ROUNDS)][1::2]
            draws = draws + drawn if index else drawn
    return np.concatenate(draws)


def _merged(rows: Floats, cost: Floats) -> tuple[Floats, Floats]:
    """Equal rows as one, in an order that does not depend on the caller's."""
    firsts = first_equal_rows(rows)
    kept = np.flatnonzero(firsts == np.arange(len(rows)))
    kept = kept[np.einsum("ij,j->i", rows, seeded().normal(size=rows.shape[1]))[kept].argsort()]
    return rows[kept], np.bincount(firsts, cost)[kept]


def _sample(
    rows: Floats, cost: Floats, importance: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Rows, and costs for them under which each direction's sum is unbiased."""
    if len(rows) <= MOST_ROWS:
        return rows, cost
    if not importance.any():
        return rows[:1], cost[:1]
    chosen, raised = weighted_sample(importance, MOST_ROWS, rng)
    return rows[chosen], cost[chosen] * (raised / importance[chosen])


def _nearness(rows: Floats, directions: Floats, control: Control) -> Floats:
    """High where the directions might disagree. Far rows keep a share, to hold the hyperplane still."""
    nearness = np.empty(len(rows))
    for first in range(0, len(rows), ROWS_AT_ONCE):
        control.check()
        scores = directions @ rows[first : first + ROWS_AT_ONCE].T
        reach = NEAR**2 * scores.var(axis=0) + 1e-30
        nearness[first : first + ROWS_AT_ONCE] = (reach / (reach + scores.mean(axis=0) ** 2)) ** 2
    return nearness + nearness.mean() / 4


def _cooled(
    rows: Floats, cost: Floats, signs: Indices, best: Floats, rng: np.random.Generator, control: Control
) -> Population:
    population = Population(rows, cost, signs, rng, control)
    population.cool()
    # Cooling can miss a narrow optimum. Its narrowness costs it about log(rows) for each dimension.
    if 0 < np.abs(best).max() < np.inf:
        best = best / np.abs(best).max()
        if cost @ (rows @ best > 0) + len(best) * np.log(len(rows) + 1) < population.totals.min():
            population.settle_at(best)
    return population
