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
from ..compiling.simd_ticks import at_bits, lesser, load, minus, plus, splat, store
from .flag_table import FlagTable
from .merged_table import Table


class FlagCells(NamedTuple):
    of_row: NDArray[np.uint8]  # (depths, rows), without the mark of the depth
    totals: Indices  # (figures, cells)
    with_flag: Indices  # (figures, cells * vectors * WIDTH), for the places after the cell's last
    held: Indices  # at each depth, the place that it was last divided by, or -1
    last_bounds: Indices  # for each place, the cell bound with that as the last column
    spare: Indices  # for each cell; 0 between uses


FLAG_CELLS = "Tuple((u1[:, ::1], i8[:, ::1], i8[:, ::1], i8[::1], i8[::1], i8[::1]))"


def all_rows(flags: FlagTable, size: int) -> FlagCells:
    (figures, width), cells = flags.with_flag.shape, 1 << size
    totals, with_flag = np.empty((figures, 2 * cells), np.int64), np.empty((figures, cells * width), np.int64)
    totals[:, 1], with_flag[:, width : 2 * width] = flags.amounts.sum(axis=1), flags.with_flag
    of_row, spare = np.zeros((size, len(flags.of_row)), np.uint8), np.zeros(cells, np.int64)
    return FlagCells(of_row, totals, with_flag, np.full(size, -1), np.empty(width, np.int64), spare)


@subroutine
def divide_totals(flags: FlagTable, cells: FlagCells, depth: int, place: int) -> None:
    count, width = 1 << depth, flags.with_flag.shape[1]
    for figure in range(len(cells.totals)):
        for cell in range(count, 2 * count):
            flagged = cells.with_flag[figure, cell * width + place]
            cells.totals[figure, cell + count] = cells.totals[figure, cell] - flagged
            cells.totals[figure, cell + 2 * count] = flagged


@subroutine
def divide_sums(
    table: Table, flags: FlagTable, cells: FlagCells, places: Indices, depth: int, size: int
) -> int:
    """Divide by `places[depth]`. Returns the work.

    The flagged cells start from those of the place before, where that is at hand and differs in few rows.
    """
    place, count, vectors = places[depth], 1 << depth, flags.of_row.shape[1]
    first, rows = (place + 1) // WIDTH, len(flags.of_row)
    is_held = flags.follows[place] and cells.held[depth] == place - 1
    is_above = flags.follows[place] and depth > 0 and places[depth - 1] == place - 1
    moved = table.rows[table.runs[table.first_run[place]] : table.runs[table.first_run[place + 1]]]
    if is_held or is_above:
        moved = flags.changes[flags.starts[place] : flags.starts[place + 1]]
    own, cell_of = flags.of_place[place], cells.of_row[depth]
    for figure in range(len(cells.totals)):
        sums, amounts = cells.with_flag[figure], flags.amounts[figure]
        for cell in range(count, count if is_held else 2 * count):
            is_whole = 2 * cell >= 3 * count if is_above else flags.commonest[place] == 1
            for v in range(first, vectors):
                start = load(sums, cell * vectors + v) if is_whole else splat(0)
                store(sums, (cell + 2 * count) * vectors + v, start)
        for i in range(len(moved)):
            row = np.uint32(moved[i])
            amount, at = amounts[row] if own[row] else -amounts[row], (cell_of[row] + 3 * count) * vectors
            for v in range(first, vectors):
                store(
                    sums, at + v, plus(load(sums, at + v), at_bits(amount, flags.of_row[row, np.uint32(v)]))
                )
        for cell in range(count, 2 * count):
            for v in range(first, vectors):
                rest = minus(load(sums, cell * vectors + v), load(sums, (cell + 2 * count) * vectors + v))
                store(sums, (cell + count) * vectors + v, rest)
    cells.held[depth], cells.held[depth + 1] = place, -1
    work = 60 + len(cells.totals) * (len(moved) + 4 * count) * (2 + vectors - first)
    if depth + 2 < size:
        finer, bit = cells.of_row[depth + 1], np.uint8(count)
        for i in range(rows):
            finer[i] = cell_of[i] | own[i] * bit
        work += rows // 16
    return work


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
