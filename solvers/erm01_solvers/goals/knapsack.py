"""The best that any rule could do: take rows by their gain per load, and the last one in part."""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np

from ..arrays import Indices

# Floats order the rows, and may swap two whose ratios are within 2**-50. The loads allow for that.
ORDER_ROUNDING = 1 - Fraction(1, 2**48)
MOST_STEPS = 48


class Knapsack:
    def __init__(self, gain: Indices, load: Indices) -> None:
        gain, load = gain[gain > 0], load[gain > 0]
        order = (load / gain).argsort()
        self._gain, self._load = np.append(0, gain[order].cumsum()), np.append(0, load[order].cumsum())
        self.total_gain = int(self._gain[-1])

    def least_load(self, gain: int) -> int:
        """For a gain of at most `total_gain`."""
        return math.ceil(ORDER_ROUNDING * _along(self._gain, self._load, gain)) if gain > 0 else 0

    def most_gain(self, load: int) -> int:
        allowed = load / ORDER_ROUNDING
        return math.floor(_along(self._load, self._gain, allowed))

    def steps(self, enough: int) -> Indices:
        """Pairs of a gain and a load. Any rule is no better than one of them, up to a gain of `enough`."""
        most = min(self.total_gain, max(enough, 0))
        edges = sorted({most * step // MOST_STEPS for step in range(MOST_STEPS + 1)})
        return np.array([(0, 0), *((high, self.least_load(low + 1)) for low, high in pairwise(edges))])


def _along(xs: Indices, ys: Indices, x: int | Fraction) -> Fraction:
    """Exact interpolation, which stays level after the last point."""
    if x >= int(xs[-1]):
        return Fraction(int(ys[-1]))
    end = int(xs.searchsorted(math.floor(x), "right"))
    (x0, x1), (y0, y1) = xs[end - 1 : end + 1].tolist(), ys[end - 1 : end + 1].tolist()
    return Fraction(y0 + (x - x0) * Fraction(y1 - y0, x1 - x0))
