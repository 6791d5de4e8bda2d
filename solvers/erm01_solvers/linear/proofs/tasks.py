"""One call of the recording kernel, from some waiting boxes to a step of the proof."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from erm01_checker import MOST, SMALLEST, require

from ...arrays import Indices
from ..boxes.explore import SETTINGS
from ..boxes.leaves import LEAF_ROWS, MOST_CONFLICTS
from ..boxes.lemma_pool import Lemma
from ..boxes.lemmas import LemmaList
from ..boxes.nodes import Node
from ..boxes.records import BOX, FIXED, ON_FLAT, STUCK, TILE, Box, Call, Members
from ..boxes.scratch import Scratch
from ..boxes.transcript import CAPACITY, NODE, Transcript
from ..boxes.workspace import MOST_HANDED_BACK
from ..geometry.rows import MOST_AXES
from .layout import Layout
from .recording import DEPTH, LEARNT_SLOT, conflicts_of, flatten, record, take_lemmas
from .steps import Conflicts, sheet, trees


@dataclass(frozen=True)
class NamedBoxes(Node):
    """Boxes with their names in the proof."""

    names: list[int] = field(kw_only=True)


class Recorded(NamedTuple):
    step: bytes
    lemmas: list[Lemma]
    left_over: Box  # in the order in which the checker names them
    listed: Members  # their open rows


class TaskMemory:
    """Fresh pages are slow to touch, so calls pass these on."""

    def __init__(self) -> None:
        self.transcript = Transcript(
            np.empty(CAPACITY, NODE),
            np.empty(CAPACITY),
            np.zeros(CAPACITY, np.int64),
            np.empty(CAPACITY, np.int32),
            np.empty(CAPACITY),
            np.zeros(3, np.int64),
            np.empty((MOST_CONFLICTS, LEAF_ROWS)),
        )
        deepest = SETTINGS["deepest"]
        self.stack = np.empty(deepest, BOX), np.empty(deepest, TILE)
        self.left_over = np.empty(MOST_HANDED_BACK + deepest + 2 * MOST_AXES, BOX)
        self.spare = np.empty(0, np.float32)


class TaskMemoryPool:
    def __init__(self) -> None:
        self._idle: list[TaskMemory] = []
        self._scratch = Scratch()

    @contextmanager
    def borrowed(self, members: int, rows: int, rank: int) -> Iterator[TaskMemory]:
        try:
            memory = self._idle.pop()
        except IndexError:
            memory = TaskMemory()
        memory.transcript.counts[:] = 0
        with self._scratch.borrowed(members, rows, rank) as memory.spare:
            yield memory
        self._idle.append(memory)


def name_of(rows: Members, value: float) -> int:
    """By its content, so that calls on several threads need not agree on numbers."""
    return int.from_bytes(
        hashlib.blake2b(rows.tobytes() + float(value).hex().encode(), digest_size=7).digest()
    )


def run_task(
    layout: Layout,
    waiting: NamedBoxes,
    call: Call,
    known: LemmaList,
    memory: TaskMemory,
    prove_lemma: Callable[[Members, float], tuple[Lemma, bytes] | None],
) -> Recorded:
    """Unless the call's mode is FIXED, its cutoff falls to whatever it cannot rule out."""
    geometry, written, progress = tuple(layout.geometry), tuple(memory.transcript), np.array([0, -1, 0])
    held = take_lemmas(geometry, waiting.members, waiting.boxes, tuple(known), SETTINGS["lemma_slots"])
    # After each lemma that is learnt, what each slot holds: a place in `known`, or -1 - one in `lemmas`.
    slots = [held[0]["known_as"].tolist()]
    lemmas: list[Lemma] = []
    steps, value, arrays = [], 0.0, (*memory.stack, memory.left_over, memory.spare)
    while True:
        rows, target = record(
            geometry, waiting.members, waiting.boxes, held, call, arrays, written, progress, value
        )
        if len(slots) == len(lemmas):
            slots.append(slots[-1].copy())
            slots[-1][progress[LEARNT_SLOT]] = -len(lemmas)
        if progress[DEPTH] < 0:
            break
        value = -1.0
        if proved := prove_lemma(rows.copy(), target):
            lemmas.append(proved[0])
            steps.append(proved[1])
            value = proved[0].value
    left_over = memory.left_over[: call["handed_back"][0]]
    if call["mode"][0] != FIXED and len(left_over):
        stalled = (left_over["kind"] == ON_FLAT) | (left_over["kind"] == STUCK)
        call["cutoff"] = left_over["bound"][stalled].min(initial=call["cutoff"][0])
    rank, roots = layout.a.shape[1], len(waiting.boxes)
    codes, leaves, numbers, left_over = flatten(
        written, roots, left_over, memory.stack[1], rank, call["cutoff"][0]
    )
    split = codes < 0
    require(2 * LEAF_ROWS * split.sum() <= MOST or _assumptions(codes, roots) <= MOST, "too much is assumed")
    codes[split] = -1 - layout.names[-1 - codes[split]]

    def named(place: int) -> int:
        if place < 0:
            return name_of(*lemmas[-1 - place][:2])
        return name_of(known.rows[known.starts[place] : known.starts[place + 1]], known.values[place])

    sheets = []
    for places, chosen in _by_lemmas(memory.transcript, leaves, slots):
        *conflicts, least = conflicts_of(
            written, leaves[chosen], layout.names, layout.geometry.length, 1 / call["weight_scale"][0]
        )
        require(least >= SMALLEST, "a conflict spans too many powers of 10")
        sheets.append(sheet([named(place) for place in places], numbers[chosen], Conflicts(*conflicts)))
    return Recorded(b"".join([*steps, trees(waiting.names, codes, sheets)]), lemmas, left_over, rows.copy())


def _assumptions(codes: Members, roots: int) -> int:
    """Summed over a tree's nodes."""
    assumed = [0] * roots
    for node, code in enumerate(codes.tolist()):
        assumed += [assumed[node] + 1 if code < 0 else 0] * (2 if code else 0)
    return sum(assumed)


def _by_lemmas(
    transcript: Transcript, leaves: Members, slots: list[list[int]]
) -> Iterator[tuple[tuple[int, ...], Indices | slice]]:
    """The leaves that use each set of lemmas, in their order."""
    taken = transcript.nodes["taken"][leaves]
    if not len(users := taken.nonzero()[0]):
        yield from [((), slice(None))] * bool(len(leaves))
        return
    groups: dict[tuple[int, ...], list[int]] = {}
    sets: dict[tuple[int, int], list[int]] = {}
    learnt = transcript.nodes["learnt"][leaves[users]]
    for user, key in zip(
        users.tolist(), zip(taken[users].tolist(), learnt.tolist(), strict=True), strict=True
    ):
        if key not in sets:
            places = sorted(place for slot, place in enumerate(slots[key[1]]) if key[0] >> slot & 1)
            sets[key] = groups.setdefault(tuple(places), [])
        sets[key].append(user)
    if len(users) < len(leaves):
        yield (), (taken == 0).nonzero()[0]
    yield from ((places, np.array(chosen)) for places, chosen in groups.items())
