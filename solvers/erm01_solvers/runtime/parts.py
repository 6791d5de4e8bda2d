"""A search whose whole state is its best candidate and a list of open parts, all in plain numbers."""

import heapq
from contextlib import suppress
from functools import partial
from math import inf
from typing import NamedTuple, Protocol

from .control import Control, Stopped
from .pipeline import Pipeline

FIRST_BUDGET, FULL_BUDGET = 1_000_000, 30_000_000
SECONDS_BETWEEN_REPORTS = 0.1


class Candidate(NamedTuple):
    """A classifier. The least of these tuples wins, so ties are settled alike in any order of search."""

    cost: int  # in ticks
    size: tuple[int, ...]  # the simpler, the less
    numbers: tuple[int, ...]  # all that it takes to build the classifier


class Part(NamedTuple):
    """Some of the classifiers. The least of these tuples is explored first."""

    priority: float
    bound: int  # none of them costs fewer ticks
    numbers: tuple[int, ...]  # all that it takes to explore them


class Explored(NamedTuple):
    left: list[Part]  # these hold every classifier of the part that might still beat `best`
    best: Candidate  # the one that was given, unless a better one was found
    work: int


class Explorer(Protocol):
    """Its arrays never change, so that any thread or machine can explore any part."""

    @property
    def tick(self) -> float: ...

    def explore(self, part: Part, best: Candidate, budget: int) -> Explored:
        """Must make some progress, whatever the budget."""
        ...


class PartSearch:
    """A part leaves the list only when its result is merged, so the bound holds at every moment."""

    def __init__(self, explorer: Explorer, best: Candidate, parts: list[Part], control: Control) -> None:
        self.explorer, self.best, self.control = explorer, best, control
        self.work = 0
        self._waiting = sorted(parts)
        self._running: list[Part] = []
        self._reported = -inf

    @property
    def bound(self) -> float:
        """No classifier costs less."""
        return (
            min([self.best.cost, *(part.bound for part in self._waiting + self._running)])
            * self.explorer.tick
        )

    def run(self, threads: int | None = None, entries: int = 0) -> None:
        """To the end, or to a stop. A small search takes fewer `threads`; `Pipeline` explains `entries`."""
        with suppress(Stopped), Pipeline(threads or self.control.threads, self.control, entries) as pipeline:
            while self._waiting or self._running:
                self.control.check_work(self.work)
                while self._waiting and pipeline.has_capacity:
                    self._start(heapq.heappop(self._waiting), pipeline)
                if pipeline.busy:
                    pipeline.merge_oldest()
                self._report()

    def _start(self, part: Part, pipeline: Pipeline) -> None:
        if part.bound <= self.best.cost:  # at equal cost, it may hold a simpler classifier
            self._running.append(part)
            budget = min(FIRST_BUDGET + self.work // 32, FULL_BUDGET)
            pipeline.submit(
                partial(self.explorer.explore, part, self.best, budget), partial(self._merge, part)
            )

    def _merge(self, part: Part, explored: Explored) -> None:
        self.best, self.work = min(self.best, explored.best), self.work + explored.work
        for left in explored.left:
            heapq.heappush(self._waiting, left)
        self._running.remove(part)

    def _report(self) -> None:
        if self.control.on_bounds and self.control.elapsed > self._reported + SECONDS_BETWEEN_REPORTS:
            self._reported = self.control.elapsed
            self.control.report(self.best.cost * self.explorer.tick, self.bound)
