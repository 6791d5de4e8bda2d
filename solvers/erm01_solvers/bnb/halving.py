"""A box's open rows, and how they pass to its halves.

A row that is negative all over a box is lost there, so the lost weight bounds the box. A row that is
positive all over it is safe. Only the rest stay open, and with them every row too close to call.
"""

import numpy as np

from ..arrays import Floats
from ..runtime.jit import subroutine
from .state import BOUND, CENTRE_LOSS, END, FIELDS, FREE, LOST, STALLED, START, Geometry, Members, OpenRows

FINEST = 2.0**-44  # centres of boxes this narrow are still exact floats, so the halves leave no crack
FLAT = 1e-6
SAMPLED_ROWS = 32


@subroutine
def load_open_rows(geometry: Geometry, members: Members, lost: float, box: Floats, rows: OpenRows) -> None:
    rank, count, wrong = geometry.unit.shape[1], 0, 0.0
    for row in members:
        value = geometry.slack[row] if len(geometry.slack) else 0.0
        radius = 0.0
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
def halve(geometry: Geometry, rows: OpenRows, stack: Floats, top: int, axis: int) -> int:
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
    copy(low, high)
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
def widest_axis(
    geometry: Geometry, rows: OpenRows, start: int, end: int, half: Floats, effect: Floats
) -> int:
    """The axis that moves the open rows most, or -1 where the box cannot be halved."""
    for k in range(len(half)):
        effect[k] = 0.0
    for t in range(start, end, (end - start) // SAMPLED_ROWS + 1):
        share = geometry.weight[rows.row[t]] / (rows.radius[t] + geometry.noise)
        for k in range(len(half)):
            effect[k] += abs(geometry.unit[rows.row[t], k]) * share
    axis, widest = -1, 0.0
    for k in range(len(half)):
        if half[k] > FINEST and effect[k] * half[k] > widest:
            axis, widest = k, effect[k] * half[k]
    return axis


@subroutine
def is_flat(geometry: Geometry, rows: OpenRows, start: int, end: int, basis: Floats) -> bool:
    """Whether the open rows nearly lie in a smaller space. Only the speed depends on the answer."""
    rank, found = geometry.unit.shape[1], 0
    for t in range(start, end):
        rest = basis[found]
        copy(geometry.unit[rows.row[t]], rest)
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
def copy(source: Floats, target: Floats) -> None:
    for k in range(len(source)):
        target[k] = source[k]
