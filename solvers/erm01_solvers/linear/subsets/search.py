"""The best direction on at most k columns: every subset is searched under one shared incumbent."""

from collections.abc import Iterator
from dataclasses import dataclass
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
from .columns import Columns, by_columns
from .queues import Run, Single, Stage
from .rising_bound import RisingBound, RisingState
from .settling import OpenSubsets

# The anytime bound gets this share of the work, or the larger one where the search cannot end in time.
HEAD_START, SHARE, HOPELESS_SHARE = 100_000_000, 0.04, 0.6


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

    def parts(self) -> Iterator[Run | Single]:
        """The running ones are postponed, since only a search on all threads is saved as it goes."""
        yield from self.runs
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
    ) -> None:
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
        self._rising, self._head_start = RisingBound(incumbent, control, pipeline), HEAD_START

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

    def steps(self) -> Iterator[None]:
        rising = self._rising.steps(self._subsets)
        for _ in self._subsets.steps():
            yield
            while self._rising.work < self._bounding_share() * (self.work - self._head_start):
                if not next(rising, False):
                    break
                self.control.check()
                yield

    def state(self) -> SubsetState:
        subsets, queue = self._subsets, self._subsets.queue
        return SubsetState(
            runs=[part for part in subsets.open_parts() if isinstance(part, Run)],
            promising=[part.first for part in queue.promising],
            deferred=[(part.first, part.stage is Stage.RESCREEN) for part in queue.deferred],
            postponed=subsets.postponed,
            running=sorted(part.first for part in subsets.running if isinstance(part, Single)),
            settled=subsets.screener.count - subsets.count,
            unresolved=subsets.unresolved,
            pace=Pace(queue.screened, queue.screened_at_last_gain, queue.runs.run_length),
            positions=subsets.positions,
            head_start=max(self._head_start - self.work, 0),
            rising=self._rising.state(),
            within=subsets.nested.state(),
        )

    def resume(self, state: SubsetState) -> None:
        """The order of the columns depended on the first incumbent, so the earlier run's is taken."""
        places = np.argsort(self._subsets.positions)[np.argsort(np.argsort(state.positions))]
        values, order, codes, levels, cost, signs = self._subsets.screener.table
        table = Columns(values[places], order[places], codes[places], levels[places], cost, signs[places])
        subsets = self._subsets = self._subsets_of(table, state.positions)
        subsets.start_from(state.parts())
        subsets.unresolved, subsets.nested = state.unresolved, SavedSearches(state.within)
        subsets.queue.screened, subsets.queue.screened_at_last_gain, subsets.queue.runs.run_length = (
            state.pace
        )
        self._head_start = state.head_start
        self._rising.resume(state.rising)

    def _bounding_share(self) -> float:
        """By counted work alone, so that runs repeat."""
        allowed, spent = self.control.allowed_work, self._subsets.work
        # The first subsets are the hardest, so the pace so far overstates what is left.
        hopeless = spent > 0.2 * allowed and spent > 20 * allowed * self.share_done
        # It is done here, and must keep up with all the workers.
        threads = self.control.cluster.threads if self.control.cluster else 1
        return (HOPELESS_SHARE if hopeless else SHARE) / threads
