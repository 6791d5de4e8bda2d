"""The best direction on at most k columns: every subset is searched under one shared incumbent."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from ...arrays import Indices
from ...search.control import Control
from ...search.journal import SavedSearches, Stored
from ...search.pipeline import Pipeline
from ..geometry.incumbent import Incumbent
from ..geometry.prover import Method
from ..included import NO_COLUMNS
from .bundles import Bundles, Bytes, Listed
from .columns import Columns, by_columns
from .foresight import Foresight
from .queues import Part, Single, Stage
from .rising_bound import RisingBound, RisingState
from .runs import Run
from .settling import OpenSubsets

HEAD_START = 100_000_000  # over the anytime bound


class Pace(NamedTuple):
    screened: int
    screened_at_last_gain: int
    run_length: int


@dataclass(frozen=True)
class SubsetState:
    """Subsets go by their numbers, which depend on the columns' `positions`."""

    runs: list[Run]
    promising: list[int]
    deferred: list[tuple[int, bool]]  # with whether the screen is worth another try
    postponed: list[int]
    running: list[int]
    settled: int
    unresolved: float
    pace: Pace
    positions: Indices
    head_start: int
    rising: RisingState
    within: Stored
    taken: Bytes = field(default_factory=lambda: np.empty(0, np.uint8))  # as bits, the gaps in the runs
    listed: list[Listed] = field(default_factory=list)  # the columns of open subsets that have left the runs

    def parts(self) -> Iterator[Part]:
        """The running ones are postponed, since only a search on all threads is saved as it goes."""
        yield from self.runs
        yield from (Bundles.one_by_one(0, subsets) for subsets in self.listed)
        yield from (Single(number, Stage.PROMISING) for number in self.promising)
        for number, screen_again in self.deferred:
            yield Single(number, Stage.RESCREEN if screen_again else Stage.DEFERRED)
        yield from (Single(number, Stage.POSTPONED) for number in self.postponed)
        yield from (Single(number, Stage.CUT_SHORT) for number in self.running)


class SubsetSearch:
    """Settles the subsets, and spends a share of its work on a bound for those that are still open."""

    state_type = SubsetState

    def __init__(
        self,
        incumbent: Incumbent,
        size: int,
        method: Method,
        control: Control,
        pipeline: Pipeline,
        included: Indices = NO_COLUMNS,
        floor: float = 0.0,
    ) -> None:
        """`floor` is what equal rows lost for good when they were merged."""
        assert incumbent.direction is not None
        self.name, self.control, rows = method.name, control, incumbent.rows.nonzero_weight()
        prepare = partial(by_columns, rows, np.flatnonzero(incumbent.direction[:-1]), included)
        table, positions = control.run_interruptibly(prepare, 100 * rows.z.size)
        varying = int(np.isin(positions, included).sum())  # a constant one only takes up its place
        self._subsets_of = partial(
            OpenSubsets,
            incumbent,
            size=min(size - len(included) + varying, len(positions)),
            included=varying,
            method=method,
            control=control,
            pipeline=pipeline,
        )
        self._subsets = self._subsets_of(table, positions)
        self._rising, self._bounding_allowance = RisingBound(incumbent, floor, control, pipeline), 0.0
        self._head_start, self._foresight = HEAD_START, Foresight(self._subsets)

    @property
    def work(self) -> int:
        return self._subsets.work + self._rising.work

    @property
    def bound(self) -> float:
        return min(self._subsets.unresolved, self._rising.bound if self._subsets.is_open else np.inf)

    @property
    def share_done(self) -> float:
        count = self._subsets.screener.count
        return (count - self._subsets.count) / count if count else 1.0

    def foresee(self) -> None:
        """Feed the forecast."""
        self._foresight.feed(self.control.forecast, self.work)

    def steps(self) -> Iterator[None]:
        rising = self._rising.steps(self._subsets)
        counted = self._head_start
        for _ in self._subsets.steps():
            yield
            if self._subsets.work > counted:
                self._bounding_allowance += self._bounding_share() * (self._subsets.work - counted)
                counted = self._subsets.work
            while self._rising.work < self._bounding_allowance:
                if not next(rising, False):
                    break
                self.control.check()
                yield

    def state(self) -> SubsetState:
        subsets, queue = self._subsets, self._subsets.queue
        return SubsetState(
            runs=[part for part in subsets.open_parts() if isinstance(part, Run)],
            promising=[part.first for part in queue.promising],
            deferred=[
                (part.first, part.stage is not Stage.DEFERRED) for part in (*queue.deferred, *queue.late)
            ],
            postponed=subsets.postponed,
            running=sorted(part.first for part in subsets.running if isinstance(part, Single)),
            settled=subsets.screener.count - subsets.count,
            unresolved=subsets.unresolved,
            pace=Pace(queue.screened, queue.screened_at_last_gain, queue.runs.run_length),
            positions=subsets.positions,
            head_start=max(self._head_start - self.work, 0),
            rising=self._rising.state(),
            within=subsets.nested.state(),
            taken=np.trim_zeros(queue.runs.taken, "b").copy(),
            listed=[part.subsets for part in subsets.open_parts() if isinstance(part, Bundles)],
        )

    def resume(self, state: SubsetState) -> None:
        """The order of the columns depended on the first incumbent, so the earlier run's is taken."""
        places = np.argsort(self._subsets.positions)[np.argsort(np.argsort(state.positions))]
        values, order, codes, levels, cost, signs = self._subsets.screener.table
        table = Columns(values[places], order[places], codes[places], levels[places], cost, signs[places])
        subsets = self._subsets = self._subsets_of(table, state.positions)
        subsets.queue.runs.taken[: len(state.taken)] = state.taken
        subsets.start_from(state.parts())
        subsets.unresolved, subsets.nested = state.unresolved, SavedSearches(state.within)
        subsets.queue.screened, subsets.queue.screened_at_last_gain, subsets.queue.runs.run_length = (
            state.pace
        )
        self._head_start, self._foresight = state.head_start, Foresight(subsets)
        self._rising.resume(state.rising)

    def _bounding_share(self) -> float:
        # It is done here, and must keep up with all the workers.
        threads = self.control.cluster.threads if self.control.cluster else 1
        return self._rising.share(self._subsets) / threads
