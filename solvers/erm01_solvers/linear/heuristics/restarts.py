"""Numbered attempts at a better incumbent, each seeded by its number, for a counted amount of work."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ...arrays import Floats, Indices
from ...sampling import seeded, weighted_sample
from ...search.control import Control
from ...search.pipeline import Pipeline
from ..geometry.incumbent import Incumbent
from ..geometry.rows import Rows
from ..included import NO_COLUMNS
from .annealing import anneal, step_work
from .coordinates import Coordinates, set_up_work
from .descent import logistic_path, resampled_descent, signed_logistic_path

LONGEST_WALK = 4000
QUICK_FIT_ROWS, QUICK_FIT_ENTRIES = 2500, 500_000  # rows at the least, and entries at the most
QUICK_FIT_STEPS, QUICK_FIT_WALK_RANK = 130, 5  # a short walk, for each axis, pays from this rank on
SPARSE_ROWS, SPARSE_ENTRIES = 5000, 1_000_000
PATIENCE_WORK, PATIENCE = 1_500_000_000, 4


@dataclass(frozen=True)
class RestartsState:
    attempts: int
    guessed: bool  # whether the full fit was made
    glanced: bool  # and the quick one


class Restarts(ABC):
    def __init__(self, rows: Rows, incumbent: Incumbent, control: Control) -> None:
        self.rows, self.incumbent, self.control = rows, incumbent, control
        self.attempts = 0
        self.work = 500_000 + 60 * rows.z.size  # their coordinates are charged in advance
        self._has_full_fit = self._has_quick_fit = False
        self._work_at_last_gain = 0

    @property
    def is_fruitless(self) -> bool:
        """Whether the attempts have long found nothing better."""
        return self.work > PATIENCE_WORK + PATIENCE * self._work_at_last_gain

    def full_fit(self) -> None:
        """The first fit, on all the rows. It is made once, before any other attempt that takes long."""
        if not self._has_full_fit:
            self._has_full_fit = True
            self._full_fit()

    def quick_fit(self) -> None:
        """A cheaper form of the full fit, which saves time even in a short proof."""
        self.full_fit()

    def attempt_now(self, attempts: int) -> None:
        with Pipeline(1, self.control, self.rows.z.size) as inline:
            for _ in range(attempts):
                if self.incumbent.loss > 0:
                    self.send(inline)
                    inline.merge_oldest()

    def state(self) -> RestartsState:
        return RestartsState(self.attempts, self._has_full_fit, self._has_quick_fit)

    def resume(self, state: RestartsState) -> None:
        self.attempts, self._has_full_fit, self._has_quick_fit = state.attempts, state.guessed, state.glanced

    @abstractmethod
    def opening_attempts(self) -> None:
        """The further attempts worth making before a proof starts."""

    @abstractmethod
    def send(self, pipeline: Pipeline) -> None: ...

    @abstractmethod
    def _full_fit(self) -> None: ...

    def _merge(self, direction: Floats | None) -> None:
        if direction is not None:
            before = self.incumbent.loss
            self.incumbent.offer(direction)
            self._work_at_last_gain = self.work if self.incumbent.loss < before else self._work_at_last_gain


class DenseRestarts(Restarts):
    @cached_property
    def space(self) -> Coordinates:
        return self.control.run_interruptibly(partial(Coordinates, self.rows), set_up_work(self.rows))

    def quick_fit(self) -> None:
        if self._has_full_fit or self._has_quick_fit:
            return
        self._has_quick_fit = True
        size = min(QUICK_FIT_ROWS + len(self.rows) // 200, QUICK_FIT_ENTRIES // self.rows.z.shape[1] + 1)
        sample = self.rows
        if len(self.rows) > 2 * size:
            draw = partial(weighted_sample, self.rows.weight, size, seeded())
            chosen, weight = self.control.run_interruptibly(draw, 20 * len(self.rows))
            sample = Rows(self.rows.z[chosen], weight)
        self._merge(min(self._logistic_path(sample, rough=True), key=sample.loss, default=None))
        if (
            sample is self.rows
            and self.space.rank >= QUICK_FIT_WALK_RANK
            and self.incumbent.direction is not None
        ):
            self._merge(self._attempt(0, QUICK_FIT_STEPS * self.space.rank, self.incumbent.direction))

    def opening_attempts(self) -> None:
        self.attempt_now(min(self.space.rank // 3 - 1, 4))

    def send(self, pipeline: Pipeline) -> None:
        """Attempts start from the incumbent. After the full fit, the even ones start afresh."""
        self.attempts += 1
        rank = self.space.rank
        steps = min(
            10 * rank * (2 + self.attempts), LONGEST_WALK + 100 * rank, 10 * len(self.rows) * self.attempts
        )
        self.work += steps * step_work(self.space) + 3 * self.rows.z.size + 40 * len(self.rows) + 700_000
        start = self.incumbent.direction if self.attempts % 2 or not self._has_full_fit else None
        pipeline.submit(partial(self._attempt, self.attempts, steps, start), self._merge)

    def _full_fit(self) -> None:
        for direction in self._logistic_path(self.rows, rough=False):
            self.incumbent.offer(direction)

    def _logistic_path(self, rows: Rows, rough: bool) -> Iterator[Floats]:
        if rows.signs.any():
            return signed_logistic_path(rows, self.control, rough)
        return logistic_path(self.space if rows is self.rows else Coordinates(rows), self.control, rough)

    def _attempt(self, attempt: int, steps: int, start: Floats | None) -> Floats:
        space, rng = self.space, seeded(attempt)
        point = resampled_descent(space, rng, self.control) if start is None else space.point(start)
        return anneal(space, point, steps, rng, self.control)


class SparseRestarts(Restarts):
    """The same on at most `size` columns: grow the incumbent's set, or swap one of its columns."""

    def __init__(
        self, rows: Rows, incumbent: Incumbent, control: Control, size: int, included: Indices = NO_COLUMNS
    ) -> None:
        super().__init__(rows, incumbent, control)
        self.size, self.included, self.work = size, included, 0
        wanted = max(min(SPARSE_ROWS, SPARSE_ENTRIES // rows.z.shape[1]), 200)
        draw = partial(weighted_sample, rows.weight, wanted, seeded())
        chosen, weight = control.run_interruptibly(draw, 20 * len(rows))
        self.sample = Rows(rows.z[chosen], weight)
        points = self.sample.features
        ordered, count = np.sort(points, axis=0), len(points)
        low, high = ordered[count // 3], ordered[2 * count // 3]
        thirds = (points > high) * 1.0 - (points < low) + 0.5 * ((points > low) & (points >= high))
        self.signed_thirds = (thirds - thirds.mean(axis=0)) * (self.sample.z[:, -1] * weight)[:, None]

    def opening_attempts(self) -> None:
        self.attempt_now(2 * self.size)

    def send(self, pipeline: Pipeline) -> None:
        self.attempts += 1
        self.work += 3_000_000 + (200_000 + 200 * len(self.sample)) * self.size + 3 * self.rows.z.size
        pipeline.submit(partial(self._attempt, self.attempts, self._columns()), self._merge)

    def _full_fit(self) -> None:
        self.attempt_now(self.size)

    def _columns(self) -> Indices:
        """Keep most of the incumbent's columns, and draw others that lean the way its lost rows do."""
        assert self.incumbent.direction is not None
        rng = seeded(self.attempts)
        used = np.setdiff1d(np.flatnonzero(self.incumbent.direction[:-1]), self.included)
        free = self.size - len(self.included)
        kept = rng.permutation(used)[: free - rng.integers(1, 3) if free > 1 else 0]
        lean = np.abs(self.signed_thirds[~self.sample.right(self.incumbent.direction)].sum(axis=0))
        appeal = (lean + 0.1 * lean.max()) * rng.exponential(size=len(lean)) ** min(self.attempts / 8, 2)
        appeal[kept] = appeal[self.included] = np.inf
        return np.sort(np.argsort(-appeal, kind="stable")[: self.size])

    def _attempt(self, attempt: int, columns: Indices) -> Floats | None:
        rows = self.sample.on_columns(columns)[0].nonzero_weight()
        if not len(rows.points):
            return None
        space, rng = Coordinates(rows), seeded(attempt)
        point = resampled_descent(space, rng, self.control)
        return self.rows.embedded(anneal(space, point, 60 * self.size, rng, self.control), columns)
