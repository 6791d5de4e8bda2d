"""A coarse copy of a tile in int16, for the lookahead. Every rounding is in the rows' favour.

A row is kept as the highest value that it takes in the box. A halving lowers that by a share
of one slope, which is rounded towards 0. Weights are rounded down, and any row may be left out.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import allocator, int64, subroutine
from ...compiling.simd import (
    WIDTH,
    Vector,
    bit_count,
    bits_below,
    load,
    permuted,
    set_bits_first,
    splat,
    store,
)
from ...compiling.simd_shorts import LANES, Shorts, aligned_shorts, store_floats
from ...tolerances import COARSE_MARGIN, COARSE_UNIT
from .records import MOST_SPLITS, Box, Members, Singles, Tile
from .tiles import RADIUS, ROW, SLOPES, VALUE, Buffer

MOST_ROWS, MOST_LEVELS, PARTS = 8192, 6, 1 << MOST_SPLITS
# A row that is further above 0 at the centre, as a share of its radius, is seldom lost within so few levels.
# This must stay below 0.9, so that no value is clipped.
KEPT_BELOW = 0.35
HEAVIEST = 32_767
# There is a run of numbers for each of these, for each free axis, and then for each field of each level.
ZEROS, WEIGHTS, HIGHEST, AXES = range(4)
LEVEL_FIELDS = MOST_SPLITS + 2


class Taken(NamedTuple):
    """The lemmas that count towards a bound. Their rows are left out, so that none counts twice."""

    masks: Indices  # each row's lemmas
    bits: int
    gain: float


class CoarseTile(NamedTuple):
    shorts: Shorts
    rows: Members
    row_floats: Singles  # the same memory
    lost: Singles  # (MOST_LEVELS, PARTS), flat: what each part of the box in hand at each level loses
    waiting: Indices  # for each level, the parts that are still open, as bits


@allocator
def new_coarse_tile(members: int, rank: int) -> CoarseTile:
    room = coarse_stride(min(members, MOST_ROWS))
    rows = np.empty(room, np.int32)
    return CoarseTile(
        aligned_shorts((AXES + rank + LEVEL_FIELDS * MOST_LEVELS) * room),
        rows,
        rows.view(np.float32),
        np.empty(MOST_LEVELS * PARTS, np.float32),
        np.empty(MOST_LEVELS, np.int64),
    )


@subroutine
def coarse_stride(count: int) -> int:
    return (count // LANES + 2) * LANES


@subroutine
def copy_rows(
    buffer: Buffer,
    weight: Floats,
    weight_scale: float,
    taken: Taken,
    box: Box,
    tile: Tile,
    rank: int,
    coarse: CoarseTile,
) -> int:
    """Returns how many rows it has kept. Those that fill their last vector weigh nothing."""
    floats, shorts, stride, count = buffer.floats, coarse.shorts, coarse_stride(tile.count), 0
    for at in range(tile.offset, tile.offset + tile.count, WIDTH):
        stretch = splat(COARSE_UNIT) / load(floats, at + RADIUS * tile.stride)
        value = load(floats, at + VALUE * tile.stride) * stretch
        kept = bits_below(value, splat(KEPT_BELOW * COARSE_UNIT))
        for lane in range(WIDTH if taken.bits else 0):
            row = np.uint32(buffer.ints[at + ROW * tile.stride + lane])
            kept &= ~(int64(taken.masks[row] & taken.bits != 0) << lane)
        order, highest = set_bits_first(kept), value + splat(COARSE_UNIT + COARSE_MARGIN)
        store_floats(shorts, HIGHEST * stride + count, permuted(highest, order))
        store(coarse.row_floats, count, permuted(load(floats, at + ROW * tile.stride), order))
        for k in range(rank - 1):
            reach = splat(tile.reach[k + (k >= box.face)])
            slopes = load(floats, at + (SLOPES + k) * tile.stride) * reach * stretch
            store_floats(shorts, (AXES + k) * stride + count, permuted(slopes, order))
        count += bit_count(kept)
    weights, zeros = shorts[WEIGHTS * stride :], shorts[ZEROS * stride :]
    for t in range(count):
        weights[t] = int64(min(weight[np.uint32(coarse.rows[t])] * weight_scale, HEAVIEST))
    for t in range(count, count + LANES, WIDTH):
        store_floats(weights, t, splat(0.0))
    for t in range(count + LANES):
        zeros[t] = 0
    return count


@subroutine
def note_parts(coarse: CoarseTile, level: int, lost: Vector, target: int) -> None:
    store(coarse.lost, level * PARTS, lost)
    coarse.waiting[level] = bits_below(lost, splat(target))
