"""The best direction on at most k columns: every subset is searched under one shared incumbent."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property, partial
from math import comb

import numpy as np

from ..arrays import Indices
from ..geometry.incumbent import Incumbent
from ..geometry.prover import Method
from ..geometry.rows import MOST_AXES, Rows
from ..runtime.cluster import Dealer
from ..runtime.control import Control
from ..runtime.journal import Shelf, State
from ..runtime.pipeline import Pipeline
from .columns import Columns, by_columns
from .rising_bound import RisingBound
from .scan import SUBSET_WORK, Scan, Screened, Span, subset_numbered
from .subset import Searched, Subset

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
    searched on all threads. A cluster gets runs and deferred subsets, and then the boxes of those few.
    """

    def __init__(
        self,
        incumbent: Incumbent,
        size: int,
        method: Method,
        control: Control,
        pipeline: Pipeline,
        prepared: tuple[Columns, Indices] | None = None,
    ) -> None:
        self.incumbent, self.method, self.name = incumbent, method, method.name
        self.control, self.pipeline = control, pipeline
        if not prepared:
            assert incumbent.direction is not None
            rows = incumbent.rows.weighty()
            prepare = partial(by_columns, rows, np.flatnonzero(incumbent.direction[:-1]))
            prepared = control.run_interruptibly(prepare, 100 * rows.z.size)
        self._table, self._positions = prepared
        self._size = min(size, len(self._positions))
        self._count = comb(len(self._positions), self._size) if self._size else 0
        self._screened = method.by_boxes and 0 < self._size < MOST_AXES
        self._scan = self._scan_from(0)
        self._promising: deque[int] = deque()
        self._deferred: deque[tuple[int, bool]] = deque()  # with whether the screen is worth another try
        self._postponed: deque[int] = deque()
        self._open: set[int] = set()  # those in a queue, or being searched
        self._rising = RisingBound(incumbent, control, pipeline)
        self._settled = self._solving_work = self._last_improved = 0
        self._unresolved, self._head_start = np.inf, HEAD_START
        self._shelf, self._cut_short = Shelf(), set[int]()
        self._on_all_threads: int | None = None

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
            while self._rising.work < self._bounding_share() * (self.work - self._head_start) and next(
                rising, False
            ):
                self.control.check()
                yield

    def state(self) -> State:
        return self._open_work() | {
            "positions": self._positions,
            "head_start": max(self._head_start - self.work, 0),
            "rising": self._rising.state(),
            "within": self._shelf.state(),
        }

    def resume(self, state: State) -> None:
        """The subsets are numbered by an order of the columns that depended on the first incumbent."""
        places = np.argsort(self._positions)[np.argsort(np.argsort(state["positions"]))]
        values, order, codes, levels, cost, signs = self._table
        self._table = Columns(
            values[places], order[places], codes[places], levels[places], cost, signs[places]
        )
        self._positions, self._head_start = state["positions"], state["head_start"]
        self._scan, self._shelf = self._scan_from(0), Shelf(state["within"])
        self._rising.resume(state["rising"])
        self._start_from(state)

    def _open_work(self) -> State:
        postponed = [*self._open & {self._on_all_threads}, *self._postponed]
        return {
            "runs": self._scan.open_runs,
            "promising": list(self._promising),
            "deferred": list(self._deferred),
            "postponed": postponed,
            "running": sorted(self._open.difference(self._promising, dict(self._deferred), postponed)),
            "settled": self._settled,
            "unresolved": self._unresolved,
            "pace": [self._scan.done, self._last_improved, self._scan.run_length],
        }

    def _start_from(self, state: State) -> None:
        self._scan.start_from(state["runs"])
        self._scan.done, self._last_improved, self._scan.run_length = state["pace"]
        self._take(state)

    def _take(self, state: State) -> None:
        """Those that were running are postponed, since a search on all threads is kept however long it is."""
        deferred = [(number, screening) for number, screening in state["deferred"]]
        self._promising += state["promising"]
        self._deferred += deferred
        self._postponed += state["postponed"] + state["running"]
        self._cut_short.update(state["running"])
        self._open.update(state["promising"], state["postponed"], state["running"], dict(deferred))
        self._settled += state["settled"]
        self._unresolved = min(self._unresolved, state["unresolved"])

    def _settle_subsets(self) -> Iterator[None]:
        cluster, scan = self.control.cluster, self._scan
        line = cluster or self.pipeline
        while self._is_open:
            young = scan.waiting and scan.done < YOUNG_SUBSETS + 2 * self._last_improved
            queued = scan.waiting or self._promising or self._deferred
            if len(self._postponed) > (MOST_POSTPONED if queued else 0):
                yield from self._solve_on_all_threads(self._postponed.popleft())
            elif not (queued and (self._dealer if cluster else line).has_capacity):
                line.merge_oldest()
            elif cluster:
                self._deal(young)
            else:
                self._send_next(young)
            yield

    def _send_next(self, young: bool) -> bool:
        """Whether there was anything to send."""
        scan, cutoff = self._scan, self.incumbent.cutoff
        if self._promising:
            self._send(self._promising.popleft(), False, SHORT_WORK)
        elif len(self._deferred) > (MOST_DEFERRED if young else 0):
            self._send(*self._deferred.popleft(), THREAD_WORK)
        elif not scan.waiting:
            return False
        elif self._screened:
            glance = min(GLANCE_WORK + GLANCE_ROW_WORK * len(self._table.cost), SUBSET_WORK)
            merge = partial(self._merge_run, young)
            scan.send(self.pipeline, cutoff, cutoff, glance if young else SUBSET_WORK, merge)
        else:
            scan.give_back([run := scan.take(1)])
            self._open.add(run[0])
            self._send(run[0], False, THREAD_WORK)
        return True

    @cached_property
    def _dealer(self) -> Dealer:
        assert self.control.cluster
        shared = self.incumbent.rows, self._size, self.method, (self._table, self._positions)
        return Dealer(self.control.cluster, partial(SubsetSearch._work_on, *shared))

    def _deal(self, young: bool) -> None:
        scan, dealer, best = self._scan, self._dealer, self.incumbent
        due = max(len(self._deferred) - (MOST_DEFERRED if young else 0), 0)
        promising = [self._promising.popleft() for _ in range(len(self._promising))]
        deferred = [self._deferred.popleft() for _ in range(dealer.pieces(due))]
        waiting, runs, pieces = scan.waiting_count, [], len(deferred)
        while scan.waiting and pieces < dealer.pieces(waiting):
            runs.append(scan.take(dealer.pieces(waiting) - pieces))
            pieces += runs[-1][1] - runs[-1][0]
        part = {"runs": runs, "promising": promising, "deferred": deferred, "postponed": [], "running": []}
        figures = {"settled": 0, "unresolved": np.inf, "pace": [0, 0, scan.run_length]}
        merge = partial(self._merge_part, runs, [*promising, *dict(deferred)])
        ceiling = {"loss": best.loss, "tie": best.tie, "young": young and not deferred}
        dealer.send(part | figures | ceiling, pieces, waiting + due, merge)

    @staticmethod
    def _work_on(
        rows: Rows,
        size: int,
        method: Method,
        prepared: tuple[Columns, Indices],
        part: State,
        budget: int,
        control: Control,
    ) -> State:
        """On a worker, which hands the postponed subsets back."""
        best, inline = Incumbent(rows, part["loss"], None, part["tie"]), Pipeline(1)
        search = SubsetSearch(best, size, method, control, inline, prepared)
        search._start_from(part)
        while search.work < budget and search._send_next(part["young"]):
            inline.merge_oldest()
            control.check()
        unresolved = min(search._unresolved, best.cutoff)
        return search._open_work() | {
            "unresolved": unresolved,
            "direction": best.direction,
            "done": search.work,
        }

    def _merge_part(self, runs: list[Span], numbers: list[int], left: State) -> None:
        scan, before = self._scan, self.incumbent.loss
        screened, _, scan.run_length = left["pace"]
        scan.done, self._solving_work = scan.done + screened, self._solving_work + left["done"]
        self.incumbent.adopt(left["direction"])
        if self.incumbent.loss < before:
            self._last_improved = scan.done
        scan.give_back(runs, left["runs"])
        self._open.difference_update(numbers)
        self._take(left)

    def _scan_from(self, first: int) -> Scan:
        return Scan(self._table, self._size, first, self.incumbent.tie / 2)

    def _scan_open_subsets(self, first: int) -> Scan:
        return self._scan_from(max(first, min([self._scan.first_open, *self._open])))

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
    ) -> tuple[Searched | None, bool, int]:
        """What it showed unless the screen ruled it out, whether its search ended, and the work done."""
        work = 0
        if screening:
            run = self._screen(number, ceiling * (1 - self.incumbent.tie))
            if run.passed:
                return None, True, run.work
            work = run.work
        subset = self._subset(number, ceiling)
        for _ in subset.steps(self.method.prover, self.control, Pipeline(1)):
            if subset.work > budget:
                return subset.searched(finished=False), False, work + subset.work
        return subset.searched(), True, work + subset.work

    def _screen(self, number: int, cutoff: float) -> Screened:
        return self._scan.screen(number, number + 1, cutoff, cutoff, SUBSET_WORK)

    def _merge_search(self, number: int, budget: int, outcome: tuple[Searched | None, bool, int]) -> None:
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
        self._on_all_threads = number
        untried = self._screened and number in self._cut_short
        if untried and self._screen(number, self.incumbent.cutoff).passed:
            self._settle(number, None)
            return
        prepare, counted = partial(self._subset, number, self.incumbent.loss), 0
        subset = self.control.run_interruptibly(prepare, 50 * len(self.incumbent.rows) * self._size)
        for _ in subset.steps(self.method.prover, self.control, self.pipeline, self._shelf):
            self._adopt(subset.searched(finished=False))
            self._solving_work, counted = self._solving_work + subset.work - counted, subset.work
            yield
        self._adopt(searched := subset.searched())
        self._settle(number, searched)
        self._shelf = Shelf()

    def _settle(self, number: int, subset: Searched | None) -> None:
        if subset:
            self._unresolved = min(self._unresolved, subset.bound)
        self._open.remove(number)
        self._settled += 1

    def _adopt(self, subset: Searched) -> None:
        if subset.loss < self.incumbent.cutoff and subset.direction is not None:
            self.incumbent.offer(subset.direction)
            self._last_improved = self._scan.done

    def _bounding_share(self) -> float:
        """By counted work alone, so that runs repeat."""
        allowed = self.control.allowed_work
        spent = self.work - self._rising.work
        # The first subsets are the hardest, so the pace so far overstates what is left.
        hopeless = spent > 0.2 * allowed and spent > 20 * allowed * self.share_done
        # It is done here, and must keep up with all the workers.
        threads = self.control.cluster.threads if self.control.cluster else 1
        return (HOPELESS_SHARE if hopeless else SHARE) / threads
