"""Two sums over the rows called positive, and what a rule must reach to beat the best so far."""

import math
from dataclasses import dataclass
from typing import Generic, NamedTuple, Self

import numpy as np

from ..arrays import Flags, Floats, Indices, are_whole
from ..solution import Found
from .bar import BAR_SIZE, CAPS_LOAD, GAIN, GAIN_TIE, LOAD, LOAD_TIE, clears, lift

# Of a total. A share such as 0.07 of 100 rows, or a sum of tenths, may be off by its rounding.
SHARE_ROUNDING = 1e-12
TICK_BITS = 60


class Sums(NamedTuple):
    gain: int
    load: int


class Ticks(NamedTuple):
    """Whole numbers of one unit, at least 0, so that every sum is exact."""

    values: Indices
    total: int
    tie: int  # sums that differ by no more count as equal; 0 where nothing was rounded

    @classmethod
    def of(cls, amounts: Floats) -> Self:
        """Only their proportions matter."""
        least = amounts.min(where=amounts > 0, initial=np.inf)
        with np.errstate(over="ignore"):
            for scaled in (amounts, amounts / least):
                if are_whole(scaled) and scaled.sum() < 2**53:
                    values = scaled.astype(np.int64)
                    values //= max(int(np.gcd.reduce(values)), 1)
                    return cls(values, int(values.sum()), 0)
        values = np.rint(np.ldexp(amounts, TICK_BITS - math.frexp(amounts.sum())[1])).astype(np.int64)
        total = int(values.sum())
        return cls(values, total, math.ceil(SHARE_ROUNDING * total) + len(values))


@dataclass(frozen=True, eq=False)
class Goal:
    """With `caps_load`, the rule of most gain whose load is at most `limit`; of those, the least load.

    Otherwise the rule of least load whose gain is at least `limit`; of those, the most gain.
    One of the two constant rules always keeps to the limit.
    """

    gain: Ticks
    load: Ticks
    caps_load: bool
    limit: int

    @classmethod
    def of(cls, gain: Floats, load: Floats, caps_load: bool, share: float) -> Self:
        """The limit is that share of the total."""
        gains, loads = Ticks.of(gain), Ticks.of(load)
        if caps_load:
            limit = math.floor(share * loads.total * (1 + SHARE_ROUNDING)) + loads.tie
        else:
            limit = min(math.ceil(share * gains.total * (1 - SHARE_ROUNDING)) - gains.tie, gains.total)
        return cls(gains, loads, caps_load, limit)

    @property
    def constant_is_positive(self) -> bool:
        """The class of the constant rule that keeps to the limit."""
        return not self.caps_load

    @property
    def trivial_bound(self) -> int:
        """A `Reached.bound` that needs no search."""
        return self.gain.total if self.caps_load else 0

    def weaker(self, *bounds: int) -> int:
        """The `Reached.bound` of several families together."""
        return max(bounds) if self.caps_load else min(bounds)

    def sums(self, positive: Flags) -> Sums:
        return Sums(int(self.gain.values @ positive), int(self.load.values @ positive))

    def allows(self, sums: Sums) -> bool:
        return sums.load <= self.limit if self.caps_load else sums.gain >= self.limit

    def bar(self, *found: Sums) -> Indices:
        """What a rule must reach to beat these, in turn. With none, to keep to the limit. See `bar.py`."""
        bar = np.zeros(BAR_SIZE, np.int64)
        bar[CAPS_LOAD], bar[GAIN_TIE], bar[LOAD_TIE] = self.caps_load, self.gain.tie, self.load.tie
        bar[GAIN : GAIN + 2] = 0 if self.caps_load else self.limit
        bar[LOAD : LOAD + 2] = self.limit if self.caps_load else self.load.total
        for sums in found:
            if clears(bar, *sums):
                lift(bar, *sums)
        return bar


@dataclass(frozen=True)
class Reached(Generic[Found]):
    """A classifier that keeps to the goal's limit."""

    classifier: Found
    # Under a cap on the load, no rule within it gains more than this. Above a floor, none has less load.
    bound: int
    solver: str
    obstacle: str | None = None  # a sentence on what stood in the way of a proof, where that is known
