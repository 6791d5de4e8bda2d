"""Keep the pool of boxes, hand them to the kernel, and merge what it finds."""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, count

import numpy as np

from ..arrays import Flags, Indices
from ..geometry.incumbent import Incumbent
from ..geometry.prover import Prover, keep
from ..geometry.rows import Rows
from ..geometry.separation import Separator
from ..runtime.cluster import SHORTEST_PART, Dealer
from ..runtime.control import Control
from ..runtime.journal import Shelf, State
from ..runtime.pipeline import Pipeline
from .circuits import CircuitSearch
from .explore import explore, faces, new_call
from .flats import Flats
from .layout import Layout, lay_out
from .lemma_pool import NO_LEMMAS, Lemma, LemmaPool, learnt_lemmas
from .nodes import Node, packed, packed_whole, unpacked, unpacked_whole
from .pool import BoxPool
from .scratch import Scratch
from .state import FIXED, ON_FLAT, OPEN, UNTOUCHED, Call, Geometry, Singles

FIRST_BUDGET, FULL_BUDGET = 1_000_000, 20_000_000
INLINE_ROWS = 2000  # with more, the first call gets a thread too
POOL_ROWS, SMALLEST_POOL, LARGEST_POOL = 20_000_000, 64, 5000
# A call needs some hundred bytes for each open row. So however many threads there are, the calls under way
# have at most so many rows together, or else so many copies of the table's.
RUNNING_ROWS, RUNNING_COPIES = 2_000_000, 4
STALLED_WORK = 400_000_000  # that a worker spends past its budget on stalled boxes, before it hands one back
NO_SCRATCH = np.empty(0, np.float32)


def _promise(node: Node) -> float:
    return node.bound + float(node.boxes["centre_loss"][0])


class BoxSearch:
    name = "bnb"

    def __init__(
        self,
        layout: Layout,
        incumbent: Incumbent,
        control: Control,
        pipeline: Pipeline,
        beside: "BoxSearch | None" = None,
    ) -> None:
        """A search `beside` this one has the same layout, and shares its lemmas."""
        self.layout, self.incumbent, self.control, self.pipeline = layout, incumbent, control, pipeline
        rows, rank = layout.view.unit.shape
        self.lemmas: LemmaPool = beside.lemmas if beside else LemmaPool(rows)
        self._beside, self._earlier_work, self._shelf = beside, 0, Shelf()
        self.work = 100_000 + 30 * rows
        self._pool = BoxPool(rows, _promise, min(max(POOL_ROWS // rows, SMALLEST_POOL), LARGEST_POOL))
        self._running: dict[int, list[Node]] = {}
        self._stalled: deque[Node] = deque()
        self._unresolved = np.inf
        self._serial = count()
        self._scratch: Scratch = beside._scratch if beside else Scratch()
        self._call = new_call(incumbent.tie / 2)
        boxes = faces(rank, rows)
        for part in [boxes] if rows <= INLINE_ROWS else np.split(boxes, len(boxes)):
            self._pool.add(Node(part, self._pool.every_row))

    @property
    def bound(self) -> float:
        waiting = chain(self._stalled, self._pool, *self._running.values())
        return min([self._unresolved, *(node.bound for node in waiting)])

    @property
    def is_dealt(self) -> bool:
        """Whether its boxes go to a cluster, which a short search is not worth."""
        return self.control.cluster is not None and self.work > SHORTEST_PART

    def steps(self) -> Iterator[None]:
        self.control.check()
        inline = Pipeline(1)
        if self._pool and len(self.layout.rows) <= INLINE_ROWS:
            self._start(self._pool.pop(), inline)  # small searches need no thread
            if inline.busy:
                inline.merge_oldest()
        pipeline = inline if self.control.cluster else self.pipeline
        while self._pool or self._running or self._stalled:
            yield
            self.control.check()
            if self._stalled:
                yield from self._resolve(self._stalled[0])
                self._stalled.popleft()
                self._shelf = Shelf()
            elif self.is_dealt:
                self._deal()
            else:
                while self._pool and pipeline.has_capacity and self._has_memory_for_a_call():
                    self._start(self._pool.pop(), pipeline)
                if pipeline.busy:
                    pipeline.merge_oldest()

    def state(self) -> State:
        return self._open_work() | {"layout": self.layout.state(), "within": self._shelf.state()}

    def resume(self, state: State) -> None:
        resumed = partial(self.layout.resumed, state["layout"])
        self.layout = self.control.run_interruptibly(resumed, 20 * self.layout.rows.z.size)
        self._shelf = Shelf(state["within"])
        self._start_from(state)

    def _open_work(self) -> State:
        pool = self._pool.oldest_first()
        first, *stalled = self._stalled or [None]
        return self._part([*pool, *filter(None, stalled), *chain(*self._running.values())]) | {
            "stalled": first and packed_whole(first, self.layout.view.frame.rank),
            "unresolved": self._unresolved,
        }

    def _part(self, nodes: list[Node]) -> State:
        return {
            "boxes": packed(nodes, self.layout.view.frame.rank),
            "stalled": None,
            "unresolved": np.inf,
            "lemmas": list(self.lemmas.listed),
            "yields": self._call["yields"].copy(),
            "work": self._earlier_work + self.work,
        }

    def _start_from(self, state: State) -> None:
        self._pool.clear()
        self._earlier_work, self._call["yields"] = state["work"], state["yields"]
        self._take(state)

    def _take(self, state: State) -> None:
        self.lemmas.add_listed(state["lemmas"])
        self._unresolved = min(self._unresolved, state["unresolved"])
        self._stalled += [unpacked_whole(state["stalled"])] if state["stalled"] else []
        for node in unpacked(state["boxes"], self._pool.every_row):
            if node.bound < self.incumbent.cutoff:
                self._pool.add(node)

    @cached_property
    def _dealer(self) -> Dealer:
        assert self.control.cluster
        if self._beside:
            return self._beside._dealer
        return Dealer(self.control.cluster, partial(BoxSearch._work_on, self.layout, self.incumbent.rows))

    def _deal(self) -> None:
        dealer, best = self._dealer, self.incumbent
        while (waiting := len(self._pool)) and dealer.has_capacity:
            taken = [self._pool.pop() for _ in range(dealer.pieces(waiting))]
            if nodes := [node for node in taken if node.bound < best.cutoff]:
                self._running[ticket := next(self._serial)] = nodes
                part = self._part(nodes) | {"loss": best.loss, "tie": best.tie}
                dealer.send(part, len(nodes), waiting, partial(self._merge_part, ticket))
        if dealer.cluster.busy:
            dealer.cluster.merge_oldest()

    @staticmethod
    def _work_on(layout: Layout, rows: Rows, part: State, budget: int, control: Control) -> State:
        """On a worker. A small pool leaves few boxes to send back."""
        best = Incumbent(rows, part["loss"], None, part["tie"])
        search = BoxSearch(layout, best, control, Pipeline(1))
        search._pool.limit = min(search._pool.limit, SMALLEST_POOL)
        search._start_from(part)
        known, before = search.lemmas.listed, search.work
        for _ in search.steps():
            if search.work - before > budget + STALLED_WORK * bool(search._stalled):
                break
        return search._open_work() | {
            "lemmas": NO_LEMMAS if search.lemmas.listed is known else search.lemmas.listed,
            "unresolved": min(search._unresolved, best.cutoff),
            "direction": best.direction,
            "done": search.work,
        }

    def _merge_part(self, ticket: int, left: State) -> None:
        self.work += left["done"]
        self._call["yields"] = (self._call["yields"] + left["yields"]) / 2
        self.incumbent.adopt(left["direction"])
        self._take(left)
        del self._running[ticket]

    def _has_memory_for_a_call(self) -> bool:
        running = sum(len(node.members) for node in chain(*self._running.values()))
        return running < max(RUNNING_ROWS, RUNNING_COPIES * len(self.layout.rows))

    def _start(self, node: Node, pipeline: Pipeline) -> None:
        if node.bound < self.incumbent.cutoff:
            ticket, call, known = next(self._serial), self._call.copy(), self.lemmas.listed
            self._running[ticket] = [node]
            grown = (self._earlier_work + self.work) // 32
            budget = min(FIRST_BUDGET + grown, FULL_BUDGET) + 5 * len(known[1])
            call["budget"] = budget + min(40 * len(node.members), FULL_BUDGET + 20 * len(node.members))
            call["cutoff"], call["mode"] = self.incumbent.cutoff, node.mode
            pipeline.submit(partial(self._run, node, call, known), partial(self._merge, ticket, node, call))

    def _run(self, node: Node, call: Call, known: tuple) -> tuple[list[Node], list[Lemma]]:
        rows, rank = self.layout.view.unit.shape
        if rows <= INLINE_ROWS:
            return self._explore(node, call, known, NO_SCRATCH)
        with self._scratch.borrowed(len(node.members), rows, rank) as spare:
            return self._explore(node, call, known, spare)

    def _explore(
        self, node: Node, call: Call, known: tuple, spare: Singles
    ) -> tuple[list[Node], list[Lemma]]:
        geometry = self.layout.geometry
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
                self._pool.add(part) if part.boxes["kind"][0] == OPEN else self._stalled.append(part)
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
                self._pool.add(replace(node, boxes=halving))
            return
        # Every point of the box gets its safe rows right, so all directions that do so cover the box.
        safe, doubtful = self._passed(node)
        free = np.concatenate([node.members, doubtful])
        search = CircuitSearch(self._separator, self.layout.rows.weight, self.incumbent, safe, free, lost)
        keep(self._shelf, search, self.incumbent, self.control, safe, free, lost)
        yield from self._counting(search)
        self._unresolved = min(self._unresolved, max(search.bound, node.bound))

    def _search_within(self, best: Incumbent) -> Generator[None, None, bool]:
        layout = self.control.run_interruptibly(
            partial(lay_out, best.rows, self.layout.view.frame.dependence), 100 * best.rows.z.size
        )
        inner = BoxSearch(layout, best, self.control, self.pipeline)
        keep(self._shelf, inner, best, self.control, best.rows.z, best.rows.weight)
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
