"""What is known before a search of cones, and may make it needless."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Indices
from ...goals.bar import GAIN, LOAD
from ...goals.goal import Goal
from .tallies import KNAPSACK_ROUNDING


class Hints(NamedTuple):
    """From other searches of the same hyperplanes."""

    directions: Sequence[Floats] = ()  # good rules, which need not keep to the limit
    price: float = 0.0
    least_cost: float = -inf  # no hyperplane has a lower `load - price * gain`


class Ceiling:
    """The corners of a bar that no hyperplane at all can clear."""

    def __init__(self, goal: Goal, hints: Hints) -> None:
        self.hints, gainful = hints, goal.gain.values > 0
        gain, load = goal.gain.values[gainful], goal.load.values[gainful]
        order = (load / gain).argsort()
        self._gains, self._loads = (np.append(0, amounts[order].cumsum()) for amounts in (gain, load))

    def rules_out(self, bar: Indices, corner: int) -> bool:
        """A rule that clears a corner costs no more than it does, and has no more load."""
        gain, load, price = max(int(bar[GAIN + corner]), 0), int(bar[LOAD + corner]), self.hints.price
        cost = load - price * gain + KNAPSACK_ROUNDING * (abs(load) + price * gain)
        return cost < self.hints.least_cost or self._least_load(gain) * (1 - KNAPSACK_ROUNDING) > load

    def _least_load(self, gain: int) -> float:
        """With a free choice of rows: those of the best ratios, the last one in part."""
        gains, loads = self._gains, self._loads
        if not 0 < (last := int(gains.searchsorted(gain))) < len(gains):
            return inf if last else 0.0
        part = (gain - gains[last - 1]) / (gains[last] - gains[last - 1])
        return float(loads[last - 1] + part * (loads[last] - loads[last - 1]))
