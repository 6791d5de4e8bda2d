"""Depth-first search of a box of directions, for a counted amount of work."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..geometry.dense import add_multiple, copy, dot
from ..geometry.simplex import Simplex, new_simplex
from ..runtime.jit import allocator, int64, subroutine
from ..runtime.simd import WIDTH
from .conflicts import ConflictBlock, new_block, packed_weight
from .leaves import CLOSED, IMPROVED, TOO_FINE, Leaf, close_leaf, new_leaf
from .lemmas import Lemmas, charge_lemmas, find_lemma, lemma_gain, start_lemmas
from .state import (
    BOUNDING,
    BOX,
    FIXED,
    MOST_SPLITS,
    ON_FLAT,
    OPEN,
    STUCK,
    TILE,
    Box,
    Geometry,
    Members,
    Singles,
    Task,
    Tile,
)
from .tiles import (
    SLOPES,
    WEIGHT,
    Buffer,
    bound_parts,
    choose_splits,
    load_tile,
    narrow,
    open_rows,
    stride_for,
    summed_weight,
    value_at_centre,
)

# These decide only the speed.
MOST_HANDED_BACK = 100
SPARE_ROWS = 400_000  # in the stack of tiles, for rows that stay open for long
SUCCESS_RATE = 0.75  # at which a search for conflicts only just pays
SOON = 1.3  # how far beyond their usual yield conflicts are expected to close a box's halves
FLAT = 1e-6
FINEST_REACH = 2.0**-7  # of a tile: past it, the margin for float32 keeps too many rows open
NEEDS_LEMMA = -1


class Workspace(NamedTuple):
    boxes: Box  # the stack: each box is a part of the one before
    tiles: Tile
    buffer: Buffer
    block: ConflictBlock
    leaf: Leaf
    lp: Simplex
    scratch: Floats
    left_over: Box
    listed: Members  # the open rows of the boxes left over


def spare_size(rows: int, rank: int) -> int:
    """Enough for the tiles and lists of any task on so many rows."""
    return (SLOPES + rank + 7) * (3 * (rows + 2 * WIDTH) + SPARE_ROWS)


@allocator
def new_workspace(geometry: Geometry, members: int, task: Task, spare: Singles) -> Workspace:
    """Fresh pages are slow to touch, so the large arrays lie in `spare` where that has room."""
    rank, handing_back, stride = geometry.unit.shape[1], task.mode != BOUNDING, stride_for(members)
    rows = min(task.deepest * stride, 3 * stride + SPARE_ROWS)
    tiles, lists = stride + (SLOPES + rank) * rows, 6 * rows * handing_back
    floats = spare if len(spare) >= tiles + lists else np.empty(tiles + lists, np.float32)
    ints = floats.view(np.int32)
    return Workspace(
        np.empty(task.deepest, BOX),
        np.empty(task.deepest, TILE),
        Buffer(floats[:tiles], ints[:tiles], np.empty(256)),
        new_block(),
        new_leaf(rank, geometry.z.shape[1]),
        new_simplex(rank),
        np.empty((rank, rank)),
        np.empty((MOST_HANDED_BACK + task.deepest + 2 * rank) * handing_back, BOX),
        ints[tiles : tiles + lists],
    )


@subroutine
def begin(geometry: Geometry, members: Members, space: Workspace, lemmas: Lemmas, task: Task) -> None:
    """Load the first box of the stack, which loses `lost` outside the members."""
    box, tile = space.boxes[0], space.tiles[0]
    tile.offset = tile.stride = stride_for(len(members))
    lost, wrong = load_tile(geometry, members, box, tile, space.buffer, task.weight_scale)
    start_lemmas(lemmas, tile)
    _settle(geometry.weight, space.buffer.ints[:lost], wrong, box, lemmas, tile, tile)
    task.work += 200 + (4 + geometry.unit.shape[1]) * len(members)


@subroutine
def descend(geometry: Geometry, space: Workspace, lemmas: Lemmas, task: Task, depth: int) -> int:
    """Go on from the box at this depth. Returns -1 at the end, or the depth of a box that needs a lemma."""
    rank, buffer = geometry.unit.shape[1], space.buffer
    while depth >= 0 and task.cutoff >= task.give_up:
        box, tile = space.boxes[depth], space.tiles[depth]
        if box.bound < task.cutoff and not box.splits:
            kind = _examine(geometry, space, lemmas, task, box, tile)
            if kind == NEEDS_LEMMA:
                return depth
            box.kind = kind
        part = 0
        for other in range(len(box.parts)):
            part = other if box.parts[other] < box.parts[part] else part
        if box.splits:
            box.bound = max(box.bound, box.parts[part])
        if box.bound >= task.cutoff:
            depth -= 1
            continue
        offset, stride = tile.offset + (SLOPES + rank - 1) * tile.stride, stride_for(tile.count)
        full = depth + 1 == len(space.boxes) or offset + (SLOPES + rank) * stride > len(buffer.floats)
        if not box.splits or full or _should_stop(task, depth, tile.count):
            hand_back(box, buffer.ints[open_rows(tile)], space, task)
            depth -= 1
            continue
        depth += 1
        inner, own = space.boxes[depth], space.tiles[depth]
        own.offset, own.stride = offset, stride
        if _enter(box, tile, part, inner, rank) or tile.halvings >= task.tile_halvings:
            lost, wrong = load_tile(
                geometry, buffer.ints[open_rows(tile)], inner, own, buffer, task.weight_scale
            )
            task.work += (4 + rank) * tile.count
        else:
            lost, wrong = narrow(buffer.floats, box, tile, part, own, rank, task.weight_scale)
        _settle(geometry.weight, buffer.ints[:lost], wrong, inner, lemmas, tile, own)
        inner.stalled = box.stalled + box.splits if own.count == tile.count else 0
        task.work += 100 + (8 + rank) * tile.count // WIDTH
    return -1


@subroutine
def _should_stop(task: Task, depth: int, count: int) -> bool:
    """Past the budget, finish the deepest boxes: handing them back would cost more."""
    tired = task.work > task.budget and depth > 0 and (depth < 3 or task.work > 2 * task.budget)
    return (
        tired or (depth == 0 and task.work > task.budget + 40 * count) or task.handed_back >= MOST_HANDED_BACK
    )


@subroutine
def hand_back(box: Box, rows: Members, space: Workspace, task: Task) -> None:
    if task.mode == BOUNDING:
        task.cutoff = min(task.cutoff, box.bound)
        return
    box.start, box.end = task.listed, task.listed + len(rows)
    for t in range(len(rows)):
        space.listed[box.start + t] = rows[t]
    space.left_over[task.handed_back] = box
    task.handed_back, task.listed = task.handed_back + 1, box.end
    if 2 * task.listed > len(space.listed):
        task.budget = -(1 << 60)


@subroutine
def _enter(box: Box, tile: Tile, part: int, inner: Box, rank: int) -> bool:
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


@subroutine
def _examine(geometry: Geometry, space: Workspace, lemmas: Lemmas, task: Task, box: Box, tile: Tile) -> int:
    """Raise a new box's bound, and choose how to part it unless that is hopeless. Returns its kind."""
    rank, rows = geometry.unit.shape[1], space.buffer.ints[open_rows(tile)]
    if task.mode != FIXED and box.centre_loss - 1e-5 * (box.centre_loss - box.lost) < task.cutoff:
        _try_centre(geometry, rows, box, task)
    gain, taken = lemma_gain(lemmas, tile, task.work) if tile.live else (0.0, 0)
    box.bound = max(box.bound, box.lost + gain)
    # On a whole face, halving closes few rows at first, so there conflicts pay sooner.
    most_rows = task.conflict_rows[
        min(rank + (box.lost == 0 and not tile.halvings), len(task.conflict_rows) - 1)
    ]
    size_class = math.frexp(1.0 + tile.count * tile.count)[1] - 1 if tile.count <= most_rows else 0
    if box.bound < task.cutoff and size_class and task.yields[size_class]:
        _pack_conflicts(geometry, space, lemmas, task, box, tile, gain, taken, size_class)
    if box.bound >= task.cutoff:
        return OPEN
    kind = _handle_stall(geometry, space, lemmas, task, box, rows) if box.stalled else OPEN
    if kind != OPEN or box.bound >= task.cutoff:
        return kind
    # Conflicts are dear, so where they may soon close the parts, make few of those.
    soon = size_class and task.cutoff - box.lost < SOON * task.yields[size_class] * (
        box.centre_loss - box.lost
    )
    choose_splits(space.buffer.floats, box, tile, 1 if soon else MOST_SPLITS, space.scratch[0])
    if not box.splits:
        return STUCK
    bound_parts(space.buffer.floats, box, tile, task.weight_scale)
    task.work += 80 + tile.count
    return OPEN


@subroutine
def _try_centre(geometry: Geometry, rows: Members, box: Box, task: Task) -> None:
    loss = 0.0
    for row in rows:
        loss += geometry.weight[row] * (value_at_centre(geometry, box, int64(row)) <= geometry.noise)
    task.work += 5 * len(rows)
    if box.lost + loss < task.cutoff:
        task.best, task.cutoff = box.lost + loss, (box.lost + loss) * (1 - task.tie)
        for k in range(geometry.unit.shape[1]):
            task.point[k] = box.centre[k]


@subroutine
def _pack_conflicts(
    geometry: Geometry,
    space: Workspace,
    lemmas: Lemmas,
    task: Task,
    box: Box,
    tile: Tile,
    gain: float,
    taken: int,
    size_class: int,
) -> None:
    """Add what the open rows must lose, where that may close the box."""
    wrong, expected, floats = box.centre_loss - box.lost, task.yields[size_class], space.buffer.floats
    if task.cutoff - box.lost - gain > expected * wrong:
        return
    rows, covered = space.buffer.ints[open_rows(tile)], 0.0
    for t in range(tile.count if taken else 0):
        if lemmas.masks[rows[t]] & taken and floats[tile.offset + t] < 0:
            covered += floats[tile.offset + WEIGHT * tile.stride + t] / task.weight_scale
    if gain < expected * covered:  # conflicts would make more of the lemmas' rows
        gain, taken, covered = 0.0, 0, 0.0
    need, wrong = task.cutoff - box.lost - gain, wrong - covered
    if need <= expected * wrong:
        axes, weight = geometry.unit.shape[1] - 1, geometry.weight
        packed, work = packed_weight(
            space.buffer,
            box,
            tile,
            axes,
            weight,
            lemmas.masks,
            taken,
            need,
            wrong,
            space.block,
            task.block_rows,
        )
        box.bound = max(box.bound, box.lost + gain + packed)
        task.work += work
        if need > (expected - 0.06) * wrong:
            task.yields[size_class] += 0.02 * ((packed >= need) - SUCCESS_RATE)


@subroutine
def _handle_stall(
    geometry: Geometry, space: Workspace, lemmas: Lemmas, task: Task, box: Box, rows: Members
) -> int:
    """OPEN while halving is still worth it. Rows that meet in a flat never close along it."""
    rank, count = geometry.unit.shape[1], len(rows)
    persistent = box.stalled > 2 * rank
    fresh = (
        task.lemma_rows + rank < count < min(box.flat_size, len(geometry.weight))
        and box.stalled >= MOST_SPLITS
    )
    flat = count > task.lemma_rows + rank and (persistent or _is_flat(geometry.unit, rows, space.scratch))
    task.work += 2 * rank * count
    if 0 < count <= task.leaf_rows and box.stalled <= MOST_SPLITS and not flat:
        outcome = _search_leaf(geometry, space, task, box, rows)
        if outcome in (IMPROVED, TOO_FINE):
            return STUCK
    if fresh and flat and box.bound < task.cutoff:
        slot = find_lemma(lemmas, rows)
        if slot < 0 or not lemmas.slots[slot].settled:
            return NEEDS_LEMMA
    if count >= box.flat_size:
        return STUCK if box.stalled > 3 * rank + 6 else OPEN
    return ON_FLAT if persistent else OPEN


@subroutine
def _search_leaf(geometry: Geometry, space: Workspace, task: Task, box: Box, rows: Members) -> int:
    while True:
        outcome, loss, work = close_leaf(geometry, rows, box, task.cutoff - box.lost, space.leaf, space.lp)
        task.work += work
        if outcome == CLOSED:
            box.bound = task.cutoff
        if outcome != IMPROVED or task.mode == FIXED or not box.lost + loss < task.best:
            return outcome
        task.best, task.cutoff = box.lost + loss, (box.lost + loss) * (1 - task.tie)
        for k in range(geometry.unit.shape[1]):
            task.point[k] = box.centre[k] + box.half[k] * space.lp.point[k]


@subroutine
def _is_flat(unit: Floats, rows: Members, basis: Floats) -> bool:
    """Whether the rows nearly lie in a smaller space. Only the speed depends on the answer."""
    found = 0
    for row in rows:
        rest = basis[found]
        copy(unit[row], rest)
        for b in range(found):
            add_multiple(rest, -dot(rest, basis[b]), basis[b])
        size = math.sqrt(dot(rest, rest))
        if size > FLAT:
            add_multiple(rest, 1 / size - 1, rest)
            found += 1
            if found == len(basis):
                return False
    return True
