"""Rows that agree on the chosen columns form a cell. Any card on them calls a whole cell one thing."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices
from ..compiling.jit import subroutine
from .boxes import Boxes
from .merged_table import Table


class Cells(NamedTuple):
    """A column moves the rows that lack its commonest value to new cells, so some cells may be empty."""

    of_row: NDArray[np.uint32]
    ticks: Indices
    parent: NDArray[np.uint32]
    spare: Indices  # for each cell; 0 between uses
    made: Indices  # how many cells there are, after each number of columns


CELLS = "Tuple((u4[::1], i8[::1], u4[::1], i8[::1], i8[::1]))"


def one_cell(table: Table, size: int) -> Cells:
    rows = len(table.ticks)
    most = 1 + min(size * rows, len(table.rows))
    ticks = np.empty(most, np.int64)
    ticks[0] = table.ticks.sum()
    spare = np.empty(most, np.int64)
    spare[0] = 0
    return Cells(
        np.zeros(rows, np.uint32), ticks, np.empty(most, np.uint32), spare, np.ones(size + 1, np.int64)
    )


@subroutine
def divide(table: Table, cells: Cells, depth: int, place: int) -> int:
    """Add a column to the `depth` that are there. Returns the work."""
    count, child = cells.made[depth], cells.spare
    for run in range(table.first_run[place], table.first_run[place + 1]):
        first = count
        for row in table.rows[table.runs[run] : table.runs[run + 1]]:
            cell = cells.of_row[np.uint32(row)]
            if not child[cell]:
                child[cell], child[count], cells.parent[count], cells.ticks[count] = count, 0, cell, 0
                count += 1
            cells.of_row[np.uint32(row)] = child[cell]
            cells.ticks[np.uint64(child[cell])] += table.ticks[np.uint32(row)]
        for new in range(first, count):
            child[cells.parent[new]] = 0
            cells.ticks[cells.parent[new]] -= cells.ticks[new]
    cells.made[depth + 1] = count
    return 30 + 4 * count + 2 * (table.runs[table.first_run[place + 1]] - table.runs[table.first_run[place]])


@subroutine
def rejoin(table: Table, cells: Cells, depth: int, place: int) -> None:
    """Undo `divide`."""
    for row in table.rows[table.runs[table.first_run[place]] : table.runs[table.first_run[place + 1]]]:
        cells.of_row[np.uint32(row)] = cells.parent[cells.of_row[np.uint32(row)]]
    for new in range(cells.made[depth], cells.made[depth + 1]):
        cells.ticks[cells.parent[new]] += cells.ticks[new]


@subroutine
def cell_bound(cells: Cells, depth: int) -> int:
    """No card on these columns does better than to call just the cells that gain positive."""
    bound = 0
    for cell in range(cells.made[depth]):
        bound += min(cells.ticks[cell], 0)
    return bound


@subroutine
def superset_bound(table: Table, cell_of: np.ndarray, sums: Indices, place: int) -> int:
    """The cell bound of the chosen columns with all from this place on. It holds for any fewer too."""
    bound, rows, start = 0, len(table.ticks), 0
    for end in range(1, rows + 1):
        if end == rows or table.parted[end] >= place:
            for row in range(start, end):
                sums[cell_of[np.uint64(row)]] += table.ticks[np.uint64(row)]
            for row in range(start, end):
                cell = cell_of[np.uint64(row)]
                bound, sums[cell] = bound + min(sums[cell], 0), 0
            start = end
    return bound


@subroutine
def merge_rows(table: Table, cells: Cells, boxes: Boxes) -> int:
    """Give the boxes one row for each cell that has any. Returns how many."""
    size, count, seen = len(boxes.columns), 0, cells.spare
    for row in range(len(table.ticks)):
        cell = cells.of_row[row]
        if not seen[cell]:
            for j in range(size):
                boxes.values[j, count] = table.values[boxes.columns[j], row]
            boxes.ticks[count], seen[cell] = cells.ticks[cell], count + 1
            count += 1
    for figure in range(len(table.sums)):
        sums, own = boxes.sums[figure], table.sums[figure]
        for place in range(count):
            sums[place] = 0
        for row in range(len(own)):
            sums[np.uint64(seen[cells.of_row[row]] - 1)] += own[row]
    for cell in range(cells.made[size]):
        seen[cell] = 0
    return count
