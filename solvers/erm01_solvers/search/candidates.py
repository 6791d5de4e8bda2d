"""The search of trees and scorecards: its best candidate and its open parts are all plain numbers."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol, Self

from .control import WORK_PER_SECOND, Control
from .distributed import DistributedSearch
from .journal import digest
from .parts import Task
from .pipeline import LONG_TASK_ENTRIES, Pipeline
from .queues import BestFirst

FIRST_BUDGET, FULL_BUDGET = 1_000_000, 30_000_000
MOST_NEW_PARTS = 20_000  # beyond the first ones, before the newest go first
# Where a wide table can be fitted perfectly, proving that no simpler classifier ties would never end.
WORK_ON_TIES = 10 * WORK_PER_SECOND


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

    def better(self, best: Candidate, other: Candidate) -> Candidate:
        """The lesser, unless the search has a goal. Its cost is at most that of either."""
        ...

    def explore(self, part: Part, best: Candidate, budget: int) -> Explored:
        """Must make some progress, whatever the budget."""
        ...


class Escort(Protocol):
    """Work beside a search, which it counts as the search's own. It also feeds the forecast."""

    floor: float  # no classifier costs fewer ticks

    def steps(self, search: "CandidateSearch") -> Iterator[None]:
        """The search's, with its own between them."""
        ...


class Outcome(NamedTuple):
    best: Candidate
    bound: float  # no classifier costs less
    work: int


class Allowances(NamedTuple):
    new_parts: int = MOST_NEW_PARTS
    tie: int = 0  # costs this many ticks apart count as equal, and the bound allows for that
    work_on_ties: float = math.inf  # and an eighth of all the work, up to `WORK_ON_TIES` together


USUAL = Allowances()


def best_candidate(
    explorer: Explorer,
    best: Candidate,
    parts: list[Part],
    control: Control,
    threads: int,
    entries: int,
    work_so_far: int = 0,
    allowances: Allowances = USUAL,
    wider_bound: float | None = None,
    share_done: Callable[[Iterable[Part], Candidate], float] | None = None,
    escort: Escort | None = None,
) -> Outcome:
    """Search to the end, or to a stop. `Pipeline` explains `entries`.

    Where the parts hold only some of the caller's family, `wider_bound` is the one to report for all of it.
    `share_done` tells from the open parts how far the work has come. Without it, the forecast probes them.
    """
    pipeline, journal = Pipeline(threads, control, entries), control.journal
    search = CandidateSearch(explorer, best, parts, control, pipeline, allowances)
    search.work = work_so_far
    if journal:
        if earlier := journal.earlier(key := digest(*explorer.identity), CandidateState):
            search.resume(earlier)
        journal.follow(key, search.state)

    def present_bound() -> float:
        return max(search.bound, escort.floor * explorer.tick) if escort else search.bound

    bound = search.bound
    with control.until_stopped(), pipeline:
        for _ in escort.steps(search) if escort else search.steps():
            control.check_work(search.work)
            if control.report_is_due():
                bound = present_bound()
                if share_done and control.forecast.is_watched:
                    done = share_done(search.open_parts(), search.best)
                    left = search.all_work * (1 / done - 1) if done > 0 else None
                    control.forecast.note_work(search, search.work, left)
                elif not escort and entries <= LONG_TASK_ENTRIES:  # a stop must not wait for a long probe
                    control.forecast.note_parts(search)
                control.report(
                    search.best.cost * explorer.tick, bound if wider_bound is None else wider_bound
                )
            if journal:
                journal.offer()
    return Outcome(search.best, bound if control.out_of_memory else present_bound(), search.work)


@dataclass(frozen=True)
class CandidateState:
    best: Candidate
    parts: list[Part]
    work: int
    work_on_ties: int = 0


class CandidateSearch(DistributedSearch[Part, CandidateState, Candidate]):
    """A part that can at most tie may hold a simpler classifier, so such parts get a counted amount of work.

    To drop the rest of them changes no bound.
    """

    def __init__(
        self,
        explorer: Explorer,
        best: Candidate,
        parts: list[Part],
        control: Control,
        pipeline: Pipeline,
        allowances: Allowances = USUAL,
    ) -> None:
        super().__init__(BestFirst(lambda part: part, len(parts) + allowances.new_parts), control, pipeline)
        self.explorer, self.best, self._allowances = explorer, best, allowances
        self._earlier_work = self._work_on_ties = 0
        self._add_all(parts)

    @property
    def bound(self) -> float:
        return min([self._least_tie, *(part.bound for part in self.open_parts())]) * self.explorer.tick

    @property
    def _least_tie(self) -> int:
        return self.best.cost - self._allowances.tie

    @property
    def all_work(self) -> int:
        """With that of the runs that it resumes."""
        return self._earlier_work + self.work

    def likely_size(self, part: Part) -> float:
        return float(self.best.cost - part.bound) if part.bound < self._least_tie else 0.0

    def probe(self, part: Part, budget: int) -> tuple[list[Part], int]:
        left, _, work = self.explorer.explore(part, self.best, budget)
        return left, work

    def state(self) -> CandidateState:
        return self._state(list(self.open_parts(in_order=True)))

    def resume(self, state: CandidateState) -> None:
        self.best = self.explorer.better(self.best, state.best)
        self._earlier_work, self._work_on_ties = state.work, state.work_on_ties
        self.start_from(state.parts)

    def _state(self, parts: list[Part]) -> CandidateState:
        return CandidateState(self.best, parts, self.all_work, self._work_on_ties)

    def _may_win(self, part: Part) -> bool:
        allowed = min(self._allowances.work_on_ties + self.all_work // 8, WORK_ON_TIES)
        return part.bound < self._least_tie or (part.bound <= self.best.cost and self._work_on_ties < allowed)

    def _task(self, part: Part) -> Task:
        budget = min(FIRST_BUDGET + self.all_work // 32, FULL_BUDGET)
        return Task(partial(self.explorer.explore, part, self.best, budget), partial(self._merge, part))

    def _merge(self, part: Part, explored: Explored) -> None:
        self.work += explored.work
        self._learn(explored.best, [part], explored.work)
        # A bound that held for the whole holds for each piece, so the search's own never falls.
        self._add_all(
            left if left.bound >= part.bound else left._replace(bound=part.bound) for left in explored.left
        )

    def _learn(self, findings: Candidate, sent: list[Part], work: int) -> None:
        if all(part.bound >= self._least_tie for part in sent):
            self._work_on_ties += work
        self.best = self.explorer.better(self.best, findings)

    def _worker_factory(self) -> Callable[[CandidateState, Control], Self]:
        return partial(type(self)._on_worker, self.explorer, self._allowances)

    @classmethod
    def _on_worker(
        cls, explorer: Explorer, allowances: Allowances, briefing: CandidateState, control: Control
    ) -> Self:
        search = cls(explorer, briefing.best, [], control, Pipeline(1), allowances)
        search.resume(briefing)
        return search

    def _briefing(self, parts: list[Part]) -> CandidateState:
        return self._state([])

    def _findings(self) -> Candidate:
        return self.best
