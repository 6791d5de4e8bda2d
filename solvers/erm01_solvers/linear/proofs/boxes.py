"""Prove a bound on some rows by halving boxes, with lemmas where rows lie in a flat."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import groupby

import numpy as np

from erm01_checker.linear.search import DEEPEST_LEMMA

from ...arrays import Floats, Indices
from ...proof_fields import Write
from ...search.control import Control
from ...search.parts import PartSearch, Task
from ...search.pipeline import Pipeline
from ...tolerances import ROUNDOFF, TIE
from ..boxes.explore import LEMMA_EXCESS, faces, new_call
from ..boxes.lemma_pool import Lemma, LemmaPool
from ..boxes.lemmas import LemmaList
from ..boxes.pool import BoxPool, has_memory_for_more
from ..boxes.records import FIXED, ON_FLAT, OPEN, UNTOUCHED, UPDATING, Call, Members
from ..geometry.relations import Relations, propose_relations
from ..geometry.rows import MOST_AXES
from .circuits import CircuitProof
from .layout import lay_out
from .recording import WANTS_LEMMA
from .steps import Regions, lemma_heading
from .tasks import NamedBoxes, Recorded, TaskMemoryPool, name_of, run_task

BUDGET = 20_000_000
ONE_TASK_ROWS = 2000  # with more, each face starts on a thread of its own
MOST_CACHED, LONGEST_CACHED = 5000, 50_000  # lemmas, and the bytes of each
# By rank. A solve would rather look ahead, but the checker is quicker on conflicts than on so many boxes.
CONFLICT_ROWS = [0, 0, 0, 0, 0, 32, 400, *[1 << 30] * 10]
INLINE_LEMMA_ROWS = 300  # with more, a lemma gets all the threads


@dataclass(frozen=True)
class ProofContext:
    """What a search hands on to those within it."""

    control: Control
    pipeline: Pipeline
    memory_pool: TaskMemoryPool
    cap: int  # no share may exceed it, and so no target
    depth: int = 0
    on_search: Callable[[], None] = lambda: None
    # Searches within one another meet the same small flats again and again.
    lemma_cache: dict[bytes, tuple[float, bool, bytes]] = field(default_factory=dict)

    def on_this_thread(self) -> "ProofContext":
        return replace(self, pipeline=Pipeline(1))


def _priority(waiting: NamedBoxes) -> tuple[float, int]:
    return float(waiting.boxes["bound"].min() + waiting.boxes["centre_loss"][0]), waiting.names[0]


class BoxProof(PartSearch[NamedBoxes]):
    """Writes the steps for `bound_rows`. Where `exact`, it insists on the target, with circuits if need be.

    Otherwise its bound falls to each loss that it meets, and to any box that it cannot close.
    """

    def __init__(
        self,
        z: Floats,
        weight: Indices,
        relations: Relations,
        target: float,
        exact: bool,
        context: ProofContext,
        write: Write,
    ) -> None:
        context.on_search()
        self.z, self.weight, self.relations = z, weight, relations
        self.bound, self.context, self.write = target, context, write
        self.layout = lay_out(z, weight, relations)
        rows, rank = self.layout.geometry.unit.shape
        self._lemmas, self._regions = LemmaPool(rows), Regions(rank, context.depth)
        self._lemma_targets: dict[bytes, float] = {}  # of those that had all the threads
        self._call = new_call(TIE / 2 ** (context.depth + 1))
        self._call["mode"] = FIXED if exact else UPDATING
        self._call["conflict_rows"] = np.maximum(self._call["conflict_rows"], CONFLICT_ROWS)
        self._pool = BoxPool(rows, _priority, np.inf)
        super().__init__(self._pool, context.control, context.pipeline)
        write(self.layout.step)
        boxes, members = faces(rank, rows), self._pool.every_row
        together = 2 * rank if rows <= ONE_TASK_ROWS or context.pipeline.depth == 1 else 1
        for first in range(0, 2 * rank, together):
            names = list(range(first, first + together))
            self._pool.add(NamedBoxes(boxes[first : first + together], members, names=names))

    def run(self) -> float:
        for _ in self.steps():
            pass
        return self.bound

    def add_lemma(self, members: Members, target: float) -> None:
        """On all the threads, none of which may be busy."""
        lemma, step = self._prove_lemma(members, target, self.context)
        self.write(step)
        self._keep([lemma])
        self._lemma_targets[members.tobytes()] = np.inf if lemma.settled else lemma.value

    def _is_hard(self, part: NamedBoxes) -> bool:
        return part.is_stalled

    def _hard_part_is_due(self) -> bool:
        """Its steps are written as they come, so no task may be under way."""
        return bool(self._hard and not self._running)

    def _may_start_more(self) -> bool:
        return not self._hard and has_memory_for_more(self._running_parts(), len(self.z))

    def _task(self, part: NamedBoxes) -> Task:
        call = self._call.copy()
        call["cutoff"], call["weight_scale"] = self.bound, 1 / max(self.bound, 1)
        call["budget"] = BUDGET + 40 * len(part.members)
        record = partial(self._record, part, call, LemmaList(*self._lemmas.listed))
        return Task(record, partial(self._merge, part, call))

    def _record(self, waiting: NamedBoxes, call: Call, known: LemmaList) -> Recorded:
        with self.context.memory_pool.borrowed(
            len(waiting.members), *self.layout.geometry.unit.shape
        ) as memory:
            return run_task(self.layout, waiting, call, known, memory, self._inline_lemma)

    def _inline_lemma(self, members: Members, target: float) -> tuple[Lemma, bytes] | None:
        if self.context.depth == DEEPEST_LEMMA or (
            len(members) > INLINE_LEMMA_ROWS and self.context.pipeline.depth > 1
        ):
            return None
        return self._prove_lemma(members, target, self.context.on_this_thread())

    def _prove_lemma(self, members: Members, target: float, context: ProofContext) -> tuple[Lemma, bytes]:
        rows = np.sort(self.layout.names[members])
        z, weight = self.z.take(rows, axis=0), self.weight[rows]
        target = min(
            target * (1 + 2 * len(rows) * ROUNDOFF), context.cap
        )  # the kernel takes half of that off
        key = hashlib.sha256(
            bytes([context.depth]) + len(rows).to_bytes(8) + z.tobytes() + weight.tobytes()
        ).digest()
        value, settled, search = context.lemma_cache.get(key, (-1.0, False, b""))
        if not settled and value < target:
            relations, steps = Relations(*propose_relations(z, MOST_AXES)), list[bytes]()
            if len(relations.basis) > len(self.relations.basis):
                relations = self.relations
            inner = replace(context, depth=context.depth + 1)
            value = BoxProof(z, weight, relations, target, False, inner, steps.append).run()
            settled, search = value < target, b"".join(steps)
            if len(context.lemma_cache) > MOST_CACHED:
                context.lemma_cache.clear()
            if len(search) < LONGEST_CACHED:
                context.lemma_cache[key] = value, settled, search
        return Lemma(members, value, settled), lemma_heading(name_of(members, value), rows) + search

    def _keep(self, lemmas: list[Lemma]) -> None:
        for lemma in lemmas:
            self._regions.add_lemma(len(lemma.rows))
        self._lemmas.add(lemmas)

    def _merge(self, waiting: NamedBoxes, call: Call, recorded: Recorded) -> None:
        self.write(recorded.step)
        self._keep(recorded.lemmas)
        self.bound = min(self.bound, float(call["cutoff"][0]))
        self._call["yields"] = (self._call["yields"] + call["yields"]) / 2
        boxes = recorded.left_over
        first = self._regions.replace(len(waiting.names), len(boxes))
        if not len(boxes):
            return
        keys = boxes[["kind", "node", "start", "end"]].tolist()
        for (kind, _, start, end), parts in groupby(
            sorted(range(len(keys)), key=keys.__getitem__), keys.__getitem__
        ):
            places = list(parts)
            members = waiting.members if kind == UNTOUCHED else recorded.listed[start:end].copy()
            siblings = NamedBoxes(boxes[places], members, names=[first + place for place in places])
            if kind == UNTOUCHED:
                siblings.boxes["kind"] = OPEN
            self._add(siblings)

    def _solve_hard_part(self, part: NamedBoxes) -> Iterator[None]:
        self._resolve(part)
        yield

    def _resolve(self, waiting: NamedBoxes) -> None:
        box, members = waiting.boxes[0], waiting.members
        if box["kind"] == WANTS_LEMMA and self.context.depth < DEEPEST_LEMMA:
            target = self.bound - (1 - LEMMA_EXCESS) * box["lost"]
            if self._lemma_targets.get(members.tobytes(), 0) < target:  # another box may have asked first
                self.add_lemma(members, target)
            else:
                box["flat_size"] = len(members)
        elif box["kind"] in (WANTS_LEMMA, ON_FLAT):
            box["flat_size"] = len(members)
        else:
            lost, right = self.layout.sides(box)
            self.bound = self._circuits.run(
                waiting.names[0], lost, right, self.bound, self._regions, self.write
            )
            return
        box["kind"] = OPEN
        self._pool.add(waiting)

    @cached_property
    def _circuits(self) -> CircuitProof:
        return CircuitProof(self.z, self.weight, self.context.control)
