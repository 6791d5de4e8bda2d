"""Run the heuristics beside a proof, for a set share of its work."""

from abc import ABC, abstractmethod
from functools import partial

import numpy as np

from ..arrays import Floats, Indices
from ..geometry.incumbent import Incumbent
from ..geometry.rows import Rows
from ..runtime.control import Control
from ..runtime.pipeline import Pipeline
from .local_search import LocalSearch

LONGEST_WALK = 4000


class Restarts(ABC):
    """Numbered attempts at a better incumbent."""

    def __init__(self, rows: Rows, incumbent: Incumbent, control: Control) -> None:
        self.rows, self.incumbent, self.control = rows, incumbent, control
        self.attempts = 0
        self.work = 0

    @abstractmethod
    def guess(self) -> None:
        """One quick attempt."""

    @abstractmethod
    def open(self) -> None:
        """The attempts worth making before a proof starts."""

    @abstractmethod
    def send(self, pipeline: Pipeline) -> None: ...

    def _attempt_now(self, attempts: int) -> None:
        with Pipeline(1) as inline:
            for _ in range(attempts):
                if self.incumbent.loss > 0:
                    self.send(inline)
                    inline.merge_oldest()

    def _merge(self, direction: Floats | None) -> None:
        if direction is not None:
            self.incumbent.offer(direction)


class DenseRestarts(Restarts):
    def __init__(self, rows: Rows, incumbent: Incumbent, control: Control) -> None:
        super().__init__(rows, incumbent, control)
        self.heuristics = LocalSearch.on(rows, control)

    def guess(self) -> None:
        self.incumbent.offer(self.heuristics.descend(0))

    def open(self) -> None:
        self._attempt_now(min(self.heuristics.view.frame.rank // 3, 4))

    def send(self, pipeline: Pipeline) -> None:
        """Odd attempts start from the incumbent, and even ones afresh."""
        self.attempts += 1
        rank = self.heuristics.view.frame.rank
        steps = min(
            10 * rank * (2 + self.attempts), LONGEST_WALK + 100 * rank, 10 * len(self.rows) * self.attempts
        )
        self.work += steps * self.heuristics.step_work + 3 * self.rows.z.size + 300_000
        start = self.incumbent.direction if self.attempts % 2 else None
        pipeline.submit(partial(self._attempt, self.attempts, steps, start), self._merge)

    def _attempt(self, attempt: int, steps: int, start: Floats | None) -> Floats:
        return self.heuristics.anneal(
            self.heuristics.descend(attempt) if start is None else start, attempt, steps
        )


class SparseRestarts(Restarts):
    """The same on at most `size` columns: grow the incumbent's set, or swap one of its columns."""

    def __init__(self, rows: Rows, incumbent: Incumbent, control: Control, size: int) -> None:
        super().__init__(rows, incumbent, control)
        self.size = size
        self.sample = rows.take(np.arange(0, len(rows), rows.z.size // 1_000_000 + len(rows) // 5000 + 1))
        points = self.sample.z[:, :-1] * self.sample.z[:, -1:]
        ordered, count = np.sort(points, axis=0), len(points)
        thirds = np.sign((points > ordered[count // 3]) * 1.0 + (points > ordered[2 * count // 3]) - 1)
        self.signed_thirds = (thirds - thirds.mean(axis=0)) * (self.sample.z[:, -1] * self.sample.weight)[
            :, None
        ]

    def guess(self) -> None:
        self._attempt_now(self.size)

    def open(self) -> None:
        self._attempt_now(3 * self.size)

    def send(self, pipeline: Pipeline) -> None:
        self.attempts += 1
        self.work += 3_000_000 + 200_000 * self.size + 3 * self.rows.z.size
        pipeline.submit(partial(self._attempt, self.attempts, self._columns()), self._merge)

    def _columns(self) -> Indices:
        """Keep most of the incumbent's columns, and draw others that lean the way its lost rows do."""
        assert self.incumbent.direction is not None
        rng = np.random.default_rng(self.attempts)
        used = np.flatnonzero(self.incumbent.direction[:-1])
        kept = rng.permutation(used)[: self.size - rng.integers(1, 3) if self.size > 1 else 0]
        lean = np.abs(self.signed_thirds[~self.sample.right(self.incumbent.direction)].sum(axis=0))
        appeal = (lean + 0.1 * lean.max()) * rng.exponential(size=len(lean)) ** min(self.attempts / 8, 2)
        appeal[kept] = np.inf
        return np.sort(np.argsort(-appeal, kind="stable")[: self.size])

    def _attempt(self, attempt: int, columns: Indices) -> Floats | None:
        rows = self.sample.on_columns(columns).weighty()
        if not len(rows):
            return None
        heuristics = LocalSearch.on(rows, self.control)
        return self.rows.embedded(heuristics.anneal(heuristics.descend(0), attempt, 60 * self.size), columns)
