"""The time that the open subsets still need.

The pace so far overstates it, since the hardest subsets come first. So does the work on subsets drawn at
random, since bundles rule out several at once. The forecast is the lesser of the two.
"""

from functools import cached_property
from math import inf

import numpy as np

from ...sampling import seeded
from ...search.forecast import MOST_PROBED_ROWS, Forecast
from .screener import RUN_WORK
from .settling import OpenSubsets


class Foresight:
    """To `Probes`, all the open subsets are one part, and a dive screens one subset."""

    def __init__(self, subsets: OpenSubsets) -> None:
        self.subsets, self.work = subsets, 0
        self._pace = Forecast()

    @cached_property
    def _random(self) -> np.random.Generator:
        return seeded()

    def feed(self, forecast: Forecast, work: int) -> None:
        subsets, self.work = self.subsets, work
        if not subsets.uses_screen or len(subsets.incumbent.rows) > MOST_PROBED_ROWS:
            forecast.note_amount(self, subsets.count)
            return
        self._pace.note_amount(self, subsets.count)
        forecast.note_parts(self)
        if forecast.seconds_left is not None:
            forecast.seconds_left = min(forecast.seconds_left, self._pace.seconds_left or inf)

    def open_parts(self) -> list[int]:
        return [self.subsets.count]

    def likely_size(self, part: int) -> float:
        return float(part > 0)

    def probe(self, part: int, budget: int) -> tuple[list[int], int]:
        screener, cutoff = self.subsets.screener, self.subsets.incumbent.cutoff
        number = (screener.count - 1) * int(self._random.integers(2**53)) >> 53  # the count may pass int64
        return [], min(part, 10**100) * screener.screen(screener.alone(number), cutoff, cutoff, RUN_WORK).work
