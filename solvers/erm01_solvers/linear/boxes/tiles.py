"""A box's open rows as float32 vectors, and how they pass to its parts.

A row that is negative all over a box is lost there, so the lost weight bounds the box. A row that is
positive all over it is safe. Only the rest stay open, and with them every row too close to call.

A tile holds one run of numbers for each field below, and then one for the slopes along each free axis.
Over the box, a row's value stays within `value +- radius`, where the radius includes all rounding.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...compiling.jit import subroutine
from ...compiling.simd import (
    WIDTH,
    Vector,
    bit_count,
    bits_below,
    load,
    magnitude,
    permuted,
    prefetch,
    set_bits_first,
    splat,
    store,
    total,
    where_below,
)
from ...tolerances import FINEST_BOX, SINGLE_ROUNDOFF, SUM_BLOCK, TILE_MARGIN
from .records import MOST_SPLITS, Box, Geometry, Members, Singles, Tile

VALUE, RADIUS, WEIGHT, ROW, SLOPES = range(5)
PADDING = 4.0  # the value of the rows that fill the last vector: they are safe, and weigh nothing
NEGLIGIBLE = 1e-15  # is stored as 0, since subnormal floats are slow; the margin covers it
SAMPLED_VECTORS = 12
CACHED_ROWS = 400  # with more, a tile and its part outgrow the fastest cache


class Buffer(NamedTuple):
    """The rows that were lost last, and then the tiles of the boxes on the stack."""

    floats: Singles
    ints: Members  # the same memory, for the rows' numbers
    values: Floats  # scratch, for as many rows as are gathered at once


@subroutine
def stride_for(count: int) -> int:
    return (count + 2 * WIDTH - 1) // WIDTH * WIDTH


@subroutine
def open_rows(tile: Tile) -> slice:
    """Where the rows' numbers lie in the buffer."""
    first = tile.offset + ROW * tile.stride
    return slice(first, first + tile.count)


@subroutine
def slope_field(box: Box, axis: int) -> int:
    return SLOPES + axis - (axis > box.face)


@subroutine
def value_at_centre(geometry: Geometry, box: Box, row: int) -> float:
    value = geometry.slack[row] if len(geometry.slack) else 0.0
    for k in range(geometry.unit.shape[1]):
        value += geometry.unit[row, k] * box.centre[k]
    return value


@subroutine
def load_tile(
    geometry: Geometry, members: Members, box: Box, tile: Tile, buffer: Buffer, weight_scale: float
) -> tuple[int, float]:
    """Keep the members that are open. Returns how many are lost, and the open weight wrong at the centre."""
    floats, stride, rank, zero = buffer.floats, tile.stride, geometry.unit.shape[1], splat(0.0)
    for first in range(0, len(members), len(buffer.values)):
        rows = members[first : first + len(buffer.values)]
        _gather(geometry, rows, box, tile.offset + first, stride, buffer, weight_scale)
    noise = min(geometry.noise, 1e10)  # which already keeps every row open
    tile.count = len(members)
    _pad(floats, tile, rank, PADDING * (noise + 1))
    place, lost, wrong, limit = tile.offset, 0, zero, splat(1 + TILE_MARGIN)
    for at in range(tile.offset, tile.offset + len(members), WIDTH):
        radius = splat(noise)
        for field in range(SLOPES, SLOPES + rank - 1):
            radius = radius + magnitude(load(floats, at + field * stride))
        shrink = splat(1.0) / radius
        value, weight = load(floats, at) * shrink, load(floats, at + WEIGHT * stride)
        wrong = wrong + _wrong_weight(value, limit, weight)
        order, kept, gone = _split_lost_from_open(
            floats, value, limit, weight, at + ROW * stride, place, stride, lost
        )
        for field in range(SLOPES, SLOPES + rank - 1):
            slopes = load(floats, at + field * stride) * shrink
            slopes = where_below(magnitude(slopes), splat(NEGLIGIBLE), zero, slopes)
            store(floats, place + field * stride, permuted(slopes, order))
        place, lost = place + kept, lost + gone
    tile.count, tile.halvings = place - tile.offset, 0
    for k in range(rank):
        tile.reach[k] = 1.0
    _pad(floats, tile, rank, np.float64(PADDING))
    return lost, total(wrong) / weight_scale


@subroutine
def _gather(
    geometry: Geometry, rows: Members, box: Box, at: int, stride: int, buffer: Buffer, weight_scale: float
) -> None:
    """Values are summed in float64, since they cancel. Their radii cannot."""
    unit, values, weights = geometry.unit, buffer.values, buffer.floats[at + WEIGHT * stride :]
    numbers, singles = buffer.ints[at + ROW * stride :], buffer.floats[at:]
    for t in range(len(rows)):
        weight = min(geometry.weight[np.uint32(rows[t])] * weight_scale, 2.0)
        values[t], weights[t], numbers[t] = 0.0, weight if weight > NEGLIGIBLE else 0.0, rows[t]
    for t in range(len(rows) if len(geometry.slack) else 0):
        values[t] = geometry.slack[rows[t]]
    for k in range(unit.shape[1]):
        centre, half = box.centre[k], box.half[k]
        slopes = buffer.floats[at + slope_field(box, k) * stride :]
        for t in range(len(rows) if centre else 0):  # most tiles are loaded for whole faces
            values[t] += unit[np.uint32(rows[t]), k] * centre
        for t in range(len(rows) if k != box.face else 0):
            slopes[t] = unit[np.uint32(rows[t]), k] * half
    for t in range(len(rows)):
        singles[t] = values[t]


@subroutine
def _wrong_weight(value: Vector, radius: Vector, weight: Vector) -> Vector:
    zero = splat(0.0)
    return where_below(magnitude(value), radius, where_below(value, zero, weight, zero), zero)


@subroutine
def _split_lost_from_open(
    floats: Singles,
    value: Vector,
    radius: Vector,
    weight: Vector,
    rows_at: int,
    place: int,
    stride: int,
    lost: int,
) -> tuple[Vector, int, int]:
    """Append the lost rows to their list and the open ones to a tile, but for their slopes.

    Returns the order for those, and the counts of open and of lost rows.
    """
    rows, staying = load(floats, rows_at), bits_below(magnitude(value), radius)
    losing, order = bits_below(value, splat(0.0)) & ~staying, set_bits_first(staying)
    store(floats, lost, permuted(rows, set_bits_first(losing)))
    store(floats, place + VALUE * stride, permuted(value, order))
    store(floats, place + RADIUS * stride, permuted(radius, order))
    store(floats, place + WEIGHT * stride, permuted(weight, order))
    store(floats, place + ROW * stride, permuted(rows, order))
    return order, bit_count(staying), bit_count(losing)


@subroutine
def _pad(floats: Singles, tile: Tile, rank: int, value: float) -> None:
    end, stride = tile.offset + tile.count, tile.stride
    store(floats, end + VALUE * stride, splat(value))
    store(floats, end + RADIUS * stride, splat(1.0))
    for field in range(WEIGHT, SLOPES + rank - 1):
        store(floats, end + field * stride, splat(0.0))


@subroutine
def _steps(box: Box, tile: Tile) -> tuple[int, int, int, float, float, float]:
    """For each halving, where its slopes lie and how far it moves the centre. Unused ones do not move it."""
    a, b, c = box.axes[0], box.axes[1], box.axes[2]
    return (
        slope_field(box, a) * tile.stride,
        slope_field(box, b) * tile.stride,
        slope_field(box, c) * tile.stride,
        tile.reach[a] * 0.5,
        tile.reach[b] * (0.25 if b == a else 0.5) * (box.splits > 1),
        tile.reach[c] * (0.5 if c == a else 1.0) * (0.25 if c == b else 0.5) * (box.splits > 2),
    )


@subroutine
def narrow(
    floats: Singles, box: Box, parent: Tile, part: int, tile: Tile, rank: int, weight_scale: float
) -> tuple[int, float]:
    """Pass a box's open rows to one of its parts. Returns the same as `load_tile`."""
    at_a, at_b, at_c, a, b, c = _steps(box, parent)
    step_a, step_b = splat(a if part & 1 else -a), splat(b if part & 2 else -b)
    step_c, zero = splat(c if part & 4 else -c), splat(0.0)
    wide, stride, place, lost, wrong = parent.stride, tile.stride, tile.offset, 0, zero
    is_large = parent.count > CACHED_ROWS
    for at in range(parent.offset, parent.offset + parent.count, WIDTH):
        along_a, along_b = load(floats, at + at_a) * step_a, load(floats, at + at_b) * step_b
        along_c = load(floats, at + at_c) * step_c
        value = load(floats, at) + along_a + along_b + along_c
        radius = load(floats, at + wide) - magnitude(along_a) - magnitude(along_b) - magnitude(along_c)
        weight = load(floats, at + WEIGHT * wide)
        wrong = wrong + _wrong_weight(value, radius, weight)
        order, kept, gone = _split_lost_from_open(
            floats, value, radius, weight, at + ROW * wide, place, stride, lost
        )
        for field in range(SLOPES + rank - 1 if is_large and at & WIDTH else 0):
            prefetch(floats, place + field * stride + 4 * WIDTH)
        for field in range(SLOPES, SLOPES + rank - 1):
            store(floats, place + field * stride, permuted(load(floats, at + field * wide), order))
        place, lost = place + kept, lost + gone
    tile.count, tile.halvings = place - tile.offset, parent.halvings + box.splits
    for k in range(rank):
        tile.reach[k] = parent.reach[k]
    for split in range(box.splits):
        tile.reach[box.axes[split]] /= 2
    _pad(floats, tile, rank, np.float64(PADDING))
    return lost, total(wrong) / weight_scale


@subroutine
def bound_parts(floats: Singles, box: Box, tile: Tile, weight_scale: float) -> None:
    """Bound all the parts in one pass, by the weight that each loses. Most need no tile of their own."""
    at_a, at_b, at_c, a, b, c = _steps(box, tile)
    step_a, step_b, step_c, zero = splat(a), splat(b), splat(c), splat(0.0)
    l0 = l1 = l2 = l3 = l4 = l5 = l6 = l7 = zero
    for at in range(tile.offset, tile.offset + tile.count, WIDTH):
        along_a, along_b = load(floats, at + at_a) * step_a, load(floats, at + at_b) * step_b
        along_c, weight = load(floats, at + at_c) * step_c, load(floats, at + WEIGHT * tile.stride)
        radius = load(floats, at + tile.stride) - magnitude(along_a) - magnitude(along_b) - magnitude(along_c)
        highest = load(floats, at) + radius
        low, high, against_c = highest - along_a, highest + along_a, zero - along_c
        v0, v1, v2, v3 = low - along_b, high - along_b, low + along_b, high + along_b
        l0, l4 = l0 + where_below(v0, along_c, weight, zero), l4 + where_below(v0, against_c, weight, zero)
        l1, l5 = l1 + where_below(v1, along_c, weight, zero), l5 + where_below(v1, against_c, weight, zero)
        l2, l6 = l2 + where_below(v2, along_c, weight, zero), l6 + where_below(v2, against_c, weight, zero)
        l3, l7 = l3 + where_below(v3, along_c, weight, zero), l7 + where_below(v3, against_c, weight, zero)
    factor = max(1 - (tile.count // WIDTH + 6) * SINGLE_ROUNDOFF, 0.0) / weight_scale
    sums = total(l0), total(l1), total(l2), total(l3), total(l4), total(l5), total(l6), total(l7)
    for part in range(len(sums)):
        box.parts[part] = box.lost + factor * sums[part] if part < 1 << box.splits else np.inf


@subroutine
def choose_splits(floats: Singles, box: Box, tile: Tile, wanted: int, need: float, effect: Floats) -> None:
    """Halve along the axes that move the open rows most. `splits` stays 0 where no axis can be halved.

    No row counts for more than the box still needs, or a very heavy one would take every halving.
    The lookahead goes on from the `effect` that is left along each axis.
    """
    most = splat(need)
    end, stride = tile.offset + tile.count, tile.stride
    step = (tile.count // (SAMPLED_VECTORS * WIDTH) + 1) * WIDTH
    for k in range(len(effect)):
        moved = splat(0.0)
        for at in range(tile.offset, end if k != box.face else 0, step):
            weight = load(floats, at + WEIGHT * stride)
            share = (where_below(weight, most, weight, most) + splat(1e-12)) / load(floats, at + stride)
            moved = moved + share * magnitude(load(floats, at + slope_field(box, k) * stride))
        effect[k] = total(moved) * tile.reach[k] if box.half[k] > FINEST_BOX else 0.0
    for split in range(len(box.axes)):
        box.axes[split] = next_axis(effect)
    box.splits = wanted if effect[box.axes[MOST_SPLITS - 1]] > 0 else 0


@subroutine
def next_axis(effect: Floats) -> int:
    """The one of most effect, which is then halved."""
    axis = 0
    for k in range(len(effect)):
        axis = k if effect[k] > effect[axis] else axis
    effect[axis] /= 2
    return axis


@subroutine
def summed_weight(weight: Floats, rows: Members) -> float:
    whole = 0.0
    for first in range(0, len(rows), SUM_BLOCK):
        block = 0.0
        for row in rows[first : first + SUM_BLOCK]:
            block += weight[np.uint32(row)]
        whole += block
    return whole
