"""The exact stump: sort each column and scan its running cost."""

import math
from functools import partial

import numpy as np

from .arrays import Floats, Indices
from .search.control import Control
from .search.pipeline import Pipeline
from .solution import AxisSplit, Solution

ROWS_WORTH_A_THREAD = 20_000
ROW_WORK = 40


def sweep(X: Floats, cost: Floats, control: Control, signs: Indices | None = None) -> Solution[AxisSplit]:
    """Ties go to a constant, then to the first column. A sign of +1 allows only `positive_above`."""
    best = constant_split(cost)
    with (
        control.until_stopped(),
        Pipeline(control.threads if len(X) >= ROWS_WORTH_A_THREAD else 1, control, X.size) as pipeline,
    ):
        ticks, tick = control.run_interruptibly(partial(as_ticks, cost), 10 * len(cost))
        least = min(int(ticks.sum()), 0)

        def merge(found: tuple[int, AxisSplit | None]) -> None:
            nonlocal least, best
            if found[1] and found[0] < least:
                least, best = found[0], found[1]

        for column in range(X.shape[1]):
            pipeline.make_room()
            control.check_work(ROW_WORK * len(X) * column)
            sign = 0 if signs is None else signs[column]
            pipeline.submit(partial(_scan, X, ticks, control, column, sign), merge)
        pipeline.merge_all()
        return Solution(best, least * tick, "sweep")
    return Solution(best, float(np.minimum(cost, 0).sum()), "sweep")


def constant_split(cost: Floats) -> AxisSplit:
    return AxisSplit(0, -np.inf, bool(cost.sum() < 0))


def between(low: float, high: float) -> float:
    """A threshold with low <= threshold < high: halfway, unless they are neighbouring floats."""
    middle = low / 2 + high / 2
    return float(middle if low <= middle < high else low)


def as_ticks(cost: Floats) -> tuple[Indices, float]:
    """Costs rounded down to 62 bits in all, so that running sums are exact and bound the true ones."""
    exponent = math.frexp(np.abs(cost).sum())[1] - 62
    return np.floor(np.ldexp(cost, -exponent)).astype(np.int64), math.ldexp(1.0, exponent)


def _scan(
    X: Floats, ticks: Indices, control: Control, column: int, sign: int
) -> tuple[int, AxisSplit | None]:
    control.check()
    values = np.ascontiguousarray(X[:, column])
    order = values.argsort()
    values, running = values[order], ticks[order].cumsum()
    steps = (values[:-1] < values[1:]).nonzero()[0]
    if not len(steps):
        return 0, None
    below = running[steps]
    cheapest, costliest = below.argmin(), below.argmax()
    cost_below, cost_above = int(below[cheapest]), int(running[-1] - below[costliest])
    positive_above = bool(sign > 0) if sign else cost_above <= cost_below
    step = steps[costliest if positive_above else cheapest]
    return cost_above if positive_above else cost_below, AxisSplit(
        column, between(values[step], values[step + 1]), positive_above
    )
