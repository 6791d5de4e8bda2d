"""Keep the pool of boxes, hand them to the kernel, and merge what it finds."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import count

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..geometry.frame import Frame
from ..geometry.incumbent import TIE, Incumbent
from ..geometry.prover import finish
from ..geometry.rows import Rows
from ..geometry.separation import Separator
from ..runtime.control import Control
from ..runtime.pipeline import Pipeline
from .boxes import Findings, explore, faces, first_yields, narrowed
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
    updates_cutoff: bool = True


@dataclass(order=True)
class Node:
    priority: tuple[float, ...]
    box: Floats = field(compare=False)
    scope: Scope = field(compare=False)


@dataclass(frozen=True)
class Report:
    scope: Scope
    found: Findings
    loss: float
    work: int
    learnt: Floats  # the yields of each size class, or 0 where nothing was learnt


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
        self.rows, self.view, self.geometry = control.run_interruptibly(
            layout, (50 + rows.z.shape[1] ** 2) * rows.z.size
        )
        self._work = 500_000
        self._pool: list[Node] = []
        self._running: dict[int, float] = {}
        self._unresolved = np.inf
        self._serial = count()
        self._pool_limit = min(max(20_000_000 // len(rows), 64), 5000)
        self._yields = first_yields(self.view.frame.rank)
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
        return min([self._unresolved, *self._running.values(), *(node.box[BOUND] for node in self._pool)])

    def steps(self) -> Iterator[None]:
        while self._pool or self._running:
            self.control.check()
            while self._pool and self.pipeline.has_capacity:
                self._start(heapq.heappop(self._pool))
            if self.pipeline.busy:
                self.pipeline.merge_oldest()
            yield

    def _add(self, box: Floats, scope: Scope) -> None:
        """Most promising first while the pool is small; after that newest first, which stops its growth."""
        serial = next(self._serial)
        crowded = len(self._pool) >= self._pool_limit
        priority = (-1.0, -serial) if crowded else (box[BOUND] + box[CENTRE_LOSS], serial)
        heapq.heappush(self._pool, Node(priority, box, scope))

    def _start(self, node: Node) -> None:
        if node.box[BOUND] < self.incumbent.cutoff:
            ticket = next(self._serial)
            self._running[ticket] = node.box[BOUND]
            budget = min(FIRST_BUDGET + self.work // 64, FULL_BUDGET)
            run = partial(self._run, node, self.incumbent.cutoff, budget, self._yields)
            self.pipeline.submit(run, partial(self._merge, ticket, node))

    def _run(self, node: Node, cutoff: float, budget: int, yields: Floats) -> Report:
        scope, learning = node.scope, yields.copy()
        if len(scope.members) > 5000:
            members, lost = narrowed(self.geometry, scope.members, scope.lost, node.box)
            scope = Scope(members.copy(), lost, scope.updates_cutoff)
        budget += 30 * len(scope.members)
        boxes, listed, point, loss, work = explore(
            self.geometry, scope.members, scope.lost, node.box, cutoff, budget, scope.updates_cutoff, learning
        )
        return Report(scope, Findings(boxes, listed, point), loss, work, learning * (learning != yields))

    def _merge(self, ticket: int, node: Node, report: Report) -> None:
        scope, found = report.scope, report.found
        self._work += report.work + 30_000
        self._yields = np.where(report.learnt > 0, (self._yields + report.learnt) / 2, self._yields)
        if report.loss < self.incumbent.cutoff:
            self.incumbent.offer(self.view.frame.direction(found.point))
        if report.loss < self.incumbent.cutoff * (1 - TIE / 4):  # it pruned by a point that did not recount
            self._add(node.box, Scope(scope.members, scope.lost, updates_cutoff=False))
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
