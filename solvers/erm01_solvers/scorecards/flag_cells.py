"""The cells of some yes/no columns, each with its sums for all the later columns.

Bit d of a cell's number is its flag at depth d, and a bit above those marks the depth. So cell 1 has all the
rows, and at depth d a cell divides into `cell + 2**d`, without the flag, and `cell + 2 * 2**d`, with it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices
from ..compiling.jit import subroutine
from ..compiling.simd import WIDTH
from ..compiling.simd_ticks import lesser, load, minus, plus, splat, store
from .flag_table import MOST_MOVES, FlagTable


class FlagCells(NamedTuple):
    of_row: NDArray[np.uint8]  # (depths, rows), without the mark of the depth
    totals: Indices  # (figures, cells)
    with_flag: Indices  # (figures, cells * vectors * WIDTH), for the places after the cell's last
    moves: Indices  # (figures, cells * places * vectors * WIDTH), or empty; see `flag_sums`
    held: Indices  # at each depth, the place that it was last divided by, or -1
    last_bounds: Indices  # for each place, the cell bound with that as the last column
    spare: Indices  # for each cell; 0 between uses


FLAG_CELLS = "Tuple((u1[:, ::1], i8[:, ::1], i8[:, ::1], i8[:, ::1], i8[::1], i8[::1], i8[::1]))"


def all_rows(flags: FlagTable, size: int, free: int) -> FlagCells:
    """For subsets of which `free` places are still to be chosen."""
    (figures, width), cells = flags.with_flag.shape, 1 << size
    totals, with_flag = np.empty((figures, 2 * cells), np.int64), np.empty((figures, cells * width), np.int64)
    totals[:, 1], with_flag[:, width : 2 * width] = flags.amounts.sum(axis=1), flags.with_flag
    of_row, spare = np.zeros((size, len(flags.of_row)), np.uint8), np.zeros(cells, np.int64)
    length = cells // 2 * len(flags.of_place) * width
    moves = np.empty((figures, length if free >= 3 and figures * length <= MOST_MOVES else 0), np.int64)
    return FlagCells(of_row, totals, with_flag, moves, np.full(size, -1), np.empty(width, np.int64), spare)


@subroutine
def divide_totals(flags: FlagTable, cells: FlagCells, depth: int, place: int) -> None:
    count, width = 1 << depth, flags.with_flag.shape[1]
    for figure in range(len(cells.totals)):
        for cell in range(count, 2 * count):
            flagged = cells.with_flag[figure, cell * width + place]
            cells.totals[figure, cell + count] = cells.totals[figure, cell] - flagged
            cells.totals[figure, cell + 2 * count] = flagged


@subroutine
def bound_last_places(cells: FlagCells, depth: int, first: int) -> None:
    """The cell bound of these cells with one more column, for each place from `first` on."""
    sums, vectors, nothing = cells.with_flag[0], len(cells.last_bounds) // WIDTH, splat(0)
    for v in range(first // WIDTH, vectors):
        bound = nothing
        for cell in range(1 << depth, 2 << depth):
            flagged = load(sums, cell * vectors + v)
            others = minus(splat(cells.totals[0, cell]), flagged)
            bound = plus(bound, plus(lesser(flagged, nothing), lesser(others, nothing)))
        store(cells.last_bounds, v, bound)


@subroutine
def one_way_bounds(cells: FlagCells, depth: int, size: int) -> tuple[int, int]:
    """For the cards whose points at this depth are above 0, and for those where they are below.

    Of two cells that differ only in that flag, the one with fewer points is never the only positive.
    """
    ticks, count, bit, rising, falling = cells.totals[0], 1 << size, 1 << depth, 0, 0
    for pair in range(count // 2):
        cell = np.uint32(count + pair + (pair & -bit))
        without, flagged = ticks[cell], ticks[cell + np.uint32(bit)]
        alike = min(without + flagged, 0)
        rising, falling = rising + min(alike, flagged), falling + min(alike, without)
    return rising, falling
