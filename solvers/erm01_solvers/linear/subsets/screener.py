"""Number the subsets, and put bundles of them through the screen."""

from dataclasses import dataclass
from math import comb

import numpy as np

from ...arrays import Floats, Indices
from ..boxes.explore import new_call
from .bundles import MOST_EXTRA, Bundles
from .columns import Columns
from .screen import screen

RUN_WORK, SUBSET_WORK = 10_000_000, 80_000_000


def subset_numbered(number: int, size: int, columns: int) -> Indices:
    """In colexicographic order, a subset's number is the sum of comb(its k-th column, k)."""
    subset = np.empty(size, np.int64)
    for k in range(size, 0, -1):
        low, high = k - 1, columns
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if comb(middle, k) <= number else (low, middle)
        subset[k - 1], columns, number = low, low, number - comb(low, k)
    return subset


@dataclass(frozen=True)
class Screened:
    """What became of some bundles."""

    passed: int
    stopped: bool  # at the next subset, whose bound was of no use
    promising: bool  # whether that subset showed a point below the cutoff
    bound: float  # holds for those that passed
    work: int
    tally: Floats

    @property
    def seen(self) -> int:
        return self.passed + self.stopped

    def next_length(self, length: int) -> int:
        """For the run after one of this length, so that runs come to take about the same work."""
        return max(min(self.seen * RUN_WORK // self.work, 2 * length), length // 2, 1)


class Screener:
    """It never changes, so any thread may use it. Every subset holds the table's last `included` columns."""

    def __init__(self, table: Columns, size: int, tie: float, included: int = 0) -> None:
        self.table, self.size, self.included = table, size, included
        self.free, self.chosen = len(table.levels) - included, size - included
        self.count = comb(self.free, self.chosen) if size else 0
        self._total_weight = float(np.abs(table.cost).sum())
        self._call = new_call(tie)

    def subset(self, number: int) -> Indices:
        chosen = subset_numbered(number, self.chosen, self.free)
        return np.append(chosen, np.arange(self.free, self.free + self.included))

    def number(self, subset: Indices) -> int:
        return sum(comb(column, k) for k, column in enumerate(subset[: self.chosen].tolist(), 1))

    def alone(self, number: int) -> Bundles:
        return Bundles.one_by_one(number, self.subset(number)[None])

    def screen(
        self, bundles: Bundles, cutoff: float, give_up: float, budget: int, member_budget: int = SUBSET_WORK
    ) -> Screened:
        """`budget` is for each box search. A bundle that cannot be ruled out as one is marked so."""
        call, tally = self._call.copy(), np.zeros((2, MOST_EXTRA + 1))
        call["cutoff"], call["give_up"], call["budget"] = cutoff, give_up, budget
        shared, (_, subsets, marks) = tuple(self.table), bundles
        passed, stopped = screen(
            shared, self._total_weight, subsets, marks, member_budget, 3 * RUN_WORK, call, tally
        )
        bound, best, work = call[["cutoff", "best", "work"]].item()
        return Screened(passed, stopped, stopped and best < np.inf, bound, work + 50_000, tally)
