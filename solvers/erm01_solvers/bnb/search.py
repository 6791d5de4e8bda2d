"""Keep the pool of boxes, hand them to the kernel, and merge what it finds."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import count

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..control import Control
from ..linear.frame import Frame
from ..linear.incumbent import TIE, Incumbent
from ..linear.rows import Rows
from ..linear.separation import Separator
from ..pipeline import Pipeline
from ..prover import finish
from .boxes import Findings, explore, faces, first_promise, narrowed
from .circuits import CircuitSearch
from .flats import Flats
from .layout import lay_out
from .state import (
    BOUND,
    CENTRE_LOSS,
    END,
    FIELDS,
    FLAT_SIZE,
    KIND,
    LOST,
    ON_FLAT,
    OPEN,
    START,
    Geometry,
    Members,
)

FIRST_BUDGET, FULL_BUDGET = 500_000, 30_000_000


@dataclass(frozen=True)
class Scope:
    """What is known of a box from one that holds it: only `members` can be open, and `lost` is lost."""

    members: Members
    lost: float
    trusting: bool = True


@dataclass(order=True)
class Task:
    priority: tuple[float, ...]
    box: Floats = field(compare=False)
    scope: Scope = field(compare=False)


@dataclass(frozen=True)
class Report:
    scope: Scope
    found: Findings
    loss: float
    work: int
    learnt: Floats  # the promise of each size class, or 0 where nothing was learnt


class BoxSearch:
    name = "bnb"

    def __init__(
        self,
        rows: Rows,
        incumbent: Incumbent,
        control: Control,
        pipeline: Pipeline,
        aim: Floats | None = None,
        within: Frame | None = None,
    ) -> None:
        self.incumbent, self.control, self.pipeline = incumbent, control, pipeline
        layout = partial(lay_out, rows, incumbent.direction if aim is None else aim, within)
        self.rows, self.view, self.geometry = control.patiently(
            layout, (50 + rows.z.shape[1] ** 2) * rows.z.size
        )
        self._work = 500_000
        self._pool: list[Task] = []
        self._running: dict[int, float] = {}
        self._unresolved = np.inf
        self._serial = count()
        self._pool_limit = min(max(20_000_000 // len(rows), 64), 5000)
        self._promise = first_promise(self.view.frame.rank)
        self._separator = Separator(self.rows.z, control, self.view)
        self._flats = Flats(self.rows, incumbent, self._separator, self._search_within)
        everything = Scope(np.arange(len(rows), dtype=np.int32), 0.0)
        for face in faces(self.view.frame.rank, len(rows)):
            self._add(face, everything)

    @property
    def work(self) -> int:
        return self._work + self._separator.work

    @property
    def bound(self) -> float:
        return min([self._unresolved, *self._running.values(), *(task.box[BOUND] for task in self._pool)])

    def steps(self) -> Iterator[None]:
        while self._pool or self._running:
            self.control.check()
            while self._pool and self.pipeline.has_room:
                self._start(heapq.heappop(self._pool))
            if self.pipeline.busy:
                self.pipeline.merge_oldest()
            yield

    def _add(self, box: Floats, scope: Scope) -> None:
        """Most promising first while the pool is small; after that newest first, which stops its growth."""
        serial = next(self._serial)
        crowded = len(self._pool) >= self._pool_limit
        priority = (-1.0, -serial) if crowded else (box[BOUND] + box[CENTRE_LOSS], serial)
        heapq.heappush(self._pool, Task(priority, box, scope))

    def _start(self, task: Task) -> None:
        if task.box[BOUND] < self.incumbent.cutoff:
            ticket = next(self._serial)
            self._running[ticket] = task.box[BOUND]
            budget = min(FIRST_BUDGET + self.work // 64, FULL_BUDGET)
            run = partial(self._run, task, self.incumbent.cutoff, budget, self._promise)
            self.pipeline.submit(run, partial(self._merge, ticket, task))

    def _run(self, task: Task, cutoff: float, budget: int, promise: Floats) -> Report:
        scope, learning = task.scope, promise.copy()
        if len(scope.members) > 5000:
            members, lost = narrowed(self.geometry, scope.members, scope.lost, task.box)
            scope = Scope(members.copy(), lost, scope.trusting)
        budget += 30 * len(scope.members)
        boxes, listed, point, loss, work = explore(
            self.geometry, scope.members, scope.lost, task.box, cutoff, budget, scope.trusting, learning
        )
        return Report(scope, Findings(boxes, listed, point), loss, work, learning * (learning != promise))

    def _merge(self, ticket: int, task: Task, report: Report) -> None:
        scope, found = report.scope, report.found
        self._work += report.work + 30_000
        self._promise = np.where(report.learnt > 0, (self._promise + report.learnt) / 2, self._promise)
        if report.loss < self.incumbent.cutoff:
            self.incumbent.offer(self.view.frame.direction(found.point))
        if report.loss < self.incumbent.cutoff * (1 - TIE / 4):  # it pruned by a point that did not recount
            self._add(task.box, Scope(scope.members, scope.lost, trusting=False))
        else:
            for box in found.boxes:
                if box[BOUND] < self.incumbent.cutoff:
                    self._take_back(box.copy(), found.listed[int(box[START]) : int(box[END])], scope)
        del self._running[ticket]

    def _take_back(self, box: Floats, open_rows: Members, scope: Scope) -> None:
        if box[KIND] == OPEN:
            self._add(box, scope)
        elif box[KIND] != ON_FLAT:
            self._branch_on_circuits(box, open_rows)
        elif not self._flats.close(
            open_rows.astype(np.int64), box[LOST], lambda: self._passed(box, open_rows)[0]
        ):
            box[FLAT_SIZE] = len(open_rows)  # go on halving
            self._add(box, scope)

    def _branch_on_circuits(self, box: Floats, open_rows: Members) -> None:
        """Every point of the box gets its safe rows right, so all directions that do so cover the box."""
        safe, doubtful = self._passed(box, open_rows)
        free = np.concatenate([open_rows, doubtful])
        search = CircuitSearch(self._separator, self.rows.weight, self.incumbent, safe, free, box[LOST])
        finish(search)
        self._unresolved = min(self._unresolved, max(search.bound, box[BOUND]))

    def _search_within(self, best: Incumbent) -> bool:
        inner = BoxSearch(best.rows, best, self.control, Pipeline(1), within=self.view.frame)
        finish(inner)
        self._work += inner.work
        return inner.bound >= best.cutoff

    def _passed(self, box: Floats, open_rows: Members) -> tuple[Flags, Indices]:
        """The rows neither open nor lost: those that are safe, and strays that passed only by their slack."""
        geometry, (centre, half) = Geometry(*self.geometry), np.split(box[FIELDS:], 2)
        values = geometry.unit @ centre
        safe = values > (-geometry.slack if len(geometry.slack) else 0)
        safe[open_rows] = False
        strays = np.flatnonzero(geometry.slack)
        least = values[strays] - np.abs(geometry.unit[strays]) @ half
        doubtful = strays[safe[strays] & ~(least > geometry.slack[strays] + geometry.noise)]
        safe[doubtful] = False
        return safe, doubtful
