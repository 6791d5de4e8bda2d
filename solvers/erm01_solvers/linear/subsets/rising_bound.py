"""An anytime bound for the search over subsets, any of which might be the best until it is looked at."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ...search.control import Control
from ...search.parts import PartSearch, Task
from ...search.pipeline import Pipeline
from ..geometry.incumbent import Incumbent
from .bundles import Bundles
from .packing import CircuitPacking
from .runs import Run, RunQueue
from .screener import SUBSET_WORK, Screened
from .settling import OpenSubsets

HALFWAY = 0.51  # of the whole gap. A lower first target is hardly cheaper, since it too visits every subset.
STEP = 0.3  # of the gap that is left
PACKING_SHARE = 0.25
# It gets the first share of the search's work while it is on its way to closing half of the gap, at so many
# times the search's pace. No share depends on the limit, so a longer run does all that a shorter one does.
FIRST_SHARE, LEAST_PACE, SHARE = 1.0, 10, 0.03


class Progress(NamedTuple):
    bound: float
    target: float
    is_packed: bool
    reached: int  # the subsets before this number meet the target


@dataclass(frozen=True)
class RisingState:
    figures: Progress


class RisingBound:
    """From screening the open subsets for rising targets, and meanwhile from circuits on all columns."""

    def __init__(self, incumbent: Incumbent, floor: float, control: Control, pipeline: Pipeline) -> None:
        """Every direction loses `floor` more than the incumbent's rows show, since equal rows are merged."""
        self.incumbent, self.control, self.pipeline, self._floor = incumbent, control, pipeline, floor
        self.bound, self.target, self.work = 0.0, 0.0, 0
        self._is_packed, self._reached, self._scans = False, 0, 0
        self._scan: _Scan | None = None

    def share(self, subsets: OpenSubsets) -> float:
        if self._scans > 1 or self.bound >= self._halfway or not self._scan:
            return SHARE
        settled = subsets.screener.count - subsets.count
        is_quick = self._scan.passed * subsets.work >= LEAST_PACE * settled * self._scan.work
        return FIRST_SHARE if is_quick else SHARE

    def state(self) -> RisingState:
        reached = self._scan.first_open if self._scan else self._reached
        return RisingState(Progress(self.bound, self.target, self._is_packed, reached))

    def resume(self, state: RisingState) -> None:
        self.bound, self.target, self._is_packed, self._reached = state.figures

    def steps(self, subsets: OpenSubsets) -> Iterator[bool]:
        packing = CircuitPacking(self.incumbent.rows.nonzero_weight(), self.control)
        circuits, scans, is_scanning = packing.steps(), self._scan_steps(subsets), True
        while is_scanning or not self._is_packed:
            if is_scanning and (self._is_packed or packing.work > PACKING_SHARE * self.work):
                is_scanning = next(scans, False)
            else:
                before = packing.work
                self._is_packed = next(circuits, True) is True
                self.bound, self.work = max(self.bound, packing.bound), self.work + packing.work - before
            yield True

    @property
    def _halfway(self) -> float:
        return HALFWAY * (self.incumbent.loss + self._floor) - self._floor

    def _scan_steps(self, subsets: OpenSubsets) -> Iterator[bool]:
        while subsets.uses_screen:
            if self.target <= self.bound:
                step = self.bound + STEP * (self.incumbent.loss - self.bound)
                self.target, self._reached = max(step, self._halfway), 0
            self._scan, self._scans = _Scan(self, subsets, self._reached), self._scans + 1
            before = self.bound
            for _ in self._scan.steps():
                if self.target <= before:
                    return
                yield True
            if self.target <= before:
                return
            self.bound, self.work = max(self.bound, self.target), self.work + 100_000
            yield True


class _Scan(PartSearch[Run | Bundles]):
    """Lowers the target to whatever the screen proves of each open subset from the `first` on."""

    def __init__(self, rising: RisingBound, subsets: OpenSubsets, first: int) -> None:
        self._rising, self._screener = rising, subsets.screener
        self._runs, self.passed = RunQueue(self._screener), 0
        super().__init__(self._runs, rising.control, rising.pipeline)
        self._runs.taken[:] = subsets.queue.runs.taken
        for part in subsets.open_parts():
            if isinstance(part, Run):
                self._add(Run(max(part.first, first), part.end))
            elif isinstance(part, Bundles):  # a copy, since the screen writes to its marks
                self._add(Bundles.one_by_one(part.first, part.subsets))
            elif part.first >= first:
                self._add(self._screener.alone(part.first))

    @property
    def first_open(self) -> int:
        return min((part.first for part in self.open_parts()), default=self._screener.count)

    def _task(self, part: Run | Bundles) -> Task:
        assert isinstance(part, Bundles)
        budgets = SUBSET_WORK, self._runs.member_budget
        screen = partial(self._screener.screen, part, self._rising.target, -np.inf, *budgets)
        return Task(screen, partial(self._merge, part))

    def _merge(self, bundles: Bundles, screened: Screened) -> None:
        self._rising.target = min(self._rising.target, screened.bound)
        self._rising.work += screened.work
        self.work, self.passed = self.work + screened.work, self.passed + screened.passed
        self._runs.add_rest(bundles, screened)
