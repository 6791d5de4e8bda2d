"""Put numbered runs of subsets through the screen."""

from dataclasses import dataclass
from math import comb

import numpy as np

from ...arrays import Indices
from ..boxes.explore import new_call
from .columns import Columns
from .screen import screen

RUN_WORK, SUBSET_WORK = 10_000_000, 20_000_000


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
    """What became of a run."""

    passed: int
    stopped: bool  # at the next subset, whose bound was of no use
    promising: bool  # whether that subset showed a point below the cutoff
    bound: float  # holds for those that passed
    work: int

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
        self.count = comb(len(table.levels) - included, size - included) if size else 0
        self._total_weight = float(np.abs(table.cost).sum())
        self._call = new_call(tie)

    def subset(self, number: int) -> Indices:
        free = len(self.table.levels) - self.included
        chosen = subset_numbered(number, self.size - self.included, free)
        return np.append(chosen, np.arange(free, free + self.included))

    def screen(self, first: int, last: int, cutoff: float, give_up: float, budget: int) -> Screened:
        """`budget` is for each box search."""
        subset, call = self.subset(first), self._call.copy()
        call["cutoff"], call["give_up"], call["budget"] = cutoff, give_up, budget
        passed, stopped = screen(
            tuple(self.table), self._total_weight, subset, last - first, 3 * RUN_WORK, call
        )
        bound, best, work = call[["cutoff", "best", "work"]].item()
        return Screened(passed, stopped, stopped and best < np.inf, bound, work + 50_000)
