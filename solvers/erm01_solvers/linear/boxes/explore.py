"""The kernel of the box search. It proves the lemmas that it needs by calling itself on their rows."""

from typing import Any

import numpy as np

from ...arrays import Floats
from ...compiling.jit import allocator, int64, kernel, subroutine
from ...tolerances import BOX_ROUNDING, TILE_HALVINGS
from ..geometry.dense import copy
from ..geometry.dependence import INTERCEPT_FACTOR
from ..geometry.frame import locate, transform
from ..geometry.perturbation import row_perturbations
from ..geometry.relations import propose_relations
from .coarse_tiles import MOST_LEVELS
from .depth_first import begin, descend
from .leaves import LEAF_ROWS
from .lemmas import LEMMA_LIST, LemmaList, Lemmas, find_lemma, learn, lemma_gain, new_lemmas, no_lemmas
from .mixing import choose_mixing
from .partners import BLOCK
from .records import (
    BOUNDING,
    BOX,
    CALL,
    GEOMETRY,
    LEMMA_SLOTS,
    ON_FLAT,
    OPEN,
    UNTOUCHED,
    Box,
    Call,
    Geometry,
    Members,
    Singles,
)
from .spans import without_outliers
from .tiles import open_rows
from .transcript import CONFLICTS, Transcript, note_bound
from .workspace import Workspace, hand_back, new_workspace

# These decide only the speed.
SETTINGS: dict[str, Any] = {
    "leaf_rows": LEAF_ROWS,
    "lemma_rows": 4,  # beyond the rank: fewer are left to the leaves
    "lemma_slots": LEMMA_SLOTS,
    "lemma_budget": 30_000_000,
    "tile_halvings": TILE_HALVINGS,
    "block_rows": BLOCK,
    "deepest": 120,
    "lookahead_levels": MOST_LEVELS,
    "conflict_rows": [0, 0, 0, 0, 0, 32, 32, 32, 32, 64, 128, *[1 << 30] * 6],
}
FIRST_YIELD = 0.6
FINEST_TIE = 1e-14  # each nested search halves the tie tolerance; stop here
LEMMA_EXCESS = 0.15  # of the lost weight: a lemma aims higher than its box needs, to serve larger boxes too


def new_call(tie: float) -> Call:
    """As an array of one record, which is how a kernel takes it."""
    call = np.zeros(1, CALL)
    call["tie"], call["yields"] = tie, FIRST_YIELD
    for name, value in SETTINGS.items():
        call[name] = value
    return call


@kernel("(i8, i8)")
def faces(rank: int, rows: int) -> Box:
    """Every direction is a positive multiple of a point on a face of the cube [-1, 1]^rank."""
    boxes = np.empty(2 * rank, BOX)
    for number in range(2 * rank):
        box = boxes[number]
        box.bound = box.lost = box.centre_loss = 0.0
        box.kind, box.face, box.stalled, box.flat_size, box.splits = OPEN, number % rank, 0, rows, 0
        for k in range(rank):
            box.centre[k] = (k == box.face) * (1.0 if number < rank else -1.0)
            box.half[k] = 1.0 * (k != box.face)
    return boxes


@allocator
def bounding_geometry(z: Floats, weight: Floats, relations: tuple, thorough: bool) -> tuple:
    """The rows in a frame of their own, for a bound. A row that its relations do not explain is left out."""
    columns, perturbation = relations[0], 0.0
    slack = row_perturbations(z, relations) if len(relations[1]) else np.empty(0)
    for i in range(len(slack)):
        if slack[i] < np.inf:
            perturbation = max(perturbation, INTERCEPT_FACTOR * slack[i])
        slack[i] = 0.0 if slack[i] < np.inf else len(columns) + 1  # right in every direction
    centre, scale = locate(z, columns)
    mixing = choose_mixing(z, weight, columns, centre, scale, thorough)
    unit, length, noise = transform(z, columns, centre, scale, mixing, perturbation)
    return unit, weight, z, length, slack, noise + BOX_ROUNDING


@allocator
def bounding_call(outer: Call, target: float, budget: int) -> Call:
    calls = np.empty(1, CALL)
    calls[0] = outer
    call = calls[0]
    call.cutoff, call.tie, call.budget, call.mode, call.give_up = target, outer.tie / 2, budget, BOUNDING, 0.0
    for size_class in range(len(call.yields)):
        call.yields[size_class] = FIRST_YIELD
    return calls


@subroutine
def outcome(calls: Call) -> tuple[float, float, int]:
    """A call's cutoff, best loss and work.

    numba frees an array at its last use, even while a record of it is in hand. As an argument, it lasts.
    """
    return calls[0].cutoff, calls[0].best, calls[0].work


@allocator
def every_row(count: int) -> Members:
    members = np.empty(count, np.int32)
    for i in range(count):
        members[i] = i
    return members


@allocator
def take_rows(z: Floats, weight: Floats, rows: Members) -> tuple[Floats, Floats]:
    taken, own = np.empty((len(rows), z.shape[1])), np.empty(len(rows))
    for t in range(len(rows)):
        copy(z[rows[t]], taken[t])
        own[t] = weight[rows[t]]
    return taken, own


@subroutine
def set_up_work(z: Floats) -> int:
    return 8000 + (10 + z.shape[1] ** 2) * len(z)


@allocator
def _rows_for_lemma(geometry: Geometry, lemmas: Lemmas, rows: Members) -> Members:
    """Of a box's open rows, first those that are no outliers. Where their lemma falls short, all of them."""
    inliers = without_outliers(geometry.unit, rows)
    slot = find_lemma(lemmas, inliers)
    is_spent = slot >= 0 and lemmas.slots[slot].settled
    return rows if is_spent or 2 * len(inliers) <= len(rows) else inliers


@subroutine
def lemma_target(call: Call, box: Box) -> float:
    return call.cutoff - (1 - LEMMA_EXCESS) * box.lost


@subroutine
def apply_lemma(
    space: Workspace,
    lemmas: Lemmas,
    call: Call,
    rows: Members,
    value: float,
    target: float,
    depth: int,
    transcript: Transcript | None,
) -> None:
    """Learn what the open rows of the box at this depth must lose, and raise the whole stack's bounds."""
    learn(lemmas, rows, value, value < target, space.tiles[: depth + 1], call.work)
    for level in range(depth + 1):
        box = space.boxes[level]
        gain, taken = lemma_gain(lemmas, space.tiles[level], call.work)
        box.bound = max(box.bound, box.lost + gain)
        if transcript is not None:
            note_bound(transcript, box.node, box.lost + gain, taken, transcript.counts[CONFLICTS])
    if value >= target:
        space.boxes[depth].bound = call.cutoff
        if transcript is not None:
            slot, node = find_lemma(lemmas, rows), space.boxes[depth].node
            note_bound(transcript, node, call.cutoff, 1 << slot, transcript.counts[CONFLICTS])


@kernel(f"({GEOMETRY}, i4[::1], box[::1], {LEMMA_LIST}, call[::1], f4[::1])", box=BOX, call=CALL)
def explore(shared: tuple, members: Members, starts: Box, known: tuple, calls: Call, spare: Singles) -> tuple:
    """Search boxes, in which only `members` can be open, for points that lose less than the call's cutoff.

    Returns the boxes left over, their open rows, and the lemmas' slots and masks. The rest is in the call.
    The rows may lie in `spare`, which is scratch memory of any size.
    """
    geometry, call = Geometry(*shared), calls[0]
    call.work, call.best, call.handed_back, call.listed = len(known[1]), np.inf, 0, 0
    call.weight_scale = 1 / max(call.cutoff, 1e-300)
    space = new_workspace(geometry, len(members), call, spare)
    lemmas = new_lemmas(geometry, members, starts[0], LemmaList(*known), call.lemma_slots)
    found = space.left_over[:0], space.listed[:0], lemmas.slots, lemmas.masks
    for number in range(len(starts)):
        space.boxes[0] = starts[number]
        if call.cutoff < call.give_up:
            call.cutoff = 0.0
            return found
        if number and call.work > call.budget:
            space.boxes[0].kind = UNTOUCHED
            hand_back(space.boxes[0], members[:0], space, call)
            continue
        begin(geometry, members, space, lemmas, call)
        depth = int64(0)
        while True:  # with one call of `descend`, which is compiled into each place that calls it
            depth = descend(geometry, space, lemmas, call, depth, None)
            if depth < 0:
                break
            box, undecided = space.boxes[depth], space.buffer.ints[open_rows(space.tiles[depth])]
            rows, target = _rows_for_lemma(geometry, lemmas, undecided), lemma_target(call, box)
            budget = (call.budget if call.mode == BOUNDING else call.lemma_budget + call.budget) - call.work
            value, finished = 0.0, False
            if budget > 20 * len(rows) and call.tie > FINEST_TIE:
                z, weight = take_rows(geometry.z, geometry.weight, rows)
                relations = propose_relations(z, geometry.unit.shape[1])
                # Among themselves, some rows of a wide table can have a higher rank than all of them have.
                if len(relations[0]) <= geometry.unit.shape[1]:
                    inner = bounding_geometry(z, weight, relations, False)
                    starts_within = faces(len(relations[0]), len(z))
                    nested = bounding_call(call, target, budget)
                    explore(inner, every_row(len(z)), starts_within, no_lemmas(), nested, spare[:0])
                    value, _, work = outcome(nested)
                    call.work, finished = call.work + work + 2 * set_up_work(z), work <= budget
            if finished:
                apply_lemma(space, lemmas, call, rows, value, target, depth, None)
            else:
                box.kind = ON_FLAT
                hand_back(box, undecided, space, call)
                box.bound, call.budget = np.inf, min(call.budget, -call.work)
    if call.cutoff < call.give_up:
        call.cutoff = 0.0
    return space.left_over[: call.handed_back], space.listed[: call.listed], found[2], found[3]
