"""Take the subsets in order through the screen, in runs that threads share."""

import heapq
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from math import comb

import numpy as np

from ..arrays import Indices
from ..bnb.explore import new_call
from ..runtime.pipeline import Pipeline
from .columns import Columns
from .screen import screen

RUN_WORK, SUBSET_WORK = 10_000_000, 20_000_000
Span = tuple[int, int]  # the subsets from one number up to another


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


class Scan:
    """The subsets from number `first` on that are yet to be screened."""

    def __init__(self, table: Columns, size: int, first: int, tie: float) -> None:
        self.table, self.size, self.count = table, size, comb(len(table.levels), size)
        self.done = self.work = 0
        self._total_weight = float(np.abs(table.cost).sum())
        self._call = new_call(tie)
        self._waiting = [(first, self.count)] if first < self.count else []
        self._running: dict[int, int] = {}
        self.run_length = 1

    @property
    def waiting(self) -> bool:
        return bool(self._waiting)

    @property
    def first_open(self) -> int:
        return min([self.count, *self._running, *(first for first, _ in self._waiting[:1])])

    @property
    def waiting_count(self) -> int:
        return sum(end - first for first, end in self._waiting)

    @property
    def open_runs(self) -> list[Span]:
        return [*self._waiting, *self._running.items()]

    def start_from(self, runs: Iterable[Span]) -> None:
        self._waiting = sorted((first, end) for first, end in runs)

    def take(self, most: int) -> Span:
        """The next subsets, which stay open until they are given back."""
        first, end = heapq.heappop(self._waiting)
        last = self._running[first] = min(first + most, end)
        if last < end:
            heapq.heappush(self._waiting, (last, end))
        return first, last

    def give_back(self, taken: Iterable[Span], left: Iterable[Span] = ()) -> None:
        for first, _ in taken:
            del self._running[first]
        for first, end in left:
            heapq.heappush(self._waiting, (first, end))

    def send(
        self,
        pipeline: Pipeline,
        cutoff: float,
        give_up: float,
        budget: int,
        merge: Callable[[int, Screened], None],
    ) -> None:
        """Screen the next run. `merge` gets the number that follows the subsets that passed, too."""
        first, last = self.take(self.run_length)
        run = partial(self.screen, first, last, cutoff, give_up, budget)
        pipeline.submit(run, partial(self._merge, first, last, merge))

    def screen(self, first: int, last: int, cutoff: float, give_up: float, budget: int) -> Screened:
        """`budget` is for each box search."""
        subset, call = subset_numbered(first, self.size, len(self.table.levels)), self._call.copy()
        call["cutoff"], call["give_up"], call["budget"] = cutoff, give_up, budget
        passed, stopped = screen(
            tuple(self.table), self._total_weight, subset, last - first, 3 * RUN_WORK, call
        )
        bound, best, work = call[["cutoff", "best", "work"]].item()
        return Screened(passed, stopped, stopped and best < np.inf, bound, work + 50_000)

    def _merge(self, first: int, last: int, merge: Callable[[int, Screened], None], run: Screened) -> None:
        seen = run.passed + run.stopped
        self.done, self.work = self.done + seen, self.work + run.work
        self.run_length = max(min(seen * RUN_WORK // run.work, 2 * self.run_length), self.run_length // 2, 1)
        merge(first + run.passed, run)
        self.give_back([(first, last)], [(first + seen, last)] if first + seen < last else [])
