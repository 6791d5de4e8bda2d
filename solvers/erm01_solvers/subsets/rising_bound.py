"""An anytime bound for the search over subsets, any of which might be the best until it is looked at."""

from collections.abc import Callable, Iterator

import numpy as np

from ..geometry.incumbent import Incumbent
from ..runtime.control import Control
from ..runtime.journal import State
from ..runtime.pipeline import Pipeline
from .packing import CircuitPacking
from .scan import SUBSET_WORK, Scan, Screened

STEP = 0.3  # of the gap that is left


class RisingBound:
    """First from circuits on all columns, and then by screening the open subsets for rising targets."""

    def __init__(self, incumbent: Incumbent, control: Control, pipeline: Pipeline) -> None:
        self.incumbent, self.control, self.pipeline = incumbent, control, pipeline
        self.bound, self.work = 0.0, 0
        self._target, self._packed = 0.0, False
        self._scan: Scan | None = None
        self._reached = 0  # by an earlier run's scan for the target

    def state(self) -> State:
        reached = self._scan.first_open if self._scan else self._reached
        return {"figures": [self.bound, self._target, self._packed, reached]}

    def resume(self, state: State) -> None:
        self.bound, self._target, self._packed, self._reached = state["figures"]

    def steps(self, scan_open_subsets: Callable[[int], Scan] | None) -> Iterator[bool]:
        packing = CircuitPacking(self.incumbent.rows.weighty(), self.control)
        for _ in () if self._packed else packing.steps():
            self.bound, self.work = max(self.bound, packing.bound), packing.work
            yield True
        self._packed = True
        while scan_open_subsets:
            if self._target <= self.bound:
                self._target, self._reached = self.bound + STEP * (self.incumbent.loss - self.bound), 0
            scan = self._scan = scan_open_subsets(self._reached)
            while scan.first_open < scan.count and self._target > self.bound:
                if scan.waiting and self.pipeline.has_capacity:
                    scan.send(self.pipeline, self._target, -np.inf, SUBSET_WORK, self._merge)
                else:
                    self.pipeline.merge_oldest()
                yield True
            if self._target <= self.bound:
                return
            self.bound, self.work = self._target, self.work + 100_000
            yield True

    def _merge(self, _: int, run: Screened) -> None:
        self._target, self.work = min(self._target, run.bound), self.work + run.work
