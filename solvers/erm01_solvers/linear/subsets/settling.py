"""Settle each subset: by the screen, or else by ever longer searches of its own."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from ...arrays import Floats, Indices
from ...search.control import Control
from ...search.distributed import DistributedSearch
from ...search.parts import Task
from ...search.pipeline import Pipeline
from ..geometry.incumbent import Incumbent
from ..geometry.prover import Method
from ..geometry.rows import MOST_AXES, Rows
from .bundles import MOST_EXTRA, Bundles
from .columns import Columns
from .queues import Part, Single, Stage, SubsetQueue
from .runs import Run
from .screener import SUBSET_WORK, Screened, Screener
from .subset import Searched, Subset

QUICK_SCREEN_WORK, QUICK_SCREEN_ROW_WORK = 200_000, 400
SHORT_WORK, THREAD_WORK = 15_000_000, 400_000_000
MOST_POSTPONED, WORK_BEFORE_HASTE = 1000, 2_000_000_000


class Briefing(NamedTuple):
    loss: float
    tie: float
    is_young: bool
    member_budget: int


class Findings(NamedTuple):
    direction: Floats | None
    unresolved: float
    screened: int
    tally: Floats


class Attempt(NamedTuple):
    """Of one thread, on one subset."""

    searched: Searched | None  # None where the screen ruled it out
    finished: bool
    work: int


class OpenSubsets(DistributedSearch[Part, Briefing, Findings]):
    """The postponed subsets are the hard parts. A cluster gets the others, and then the hard ones' boxes."""

    def __init__(
        self,
        incumbent: Incumbent,
        table: Columns,
        positions: Indices,
        size: int,
        included: int,
        method: Method,
        control: Control,
        pipeline: Pipeline,
    ) -> None:
        self.uses_screen = method.by_boxes and 0 < size < MOST_AXES
        self.screener = Screener(table, size, incumbent.tie / 2, included)
        self.queue = SubsetQueue(self.screener, self.uses_screen)
        super().__init__(self.queue, control, pipeline)
        self.incumbent, self.positions, self.method = incumbent, positions, method
        self.unresolved = np.inf  # the least bound of the subsets that nothing could close
        self._add(Run(0, self.screener.count))
        self._tally, self._member_budget = np.zeros((2, MOST_EXTRA + 1)), 0  # a worker's

    @property
    def count(self) -> int:
        running = (part.size for part in self._running_parts() if not isinstance(part, Run))
        return self.queue.pieces + len(self._hard) + sum(running)

    @property
    def postponed(self) -> list[int]:
        return [part.first for part in self._hard]

    @property
    def running(self) -> list[Part]:
        return list(self._running_parts())

    def _task(self, part: Part) -> Task:
        if isinstance(part, Single):
            is_short = part.stage is Stage.PROMISING or self._would_hold_up_others(part)
            attempt = partial(self._attempt, part, self.incumbent.loss, is_short)
            return Task(attempt, partial(self._merge_attempt, part, is_short))
        assert isinstance(part, Bundles)
        cutoff, is_quick, budget = self.incumbent.cutoff, self.queue.is_young, SUBSET_WORK
        if is_quick:
            budget = min(QUICK_SCREEN_WORK + QUICK_SCREEN_ROW_WORK * len(self.screener.table.cost), budget)
        member_budget = self._member_budget or self.queue.runs.member_budget
        screen = partial(self.screener.screen, part, cutoff, cutoff, budget, member_budget)
        return Task(screen, partial(self._merge_bundles, part, is_quick))

    def _would_hold_up_others(self, part: Single) -> bool:
        is_leading = part.first < self.queue.leading and part.stage is not Stage.LATE
        return is_leading and self.work > WORK_BEFORE_HASTE

    def _merge_bundles(self, bundles: Bundles, was_quick: bool, screened: Screened) -> None:
        self.queue.screened, self.work = self.queue.screened + screened.seen, self.work + screened.work
        self.queue.runs.add_rest(bundles, screened)
        self.queue.late_allowance += screened.work * bool(self.queue.late)
        self._tally += screened.tally
        if screened.stopped:
            later = Stage.RESCREEN if was_quick else Stage.DEFERRED
            number = self.screener.number(bundles.subsets[screened.passed])
            self._add(Single(number, Stage.PROMISING if screened.promising else later))

    def _attempt(self, part: Single, ceiling: float, is_short: bool) -> Attempt:
        work = 0
        if part.stage in (Stage.RESCREEN, Stage.LATE) and not is_short:
            screened = self._screen(part.first, ceiling * (1 - self.incumbent.tie))
            if screened.passed:
                return Attempt(None, True, screened.work)
            work = screened.work
        subset = self._subset(part.first, ceiling)
        for _ in subset.steps(self.method.prover, self.control, Pipeline(1)):
            if subset.work > (SHORT_WORK if is_short else THREAD_WORK):
                return Attempt(subset.searched(finished=False), False, work + subset.work)
        return Attempt(subset.searched(), True, work + subset.work)

    def _merge_attempt(self, part: Single, was_short: bool, attempt: Attempt) -> None:
        self.work += attempt.work
        self.queue.late_allowance -= attempt.work * (part.stage is Stage.LATE)
        if attempt.searched:
            self._take(attempt.searched, attempt.finished)
        if attempt.finished:
            return
        if part.stage is Stage.PROMISING:
            self.queue.deferred.appendleft(Single(part.first, Stage.RESCREEN))
        else:
            self._add(Single(part.first, Stage.LATE if was_short else Stage.POSTPONED))

    def _is_hard(self, part: Part) -> bool:
        return isinstance(part, Single) and part.stage in (Stage.POSTPONED, Stage.CUT_SHORT)

    def _hard_part_is_due(self) -> bool:
        return len(self._hard) > (MOST_POSTPONED if self.queue else 0)

    def _solve_hard_part(self, part: Part) -> Iterator[None]:
        is_untried = self.uses_screen and isinstance(part, Single) and part.stage is Stage.CUT_SHORT
        if is_untried and self._screen(part.first, self.incumbent.cutoff).passed:
            return
        prepare, counted = partial(self._subset, part.first, self.incumbent.loss), 0
        subset = self.control.run_interruptibly(prepare, 50 * len(self.incumbent.rows) * self.screener.size)
        for _ in subset.steps(self.method.prover, self.control, self.pipeline, self.nested):
            self._take(subset.searched(finished=False), finished=False)
            self.work, counted = self.work + subset.work - counted, subset.work
            yield
        self._take(subset.searched(), finished=True)

    def _screen(self, number: int, cutoff: float) -> Screened:
        return self.screener.screen(self.screener.alone(number), cutoff, cutoff, SUBSET_WORK)

    def _subset(self, number: int, ceiling: float) -> Subset:
        return Subset(self.incumbent, self.positions[self.screener.subset(number)], ceiling)

    def _take(self, searched: Searched, finished: bool) -> None:
        if searched.loss < self.incumbent.cutoff and searched.direction is not None:
            self.incumbent.offer(searched.direction)
            self.queue.screened_at_last_gain = self.queue.screened
        if finished:
            self.unresolved = min(self.unresolved, searched.bound)

    def _worker_factory(self) -> Callable[[Briefing, Control], Self]:
        shared = self.incumbent.rows, self.screener.table, self.positions, self.screener.size
        return partial(type(self)._on_worker, *shared, self.screener.included, self.method)

    @classmethod
    def _on_worker(
        cls,
        rows: Rows,
        table: Columns,
        positions: Indices,
        size: int,
        included: int,
        method: Method,
        briefing: Briefing,
        control: Control,
    ) -> Self:
        best = Incumbent(rows, briefing.loss, None, briefing.tie)
        search = cls(best, table, positions, size, included, method, control, Pipeline(1))
        search.queue.is_young_on_worker, search._member_budget = briefing.is_young, briefing.member_budget
        return search

    def _has_done_enough(self, work: int, budget: int) -> bool:
        """A worker hands the postponed subsets back."""
        return work >= budget or not self.queue

    def _briefing(self, parts: list[Part]) -> Briefing:
        has_deferred = any(isinstance(part, Single) and part.stage is not Stage.PROMISING for part in parts)
        is_young = self.queue.is_young and not has_deferred
        return Briefing(self.incumbent.loss, self.incumbent.tie, is_young, self.queue.runs.member_budget)

    def _findings(self) -> Findings:
        best, queue = self.incumbent, self.queue
        return Findings(best.direction, min(self.unresolved, best.cutoff), queue.screened, self._tally)

    def _learn(self, findings: Findings, sent: list[Part], work: int) -> None:
        queue, before = self.queue, self.incumbent.loss
        queue.screened += findings.screened
        queue.runs.costs.note(findings.tally)
        self.unresolved = min(self.unresolved, findings.unresolved)
        self.incumbent.adopt(findings.direction)
        if self.incumbent.loss < before:
            queue.screened_at_last_gain = queue.screened
