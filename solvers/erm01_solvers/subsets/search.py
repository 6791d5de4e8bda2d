"""The best direction on at most k columns: every subset is searched under one shared incumbent."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from math import comb

import numpy as np

from ..geometry.incumbent import Incumbent
from ..geometry.prover import Method
from ..geometry.rows import MOST_AXES
from ..runtime.control import Control
from ..runtime.pipeline import Pipeline
from .columns import by_columns
from .rising_bound import RisingBound
from .scan import SUBSET_WORK, Scan, Screened, subset_numbered
from .subset import Subset

# While the incumbent is young, a subset gets only a glance, since a better one would soon close it cheaply.
YOUNG_SUBSETS, GLANCE_WORK, GLANCE_ROW_WORK = 500, 200_000, 400
SHORT_WORK, THREAD_WORK = 15_000_000, 400_000_000
MOST_DEFERRED, MOST_POSTPONED = 500, 1000
# The anytime bound gets this share of the work, or the larger one where the search cannot end in time.
HEAD_START, SHARE, HOPELESS_SHARE = 100_000_000, 0.04, 0.6


class SubsetSearch:
    """The screen rules out most subsets. Each of the others is known by its number, and waits in a queue.

    A promising one gets a short search at once, for the incumbent's sake. It is then deferred, like those
    that the screen only failed on, to a search on one thread. The few that outlast that are postponed, and
    searched on all threads.
    """

    def __init__(
        self, incumbent: Incumbent, size: int, method: Method, control: Control, pipeline: Pipeline
    ) -> None:
        assert incumbent.direction is not None
        self.incumbent, self.method, self.name = incumbent, method, method.name
        self.control, self.pipeline, rows = control, pipeline, incumbent.rows.weighty()
        prepare = partial(by_columns, rows, np.flatnonzero(incumbent.direction[:-1]))
        self._table, self._positions = control.run_interruptibly(prepare, 100 * rows.z.size)
        self._size = min(size, len(self._positions))
        self._count = comb(len(self._positions), self._size) if self._size else 0
        self._screened = method.by_boxes and 0 < self._size < MOST_AXES
        self._scan = self._scan_from(0 if self._screened else self._count)
        self._unscreened = self._count if self._screened else 0  # the next one, where there is no screen
        self._promising: deque[int] = deque()
        self._deferred: deque[tuple[int, bool]] = deque()  # with whether the screen is worth another try
        self._postponed: deque[int] = deque()
        self._open: set[int] = set()  # those in a queue, or being searched
        self._rising = RisingBound(incumbent, control, pipeline)
        self._settled = self._solving_work = self._last_improved = 0
        self._unresolved = np.inf

    @property
    def work(self) -> int:
        return self._scan.work + self._solving_work + self._rising.work

    @property
    def bound(self) -> float:
        return min(self._unresolved, self._rising.bound if self._is_open else np.inf)

    @property
    def share_done(self) -> float:
        return self._settled / self._count if self._count else 1.0

    @property
    def _is_open(self) -> bool:
        return self._settled < self._count

    def steps(self) -> Iterator[None]:
        rising = self._rising.steps(self._scan_open_subsets if self._screened else None)
        for _ in self._settle_subsets():
            self.control.check()
            yield
            while self._rising.work < self._bounding_share() * (self.work - HEAD_START) and next(
                rising, False
            ):
                self.control.check()
                yield

    def _settle_subsets(self) -> Iterator[None]:
        incumbent, pipeline, scan = self.incumbent, self.pipeline, self._scan
        while self._is_open:
            young = scan.done < YOUNG_SUBSETS + 2 * self._last_improved
            unseen = scan.waiting or self._unscreened < self._count
            queued = unseen or self._promising or self._deferred
            if len(self._postponed) > (MOST_POSTPONED if queued else 0):
                yield from self._solve_on_all_threads(self._postponed.popleft())
            elif not (queued and pipeline.has_capacity):
                pipeline.merge_oldest()
            elif self._promising:
                self._send(self._promising.popleft(), False, SHORT_WORK)
            elif len(self._deferred) > (MOST_DEFERRED if unseen and young else 0):
                self._send(*self._deferred.popleft(), THREAD_WORK)
            elif scan.waiting:
                glance = min(GLANCE_WORK + GLANCE_ROW_WORK * len(self._table.cost), SUBSET_WORK)
                merge = partial(self._merge_run, young)
                scan.send(
                    pipeline, incumbent.cutoff, incumbent.cutoff, glance if young else SUBSET_WORK, merge
                )
            else:
                self._open.add(self._unscreened)
                self._send(self._unscreened, False, THREAD_WORK)
                self._unscreened += 1
            yield

    def _scan_from(self, first: int) -> Scan:
        return Scan(self._table, self._size, first, self.incumbent.tie / 2)

    def _scan_open_subsets(self) -> Scan:
        return self._scan_from(min([self._scan.first_open, *self._open]))

    def _merge_run(self, glanced: bool, number: int, run: Screened) -> None:
        self._settled += run.passed
        if run.stopped:
            self._open.add(number)
            self._promising.append(number) if run.promising else self._deferred.append((number, glanced))

    def _subset(self, number: int, ceiling: float) -> Subset:
        columns = self._positions[subset_numbered(number, self._size, len(self._positions))]
        return Subset(self.incumbent, columns, ceiling)

    def _send(self, number: int, screening: bool, budget: int) -> None:
        search = partial(self._search, number, screening, budget, self.incumbent.loss)
        self.pipeline.submit(search, partial(self._merge_search, number, budget))

    def _search(
        self, number: int, screening: bool, budget: int, ceiling: float
    ) -> tuple[Subset | None, bool, int]:
        """The subset unless the screen ruled it out, whether its search ended, and the work done."""
        cutoff, work = ceiling * (1 - self.incumbent.tie), 0
        if screening:
            run = self._scan.screen(number, number + 1, cutoff, cutoff, SUBSET_WORK)
            if run.passed:
                return None, True, run.work
            work = run.work
        subset = self._subset(number, ceiling)
        for _ in subset.steps(self.method.prover, self.control, Pipeline(1)):
            if subset.work > budget:
                return subset, False, work + subset.work
        return subset, True, work + subset.work

    def _merge_search(self, number: int, budget: int, outcome: tuple[Subset | None, bool, int]) -> None:
        subset, finished, work = outcome
        self._solving_work += work
        if subset:
            self._adopt(subset)
        if finished:
            self._settle(number, subset)
        elif budget == THREAD_WORK:
            self._postponed.append(number)
        else:
            self._deferred.appendleft((number, True))

    def _solve_on_all_threads(self, number: int) -> Iterator[None]:
        prepare, counted = partial(self._subset, number, self.incumbent.loss), 0
        subset = self.control.run_interruptibly(prepare, 50 * len(self.incumbent.rows) * self._size)
        for _ in subset.steps(self.method.prover, self.control, self.pipeline):
            self._adopt(subset)
            self._solving_work, counted = self._solving_work + subset.work - counted, subset.work
            yield
        self._adopt(subset)
        self._settle(number, subset)

    def _settle(self, number: int, subset: Subset | None) -> None:
        if subset:
            # Its own optimum limits the bound, even if the whole table's recount refused it.
            reached = np.inf if subset.best.direction is None else subset.floor + subset.best.cutoff
            self._unresolved = min(self._unresolved, subset.unresolved, reached)
        self._open.remove(number)
        self._settled += 1

    def _adopt(self, subset: Subset) -> None:
        if (
            subset.floor + subset.best.loss < self.incumbent.cutoff
            and (direction := subset.direction) is not None
        ):
            self.incumbent.offer(direction)
            self._last_improved = self._scan.done

    def _bounding_share(self) -> float:
        """By counted work alone, so that runs repeat."""
        allowed = self.control.allowed_work
        spent = self.work - self._rising.work
        # The first subsets are the hardest, so the pace so far overstates what is left.
        hopeless = spent > 0.2 * allowed and spent > 20 * allowed * self.share_done
        return HOPELESS_SHARE if hopeless else SHARE
