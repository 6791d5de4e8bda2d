"""The search of boxes: what the kernel is asked, what it finds, and the boxes that it cannot settle."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...search.cluster import Dealer
from ...search.control import Control
from ...search.distributed import DistributedSearch
from ...search.journal import SavedSearches, Stored
from ...search.parts import Task
from ...search.pipeline import Pipeline
from ..geometry.incumbent import Incumbent
from ..geometry.prover import Prover, resume_and_follow
from ..geometry.rows import Rows
from ..geometry.separation import Separator
from .circuits import CircuitSearch
from .explore import explore, faces, new_call
from .flats import Flats
from .layout import Layout, LayoutState, lay_out
from .lemma_pool import NO_LEMMAS, Lemma, LemmaPool, learnt_lemmas
from .lemmas import LemmaList
from .nodes import Node, PackedNodes
from .pool import BoxPool, has_memory_for_more
from .records import FIXED, ON_FLAT, OPEN, UNTOUCHED, Call, Geometry, Singles
from .scratch import Scratch

FIRST_BUDGET, FULL_BUDGET = 1_000_000, 20_000_000
INLINE_ROWS = 2000  # with more, the first call gets a thread too
POOL_ROWS, SMALLEST_POOL, LARGEST_POOL = 20_000_000, 64, 5000
STALLED_WORK = 400_000_000  # that a worker spends past its budget on stalled boxes, before it hands one back
NO_SCRATCH = np.empty(0, np.float32)


def _priority(node: Node) -> float:
    return node.bound + float(node.boxes["centre_loss"][0])


@dataclass(frozen=True)
class BoxState(PackedNodes):
    unresolved: float
    lemmas: LemmaList
    yields: Floats
    work: int
    layout: LayoutState
    within: Stored


class Briefing(NamedTuple):
    loss: float
    tie: float
    lemmas: tuple
    yields: Floats
    work: int


class Findings(NamedTuple):
    direction: Floats | None
    unresolved: float
    lemmas: tuple
    yields: Floats


class BoxSearch(DistributedSearch[Node, Briefing, Findings]):
    name, state_type = "bnb", BoxState

    def __init__(
        self,
        layout: Layout,
        incumbent: Incumbent,
        control: Control,
        pipeline: Pipeline,
        beside: "BoxSearch | None" = None,
    ) -> None:
        """A search `beside` this one has the same layout, and shares its lemmas."""
        rows, rank = layout.view.unit.shape
        self._pool = BoxPool(rows, _priority, min(max(POOL_ROWS // rows, SMALLEST_POOL), LARGEST_POOL))
        super().__init__(self._pool, control, pipeline)
        self.layout, self.incumbent, self._beside = layout, incumbent, beside
        self.lemmas: LemmaPool = beside.lemmas if beside else LemmaPool(rows)
        self._scratch: Scratch = beside._scratch if beside else Scratch()
        self.work, self._earlier_work = 100_000 + 30 * rows, 0
        self._unresolved = np.inf  # the least bound of the boxes that nothing could close
        self._call, self._lemmas_from_briefing = new_call(incumbent.tie / 2), NO_LEMMAS
        boxes = faces(rank, rows)
        for part in [boxes] if rows <= INLINE_ROWS else np.split(boxes, len(boxes)):
            self._pool.add(Node(part, self._pool.every_row))

    @property
    def bound(self) -> float:
        return min([self._unresolved, *(node.bound for node in self.open_parts())])

    def steps(self) -> Iterator[None]:
        self.control.check()
        if len(self.layout.rows) <= INLINE_ROWS:
            self._run_on(Pipeline(1))  # small searches need no thread
        yield from super().steps()

    def state(self) -> BoxState:
        nodes = self._packed(list(self.open_parts(in_order=True)))
        return BoxState(
            nodes.boxes,
            nodes.stalled,
            self._unresolved,
            LemmaList(*self.lemmas.listed),
            self._call["yields"].copy(),
            self._earlier_work + self.work,
            self.layout.state(),
            self.nested.state(),
        )

    def resume(self, state: BoxState) -> None:
        resumed = partial(self.layout.resumed, state.layout)
        self.layout = self.control.run_interruptibly(resumed, 20 * self.layout.rows.z.size)
        self.nested, self._unresolved = SavedSearches(state.within), state.unresolved
        self._take_up(state)
        self.start_from(self._unpacked(state))

    def _take_up(self, earlier: BoxState | Briefing) -> None:
        self._earlier_work, self._call["yields"] = earlier.work, earlier.yields
        self.lemmas.add_listed(earlier.lemmas)

    def _packed(self, parts: list[Node]) -> PackedNodes:
        return PackedNodes.of(parts, self.layout.view.frame.rank)

    def _unpacked(self, packed: PackedNodes) -> list[Node]:
        return packed.unpacked(self._pool.every_row)

    @cached_property
    def _dealer(self) -> Dealer:
        return self._beside._dealer if self._beside else super()._dealer

    def _worker_factory(self) -> Callable[[Briefing, Control], Self]:
        return partial(type(self)._on_worker, self.layout, self.incumbent.rows)

    @classmethod
    def _on_worker(cls, layout: Layout, rows: Rows, briefing: Briefing, control: Control) -> Self:
        search = cls(layout, Incumbent(rows, briefing.loss, None, briefing.tie), control, Pipeline(1))
        search._pool.limit = min(search._pool.limit, SMALLEST_POOL)  # so that few boxes are sent back
        search._take_up(briefing)
        search._lemmas_from_briefing = search.lemmas.listed
        return search

    def _has_done_enough(self, work: int, budget: int) -> bool:
        return work > budget + STALLED_WORK * bool(self._hard)

    def _briefing(self, parts: list[Node]) -> Briefing:
        best, work = self.incumbent, self._earlier_work + self.work
        return Briefing(best.loss, best.tie, self.lemmas.listed, self._call["yields"].copy(), work)

    def _findings(self) -> Findings:
        best, listed = self.incumbent, self.lemmas.listed
        lemmas = NO_LEMMAS if listed is self._lemmas_from_briefing else listed
        return Findings(best.direction, min(self._unresolved, best.cutoff), lemmas, self._call["yields"])

    def _learn(self, findings: Findings, sent: list[Node], work: int) -> None:
        self._call["yields"] = (self._call["yields"] + findings.yields) / 2
        self.incumbent.adopt(findings.direction)
        self.lemmas.add_listed(findings.lemmas)
        self._unresolved = min(self._unresolved, findings.unresolved)

    def likely_size(self, part: Node) -> float:
        """The nearer the loss at its centre is to the cutoff, the more finely a box must be halved."""
        if not self._may_win(part):
            return 0.0
        cutoff, axes = self.incumbent.cutoff, self.layout.view.frame.rank - 1
        gap, room = cutoff - part.bound, max(float(part.boxes["centre_loss"][0]) - cutoff, 0)
        return len(part.members) * (gap / cutoff) * (1 + gap / (room + 0.3 * gap)) ** axes

    def probe(self, part: Node, budget: int) -> tuple[list[Node], int]:
        if part.is_stalled:
            return [], budget
        call = self._call.copy()
        call["budget"] = budget + 40 * len(part.members)
        call["cutoff"], call["mode"] = self.incumbent.cutoff, part.mode
        return self._run(part, call, self.lemmas.listed)[0], int(call["work"][0])

    def _may_win(self, part: Node) -> bool:
        return part.bound < self.incumbent.cutoff

    def _is_hard(self, part: Node) -> bool:
        return part.is_stalled

    def _may_start_more(self) -> bool:
        return has_memory_for_more(self._running_parts(), len(self.layout.rows))

    def _task(self, part: Node) -> Task:
        call = self._call.take([0])  # `copy` would go field by field
        known, members = self.lemmas.listed, len(part.members)
        budget = min(FIRST_BUDGET + (self._earlier_work + self.work) // 32, FULL_BUDGET) + 5 * len(known[1])
        call["budget"] = budget + min(40 * members, FULL_BUDGET + 20 * members)
        call["cutoff"], call["mode"] = self.incumbent.cutoff, part.mode
        return Task(partial(self._run, part, call, known), partial(self._merge, part, call))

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

    def _merge(self, node: Node, call: Call, found: tuple[list[Node], list[Lemma]]) -> None:
        left_over, lemmas = found
        self.work += int(call["work"][0]) + 50_000
        self.lemmas.add(lemmas)
        self._call["yields"] = (self._call["yields"] + call["yields"]) / 2
        frame, pruned_at = self.layout.view.frame, call["cutoff"][0]
        if pruned_at < self.incumbent.cutoff:
            self.incumbent.offer(frame.direction(call["point"][0, : frame.rank]))
        if pruned_at < self.incumbent.cutoff:  # it pruned by a point that did not recount
            left_over = [Node(node.boxes[k : k + 1], node.members, FIXED) for k in range(len(node.boxes))]
        self._add_all(left_over)

    @cached_property
    def _separator(self) -> Separator:
        return Separator(self.layout.rows.z, self.control, self.layout.view)

    @cached_property
    def _flats(self) -> Flats:
        return Flats(self.layout.rows, self.incumbent, self._separator, self.lemmas)

    def _solve_hard_part(self, node: Node) -> Iterator[None]:
        if not self._may_win(node):
            return
        lost, before = float(node.boxes["lost"][0]), self._separator.work
        if node.boxes["kind"][0] == ON_FLAT:
            open_rows = node.members.astype(np.int64)
            closed = yield from self._flats.close(
                open_rows, lost, lambda: self._safe_and_doubtful_rows(node)[0], self._search_within
            )
            self.work += self._separator.work - before + 20_000
            if not closed:
                halving = node.boxes.copy()
                halving["flat_size"], halving["kind"] = len(open_rows), OPEN
                self._pool.add(replace(node, boxes=halving))
            return
        # Every point of the box gets its safe rows right, so all directions that do so cover the box.
        safe, doubtful = self._safe_and_doubtful_rows(node)
        free = np.concatenate([node.members, doubtful])
        search = CircuitSearch(self._separator, self.layout.rows.weight, self.incumbent, safe, free, lost)
        resume_and_follow(self.nested, search, self.incumbent, self.control, safe, free, lost)
        yield from self._steps_counting_work(search)
        self._unresolved = min(self._unresolved, max(search.bound, node.bound))

    def _search_within(self, best: Incumbent) -> Generator[None, None, bool]:
        layout = self.control.run_interruptibly(
            partial(lay_out, best.rows, self.layout.view.frame.dependence), 100 * best.rows.z.size
        )
        inner = BoxSearch(layout, best, self.control, self.pipeline)
        resume_and_follow(self.nested, inner, best, self.control, best.rows.z, best.rows.weight)
        self.work += inner.work
        yield from self._steps_counting_work(inner)
        return inner.bound >= best.cutoff

    def _steps_counting_work(self, search: Prover) -> Iterator[None]:
        counted = search.work
        for _ in search.steps():
            self.work, counted = self.work + search.work - counted, search.work
            yield
        self.work += search.work - counted

    def _safe_and_doubtful_rows(self, node: Node) -> tuple[Flags, Indices]:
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
