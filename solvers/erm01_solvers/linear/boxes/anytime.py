"""An anytime bound for the box search.

A box is closed only when its bound reaches the incumbent, so the least bound of the open boxes stays low
until the very end. Proving a lower target is far cheaper, and a small share of the work proves rising ones.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ...search.control import Control
from ...search.journal import SavedSearches, Stored
from ...search.pipeline import Pipeline
from ..geometry.incumbent import Incumbent
from ..geometry.prover import resume_and_follow
from ..geometry.rows import Rows
from .layout import lay_out
from .search import BoxSearch, BoxState

HEAD_START = 1_000_000_000
SHARE = 0.08
# Half of the gap costs little to close. It gets this share of the work, after this part of the head start.
EARLY_SHARE, EARLY_START = 0.2, 0.05
MOSTLY_CLOSED, LATE_SHARE = 0.7, 0.03  # of the gap; and of the work from then on
STEP = 0.15  # of the gap that is left


@dataclass(frozen=True)
class AnytimeState:
    boxes: BoxState
    proved: float
    head_start: int
    target: float | None
    target_search: Stored


class AnytimeSearch:
    name, state_type = "bnb", AnytimeState

    def __init__(self, rows: Rows, incumbent: Incumbent, control: Control, pipeline: Pipeline) -> None:
        self.rows, self.incumbent, self.control, self.pipeline = rows, incumbent, control, pipeline
        layout = control.run_interruptibly(partial(lay_out, rows), (10 + rows.z.shape[1]) * rows.z.size)
        self.search = BoxSearch(layout, incumbent, control, pipeline)
        self._proved = 0.0
        self._target_work, self._head_start = 0, HEAD_START
        self._target: float | None = None
        self._saved = SavedSearches()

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
            while self._target_work < self._allowance():
                uses_cluster = next(targets)
                yield
                if uses_cluster:  # the searches take turns, since a target may have too few boxes to fill it
                    break

    def state(self) -> AnytimeState:
        head_start = self._head_start - self.search.work + int(self._target_work / SHARE)
        return AnytimeState(self.search.state(), self._proved, head_start, self._target, self._saved.state())

    def resume(self, state: AnytimeState) -> None:
        self.search.resume(state.boxes)
        self._proved, self._head_start, self._target = state.proved, state.head_start, state.target
        self._saved = SavedSearches(state.target_search)

    def _allowance(self) -> float:
        if self._proved < self.incumbent.loss / 2:
            return EARLY_SHARE * (self.search.work - EARLY_START * self._head_start)
        share = LATE_SHARE if self._proved > MOSTLY_CLOSED * self.incumbent.loss else SHARE
        return share * (self.search.work - self._head_start)

    def _prove_targets(self) -> Iterator[bool]:
        while True:
            if self._target is None or self._target > self.incumbent.loss:
                start = min(self.bound, self.incumbent.loss)
                self._target, self._saved = start + STEP * (self.incumbent.loss - start), SavedSearches()
            target = self.incumbent.nested(self.incumbent.rows, self._target)
            search = BoxSearch(self.search.layout, target, self.control, self.pipeline, self.search)
            resume_and_follow(self._saved, search, target, self.control)
            before = self._target_work
            for _ in search.steps():
                self._target_work = before + search.work
                yield search.uses_cluster
            self._target_work, self._target = before + search.work, None
            self._proved = max(self._proved, min(search.bound, target.cutoff))
            if target.direction is not None:
                self.incumbent.offer(target.direction)
            yield False
