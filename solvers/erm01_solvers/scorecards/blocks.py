"""One bound on all the cards of a yes/no table, from far fewer sets of columns than there are subsets.

Neighbouring places form blocks. A card's k columns lie in k - 1 blocks and at most one later place, and it
calls each cell of all those columns one thing. So the least of their cell bounds holds for every card.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices
from ..compiling.jit import kernel
from ..compiling.simd import WIDTH
from ..compiling.simd_ticks import at_bits, lesser, load, minus, plus, splat, store


class Blocks(NamedTuple):
    codes: NDArray[np.uint16]  # (blocks, rows); rows that agree on a block have the same
    ends: Indices  # the place after each block
    levels: int  # every code is below this


def blocks_of(of_place: NDArray[np.uint8], levels: int) -> Blocks:
    """Each is as long as that many codes allow."""
    codes, ends = [of_place[0].astype(np.uint16)], [1]
    for flag in of_place[1:]:
        finer = 2 * codes[-1] + flag
        if (present := np.bincount(finer) > 0).sum() <= levels:
            codes[-1] = (present.cumsum() - 1).astype(np.uint16)[finer]
            ends[-1] += 1
        else:
            codes.append(flag.astype(np.uint16))
            ends.append(ends[-1] + 1)
    return Blocks(np.array(codes), np.array(ends), levels)


@kernel("(u2[:, ::1], i8[::1], i8, u1[:, ::1], i8[::1], i8[:, ::1])")
def least_block_bound(
    codes: NDArray[np.uint16],
    ends: Indices,
    levels: int,
    of_row: NDArray[np.uint8],
    ticks: Indices,
    sets: Indices,
) -> int:
    """In ticks, over these sets of blocks, each in rising order, with each later place. Cells fit 16 bits."""
    (rows, vectors), cells, least = of_row.shape, 1, 0
    for _ in range(sets.shape[1]):
        cells *= levels
    cell_of, totals, lanes = np.empty(rows, np.uint16), np.empty(cells, np.int64), np.empty(WIDTH, np.int64)
    sums, nothing = np.empty(cells * vectors * WIDTH, np.int64), splat(0)
    for chosen in range(len(sets)):
        for row in range(rows):
            cell_of[row] = 0
        for j in range(sets.shape[1]):
            code = codes[sets[chosen, j]]
            for row in range(rows):
                cell_of[row] = cell_of[row] * np.uint16(levels) + code[row]
        first = min(ends[sets[chosen, sets.shape[1] - 1]] // WIDTH, vectors - 1)
        used = vectors - first
        for cell in range(cells):
            totals[cell] = 0
        for place in range(cells * used):
            store(sums, place, nothing)
        for row in range(rows):
            amount, at = ticks[row], cell_of[row] * used - first
            totals[cell_of[row]] += amount
            for v in range(first, vectors):
                store(sums, at + v, plus(load(sums, at + v), at_bits(amount, of_row[row, np.uint32(v)])))
        for v in range(used):
            bound = nothing
            for cell in range(cells):
                flagged = load(sums, cell * used + v)
                others = minus(splat(totals[cell]), flagged)
                bound = plus(bound, plus(lesser(flagged, nothing), lesser(others, nothing)))
            store(lanes, 0, bound)
            for lane in range(WIDTH):
                least = min(least, lanes[lane])
    return least
