"""Choose the next row of a conflict. Only a proposal, so it works on a rough copy of the rows, in int16."""

from typing import NamedTuple

import numpy as np

from ...compiling.jit import allocator, int64, subroutine
from ...compiling.simd_shorts import (
    LANES,
    Shorts,
    aligned_shorts,
    load,
    minus,
    place_of_least,
    plus,
    quarter,
    splat,
    store,
    where_below,
)
from ..geometry.rows import MOST_AXES
from .records import Singles

BLOCK = 992  # the most rows that are searched together; a multiple of LANES
UNIT = 2048  # stands for 1
OUT_OF_REACH = 7.0  # an offset that no row has
DOUBT = 3  # units by which a conflict must seem complete, for the rounding


class RoughRows(NamedTuple):
    slopes: Shorts  # doubled; (MOST_AXES, BLOCK), flat
    offsets: Shorts
    bases: Shorts  # minus the sum of each row's slopes
    against: Shorts  # the mix, doubled and negated, with each entry in all lanes


@allocator
def new_rough_rows() -> RoughRows:
    own = aligned_shorts((MOST_AXES + 2) * BLOCK + MOST_AXES * LANES)
    return RoughRows(own[2 * BLOCK :], own[:BLOCK], own[BLOCK : 2 * BLOCK], own[(MOST_AXES + 2) * BLOCK :])


@subroutine
def in_units(value: float) -> int:
    return int64(min(value, OUT_OF_REACH) * UNIT) if value > -OUT_OF_REACH else 0


@subroutine
def best_partner(rows: RoughRows, mix: Singles, offset: np.float32, size: int, axes: int) -> int:
    """The least useful row that completes a conflict with the mix, or else the row that comes nearest.

    It takes |slope + mix| as 2 * max(slope, -mix) - slope + mix, to save an instruction.
    """
    shift = in_units(np.float64(offset)) + DOUBT
    for k in range(axes):
        own = in_units(np.float64(mix[k]))
        store(rows.against, k * LANES, splat(-2 * own))
        shift += own
    best, firsts, zero, complete = splat(1 << 14), splat(0), splat(0), splat(-8 * UNIT)
    for j in range(0, size, LANES):
        offsets = load(rows.offsets, j)
        highest = plus(plus(load(rows.bases, j), offsets), splat(shift))  # of the mix with that row
        for k in range(axes):
            against, slopes = load(rows.against, k * LANES), load(rows.slopes, k * BLOCK + j)
            highest = plus(highest, where_below(slopes, against, against, slopes))
        score = where_below(highest, zero, minus(complete, offsets), minus(highest, quarter(offsets)))
        best, firsts = where_below(score, best, score, best), where_below(score, best, splat(j), firsts)
    return place_of_least(best, firsts)
