"""The cell bound. Rows that agree on a subset's few-valued columns form a cell.

Within a cell those columns only shift the intercept. So every direction loses at least what each cell loses
under a rule of its own on the other columns.
"""

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Indices
from ...compiling.jit import allocator, int64, subroutine
from ...tolerances import ROUNDOFF
from ..boxes.records import Members
from .columns import MOSTLY_ONE_VALUE, Columns

Cells = NDArray[np.uint16]
MOST_CELLS = 1024
EXCESS = 1.1  # a small cell is cheap, so it is asked for more than its share of a bound


@subroutine
def assign_cells(table: Columns, subset: Indices, cell: Cells, dense: Indices) -> tuple[int, int]:
    """Returns how many cells there can be, and how many other columns it has put in `dense`."""
    cells, others = 1, 0
    for i in range(len(cell)):
        cell[i] = 0
    for column in subset:
        if 0 < table.levels[column] * cells <= MOST_CELLS:
            cells = _split(cell, cells, table.codes[column], table.levels[column])
        else:
            dense[others], others = column, others + 1
    return cells, others


@allocator
def rarest_first(table: Columns, subset: Indices) -> tuple[Indices, int]:
    """The few-valued columns, by how many rows differ from their median, and then the others; and how many.

    Small cells give away the least when they get rules of their own.
    """
    ranked, counts, few_valued = np.empty(len(subset), np.int64), np.empty(len(subset), np.int64), 0
    for end in range(len(subset)):
        column, count, place = subset[end], 0, end
        codes = table.codes[column]
        usual = codes[table.order[column, len(codes) // 2]]
        for code in codes:
            count += code != usual
        count = count if table.levels[column] > 0 else len(codes)
        while place and counts[place - 1] > count:
            ranked[place], counts[place], place = ranked[place - 1], counts[place - 1], place - 1
        ranked[place], counts[place], few_valued = column, count, few_valued + (table.levels[column] > 0)
    return ranked, few_valued


@subroutine
def split_at_modes(table: Columns, dense: Indices, cell: Cells, cells: int) -> tuple[int, int]:
    """Part the cells by whether a column has its dominant value, which saves the larger ones a dimension.

    Returns how many cells there can be, and how many columns parted them. Those now come first in `dense`.
    """
    parted = 0
    for place in range(len(dense)):
        column = dense[place]
        if table.levels[column] == MOSTLY_ONE_VALUE and 2 * cells <= MOST_CELLS:
            cells = _split(cell, cells, table.codes[column], int64(2))
            dense[place], dense[parted], parted = dense[parted], column, parted + 1
    return cells, parted


@subroutine
def varying_in_cell(table: Columns, dense: Indices, parted: int, row: int, varying: Indices) -> int:
    """Writes the columns that need not be constant in this row's cell, and returns their count."""
    count = 0
    for place in range(len(dense)):
        varying[count] = dense[place]
        count += place >= parted or table.codes[dense[place], row] != 0
    return count


@subroutine
def _split(cell: Cells, cells: int, codes: NDArray[np.uint8], levels: int) -> int:
    for i in range(len(cell)):
        cell[i] += np.uint16(cells) * codes[i]
    return cells * levels


@subroutine
def constant_bound(cost: Floats, cell: Cells, cells: int, total: float, sums: Floats) -> float:
    """With no other column, a cell loses its lighter side: half its weight, less half its net cost."""
    for c in range(4 * cells):
        sums[c] = 0.0
    for i in range(len(cell)):  # four sums a cell, so that an addition need not wait for the one before
        sums[np.uint64(4 * cell[i] + (i & 3))] += cost[i]
    net = 0.0
    for c in range(cells):
        net += abs(sums[4 * c] + sums[4 * c + 1] + sums[4 * c + 2] + sums[4 * c + 3])
    return (total - net) / 2 - _rounding(cost, cells, total)


@subroutine
def sweep_bound(table: Columns, column: int, cell: Cells, cells: int, total: float, sums: Floats) -> float:
    """With one other column, each cell has its own threshold on it, but all face the same way."""
    values, cost = table.values[column], table.cost
    for c in range(4 * cells):  # for each cell: the running cost, its least and greatest, and the last value
        sums[c] = 0.0
    for row in table.order[column]:
        i = np.uint32(row)
        at = np.uint64(4 * cell[i])
        below = sums[at] if values[i] != sums[at + np.uint64(3)] else 0.0
        sums[at + np.uint64(1)] = min(sums[at + np.uint64(1)], below)
        sums[at + np.uint64(2)] = max(sums[at + np.uint64(2)], below)
        sums[at], sums[at + np.uint64(3)] = sums[at] + cost[i], values[i]
    net, positive_below, positive_above = 0.0, 0.0, 0.0
    for c in range(cells):
        net += sums[4 * c]
        positive_below += min(sums[4 * c + 1], sums[4 * c])
        positive_above += sums[4 * c] - max(sums[4 * c + 2], sums[4 * c])
    sign = table.signs[column]
    least = min(positive_below if sign <= 0 else np.inf, positive_above if sign >= 0 else np.inf)
    return (total - net) / 2 + least - 3 * _rounding(cost, cells, total)


@subroutine
def _rounding(cost: Floats, cells: int, total: float) -> float:
    """Each sum has at most a term for every row and cell, and their sizes add up to the total weight."""
    return (len(cost) + cells + 8) * ROUNDOFF * total


@allocator
def rows_by_cell(cell: Cells, cells: int) -> tuple[Indices, Members]:
    """Cell c holds `rows[starts[c]:starts[c + 1]]`."""
    starts, rows = np.empty(cells + 2, np.int64), np.empty(len(cell), np.int32)
    for c in range(cells + 2):
        starts[c] = 0
    for i in range(len(cell)):
        starts[cell[i] + 2] += 1
    for c in range(cells):
        starts[c + 2] += starts[c + 1]
    for i in range(len(cell)):
        rows[starts[cell[i] + 1]] = i
        starts[cell[i] + 1] += 1
    return starts, rows
