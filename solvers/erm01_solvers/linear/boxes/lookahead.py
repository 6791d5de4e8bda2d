"""Close a box's parts by halving them many times more, on a coarse copy of its open rows.

Most boxes lie within a few levels of the end of a search. Here they need no tile of their own, and one
instruction serves 32 rows. Each level makes three halvings, along the same axes for all of its boxes.
"""

import math

import numpy as np

from ...arrays import Floats
from ...compiling.jit import int64, subroutine
from ...compiling.simd import Vector, lowest_bit
from ...compiling.simd_shorts import (
    LANES,
    Shorts,
    eight_totals,
    half,
    load,
    minus,
    plus,
    splat,
    store,
    where_below,
)
from .coarse_tiles import (
    AXES,
    HIGHEST,
    LEVEL_FIELDS,
    PARTS,
    WEIGHTS,
    CoarseTile,
    Taken,
    coarse_stride,
    copy_rows,
    note_parts,
)
from .records import MOST_SPLITS, Box, Call, Tile
from .tiles import Buffer, next_axis

# A level's first fields are its steps: by how much a row's highest value in the upper half exceeds that in
# the lower. Then come its fall from a box to part 0, and its highest value in part 0 of the box in hand.
FALL, FIRST_PART = MOST_SPLITS, MOST_SPLITS + 1


@subroutine
def look_ahead(
    buffer: Buffer,
    weight: Floats,
    taken: Taken,
    box: Box,
    tile: Tile,
    effect: Floats,
    coarse: CoarseTile,
    call: Call,
) -> bool:
    """Raise the bounds of the box's parts, and return whether all are closed.

    `effect` is as `choose_splits` left it, and is used up.
    """
    known = box.lost + taken.gain
    rank, stride, need = len(effect), coarse_stride(tile.count), call.cutoff - known
    # A power of two keeps whole weights exact, so that a part which only ties with the incumbent closes.
    scale = math.ldexp(1.0, min(15 - math.frexp(need * 1.001)[1], 1000))
    size = copy_rows(buffer, weight, scale, taken, box, tile, rank, coarse)
    target = int64(math.ceil(need * scale))
    shorts, first, step = coarse.shorts, (AXES + rank - 1) * stride, LEVEL_FIELDS * stride
    _lay_level(shorts, box, box.axes[0], box.axes[1], box.axes[2], first, stride, size)
    note_parts(
        coarse,
        int64(0),
        _lost_in_parts(shorts, HIGHEST * stride, int64(0), int64(0), first, stride, size),
        target,
    )
    for part in range(PARTS):
        box.parts[part] = max(box.parts[part], known + np.float64(coarse.lost[part]) / scale)
        coarse.waiting[0] &= ~(int64(box.parts[part] >= call.cutoff) << part)
    level, top, laid, passes, closes_all = 0, 0, 1, 1, True
    while level or coarse.waiting[0]:
        if not coarse.waiting[level]:
            level -= 1
            if not level:
                box.parts[top] = call.cutoff
        elif level + 1 == call.lookahead_levels:
            level, closes_all = 0, False  # the part at the top stays open
        else:
            part, above = _take_hardest(coarse, level), first + level * step
            top, level, at = top if level else part, level + 1, above + step
            if level == laid:
                _lay_level(
                    shorts, box, next_axis(effect), next_axis(effect), next_axis(effect), at, stride, size
                )
                laid += 1
            lost = _lost_in_parts(shorts, above + FIRST_PART * stride, above, part, at, stride, size)
            note_parts(coarse, level, lost, target)
            passes += 1
    call.work += 150 + 2 * tile.count + (passes + laid) * (25 + size // 6)
    return closes_all


@subroutine
def _take_hardest(coarse: CoarseTile, level: int) -> int:
    """Where the lookahead will fail, it should do so before it has spent much."""
    chosen, least, rest = 0, np.float32(np.inf), coarse.waiting[level]
    while rest:
        part, rest = lowest_bit(rest), rest & rest - 1
        lost = coarse.lost[np.uint64(level * PARTS + part)]
        chosen, least = part if lost < least else chosen, min(lost, least)
    coarse.waiting[level] &= ~(1 << chosen)
    return chosen


@subroutine
def _lay_level(shorts: Shorts, box: Box, a: int, b: int, c: int, at: int, stride: int, size: int) -> None:
    """Write the steps and the fall of a level that halves these axes, and halve their slopes for the next."""
    zero = splat(0)
    for j in range(0, size, LANES):
        fall, place = zero, at + j
        for axis in (a, b, c):
            slopes = (AXES + axis - (axis > box.face)) * stride + j
            step = load(shorts, slopes)
            store(shorts, slopes, half(step))
            store(shorts, place, step)
            fall, place = plus(fall, where_below(step, zero, zero, step)), place + stride
        store(shorts, at + FALL * stride + j, fall)


@subroutine
def _lost_in_parts(
    shorts: Shorts, start: int, above: int, part: int, at: int, stride: int, size: int
) -> Vector:
    """The weight that each of a box's eight parts loses, by the level at `at`.

    The box is this `part` of a parent whose level is at `above`, and whose part 0 has its values at `start`.
    """
    up_a, up_b = above * (part & 1), (above + stride) * (part >> 1 & 1)  # or 0, where the ZEROS lie
    up_c, zero = (above + 2 * stride) * (part >> 2), splat(0)
    l0 = l1 = l2 = l3 = l4 = l5 = l6 = l7 = zero
    for j in range(0, size, LANES):
        highest = plus(plus(load(shorts, start + j), load(shorts, up_a + j)), load(shorts, up_b + j))
        v0 = minus(plus(highest, load(shorts, up_c + j)), load(shorts, at + FALL * stride + j))
        store(shorts, at + FIRST_PART * stride + j, v0)
        b, against_c = load(shorts, at + stride + j), minus(zero, load(shorts, at + 2 * stride + j))
        v1, v2, weight = plus(v0, load(shorts, at + j)), plus(v0, b), load(shorts, WEIGHTS * stride + j)
        v3 = plus(v1, b)
        l0, l4 = _add_below(l0, weight, v0, zero), _add_below(l4, weight, v0, against_c)
        l1, l5 = _add_below(l1, weight, v1, zero), _add_below(l5, weight, v1, against_c)
        l2, l6 = _add_below(l2, weight, v2, zero), _add_below(l6, weight, v2, against_c)
        l3, l7 = _add_below(l3, weight, v3, zero), _add_below(l7, weight, v3, against_c)
    return eight_totals(l0, l1, l2, l3, l4, l5, l6, l7)


@subroutine
def _add_below(total: Vector, weight: Vector, value: Vector, limit: Vector) -> Vector:
    """The total is unsigned. Where it overflows, which takes very heavy rows, it only comes out too low."""
    return plus(total, where_below(value, limit, weight, splat(0)))
