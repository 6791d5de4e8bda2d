"""The best direction on at most k columns: every subset is searched under one shared incumbent."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from ..arrays import Indices
from ..geometry.incumbent import Incumbent
from ..geometry.prover import MakeProver, Method, Prover
from ..geometry.rows import Rows
from ..runtime.control import Control
from ..runtime.pipeline import Pipeline
from ..runtime.simd import WIDTH
from .screen import Screen

QUICK_WORK = 20_000_000
MOST_POSTPONED = 1000


class Subset:
    """One set of columns. Rows that it cannot tell apart merge, and lose `floor` whatever the direction."""

    def __init__(self, whole: Rows, columns: Indices, ceiling: float) -> None:
        self.columns = columns
        merged = whole.on_columns(columns)
        self.floor = max(float(whole.weight.sum() - merged.weight.sum()) / 2, 0.0)
        self.rows, self.best = merged.weighty(), Incumbent(merged, ceiling - self.floor)
        self.prover: Prover | None = None

    @property
    def work(self) -> int:
        return 200_000 + 20 * self.rows.z.size + (self.prover.work if self.prover else 0)

    def steps(self, make: MakeProver, control: Control, pipeline: Pipeline) -> Iterator[None]:
        if not len(self.rows):
            self.best.offer(np.eye(len(self.columns) + 1)[-1])
        elif self.best.loss > 0:
            self.prover = make(self.rows, self.best, control, pipeline)
            yield from self.prover.steps()


class SubsetSearch:
    """Most subsets fall at once to the shared incumbent, so each first gets a short try on a thread."""

    def __init__(
        self, incumbent: Incumbent, size: int, method: Method, control: Control, pipeline: Pipeline
    ) -> None:
        self.incumbent, self.method, self.name = incumbent, method, method.name
        self.control, self.pipeline = control, pipeline
        self.work = 0
        self.bound = 0.0  # until the last subset is done, any of the others may be perfect
        self._columns = _varying_columns(incumbent)
        self._size = min(size, len(self._columns))
        by_boxes = method.by_boxes and self._size < WIDTH
        self._screen = Screen(incumbent.rows, self._size) if by_boxes else None
        self._unresolved = np.inf
        self._postponed: list[Indices] = []

    def steps(self) -> Iterator[None]:
        for columns in combinations(self._columns, self._size) if self._size else ():
            while not self.pipeline.has_capacity:
                self.pipeline.merge_oldest()
            self.control.check()
            self.pipeline.submit(partial(self._try, np.sort(columns), self.incumbent.loss), self._merge)
            yield
            yield from self._finish_postponed(leaving=MOST_POSTPONED)
        while self.pipeline.busy:
            self.pipeline.merge_oldest()
        yield from self._finish_postponed(leaving=0)
        self.bound = self._unresolved

    def _try(self, columns: Indices, ceiling: float) -> tuple[Subset, bool]:
        """The subset, and whether its search ended."""
        subset = Subset(self.incumbent.rows, columns, ceiling)
        if self._screen and self._screen.rules_out(subset.rows, columns, subset.best.cutoff):
            return subset, True
        for _ in subset.steps(self.method.prover, self.control, Pipeline(1)):
            if subset.work > QUICK_WORK:
                return subset, False
        return subset, True

    def _merge(self, outcome: tuple[Subset, bool]) -> None:
        subset, finished = outcome
        self.work += subset.work
        self._adopt(subset)
        if not finished:
            self._postponed.append(subset.columns)
        elif subset.prover and subset.prover.bound < subset.best.cutoff:
            self._unresolved = min(self._unresolved, subset.floor + subset.prover.bound)

    def _finish_postponed(self, leaving: int) -> Iterator[None]:
        while len(self._postponed) > leaving:
            subset, counted = Subset(self.incumbent.rows, self._postponed.pop(0), self.incumbent.loss), 0
            for _ in subset.steps(self.method.prover, self.control, self.pipeline):
                self._adopt(subset)
                self.work, counted = self.work + subset.work - counted, subset.work
                yield
            self.work -= counted
            self._merge((subset, True))

    def _adopt(self, subset: Subset) -> None:
        if subset.best.direction is not None and subset.floor + subset.best.loss < self.incumbent.cutoff:
            self.incumbent.offer(self.incumbent.rows.embedded(subset.best.direction, subset.columns))


def _varying_columns(incumbent: Incumbent) -> list[int]:
    """The incumbent's own come first. A constant column adds nothing to a subset."""
    assert incumbent.direction is not None
    points = incumbent.rows.z[:, :-1] * incumbent.rows.z[:, -1:]
    varying = np.flatnonzero((points != points[0]).any(axis=0))
    return list(varying[np.argsort(incumbent.direction[varying] == 0, kind="stable")])
