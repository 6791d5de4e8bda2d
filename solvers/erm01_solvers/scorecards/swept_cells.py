"""A bound for the subsets in which just one column has more than two values.

Within a cell of the other columns, a card is a threshold on that one, facing the same way in every cell.
"""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices
from ..compiling.jit import subroutine
from .cards import NEVER
from .merged_table import Table

MOST_OTHERS = 7
# For each cell: its ticks; then, from either end, a running sum, the least that it was, and the most.
TOTAL, FROM_LOW, FROM_HIGH, SUM_ROWS = 0, 1, 4, 7


@subroutine
def lone_wide_place(table: Table, places: Indices, size: int) -> int:
    """-1 unless the bound applies."""
    lone, count = -1, 0
    for depth in range(size):
        if table.first_run[places[depth] + 1] - table.first_run[places[depth]] > 1:
            lone, count = places[depth], count + 1
    return lone if count == 1 and 1 < size <= MOST_OTHERS + 1 else -1


@subroutine
def swept_bound(
    table: Table, places: Indices, size: int, wide: int, cell_of: NDArray[np.uint8], sums: Indices
) -> int:
    """In ticks. `cell_of` and `sums` are room to work in."""
    cells = 1
    for row in range(len(cell_of)):
        cell_of[row] = 0
    for depth in range(size):
        if places[depth] != wide:
            first, end = table.first_run[places[depth]], table.first_run[places[depth] + 1]
            for row in table.rows[table.runs[first] : table.runs[end]]:
                cell_of[np.uint32(row)] += cells
            cells *= 2
    for figure in range(SUM_ROWS):
        for cell in range(cells):
            sums[figure, cell] = 0
    for row in range(len(cell_of)):
        sums[TOTAL, cell_of[row]] += table.ticks[row]
    # The runs leave out the commonest value, so they are swept towards it from both ends.
    column, first, end = table.order[wide], table.first_run[wide], table.first_run[wide + 1]
    while first < end and table.values[column, table.rows[table.runs[first]]] < table.commonest[column]:
        _add_run(table, first, cell_of, sums, FROM_LOW)
        first += 1
    for run in range(end - 1, first - 1, -1):
        _add_run(table, run, cell_of, sums, FROM_HIGH)
    rising, falling = 0, 0
    for cell in range(cells):
        rising += min(sums[FROM_HIGH + 1, cell], sums[TOTAL, cell] - sums[FROM_LOW + 2, cell])
        falling += min(sums[FROM_LOW + 1, cell], sums[TOTAL, cell] - sums[FROM_HIGH + 2, cell])
    return min(rising if table.most[column] else NEVER, falling if table.least[column] else NEVER)


@subroutine
def _add_run(table: Table, run: int, cell_of: NDArray[np.uint8], sums: Indices, side: int) -> None:
    rows = table.rows[table.runs[run] : table.runs[run + 1]]
    for row in rows:
        sums[side, cell_of[np.uint32(row)]] += table.ticks[np.uint32(row)]
    for row in rows:
        cell = cell_of[np.uint32(row)]
        sums[side + 1, cell] = min(sums[side + 1, cell], sums[side, cell])
        sums[side + 2, cell] = max(sums[side + 2, cell], sums[side, cell])
