"""Keep the pool of boxes, hand them to the kernel, and merge what it finds."""

import heapq
import threading
from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count

import numpy as np

from ..arrays import Flags, Indices
from ..geometry.incumbent import Incumbent
from ..geometry.prover import Prover
from ..geometry.separation import Separator
from ..runtime.control import Control
from ..runtime.pipeline import Pipeline
from .circuits import CircuitSearch
from .explore import explore, faces, new_call
from .flats import Flats
from .layout import Layout, lay_out
from .lemma_pool import Lemma, LemmaPool, learnt_lemmas
from .state import FIXED, ON_FLAT, OPEN, UNTOUCHED, UPDATING, Box, Call, Geometry, Members
from .workspace import spare_size

FIRST_BUDGET, FULL_BUDGET = 1_000_000, 20_000_000
INLINE_ROWS = 2000  # with more, the first call gets a thread too
POOL_ROWS, SMALLEST_POOL, LARGEST_POOL = 20_000_000, 64, 5000


@dataclass(frozen=True)
class Node:
    """Boxes in which only `members` can be open. All but the first node have one box."""

    boxes: Box
    members: Members
    mode: int = UPDATING

    @property
    def bound(self) -> float:
        return float(self.boxes["bound"][0])


class BoxSearch:
    name = "bnb"

    def __init__(
        self,
        layout: Layout,
        incumbent: Incumbent,
        control: Control,
        pipeline: Pipeline,
        lemmas: LemmaPool | None = None,
    ) -> None:
        self.layout, self.incumbent, self.control, self.pipeline = layout, incumbent, control, pipeline
        rows, rank = layout.view.unit.shape
        self.lemmas = lemmas or LemmaPool(rows)
        self.work = 100_000 + 30 * rows
        self._pool: list[tuple[float, int, Node]] = []
        self._running: dict[int, float] = {}
        self._stalled: deque[Node] = deque()
        self._unresolved = np.inf
        self._serial, self._per_thread = count(), threading.local()
        self._pool_limit = min(max(POOL_ROWS // rows, SMALLEST_POOL), LARGEST_POOL)
        self._call = new_call(incumbent.tie / 2)
        boxes, members = faces(rank, rows), np.arange(rows, dtype=np.int32)
        for part in [boxes] if rows <= INLINE_ROWS else np.split(boxes, len(boxes)):
            self._add(Node(part, members))

    @property
    def bound(self) -> float:
        waiting = [*self._stalled, *(node for _, _, node in self._pool)]
        return min([self._unresolved, *self._running.values(), *(node.bound for node in waiting)])

    def steps(self) -> Iterator[None]:
        self.control.check()
        if len(self.layout.rows) <= INLINE_ROWS:
            self._start(heapq.heappop(self._pool)[-1], inline := Pipeline(1))  # small searches need no thread
            if inline.busy:
                inline.merge_oldest()
        while self._pool or self._running or self._stalled:
            yield
            self.control.check()
            if self._stalled:
                yield from self._resolve(self._stalled[0])
                self._stalled.popleft()
                continue
            while self._pool and self.pipeline.has_capacity:
                self._start(heapq.heappop(self._pool)[-1], self.pipeline)
            if self.pipeline.busy:
                self.pipeline.merge_oldest()

    def _add(self, node: Node) -> None:
        """Most promising first while the pool is small; after that newest first, which stops its growth."""
        serial = next(self._serial)
        if len(self._pool) >= self._pool_limit:
            heapq.heappush(self._pool, (-1.0, -serial, node))
        else:
            heapq.heappush(self._pool, (node.bound + float(node.boxes["centre_loss"][0]), serial, node))

    def _start(self, node: Node, pipeline: Pipeline) -> None:
        if node.bound < self.incumbent.cutoff:
            ticket, call, known = next(self._serial), self._call.copy(), self.lemmas.listed
            self._running[ticket] = node.bound
            budget = min(FIRST_BUDGET + self.work // 32, FULL_BUDGET) + 5 * len(known[1])
            call["budget"] = budget + min(40 * len(node.members), FULL_BUDGET + 20 * len(node.members))
            call["cutoff"], call["mode"] = self.incumbent.cutoff, node.mode
            pipeline.submit(partial(self._run, node, call, known), partial(self._merge, ticket, node, call))

    def _run(self, node: Node, call: Call, known: tuple) -> tuple[list[Node], list[Lemma]]:
        if not hasattr(self._per_thread, "spare"):
            rows, rank = self.layout.view.unit.shape
            self._per_thread.spare = np.empty(spare_size(rows, rank) if rows > INLINE_ROWS else 0, np.float32)
        geometry, spare = self.layout.geometry, self._per_thread.spare
        boxes, listed, slots, masks = explore(geometry, node.members, node.boxes, known, call, spare)
        left_over = []
        for place, (kind, start, end) in enumerate(
            boxes[["kind", "start", "end"]].tolist() if len(boxes) else ()
        ):
            box = boxes[place : place + 1].copy()
            if kind == UNTOUCHED:
                box["kind"] = OPEN
            left_over.append(
                Node(box, node.members if kind == UNTOUCHED else listed[start:end].copy(), node.mode)
            )
        return left_over, list(learnt_lemmas(node.members, slots, masks))

    def _merge(self, ticket: int, node: Node, call: Call, found: tuple[list[Node], list[Lemma]]) -> None:
        left_over, lemmas = found
        self.work += int(call["work"][0]) + 50_000
        self.lemmas.add(lemmas)
        self._call["yields"] = (self._call["yields"] + call["yields"]) / 2
        frame, pruned_at = self.layout.view.frame, call["cutoff"][0]
        if pruned_at < self.incumbent.cutoff:
            self.incumbent.offer(frame.direction(call["point"][0, : frame.rank]))
        if pruned_at < self.incumbent.cutoff:  # it pruned by a point that did not recount
            left_over = [Node(node.boxes[k : k + 1], node.members, FIXED) for k in range(len(node.boxes))]
        for part in left_over:
            if part.bound < self.incumbent.cutoff:
                self._add(part) if part.boxes["kind"][0] == OPEN else self._stalled.append(part)
        del self._running[ticket]

    @cached_property
    def _separator(self) -> Separator:
        return Separator(self.layout.rows.z, self.control, self.layout.view)

    @cached_property
    def _flats(self) -> Flats:
        return Flats(self.layout.rows, self.incumbent, self._separator, self.lemmas)

    def _resolve(self, node: Node) -> Iterator[None]:
        """Settle a box that halving cannot."""
        if node.bound >= self.incumbent.cutoff:
            return
        lost, before = float(node.boxes["lost"][0]), self._separator.work
        if node.boxes["kind"][0] == ON_FLAT:
            open_rows = node.members.astype(np.int64)
            closed = yield from self._flats.close(
                open_rows, lost, lambda: self._passed(node)[0], self._search_within
            )
            self.work += self._separator.work - before + 20_000
            if not closed:
                halving = node.boxes.copy()
                halving["flat_size"], halving["kind"] = len(open_rows), OPEN
                self._add(replace(node, boxes=halving))
            return
        # Every point of the box gets its safe rows right, so all directions that do so cover the box.
        safe, doubtful = self._passed(node)
        free = np.concatenate([node.members, doubtful])
        search = CircuitSearch(self._separator, self.layout.rows.weight, self.incumbent, safe, free, lost)
        yield from self._counting(search)
        self._unresolved = min(self._unresolved, max(search.bound, node.bound))

    def _search_within(self, best: Incumbent) -> Generator[None, None, bool]:
        layout = self.control.run_interruptibly(
            partial(lay_out, best.rows, self.layout.view.frame.dependence), 100 * best.rows.z.size
        )
        inner = BoxSearch(layout, best, self.control, self.pipeline)
        self.work += inner.work
        yield from self._counting(inner)
        return inner.bound >= best.cutoff

    def _counting(self, search: Prover) -> Iterator[None]:
        counted = search.work
        for _ in search.steps():
            self.work, counted = self.work + search.work - counted, search.work
            yield
        self.work += search.work - counted

    def _passed(self, node: Node) -> tuple[Flags, Indices]:
        """The rows neither open nor lost: those that are safe, and strays that passed only by their slack."""
        geometry, rank = Geometry(*self.layout.geometry), self.layout.view.frame.rank
        values = geometry.unit @ node.boxes["centre"][0, :rank]
        safe = values > (-geometry.slack if len(geometry.slack) else 0)
        safe[node.members] = False
        strays = np.flatnonzero(geometry.slack)
        least = values[strays] - np.abs(geometry.unit[strays]) @ node.boxes["half"][0, :rank]
        doubtful = strays[safe[strays] & ~(least > geometry.slack[strays] + geometry.noise)]
        safe[doubtful] = False
        return safe, doubtful
