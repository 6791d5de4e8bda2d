"""Keep the pool of boxes, hand them to the kernel, and settle what it hands back."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import count

import numpy as np

from ..arrays import Flags, Floats
from ..control import Control
from ..linear.incumbent import TIE, Incumbent
from ..linear.rows import Rows
from ..linear.separation import Separator
from ..pipeline import Pipeline
from .boxes import BOUND, CENTRE_LOSS, END, FIELDS, FLAT_SIZE, KIND, LOST, ON_FLAT, OPEN, STALLED, START, explore, narrowed
from .circuits import CircuitSearch
from .layout import lay_out
from .state import Members

FIRST_BUDGET, FULL_BUDGET = 100_000, 4_000_000
REMEMBERED_FLATS = 20_000
P = np.zeros(32)
P[:18] = [128, 1.2, 0.9, 6, 1.0, 1.0, 0.0, 2.0, 0, 1.0, 0.0, 0.8, 1e9, 24, 2, 3, 24, 0]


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


class BoxSearch:
    """Every direction is a positive multiple of a point on a face of the cube [-1, 1]^rank."""

    def __init__(self, rows: Rows, incumbent: Incumbent, control: Control, pipeline: Pipeline) -> None:
        self.incumbent, self.control, self.pipeline = incumbent, control, pipeline
        self.rows, self.view, self.geometry = lay_out(rows, incumbent.direction)
        self.work = 0
        self._pool: list[Task] = []
        self._running: dict[int, float] = {}
        self._unresolved = np.inf
        self._serial = count()
        self._pool_limit = int(np.clip(2e7 / len(rows), 64, 5000))
        self._flats: dict[bytes, Incumbent] = {}
        self._separator = Separator(self.rows.z, control, self.view)
        rank, everything = self.view.frame.rank, Scope(np.arange(len(rows), dtype=np.int32), 0.0)
        for axis in range(rank):
            for side in (1, -1):
                box = np.zeros(FIELDS + 2 * rank)
                box[FIELDS + rank :] = np.arange(rank) != axis
                box[FIELDS + axis], box[FLAT_SIZE] = side, len(rows)
                self._add(box, everything)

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
        """Least bound first while the pool is small; after that newest first, which stops its growth."""
        serial = next(self._serial)
        crowded = len(self._pool) >= self._pool_limit
        priority = (-1.0, -serial) if crowded else (box[BOUND] + box[CENTRE_LOSS], serial)
        heapq.heappush(self._pool, Task(priority, box, scope))

    def _start(self, task: Task) -> None:
        if task.box[BOUND] >= self.incumbent.cutoff:
            return
        budget = min(FIRST_BUDGET + self.work // 16, FULL_BUDGET) + 8 * len(task.scope.members)
        ticket = next(self._serial)
        self._running[ticket] = task.box[BOUND]
        self.pipeline.submit(partial(self._run, task, self.incumbent.cutoff, budget), partial(self._merge, ticket, task))

    def _run(self, task: Task, cutoff: float, budget: int) -> tuple:
        scope = task.scope
        if len(scope.members) > 5000:
            members, lost = narrowed(self.geometry, scope.members, scope.lost, task.box)
            scope = Scope(members.copy(), lost, scope.trusting)
        return scope, *explore(self.geometry, scope.members, scope.lost, task.box, cutoff, budget, scope.trusting, P)

    def _merge(self, ticket: int, task: Task, outcome: tuple) -> None:
        scope, boxes, listed, loss, point, work = outcome
        self.work += work
        if loss < self.incumbent.cutoff:
            self.incumbent.offer(self.view.frame.direction(point))
        if loss * (1 + TIE) < self.incumbent.loss:  # the kernel pruned by a point that did not recount
            self._add(task.box, Scope(scope.members, scope.lost, trusting=False))
        else:
            for box in boxes:
                if box[KIND] == OPEN:
                    self._add(box.copy(), scope)
                elif box[BOUND] < self.incumbent.cutoff:
                    self._settle(box.copy(), listed[int(box[START]) : int(box[END])], scope)
        del self._running[ticket]

    def _settle(self, box: Floats, open_rows: Members, scope: Scope) -> None:
        if box[KIND] == ON_FLAT:
            if not self._closes_flat(box, open_rows):
                box[FLAT_SIZE] = len(open_rows)  # the flat may miss the box: go on halving
                self._add(box, scope)
            return
        P[27] += 1
        free = open_rows.astype(np.int64)
        search = CircuitSearch(self._separator, self.rows.weight, self.incumbent, self._safe(box, open_rows), free, box[LOST])
        for _ in search.steps():
            pass
        self._unresolved = min(self._unresolved, max(search.bound, box[BOUND]))

    def _closes_flat(self, box: Floats, open_rows: Members) -> bool:
        """Solve the open rows alone. No direction, in the box or out of it, loses less on them."""
        need, key = self.incumbent.loss - box[LOST], open_rows.tobytes()
        best = self._flats.get(key)
        if best is None or (best.direction is None and best.loss < need):
            P[28] += 1
            rows = self.rows.take(open_rows)
            best = Incumbent(rows, need)
            inner = BoxSearch(rows, best, self.control, Pipeline(1))
            for _ in inner.steps():
                pass
            self.work += inner.work + 200_000
            if inner.bound < best.cutoff:
                return False
            if len(self._flats) * max(len(key), 400) > 400 * REMEMBERED_FLATS:
                self._flats.clear()
            self._flats[key] = best
        if best.direction is not None and box[LOST] + best.loss < self.incumbent.cutoff:
            right = self._safe(box, open_rows)
            right[open_rows] = best.rows.right(best.direction)
            if (direction := self._separator.decide(right).direction) is not None:
                self.incumbent.offer(direction)
        return bool(box[LOST] + best.loss >= self.incumbent.cutoff)

    def _safe(self, box: Floats, open_rows: Members) -> Flags:
        safe = self.view.unit @ box[FIELDS : FIELDS + self.view.frame.rank] > 0
        safe[open_rows] = False
        return safe
