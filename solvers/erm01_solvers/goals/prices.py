"""One signed cost for both sums: the load, less a price times the gain.

More gain or less load never costs more. So no rule that clears a corner costs more than that corner, and
whatever bounds a family's cost also closes regions under a goal. Any price is valid, and the hull's slope at
the limit closes most. `least_cost` and `most_cost` are plain functions, which kernels take too.
"""

import math
from typing import Any

import numpy as np

from ..arrays import Floats, Indices
from .goal import TICK_BITS, Goal

# A cost takes four roundings of 2**-53 of its terms. Twice that is put into the rates, and 1 for truncation.
RATE_ROUNDING = 2.0**-50
WIDEST_PRICE = 1e9  # times that at which the two constant rules tie, and its inverse


def rates_for(goal: Goal, price: float | None) -> Floats:
    """The cost of a tick of load and of gain, for a lower bound and then for an upper one."""
    gain, load = max(goal.gain.total, 1), max(goal.load.total, 1)
    if price is None:  # halfway between what the gainful rows cost, and what all do
        price = (int(goal.load.values @ (goal.gain.values > 0)) + load) / (2 * gain)
    price = min(max(price, load / gain / WIDEST_PRICE), load / gain * WIDEST_PRICE)
    unit = math.ldexp(1.0, TICK_BITS - math.frexp(load + price * gain)[1])
    return unit * np.array([1, price, 1, price]) * (1 + RATE_ROUNDING * np.array([-1, 1, 1, -1]))


def least_cost(rates: Floats, gain: Any, load: Any) -> Any:
    return np.int64(rates[0] * load - rates[1] * gain) - 1


def most_cost(rates: Floats, gain: int, load: int) -> int:
    return int(rates[2] * load - rates[3] * gain) + 1


def row_costs(rates: Floats, gain: Indices, load: Indices) -> Indices:
    """Rounded down. A row's is 0 only where it has neither gain nor load."""
    costs = least_cost(rates, gain, load)
    return np.where(gain | load, costs - (costs == 0), 0)
