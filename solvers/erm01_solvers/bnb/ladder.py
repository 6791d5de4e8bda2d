"""An anytime bound for the box search.

A box is closed only when its bound reaches the incumbent, so the least bound of the open boxes stays low
until the very end. Proving a lower target is far cheaper, and a small share of the work climbs such targets.
"""

from collections.abc import Iterator

from ..control import Control
from ..linear.incumbent import Incumbent
from ..linear.rows import Rows
from ..pipeline import Pipeline
from .search import BoxSearch

HEAD_START = 1_000_000_000
SHARE = 0.08
CLIMB = 0.15  # of the gap that is left


class LadderedSearch:
    name = "bnb"

    def __init__(self, rows: Rows, incumbent: Incumbent, control: Control, pipeline: Pipeline) -> None:
        self.rows, self.incumbent, self.control, self.pipeline = rows, incumbent, control, pipeline
        self.search = BoxSearch(rows, incumbent, control, pipeline)
        self._proved = 0.0
        self._climbing_work = 0

    @property
    def work(self) -> int:
        return self.search.work + self._climbing_work

    @property
    def bound(self) -> float:
        return max(self.search.bound, self._proved)

    def steps(self) -> Iterator[None]:
        climb = self._climb()
        for _ in self.search.steps():
            yield
            while self._climbing_work < SHARE * (self.search.work - HEAD_START):
                next(climb)
                yield

    def _climb(self) -> Iterator[None]:
        while True:
            start = min(self.bound, self.incumbent.loss)
            rung = Incumbent(self.incumbent.rows, start + CLIMB * (self.incumbent.loss - start))
            search = BoxSearch(self.rows, rung, self.control, self.pipeline, aim=self.incumbent.direction)
            before = self._climbing_work
            for _ in search.steps():
                self._climbing_work = before + search.work
                yield
            self._proved = max(self._proved, min(search.bound, rung.cutoff))
            if rung.direction is not None:
                self.incumbent.offer(rung.direction)
