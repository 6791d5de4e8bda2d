"""The best direction on at most k columns: every subset is searched under one shared incumbent."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from ..arrays import Indices
from ..control import Control
from ..methods import Method
from ..pipeline import Pipeline
from ..prover import MakeProver, Prover
from .incumbent import Incumbent
from .rows import Rows

QUICK_WORK = 20_000_000


class Subset:
    """One set of columns. Rows that it cannot tell apart merge, and lose `floor` whatever the direction."""

    def __init__(self, whole: Rows, columns: Indices, ceiling: float) -> None:
        self.columns = columns
        merged = whole.on_columns(columns)
        self.floor = (
            max(float(whole.weight.sum() - merged.weight.sum()) / 2, 0.0) if len(merged) < len(whole) else 0.0
        )
        self.rows, self.best = merged.weighty(), Incumbent(merged, ceiling - self.floor)
        self.prover: Prover | None = None

    @property
    def bound(self) -> float:
        """Infinite once nothing here can beat `best`."""
        return self.floor + self.prover.bound if self.prover else np.inf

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
        self.incumbent, self.size, self.make, self.name = incumbent, size, method.prover, method.name
        self.control, self.pipeline = control, pipeline
        self.work = 0
        self.bound = 0.0  # until the last subset is done, any of the others may be perfect
        self._unresolved = np.inf
        self._hard: list[Indices] = []

    def steps(self) -> Iterator[None]:
        for columns in self._subsets():
            while not self.pipeline.has_room:
                self.pipeline.merge_oldest()
            self.control.check()
            self.pipeline.submit(partial(self._try, columns, self.incumbent.loss), self._merge)
            yield
            yield from self._finish_hard(leaving=1000)
        while self.pipeline.busy:
            self.pipeline.merge_oldest()
        yield from self._finish_hard(leaving=0)
        self.bound = self._unresolved

    def _subsets(self) -> Iterator[Indices]:
        """Those that share the incumbent's columns first. A constant column adds nothing to a subset."""
        assert self.incumbent.direction is not None
        z = self.incumbent.rows.z
        varying = np.flatnonzero((z[:, :-1] * z[:, -1:] != z[0, :-1] * z[0, -1]).any(axis=0))
        ordered = varying[np.argsort(self.incumbent.direction[varying] == 0, kind="stable")]
        if len(ordered):
            yield from (np.sort(columns) for columns in combinations(ordered, min(self.size, len(ordered))))

    def _try(self, columns: Indices, ceiling: float) -> tuple[Subset, bool]:
        subset = Subset(self.incumbent.rows, columns, ceiling)
        for _ in subset.steps(self.make, self.control, Pipeline(1)):
            if subset.prover and subset.prover.work > QUICK_WORK:
                return subset, False
        return subset, True

    def _merge(self, outcome: tuple[Subset, bool]) -> None:
        subset, finished = outcome
        self.work += subset.prover.work if subset.prover else 50_000
        self._adopt(subset)
        if not finished:
            self._hard.append(subset.columns)
        elif subset.prover and subset.prover.bound < subset.best.cutoff:
            self._unresolved = min(self._unresolved, subset.bound)

    def _finish_hard(self, leaving: int) -> Iterator[None]:
        while len(self._hard) > leaving:
            subset, before = Subset(self.incumbent.rows, self._hard.pop(0), self.incumbent.loss), self.work
            for _ in subset.steps(self.make, self.control, self.pipeline):
                self._adopt(subset)
                self.work = max(self.work, before + (subset.prover.work if subset.prover else 0))
                yield
            self._merge((subset, True))

    def _adopt(self, subset: Subset) -> None:
        if subset.best.direction is not None and subset.floor + subset.best.loss < self.incumbent.cutoff:
            self.incumbent.offer(self.incumbent.rows.embedded(subset.best.direction, subset.columns))
