"""Depth-first search of one box of directions, for a counted amount of work.

A row that is negative all over a box is lost there, so the lost weight bounds the box. A row that is
positive all over it is safe. Only the rest, the open rows, pass to the two halves.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..jit import allocator, kernel, subroutine
from ..linear.incumbent import TIE
from ..linear.simplex import Simplex
from .conflicts import BLOCK, LONGEST, Table, packed_weight
from .lanes import WIDTH
from .leaves import CLOSED, IMPROVED, LEAF_ROWS, MOST_CONFLICTS, TOO_FINE, Leaf, close_leaf
from .state import GEOMETRY, Geometry, Members, OpenRows

DEEPEST = 400
MOST_HANDED_BACK = 200
FINEST = 2.0**-44  # centres of boxes this narrow are still exact floats
FLAT = 1e-6

# A box is one row of floats: these fields, its centre, and its half-widths.
BOUND, LOST, CENTRE_LOSS, KIND, FLAT_SIZE, START, END, FREE, STALLED, FIELDS = range(10)
OPEN, ON_FLAT, STUCK = range(3)


class Room(NamedTuple):
    stack: Floats
    rows: OpenRows
    table: Table
    leaf: Leaf
    lp: Simplex
    scratch: Floats


@kernel(f"({GEOMETRY}, i4[::1], f8, f8[::1], f8, i8, b1, f8[::1])")
def explore(
    shared: tuple, members: Members, lost: float, box: Floats, cutoff: float, budget: int, trusting: bool, P: Floats
) -> tuple[Floats, Members, float, Floats, int]:
    """Search `box` for points that lose less than `cutoff`. Outside `members`, it loses `lost`.

    Returns the boxes left over; the open rows of the ON_FLAT and STUCK ones, from START to END; the best
    point's loss, or inf, and the point; and the work done. A trusting search prunes by that loss, so its
    outcome stands only if the point recounts. Otherwise promising boxes come back STUCK.
    """
    geometry = Geometry(*shared)
    rank = geometry.unit.shape[1]
    room = _new_room(len(members), rank, geometry.z.shape[1])
    left_over = np.empty((MOST_HANDED_BACK + DEEPEST + 2, len(box)))
    listed, point = np.empty(len(members) + 20_000, np.int32), np.empty(rank)
    _copy(box, room.stack[0])
    _open_rows(geometry, members, lost, room.stack[0], room.rows)
    count, used, loss, work = _search(geometry, room, cutoff, budget, trusting, left_over, listed, point, P)
    return left_over[:count], listed[:used], loss, point, work + len(members)


@kernel(f"({GEOMETRY}, i4[::1], f8, f8[::1])")
def narrowed(shared: tuple, members: Members, lost: float, box: Floats) -> tuple[Members, float]:
    """The members that are open in the box, and the weight lost all over it."""
    size = len(members)
    rows, own = OpenRows(np.empty(size, np.int32), np.empty(size), np.empty(size)), np.empty(len(box))
    _copy(box, own)
    _open_rows(Geometry(*shared), members, lost, own, rows)
    return rows.row[: int(own[END])], own[LOST]


@allocator
def _new_room(members: int, rank: int, width: int) -> Room:
    size, singles, wide = 8 * members + 20_000, np.float32, rank + 1
    table = Table(
        np.empty(BLOCK * WIDTH, singles),
        np.empty(BLOCK * WIDTH + WIDTH, singles),
        np.empty(BLOCK + WIDTH, singles),
        np.empty(BLOCK),
        np.empty(BLOCK, np.int64),
        np.empty(BLOCK, np.int64),
        np.empty(LONGEST, np.int64),
        np.empty(WIDTH + LONGEST, singles),
        np.empty(WIDTH, singles),
    )
    leaf = Leaf(
        np.empty((LEAF_ROWS, rank)),
        np.empty(LEAF_ROWS),
        np.empty((LEAF_ROWS, width)),
        np.empty(LEAF_ROWS),
        np.empty(LEAF_ROWS),
        np.empty(LEAF_ROWS),
        np.empty(LEAF_ROWS, np.bool_),
        np.empty(wide, np.int64),
        np.empty(MOST_CONFLICTS, np.int64),
        np.empty((LEAF_ROWS * wide, 2), np.int64),
    )
    square, line = (wide, wide), wide
    lp = Simplex(np.empty(line, np.int64), np.empty(square), np.empty(line), np.empty(square), np.empty(line), np.empty(line), np.empty(line))
    rows = OpenRows(np.empty(size, np.int32), np.empty(size), np.empty(size))
    return Room(np.empty((DEEPEST + 2, FIELDS + 2 * rank)), rows, table, leaf, lp, np.empty((rank + 1, rank)))


@subroutine
def _search(
    geometry: Geometry, room: Room, cutoff: float, budget: int, trusting: bool, left_over: Floats, listed: Members, point: Floats, P: Floats
) -> tuple[int, int, float, int]:
    rank, rows = len(point), room.rows
    top, count, used, work, best, shallowest = 0, 0, 0, 0, np.inf, DEEPEST
    while top >= 0:
        box = room.stack[top]
        top -= 1
        start, end, half = int(box[START]), int(box[END]), box[FIELDS + rank :]
        if trusting and box[CENTRE_LOSS] < cutoff:
            best, cutoff = box[CENTRE_LOSS], box[CENTRE_LOSS] * (1 - TIE)
            _copy(box[FIELDS : FIELDS + rank], point)
        if box[BOUND] >= cutoff:
            continue
        # Past the budget, finish the deepest boxes: handing them back would cost more.
        tired = work > budget and (top < 3 or work > 2 * budget)
        full = top >= DEEPEST or box[FREE] + end - start > len(rows.row) or count >= MOST_HANDED_BACK
        kind = OPEN
        if not (tired or full or used + end - start > len(listed)):
            P[20] += 1
            P[21] += end - start
            work += 30 + 2 * (end - start)
            need, wrong = cutoff - box[LOST], box[CENTRE_LOSS] - box[LOST]
            if need <= P[11] * wrong and rank <= WIDTH and end - start < P[12]:
                packed, spent = packed_weight(geometry, rows, start, end, half, need, wrong, room.table, P)
                work += spent
                P[22] += 1
                box[BOUND] = max(box[BOUND], box[LOST] + packed)
                if packed >= need:
                    P[23] += 1
                    continue
            axis = _widest_axis(geometry, rows, start, end, half, room.scratch[0], P)
            if axis < 0:
                kind = STUCK
            elif end - start <= P[13] and box[STALLED] >= P[14]:
                P[24] += 1
                outcome, loss, spent = close_leaf(geometry, rows, start, end, half, need, room.leaf, room.lp)
                work += spent
                if outcome == CLOSED:
                    continue
                if outcome == IMPROVED and trusting:
                    best, cutoff = box[LOST] + loss, (box[LOST] + loss) * (1 - TIE)
                    for k in range(rank):
                        point[k] = box[FIELDS + k] + half[k] * room.lp.point[k]
                    top += 1
                    continue
                if outcome in (IMPROVED, TOO_FINE):
                    kind = STUCK
                box[STALLED] = 0
                P[25] += 1
            if kind == OPEN and box[STALLED] >= P[15] and end - start < box[FLAT_SIZE] and _is_flat(geometry, rows, start, end, room.scratch):
                kind = ON_FLAT
            if kind == OPEN and box[STALLED] > 8 * rank:
                kind = STUCK
            if kind == OPEN:
                top = _halve(geometry, rows, room.stack, top + 1, axis)
                continue
            P[26] += 1
        box[KIND] = kind
        if kind != OPEN:
            for t in range(start, end):
                listed[used + t - start] = rows.row[t]
            box[START], box[END] = used, used + end - start
            used += end - start
        _copy(box, left_over[count])
        count += 1
    return count, used, best, work


@subroutine
def _open_rows(geometry: Geometry, members: Members, lost: float, box: Floats, rows: OpenRows) -> None:
    rank, count, wrong = geometry.unit.shape[1], 0, 0.0
    for row in members:
        value, radius = 0.0, 0.0
        for k in range(rank):
            value += geometry.unit[row, k] * box[FIELDS + k]
            radius += abs(geometry.unit[row, k]) * box[FIELDS + rank + k]
        rows.row[count], rows.value[count], rows.radius[count] = row, value, radius
        is_open = abs(value) <= radius + geometry.noise
        weight = geometry.weight[row] * (value <= 0)
        lost += weight * (not is_open)
        wrong += weight * is_open
        count += is_open
    box[BOUND], box[LOST], box[CENTRE_LOSS] = max(box[BOUND], lost), lost, lost + wrong
    box[START], box[END], box[FREE] = 0, count, count


@subroutine
def _halve(geometry: Geometry, rows: OpenRows, stack: Floats, top: int, axis: int) -> int:
    """Replace the top box by its halves, the one with the better centre on top. Returns the new top."""
    low, high, rank = stack[top], stack[top + 1], geometry.unit.shape[1]
    start, end, free = np.uint64(low[START]), np.uint64(low[END]), np.uint64(low[FREE])
    step = low[FIELDS + rank + axis] / 2
    low_end, high_end, low_lost, high_lost, low_wrong, high_wrong = start, free, 0.0, 0.0, 0.0, 0.0
    for t in range(start, end):
        row = np.uint32(rows.row[t])
        shift, weight = geometry.unit[row, np.uint64(axis)] * step, geometry.weight[row]
        below, above, radius = rows.value[t] - shift, rows.value[t] + shift, rows.radius[t] - abs(shift)
        reach = radius + geometry.noise
        rows.row[low_end], rows.value[low_end], rows.radius[low_end] = row, below, radius
        rows.row[high_end], rows.value[high_end], rows.radius[high_end] = row, above, radius
        low_end += np.uint64(abs(below) <= reach)
        high_end += np.uint64(abs(above) <= reach)
        low_lost += weight * (below < -reach)
        high_lost += weight * (above < -reach)
        low_wrong += weight * (below <= 0)
        high_wrong += weight * (above <= 0)
    low[FIELDS + rank + axis] = step
    _copy(low, high)
    _settle(low, axis, -step, low_lost, low_wrong, float(start), float(low_end))
    _settle(high, axis, step, high_lost, high_wrong, float(free), float(high_end))
    low[FREE] = high[FREE] = high_end
    if low_wrong < high_wrong:
        for k in range(len(low)):
            low[k], high[k] = high[k], low[k]
    low[FREE] = max(low[END], stack[top - 1, FREE] if top else 0.0)
    return top + 1


@subroutine
def _settle(box: Floats, axis: int, step: float, lost: float, wrong: float, start: float, end: float) -> None:
    box[FIELDS + axis] += step
    box[CENTRE_LOSS] = box[LOST] + wrong
    box[LOST] += lost
    box[BOUND] = max(box[BOUND], box[LOST])
    box[STALLED] = box[STALLED] + 1 if end - start == box[END] - box[START] else 0
    box[START], box[END] = start, end


@subroutine
def _widest_axis(geometry: Geometry, rows: OpenRows, start: int, end: int, half: Floats, sway: Floats, P: Floats) -> int:
    """The axis that moves the open rows most, or -1 where the box cannot be halved."""
    for k in range(len(half)):
        sway[k] = 0.0
    for t in range(start, end, (end - start) // int(P[16]) + 1):
        share = geometry.weight[rows.row[t]] / (rows.radius[t] + geometry.noise)
        if P[17] == 1:
            share *= 1 - abs(rows.value[t]) / (rows.radius[t] + geometry.noise)
        if P[17] == 2:
            share *= 0.2 + (rows.value[t] < 0)
        for k in range(len(half)):
            sway[k] += abs(geometry.unit[rows.row[t], k]) * share
    axis, widest = -1, 0.0
    for k in range(len(half)):
        if half[k] > FINEST and sway[k] * half[k] > widest:
            axis, widest = k, sway[k] * half[k]
    return axis


@subroutine
def _is_flat(geometry: Geometry, rows: OpenRows, start: int, end: int, basis: Floats) -> bool:
    """Whether the open rows nearly lie in a smaller space. Only the speed depends on the answer."""
    rank, found = geometry.unit.shape[1], 0
    for t in range(start, end):
        rest = basis[found]
        _copy(geometry.unit[rows.row[t]], rest)
        for b in range(found):
            along = 0.0
            for k in range(rank):
                along += rest[k] * basis[b, k]
            for k in range(rank):
                rest[k] -= along * basis[b, k]
        size = 0.0
        for k in range(rank):
            size += rest[k] * rest[k]
        if size > FLAT * FLAT:
            for k in range(rank):
                rest[k] /= np.sqrt(size)
            found += 1
            if found == rank:
                return False
    return True


@subroutine
def _copy(source: Floats, target: Floats) -> None:
    for k in range(len(source)):
        target[k] = source[k]
