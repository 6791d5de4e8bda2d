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
from .packing import CircuitPacking
from .queues import Run, RunQueue
from .screener import SUBSET_WORK, Screened, Screener
from .settling import OpenSubsets

STEP = 0.3  # of the gap that is left


class Progress(NamedTuple):
    bound: float
    target: float
    is_packed: bool
    reached: int  # the subsets before this number meet the target


@dataclass(frozen=True)
class RisingState:
    figures: Progress


class RisingBound:
    """First from circuits on all columns, and then by screening the open subsets for rising targets."""

    def __init__(self, incumbent: Incumbent, control: Control, pipeline: Pipeline) -> None:
        self.incumbent, self.control, self.pipeline = incumbent, control, pipeline
        self.bound, self.target, self.work = 0.0, 0.0, 0
        self._is_packed, self._reached = False, 0
        self._scan: _Scan | None = None

    def state(self) -> RisingState:
        reached = self._scan.first_open if self._scan else self._reached
        return RisingState(Progress(self.bound, self.target, self._is_packed, reached))

    def resume(self, state: RisingState) -> None:
        self.bound, self.target, self._is_packed, self._reached = state.figures

    def steps(self, subsets: OpenSubsets) -> Iterator[bool]:
        packing = CircuitPacking(self.incumbent.rows.nonzero_weight(), self.control)
        for _ in () if self._is_packed else packing.steps():
            self.bound, self.work = max(self.bound, packing.bound), packing.work
            yield True
        self._is_packed = True
        while subsets.uses_screen:
            if self.target <= self.bound:
                self.target, self._reached = self.bound + STEP * (self.incumbent.loss - self.bound), 0
            first_open = min((part.first for part in subsets.open_parts()), default=subsets.screener.count)
            self._scan = _Scan(self, subsets.screener, max(self._reached, first_open))
            for _ in self._scan.steps():
                if self.target <= self.bound:
                    break
                yield True
            if self.target <= self.bound:
                return
            self.bound, self.work = self.target, self.work + 100_000
            yield True


class _Scan(PartSearch[Run]):
    """Lowers the target to whatever the screen proves of each subset from the `first` on."""

    def __init__(self, rising: RisingBound, screener: Screener, first: int) -> None:
        self._runs, self._rising, self._screener = RunQueue(), rising, screener
        super().__init__(self._runs, rising.control, rising.pipeline)
        self._add(Run(first, screener.count))

    @property
    def first_open(self) -> int:
        return min((run.first for run in self.open_parts()), default=self._screener.count)

    def _task(self, part: Run) -> Task:
        screen = partial(self._screener.screen, *part, self._rising.target, -np.inf, SUBSET_WORK)
        return Task(screen, partial(self._merge, part))

    def _merge(self, run: Run, screened: Screened) -> None:
        self._rising.target = min(self._rising.target, screened.bound)
        self._rising.work += screened.work
        self._runs.add_rest(run, screened)
