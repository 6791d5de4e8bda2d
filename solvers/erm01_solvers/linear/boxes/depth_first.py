"""Depth-first search of a box of directions, for a counted amount of work."""

import numpy as np

from ...arrays import Floats
from ...compiling.jit import subroutine
from ...compiling.simd import WIDTH
from .examine import NEEDS_LEMMA, examine
from .lemmas import Lemmas, charge_lemmas, start_lemmas
from .records import (
    Box,
    Call,
    Geometry,
    Members,
    Tile,
)
from .tiles import (
    SLOPES,
    load_tile,
    narrow,
    open_rows,
    stride_for,
    summed_weight,
)
from .transcript import Transcript, node_of_part, stop_if_full
from .workspace import MOST_HANDED_BACK, Workspace, hand_back

FINEST_REACH = 2.0**-7  # of a tile: past it, the margin for float32 keeps too many rows open


@subroutine
def begin(geometry: Geometry, members: Members, space: Workspace, lemmas: Lemmas, call: Call) -> None:
    """Load the first box of the stack, which loses `lost` outside the members."""
    box, tile = space.boxes[0], space.tiles[0]
    tile.offset = tile.stride = stride_for(len(members))
    lost, wrong = load_tile(geometry, members, box, tile, space.buffer, call.weight_scale)
    start_lemmas(lemmas, tile)
    _settle(geometry.weight, space.buffer.ints[:lost], wrong, box, lemmas, tile, tile)
    call.work += 200 + (4 + geometry.unit.shape[1]) * len(members)


@subroutine
def descend(
    geometry: Geometry,
    space: Workspace,
    lemmas: Lemmas,
    call: Call,
    depth: int,
    transcript: Transcript | None,
) -> int:
    """Go on from the box at this depth. Returns -1 at the end, or the depth of a box that needs a lemma."""
    rank, buffer = geometry.unit.shape[1], space.buffer
    while depth >= 0 and call.cutoff >= call.give_up:
        box, tile = space.boxes[depth], space.tiles[depth]
        if box.bound < call.cutoff and not box.splits:
            kind = examine(geometry, space, lemmas, call, box, tile, transcript)
            if transcript is not None:
                stop_if_full(transcript, call)
            if kind == NEEDS_LEMMA:
                return depth
            box.kind = kind
        part = 0
        for other in range(len(box.parts)):
            part = other if box.parts[other] < box.parts[part] else part
        if box.splits:
            box.bound = max(box.bound, box.parts[part])
        if box.bound >= call.cutoff:
            depth -= 1
            continue
        offset, stride = tile.offset + (SLOPES + rank - 1) * tile.stride, stride_for(tile.count)
        full = depth + 1 == len(space.boxes) or offset + (SLOPES + rank) * stride > len(buffer.floats)
        if not box.splits or full or _should_stop(call, depth, tile.count):
            hand_back(box, buffer.ints[open_rows(tile)], space, call)
            depth -= 1
            continue
        depth += 1
        inner, own = space.boxes[depth], space.tiles[depth]
        own.offset, own.stride = offset, stride
        if transcript is not None:
            inner.node = node_of_part(transcript, box, part)
        if enter(box, tile, part, inner, rank) or tile.halvings >= call.tile_halvings:
            lost, wrong = load_tile(
                geometry, buffer.ints[open_rows(tile)], inner, own, buffer, call.weight_scale
            )
            call.work += (4 + rank) * tile.count
        else:
            lost, wrong = narrow(buffer.floats, box, tile, part, own, rank, call.weight_scale)
        _settle(geometry.weight, buffer.ints[:lost], wrong, inner, lemmas, tile, own)
        inner.stalled = box.stalled + box.splits if own.count == tile.count else 0
        call.work += 100 + (8 + rank) * tile.count // WIDTH
    return -1


@subroutine
def _should_stop(call: Call, depth: int, count: int) -> bool:
    """Past the budget, finish the deepest boxes: handing them back would cost more."""
    is_spent = call.work > call.budget and depth > 0 and (depth < 3 or call.work > 2 * call.budget)
    return (
        is_spent
        or (depth == 0 and call.work > call.budget + 40 * count)
        or call.handed_back >= MOST_HANDED_BACK
    )


@subroutine
def enter(box: Box, tile: Tile, part: int, inner: Box, rank: int) -> bool:
    """Make a part of the box. Returns whether it is too fine for the box's tile."""
    for k in range(rank):
        inner.centre[k], inner.half[k] = box.centre[k], box.half[k]
    fine = False
    for split in range(box.splits):
        axis = box.axes[split]
        inner.half[axis] /= 2
        inner.centre[axis] += inner.half[axis] if part >> split & 1 else -inner.half[axis]
        fine |= tile.reach[axis] < FINEST_REACH
    inner.bound, inner.lost, inner.face, inner.flat_size = box.bound, box.lost, box.face, box.flat_size
    inner.splits, box.parts[part] = 0, np.inf
    return fine


@subroutine
def _settle(
    weight: Floats, lost: Members, wrong: float, box: Box, lemmas: Lemmas, parent: Tile, tile: Tile
) -> None:
    box.lost += summed_weight(weight, lost)
    box.bound, box.centre_loss = max(box.bound, box.lost), box.lost + wrong
    if parent.live:
        charge_lemmas(lemmas, weight, lost, parent, tile)
    else:
        tile.live = 0
