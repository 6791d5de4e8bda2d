"""An anytime bound for the box search.

A box is closed only when its bound reaches the incumbent, so the least bound of the open boxes stays low
until the very end. Proving a lower target is far cheaper, and a small share of the work proves rising ones.
"""

from collections.abc import Iterator
from functools import partial

from ..geometry.incumbent import Incumbent
from ..geometry.rows import Rows
from ..runtime.control import Control
from ..runtime.pipeline import Pipeline
from .layout import lay_out
from .search import BoxSearch

HEAD_START = 1_000_000_000
SHARE = 0.08
STEP = 0.15  # of the gap that is left


class AnytimeSearch:
    name = "bnb"

    def __init__(self, rows: Rows, incumbent: Incumbent, control: Control, pipeline: Pipeline) -> None:
        self.rows, self.incumbent, self.control, self.pipeline = rows, incumbent, control, pipeline
        layout = control.run_interruptibly(partial(lay_out, rows), (10 + rows.z.shape[1]) * rows.z.size)
        self.search = BoxSearch(layout, incumbent, control, pipeline)
        self._proved = 0.0
        self._target_work = 0

    @property
    def work(self) -> int:
        return self.search.work + self._target_work

    @property
    def bound(self) -> float:
        return max(self.search.bound, self._proved)

    def steps(self) -> Iterator[None]:
        targets = self._prove_targets()
        for _ in self.search.steps():
            yield
            while self._target_work < SHARE * (self.search.work - HEAD_START):
                next(targets)
                yield

    def _prove_targets(self) -> Iterator[None]:
        while True:
            start = min(self.bound, self.incumbent.loss)
            target = self.incumbent.nested(self.incumbent.rows, start + STEP * (self.incumbent.loss - start))
            search = BoxSearch(self.search.layout, target, self.control, self.pipeline, self.search.lemmas)
            before = self._target_work
            for _ in search.steps():
                self._target_work = before + search.work
                yield
            self._target_work = before + search.work
            self._proved = max(self._proved, min(search.bound, target.cutoff))
            if target.direction is not None:
                self.incumbent.offer(target.direction)
            yield
