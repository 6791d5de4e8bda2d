"""Depth-first search of one box of directions, for a counted amount of work."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..geometry.incumbent import TIE
from ..geometry.simplex import Simplex, new_simplex
from ..runtime.jit import kernel, subroutine
from .conflicts import ConflictBlock, new_block, packed_weight
from .halving import copy, halve, is_flat, load_open_rows, widest_axis
from .leaves import CLOSED, IMPROVED, LEAF_ROWS, TOO_FINE, Leaf, close_leaf, new_leaf
from .lines import line_bound
from .state import (
    BOUND,
    CENTRE_LOSS,
    END,
    FIELDS,
    FLAT_SIZE,
    FREE,
    GEOMETRY,
    KIND,
    LOST,
    ON_FLAT,
    OPEN,
    STALLED,
    START,
    STUCK,
    Geometry,
    Members,
    OpenRows,
)

DEEPEST = 400
MOST_HANDED_BACK = 200
SUCCESS_RATE = 0.75  # at which a search for conflicts only just pays


class Workspace(NamedTuple):
    stack: Floats
    rows: OpenRows
    block: ConflictBlock
    leaf: Leaf
    lp: Simplex
    scratch: Floats
    yields: Floats  # by size class: the share of the wrong open weight that conflicts tend to prove


def faces(rank: int, rows: int) -> Floats:
    """Every direction is a positive multiple of a point on a face of the cube [-1, 1]^rank."""
    boxes, axes = np.zeros((2 * rank, FIELDS + 2 * rank)), np.eye(rank)
    boxes[:, FIELDS : FIELDS + rank] = np.concatenate([axes, -axes])
    boxes[:, FIELDS + rank :] = np.concatenate([1 - axes, 1 - axes])
    boxes[:, FLAT_SIZE] = rows
    return boxes


def first_yields(rank: int) -> Floats:
    """With few axes, halving closes large boxes sooner than conflicts do."""
    sizes = 2 ** (np.arange(64) / 2)
    return np.where(sizes < (64 if rank < 5 else 1000 if rank == 5 else np.inf), 0.6, 0.0)


class Findings(NamedTuple):
    boxes: Floats  # left over
    listed: Members  # the open rows of those that are not OPEN, each from START to END
    point: Floats  # the best one


@kernel(f"({GEOMETRY}, i4[::1], f8, f8[::1], f8, i8, b1, f8[::1])")
def explore(
    shared: tuple,
    members: Members,
    lost: float,
    box: Floats,
    cutoff: float,
    budget: int,
    updates_cutoff: bool,
    yields: Floats,
) -> tuple[Floats, Members, Floats, float, int]:
    """Search `box`, which loses `lost` outside `members`, for points that lose less than `cutoff`.

    Returns the `Findings`, the best point's loss or inf, and the work done. A updates_cutoff search prunes by
    that loss, so its outcome stands only if the point recounts. Otherwise promising boxes come back STUCK.
    """
    geometry = Geometry(*shared)
    rank, size = geometry.unit.shape[1], 8 * len(members) + 20_000
    space = Workspace(
        np.empty((DEEPEST + 2, len(box))),
        OpenRows(np.empty(size, np.int32), np.empty(size), np.empty(size)),
        new_block(),
        new_leaf(rank, geometry.z.shape[1]),
        new_simplex(rank),
        np.empty((rank, rank)),
        yields,
    )
    left_over = np.empty((MOST_HANDED_BACK + DEEPEST + 2, len(box)))
    found = Findings(left_over, np.empty(len(members) + 20_000, np.int32), np.empty(rank))
    copy(box, space.stack[0])
    load_open_rows(geometry, members, lost, space.stack[0], space.rows)
    count, used, loss, work = _search(geometry, space, cutoff, budget, updates_cutoff, found)
    return left_over[:count], found.listed[:used], found.point, loss, work + 8 * len(members)


@kernel(f"({GEOMETRY}, i4[::1], f8, f8[::1])")
def narrowed(shared: tuple, members: Members, lost: float, box: Floats) -> tuple[Members, float]:
    """The members that are open in the box, and the weight lost all over it."""
    size = len(members)
    rows, own = OpenRows(np.empty(size, np.int32), np.empty(size), np.empty(size)), np.empty(len(box))
    copy(box, own)
    load_open_rows(Geometry(*shared), members, lost, own, rows)
    return rows.row[: int(own[END])], own[LOST]


@subroutine
def _search(
    geometry: Geometry, space: Workspace, cutoff: float, budget: int, updates_cutoff: bool, found: Findings
) -> tuple[int, int, float, int]:
    rank, rows = len(found.point), space.rows
    top, count, used, work, best = 0, 0, 0, 0, np.inf
    while top >= 0:
        box = space.stack[top]
        start, end, half = int(box[START]), int(box[END]), box[FIELDS + rank :]
        if updates_cutoff and box[CENTRE_LOSS] < cutoff:
            best, cutoff = box[CENTRE_LOSS], box[CENTRE_LOSS] * (1 - TIE)
            copy(box[FIELDS : FIELDS + rank], found.point)
        # Past the budget, finish the deepest boxes: handing them back would cost more.
        tired = work > budget and (top < 4 or work > 2 * budget)
        full = box[FREE] + end - start > len(rows.row) or used + end - start > len(found.listed)
        box[KIND] = OPEN
        if box[BOUND] < cutoff and not (tired or full or top >= DEEPEST or count >= MOST_HANDED_BACK):
            work += _raise_bound(geometry, space, box, cutoff)
            outcome = -1
            if box[BOUND] < cutoff and 0 < end - start <= LEAF_ROWS and box[STALLED] == 1:
                need = cutoff - box[LOST]
                outcome, loss, spent = close_leaf(
                    geometry, rows, start, end, half, need, space.leaf, space.lp
                )
                work += spent
                if outcome == IMPROVED and updates_cutoff:
                    best, cutoff = box[LOST] + loss, (box[LOST] + loss) * (1 - TIE)
                    for k in range(rank):
                        found.point[k] = box[FIELDS + k] + half[k] * space.lp.point[k]
                    continue
            if outcome == CLOSED:
                box[BOUND] = cutoff
            elif box[BOUND] < cutoff:
                axis = widest_axis(geometry, rows, start, end, half, space.scratch[0])
                too_fine = axis < 0 or outcome in (IMPROVED, TOO_FINE)
                box[KIND] = STUCK if too_fine else _kind_of_stall(geometry, space, box)
                if box[KIND] == OPEN:
                    top = halve(geometry, rows, space.stack, top, axis)
                    continue
        if box[BOUND] < cutoff:
            used = _hand_back(box, rows, found, count, used)
            count += 1
        top -= 1
    return count, used, best, work


@subroutine
def _raise_bound(geometry: Geometry, space: Workspace, box: Floats, cutoff: float) -> int:
    """Add what the open rows must lose, where that may close the box. Returns the work done."""
    start, end, half = int(box[START]), int(box[END]), box[FIELDS + geometry.unit.shape[1] :]
    need, wrong, work = cutoff - box[LOST], box[CENTRE_LOSS] - box[LOST], 150 + 5 * (end - start)
    if len(geometry.line):
        box[BOUND] = max(box[BOUND], box[LOST] + line_bound(geometry, space.rows, start, end))
        work += 3 * (end - start)
    size_class = int(2 * np.log2(end - start + 1.0))
    if box[BOUND] < cutoff and need <= space.yields[size_class] * wrong:
        packed, spent = packed_weight(geometry, space.rows, start, end, half, need, wrong, space.block)
        box[BOUND] = max(box[BOUND], box[LOST] + packed)
        work += spent
        if need > (space.yields[size_class] - 0.06) * wrong:
            space.yields[size_class] += 0.02 * ((packed >= need) - SUCCESS_RATE)
    return work


@subroutine
def _kind_of_stall(geometry: Geometry, space: Workspace, box: Floats) -> int:
    """OPEN while halving is still worth it. Rows that meet in a flat never close along it."""
    start, end, rank = int(box[START]), int(box[END]), geometry.unit.shape[1]
    if box[STALLED] < 3:
        return OPEN
    if end - start >= box[FLAT_SIZE]:
        return STUCK if box[STALLED] > 3 * rank + 6 else OPEN
    if box[STALLED] > 2 * rank or is_flat(geometry, space.rows, start, end, space.scratch):
        return ON_FLAT
    return OPEN


@subroutine
def _hand_back(box: Floats, rows: OpenRows, found: Findings, place: int, used: int) -> int:
    start, size = int(box[START]), int(box[END] - box[START]) * (box[KIND] != OPEN)
    for t in range(size):
        found.listed[used + t] = rows.row[start + t]
    box[START], box[END] = used, used + size
    copy(box, found.boxes[place])
    return used + size
