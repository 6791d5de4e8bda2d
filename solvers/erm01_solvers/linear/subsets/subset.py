"""One set of columns under the full method, and dropping the columns that an optimum can do without."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Indices
from ...search.control import Control
from ...search.journal import SavedSearches
from ...search.pipeline import Pipeline
from ..geometry.incumbent import Incumbent
from ..geometry.prover import MakeProver, Prover, resume_and_follow
from ..heuristics.restarts import DenseRestarts
from ..included import NO_COLUMNS, counted_columns

# A subset that is slow to rule out is often one that holds a better direction, which boxes find only late.
WORK_BEFORE_HEURISTICS, HEURISTICS_SHARE = 3_000_000, 0.1


class Searched(NamedTuple):
    """What a subset's search showed. It waits to be merged, so it holds none of the rows."""

    direction: Floats | None
    loss: float
    bound: float  # on the subset's directions; inf where none of them gets below its ceiling


class Subset:
    """Rows that the columns cannot tell apart merge, and lose `floor` whatever the direction."""

    def __init__(self, whole: Incumbent, columns: Indices, ceiling: float) -> None:
        self.whole, self.columns = whole.rows, np.sort(columns)
        merged, self.floor = whole.rows.on_columns(self.columns)
        self.rows, self.best = merged.nonzero_weight(), whole.nested(merged, ceiling - self.floor)
        self.prover: Prover | None = None
        self._heuristics_work = 0

    @property
    def work(self) -> int:
        set_up = 200_000 + 10 * len(self.whole) * len(self.columns)
        return set_up + self._heuristics_work + (self.prover.work if self.prover else 0)

    def searched(self, finished: bool = True) -> Searched:
        best = self.best
        bound = (self.prover.bound if self.prover else np.inf) if finished else 0.0
        if bound >= best.cutoff:
            # Its own optimum limits the bound, even if the whole table's recount refuses it.
            bound = np.inf if best.direction is None else best.cutoff
        return Searched(self.direction, self.floor + best.loss, self.floor + bound)

    @property
    def direction(self) -> Floats | None:
        return None if self.best.direction is None else self.whole.embedded(self.best.direction, self.columns)

    def steps(
        self, make: MakeProver, control: Control, pipeline: Pipeline, saved: SavedSearches | None = None
    ) -> Iterator[None]:
        if not len(self.rows.points):
            self.best.offer(np.eye(len(self.columns) + 1)[-1])
        elif self.best.loss > 0:
            self.prover = make(self.rows, self.best, control, pipeline)
            if saved:
                resume_and_follow(saved, self.prover, self.best, control, self.rows.z, self.rows.weight)
            restarts = DenseRestarts(self.rows, self.best, control)
            for _ in self.prover.steps():
                while restarts.work < HEURISTICS_SHARE * (self.prover.work - WORK_BEFORE_HEURISTICS):
                    restarts.attempt_now(1)
                    self._heuristics_work = restarts.work
                yield


def drop_needless_columns(
    incumbent: Incumbent,
    make: MakeProver,
    control: Control,
    pipeline: Pipeline,
    included: Indices = NO_COLUMNS,
) -> None:
    """Replace the incumbent by a tied one on fewer of its columns, until there is none.

    One pass will do: a column that is needed stays so as others go. So will three columns, since an
    incumbent with two has beaten every stump.
    """
    assert incumbent.direction is not None
    weight, limit = incumbent.rows.weight, incumbent.loss * (1 + incumbent.tie)
    ceiling = limit * (1 + incumbent.tie) or float(weight.min(where=weight > 0, initial=1e300)) / 2
    for column in np.setdiff1d(np.flatnonzero(incumbent.direction[:-1]), included)[::-1]:
        used = counted_columns(incumbent.direction[:-1], included)
        if len(used) > 2 and column in used:
            subset = Subset(incumbent, used[used != column], ceiling)
            for _ in subset.steps(make, control, pipeline):
                if subset.floor + subset.best.loss <= limit:
                    break
            if (direction := subset.direction) is not None:
                loss, clear = incumbent.rows.loss(direction)
                if clear and loss <= limit:
                    incumbent.loss, incumbent.direction = loss, direction
