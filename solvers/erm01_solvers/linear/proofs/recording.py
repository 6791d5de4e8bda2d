"""The box kernel with a transcript. It pauses for each lemma, which is proved and written outside it."""

from typing import Any

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import int64, kernel
from ..boxes.depth_first import begin, descend, enter
from ..boxes.explore import apply_lemma, lemma_target
from ..boxes.lemmas import LEMMA_LIST, SLOT, LemmaList, Lemmas, find_lemma, new_lemmas
from ..boxes.records import (
    BOX,
    CALL,
    GEOMETRY,
    OPEN,
    TILE,
    UNTOUCHED,
    Box,
    Call,
    Geometry,
    Members,
    Singles,
    Tile,
)
from ..boxes.tiles import open_rows
from ..boxes.transcript import LEARNT, NODE, NODES, TRANSCRIPT, Transcript, new_node, node_of_part
from ..boxes.workspace import Workspace, hand_back, new_workspace

WANTS_LEMMA = UNTOUCHED + 1  # a kind of box
START, DEPTH, LEARNT_SLOT = range(3)
RECORDS: dict[str, Any] = {"box": BOX, "call": CALL, "tile": TILE, "slot": SLOT, "node": NODE}


@kernel(f"({GEOMETRY}, i4[::1], box[::1], {LEMMA_LIST}, i8)", **RECORDS)
def take_lemmas(shared: tuple, members: Members, starts: Box, known: tuple, capacity: int) -> tuple:
    return new_lemmas(Geometry(*shared), members, starts[0], LemmaList(*known), capacity)[:]


@kernel(
    f"({GEOMETRY}, i4[::1], box[::1], Tuple((slot[::1], i8[::1])), call[::1], "
    f"Tuple((box[::1], tile[::1], box[::1], f4[::1])), {TRANSCRIPT}, i8[::1], f8)",
    **RECORDS,
)
def record(
    shared: tuple,
    members: Members,
    starts: Box,
    held: tuple,
    calls: Call,
    memory: tuple[Box, Tile, Box, Singles],
    written: tuple,
    progress: Indices,
    value: float,
) -> tuple[Members, float]:
    """Search as `explore` does. Returns rows that need a lemma, and its target; call again with its value.

    A value below 0 hands their box back. At the end the depth in `progress` is -1, and the rows are the
    open ones of the boxes handed back.
    """
    geometry, lemmas, call, transcript = Geometry(*shared), Lemmas(*held), calls[0], Transcript(*written)
    fresh, depth = new_workspace(geometry, len(members), call, memory[3]), progress[DEPTH]
    space = Workspace(
        memory[0],
        memory[1],
        fresh.buffer,
        fresh.block,
        fresh.coarse,
        fresh.leaf,
        fresh.lp,
        fresh.scratch,
        memory[2],
        fresh.listed,
    )
    if depth < 0:
        for _ in range(len(starts)):
            new_node(transcript)
    else:
        box, rows = space.boxes[depth], space.buffer.ints[open_rows(space.tiles[depth])]
        if value < 0:
            box.kind = WANTS_LEMMA
            hand_back(box, rows, space, call)
            box.bound, call.budget = np.inf, min(call.budget, -call.work)
        else:
            transcript.counts[LEARNT] += 1
            apply_lemma(space, lemmas, call, rows, value, lemma_target(call, box), depth, transcript)
            progress[LEARNT_SLOT] = find_lemma(lemmas, rows)
    while depth >= 0 or progress[START] < len(starts):
        if depth < 0:
            number, progress[START] = progress[START], progress[START] + 1
            space.boxes[0] = starts[number]
            space.boxes[0].node = number
            if number and call.work > call.budget:
                space.boxes[0].kind = UNTOUCHED
                hand_back(space.boxes[0], members[:0], space, call)
                continue
            begin(geometry, members, space, lemmas, call)
            if space.tiles[0].count < len(members) < len(geometry.weight):  # some of its parent's have closed
                space.boxes[0].stalled = 0
        depth = progress[DEPTH] = descend(geometry, space, lemmas, call, max(depth, int64(0)), transcript)
        if depth >= 0:
            return space.buffer.ints[open_rows(space.tiles[depth])], lemma_target(call, space.boxes[depth])
    return space.listed[: call.listed], 0.0


@kernel(f"({TRANSCRIPT}, i8, box[::1], tile[::1], i8, f8)", **RECORDS)
def flatten(written: tuple, roots: int, left_over: Box, tiles: Tile, rank: int, cutoff: float) -> tuple:
    """The tree that the final cutoff needs, as a proof has it.

    Returns its codes, level by level; the nodes of its bounded leaves, depth first, and their numbers;
    and the boxes of the other leaves, in the order of their numbers.
    """
    transcript = Transcript(*written)
    nodes, size = transcript.nodes, transcript.counts[NODES]
    waiting, boxes, count = np.empty(size, np.int32), np.empty(8 * len(left_over), BOX), 0
    for node in range(size):
        waiting[node] = -1
    for place in range(len(left_over)):
        box = left_over[place]
        if box.kind != OPEN and box.bound < cutoff:
            boxes[count] = box
            boxes[count].bound, waiting[box.node], count = box.lost, count, count + 1
        for part in range(1 << box.splits if box.kind == OPEN else 0):
            if box.parts[part] < cutoff:
                boxes[count] = box
                inner, bound = boxes[count], box.parts[part]
                enter(box, tiles[0], int64(part), inner, rank)
                inner.bound, inner.stalled = bound, box.stalled + box.splits
                waiting[node_of_part(transcript, box, int64(part))], count = count, count + 1
    queue, numbers, codes = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32)
    deferred, number, end, count = np.empty(count, BOX), 0, roots, 0
    for root in range(roots):
        queue[root] = root
    while number < end:
        own = nodes[queue[number]]
        if own.bound >= cutoff:
            own.code, waiting[queue[number]] = 0, -1
        if own.code:
            queue[end], queue[end + 1], end = own.child, own.child + 1, end + 2
        elif waiting[queue[number]] >= 0:
            deferred[count] = boxes[waiting[queue[number]]]
            count += 1
        numbers[queue[number]], codes[number], number = number, own.code, number + 1
    leaves, numbered, top, found = np.empty(end, np.int32), np.empty(end, np.int32), roots, 0
    for root in range(roots):
        queue[root] = root
    while top:
        node, top = queue[top - 1], top - 1
        if nodes[node].code:
            queue[top], queue[top + 1], top = nodes[node].child, nodes[node].child + 1, top + 2
        elif waiting[node] < 0:
            leaves[found], numbered[found], found = node, numbers[node], found + 1
    return codes[:end], leaves[:found], numbered[:found], deferred[:count]


@kernel(f"({TRANSCRIPT}, i4[::1], i8[::1], f8[::1], f8)", **RECORDS)
def conflicts_of(written: tuple, leaves: Members, names: Indices, length: Floats, cap: float) -> tuple:
    """The leaves' `Conflicts`, on the checker's rows; and their least multiplier above 0."""
    transcript = Transcript(*written)
    counts, conflicts, members, least = np.empty(len(leaves), np.int64), 0, 0, 1.0
    for place in range(len(leaves)):
        node = transcript.nodes[leaves[place]]
        counts[place] = node.last - node.first
        conflicts += counts[place]
        members += transcript.starts[node.last] - transcript.starts[node.first]
    shares, sizes = np.empty(conflicts, np.int64), np.empty(conflicts, np.int64)
    rows, multipliers, conflicts, members = np.empty(members, np.int64), np.empty(members), 0, 0
    for leaf in leaves:
        node = transcript.nodes[leaf]
        for conflict in range(node.first, node.last):
            first, largest = members, 1e-300
            for place in range(transcript.starts[conflict], transcript.starts[conflict + 1]):
                row = transcript.rows[place]
                rows[members], multipliers[members] = names[row], transcript.multipliers[place] / length[row]
                largest, members = max(largest, multipliers[members]), members + 1
            for place in range(first, members):
                value = multipliers[place] / largest
                # Only a leaf's branches hold circuits. Other conflicts keep 25 bits, which compress better.
                multipliers[place] = (
                    value if node.bound == np.inf else 268435457.0 * value - (268435457.0 * value - value)
                )
                least = min(least, multipliers[place] if value else 1.0)
            shares[conflicts], sizes[conflicts] = min(transcript.shares[conflict], cap), members - first
            conflicts += 1
    return counts, shares, sizes, rows, multipliers, least
