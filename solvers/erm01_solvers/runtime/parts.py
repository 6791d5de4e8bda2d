"""A search whose whole state is its best candidate and a list of open parts, all in plain numbers."""

from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol

from .cluster import SHORTEST_PART, Dealer
from .control import Control
from .journal import State, digest
from .pipeline import Pipeline
from .queues import BestFirst

FIRST_BUDGET, FULL_BUDGET = 1_000_000, 30_000_000
MOST_NEW_PARTS = 20_000  # beyond the first ones, before the newest go first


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

    @property
    def identity(self) -> tuple[Any, ...]:
        """The arrays and values on which the meaning of the numbers depends, given the rows and costs."""
        ...

    def explore(self, part: Part, best: Candidate, budget: int) -> Explored:
        """Must make some progress, whatever the budget."""
        ...


class PartSearch:
    """A part leaves the list only when its result is merged, so the bound holds at every moment."""

    def __init__(self, explorer: Explorer, best: Candidate, parts: list[Part], control: Control) -> None:
        self.explorer, self.best, self.control = explorer, best, control
        self.work = self._earlier_work = 0
        self._waiting = BestFirst[Part](lambda part: part, len(parts) + MOST_NEW_PARTS)
        self._running: list[Part] = []
        for part in parts:
            self._waiting.add(part)
        if journal := control.journal:
            if earlier := journal.earlier.get(key := digest(*explorer.identity)):
                self._start_from(earlier)
            journal.followed[key] = lambda: self._state([*self._waiting.oldest_first(), *self._running])
        self._last_bound = self._open_bound()

    @property
    def bound(self) -> float:
        """No classifier costs less."""
        return self._last_bound if self.control.out_of_memory else self._open_bound()

    def _open_bound(self) -> float:
        bounds = (part.bound for part in (*self._waiting, *self._running))
        return min([self.best.cost, *bounds]) * self.explorer.tick

    def run(self, threads: int | None = None, entries: int = 0) -> None:
        """To the end, or to a stop. A small search takes fewer `threads`; `Pipeline` explains `entries`."""
        control = self.control
        threads = 1 if control.cluster else threads or control.threads
        with control.until_stopped(), Pipeline(threads, control, entries) as pipeline:
            while self._waiting or self._running:
                control.check_work(self.work)
                if control.cluster and self.work > SHORTEST_PART:
                    self._deal()
                else:
                    self._step(pipeline)
                self._report()
                if control.journal:
                    control.journal.offer()

    def _step(self, pipeline: Pipeline) -> None:
        while self._waiting and pipeline.has_capacity:
            self._start(self._waiting.pop(), pipeline)
        if pipeline.busy:
            pipeline.merge_oldest()

    def _start(self, part: Part, pipeline: Pipeline) -> None:
        if part.bound <= self.best.cost:  # at equal cost, it may hold a simpler classifier
            self._running.append(part)
            budget = min(FIRST_BUDGET + (self._earlier_work + self.work) // 32, FULL_BUDGET)
            pipeline.submit(
                partial(self.explorer.explore, part, self.best, budget), partial(self._merge, part)
            )

    def _merge(self, part: Part, explored: Explored) -> None:
        self.best, self.work = min(self.best, explored.best), self.work + explored.work
        for left in explored.left:
            self._waiting.add(left)
        self._running.remove(part)

    def _state(self, parts: list[Part]) -> State:
        return {"best": self.best, "parts": parts, "work": self._earlier_work + self.work}

    def _start_from(self, state: State) -> None:
        self._waiting.clear()
        self._earlier_work = state["work"]
        self._take(state)

    def _take(self, state: State) -> None:
        cost, size, numbers = state["best"]
        self.best = min(self.best, Candidate(cost, tuple(size), tuple(numbers)))
        for priority, bound, numbers in state["parts"]:
            self._waiting.add(Part(priority, bound, tuple(numbers)))

    @cached_property
    def _dealer(self) -> Dealer:
        assert self.control.cluster
        return Dealer(self.control.cluster, partial(PartSearch._work_on, self.explorer))

    def _deal(self) -> None:
        dealer = self._dealer
        while (waiting := len(self._waiting)) and dealer.has_capacity:
            taken = [self._waiting.pop() for _ in range(dealer.pieces(waiting))]
            if parts := [part for part in taken if part.bound <= self.best.cost]:
                self._running += parts
                dealer.send(self._state(parts), len(parts), waiting, partial(self._merge_dealt, parts))
        if dealer.cluster.busy:
            dealer.cluster.merge_oldest()

    @staticmethod
    def _work_on(explorer: Explorer, dealt: State, budget: int, control: Control) -> State:
        search, inline = PartSearch(explorer, dealt["best"], [], control), Pipeline(1)
        search._start_from(dealt)
        while search._waiting and search.work < budget:
            control.check()
            search._step(inline)
        return search._state(search._waiting.oldest_first()) | {"done": search.work}

    def _merge_dealt(self, parts: list[Part], left: State) -> None:
        self._take(left)
        self.work += left["done"]
        for part in parts:
            self._running.remove(part)

    def _report(self) -> None:
        if self.control.report_is_due():
            self._last_bound = self._open_bound()
            self.control.report(self.best.cost * self.explorer.tick, self._last_bound)
