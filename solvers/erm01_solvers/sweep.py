"""The exact stump: sort each column and scan its running cost."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import numpy as np

from .arrays import Floats, Indices
from .runtime.control import Control, Stopped
from .solution import AxisSplit, Solution

ROWS_WORTH_A_THREAD = 20_000


def sweep(X: Floats, cost: Floats, control: Control) -> Solution[AxisSplit]:
    """Ties go to a constant, then to the first column."""
    ticks, tick = _as_integers(cost)
    least, best = min(int(ticks.sum()), 0), constant_split(cost)
    bound = float(np.minimum(cost, 0).sum())
    with suppress(Stopped):
        for value, split in _column_optima(X, ticks, control):
            if split and value < least:
                least, best = value, split
        bound = min(least * tick, float(cost[best.positive(X)].sum()))
    return Solution(best, bound, "sweep")


def constant_split(cost: Floats) -> AxisSplit:
    return AxisSplit(0, -np.inf, bool(cost.sum() < 0))


def between(low: float, high: float) -> float:
    """A threshold with low <= threshold < high: halfway, unless they are neighbouring floats."""
    middle = low / 2 + high / 2
    return float(middle if low <= middle < high else low)


def _as_integers(cost: Floats) -> tuple[Indices, float]:
    """Costs rounded down to 62 bits in all, so that running sums are exact and bound the true ones."""
    exponent = math.frexp(np.abs(cost).sum())[1] - 62
    return np.floor(np.ldexp(cost, -exponent)).astype(np.int64), math.ldexp(1.0, exponent)


def _column_optima(X: Floats, ticks: Indices, control: Control) -> Iterator[tuple[int, AxisSplit | None]]:
    scan, columns = partial(_scan, X, ticks, control), range(X.shape[1])
    if control.threads == 1 or len(X) < ROWS_WORTH_A_THREAD:
        yield from map(scan, columns)
    else:
        with ThreadPoolExecutor(control.threads) as pool:
            yield from pool.map(scan, columns)


def _scan(X: Floats, ticks: Indices, control: Control, column: int) -> tuple[int, AxisSplit | None]:
    control.check()
    values = np.ascontiguousarray(X[:, column])
    order = values.argsort()
    values, running = values[order], ticks[order].cumsum()
    steps = (values[:-1] < values[1:]).nonzero()[0]
    if not len(steps):
        return 0, None
    below = running[steps]
    cheapest, dearest = below.argmin(), below.argmax()
    cost_below, cost_above = int(below[cheapest]), int(running[-1] - below[dearest])
    positive_above = cost_above <= cost_below
    step = steps[dearest if positive_above else cheapest]
    return min(cost_above, cost_below), AxisSplit(
        column, between(values[step], values[step + 1]), positive_above
    )
