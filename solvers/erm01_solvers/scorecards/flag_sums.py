"""The sums of `FlagCells`, as the walk divides them by one place after another.

The cells with a place's flag start from none of their rows, from all, or from those with the flag before.
A *move* then adds the rows that have the flag and are lacking, and takes away the others. The walk spends its
time on the last move, so each cell also keeps what every later move would add to its sums.
"""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices
from ..compiling.jit import subroutine
from ..compiling.simd import WIDTH
from ..compiling.simd_ticks import at_bits, load, minus, plus, splat, store
from .flag_cells import FlagCells
from .flag_table import FlagTable
from .merged_table import Table

# The last two start from the flag before, as the depth above has it, or as this one still holds it.
NO_ROWS, ALL_ROWS, AS_ABOVE, AS_HELD = 0, 1, 2, 3


@subroutine
def sum_moves(flags: FlagTable, cells: FlagCells, after: int) -> int:
    """Those of the cell of all rows, for the places after this one. Returns the work."""
    places, vectors, work = len(flags.of_place), flags.of_row.shape[1], 0
    for figure in range(len(cells.moves) if cells.moves.shape[1] else 0):
        moves = cells.moves[figure]
        for v in range((places + after + 1) * vectors, 2 * places * vectors):
            store(moves, v, splat(0))
        for row in range(len(flags.of_row)):
            work += _add_to_moves(flags, moves, 1, np.uint32(row), flags.amounts[figure, row], after)
    return work


@subroutine
def divide_sums(
    table: Table, flags: FlagTable, cells: FlagCells, places: Indices, depth: int, size: int
) -> int:
    """Divide by `places[depth]`, which is not the last. Returns the work."""
    place, count, (rows, vectors) = places[depth], 1 << depth, flags.of_row.shape
    first, work, has_moves = (place + 1) // WIDTH, 60, cells.moves.shape[1] > 0
    start, moved = _route(table, flags, cells, places, depth)
    is_summed = has_moves and depth + 2 == size and (start >= AS_ABOVE) == (flags.follows[place] == 1)
    own, cell_of = flags.of_place[place], cells.of_row[depth]
    for figure in range(len(cells.totals)):
        sums, amounts = cells.with_flag[figure], flags.amounts[figure]
        _start_flagged(sums, count, vectors, first, vectors, start)
        for cell in range(count, 2 * count if is_summed else count):
            at, move = (cell + 2 * count) * vectors, (cell * len(flags.of_place) + place) * vectors
            for v in range(first, vectors):
                store(sums, at + v, plus(load(sums, at + v), load(cells.moves[figure], move + v)))
        for i in range(0 if is_summed else len(moved)):
            row = np.uint32(moved[i])
            amount = amounts[row] if own[row] else -amounts[row]
            _add_row(flags, sums, (cell_of[row] + 3 * count) * vectors, first, row, amount)
        _find_unflagged(sums, count, vectors, first, vectors)
        work += ((0 if is_summed else len(moved)) + 4 * count) * (2 + vectors - first)
        if has_moves and depth + 2 < size:
            work += _divide_moves(flags, cells, figure, place, depth, start, moved)
    cells.held[depth], cells.held[depth + 1] = place, -1
    if depth + 2 < size:
        finer, bit = cells.of_row[depth + 1], np.uint8(count)
        for i in range(rows):
            finer[i] = cell_of[i] | own[i] * bit
        work += rows // 16
    return work


@subroutine
def _route(
    table: Table, flags: FlagTable, cells: FlagCells, places: Indices, depth: int
) -> tuple[int, NDArray[np.int32]]:
    """Where the flagged cells start from, and the rows that then move."""
    place = places[depth]
    start = ALL_ROWS if flags.commonest[place] else NO_ROWS
    moved = table.rows[table.runs[table.first_run[place]] : table.runs[table.first_run[place + 1]]]
    is_held, is_above = cells.held[depth] == place - 1, depth > 0 and places[depth - 1] == place - 1
    if flags.follows[place] and (is_held or is_above):
        start = AS_HELD if is_held else AS_ABOVE
        moved = flags.changes[flags.starts[place] : flags.starts[place + 1]]
    return start, moved


@subroutine
def _divide_moves(
    flags: FlagTable,
    cells: FlagCells,
    figure: int,
    place: int,
    depth: int,
    start: int,
    moved: NDArray[np.int32],
) -> int:
    places, count, vectors = len(flags.of_place), 1 << depth, flags.of_row.shape[1]
    moves, amounts, work = cells.moves[figure], flags.amounts[figure], 0
    for later in range(place + 1, places):
        first, end = later * vectors + (later + 1) // WIDTH, (later + 1) * vectors
        _start_flagged(moves, count, places * vectors, first, end, start)
    for i in range(len(moved)):
        row = np.uint32(moved[i])
        amount = amounts[row] if flags.of_place[place, row] else -amounts[row]
        work += _add_to_moves(flags, moves, cells.of_row[depth, row] + 3 * count, row, amount, place)
    for later in range(place + 1, places):
        first, end = later * vectors + (later + 1) // WIDTH, (later + 1) * vectors
        _find_unflagged(moves, count, places * vectors, first, end)
        work += 2 * count * (2 + end - first)
    return work


@subroutine
def _add_to_moves(
    flags: FlagTable, moves: Indices, cell: int, row: np.uint32, amount: int, after: int
) -> int:
    vectors, work = flags.of_row.shape[1], 6
    for i in range(flags.first_mover[row], flags.first_mover[row + np.uint32(1)]):
        place, is_added = flags.movers[np.uint64(i)] >> 1, flags.movers[np.uint64(i)] & 1
        if place <= after:
            break
        at, first = (cell * len(flags.of_place) + place) * vectors, (place + 1) // WIDTH
        _add_row(flags, moves, at, first, row, amount * (2 * is_added - 1))
        work += 5 + vectors - first
    return work


@subroutine
def _add_row(flags: FlagTable, sums: Indices, at: int, first: int, row: np.uint32, amount: int) -> None:
    for v in range(first, flags.of_row.shape[1]):
        store(sums, at + v, plus(load(sums, at + v), at_bits(amount, flags.of_row[row, np.uint32(v)])))


@subroutine
def _start_flagged(sums: Indices, count: int, stride: int, first: int, end: int, start: int) -> None:
    """Each of the `count` cells of a depth has `stride` vectors, of which these are set."""
    for cell in range(count, count if start == AS_HELD else 2 * count):
        is_whole = start == ALL_ROWS or (start == AS_ABOVE and 2 * cell >= 3 * count)
        for v in range(first, end):
            own = load(sums, cell * stride + v) if is_whole else splat(0)
            store(sums, (cell + 2 * count) * stride + v, own)


@subroutine
def _find_unflagged(sums: Indices, count: int, stride: int, first: int, end: int) -> None:
    for cell in range(count, 2 * count):
        for v in range(first, end):
            rest = minus(load(sums, cell * stride + v), load(sums, (cell + 2 * count) * stride + v))
            store(sums, (cell + count) * stride + v, rest)
