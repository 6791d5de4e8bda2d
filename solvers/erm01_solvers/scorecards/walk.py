"""A walk through the subsets of one size, in the order of their columns' places."""

import numpy as np

from ..arrays import Indices
from ..compiling.jit import allocator, int64, kernel, subroutine
from .aim import Aim, dearest
from .boxes import BOXES, Boxes, open_boxes, search_boxes
from .cards import grains
from .cells import CELLS, Cells, cell_bound, divide, merge_rows, rejoin, superset_bound
from .merged_table import TABLE, Table
from .required import place_range
from .swept_cells import MOST_OTHERS, SUM_ROWS, lone_wide_place, swept_bound


@kernel(f"({TABLE}, {CELLS}, {BOXES}, i8[::1], i8[::1], i8, i8[::1], i8)")
def walk(
    shared: tuple,
    own_cells: tuple,
    own_boxes: tuple,
    places: Indices,
    bounds: Indices,
    fixed: int,
    best: Indices,
    budget: int,
) -> tuple[int, int, int]:
    table, cells, boxes = Table(*shared), Cells(*own_cells), Boxes(*own_boxes)
    return walk_subsets(table, cells, boxes, places, bounds, fixed, best, budget, None)


@allocator
def walk_subsets(
    table: Table,
    cells: Cells,
    boxes: Boxes,
    places: Indices,
    bounds: Indices,
    fixed: int,
    best: Indices,
    budget: int,
    aim: Aim | None,
) -> tuple[int, int, int]:
    """Search the subsets that start with `places[:fixed]`, and go on at `places[fixed]` or later.

    Where all the places are fixed, search the first of the boxes. Returns the depth reached, the number of
    boxes left, and the work. For each depth from `fixed` up to that one, what is left of the walk starts
    with `places[:depth]`, goes on after `places[depth]`, and costs at least `bounds[depth]`.
    """
    size, rows = len(boxes.columns), len(table.ticks)
    depth, height, work = int64(0), 0, 0
    cell_of, sums = np.empty(rows, np.uint8), np.empty((SUM_ROWS, 1 << MOST_OTHERS), np.int64)
    if fixed < size:
        places[fixed] -= 1
    while True:
        if depth == size:
            bound = max(bounds[size], grains(cell_bound(cells, size), table.offset, table.shift))
            limit, wide = dearest(best, aim, size, size), lone_wide_place(table, places, size)
            if bound <= limit and wide >= 0 and fixed < size:
                swept = swept_bound(table, places, size, wide, cell_of, sums)
                bound, work = max(bound, grains(swept, table.offset, table.shift)), work + 100 + 6 * rows
            if bound <= limit:
                open_boxes(table, boxes, places, fixed < size)
                merged = merge_rows(table, cells, boxes)
                height, spent = search_boxes(table, boxes, merged, bound, best, max(budget - work, 0), aim)
                work += spent + rows * (1 + len(table.sums)) + merged * size
        elif depth < fixed or _advance(
            table, cells, places, bounds, depth, size, dearest(best, aim, size, size)
        ):
            spent = divide(table, cells, depth, places[depth]) + (3 * rows if depth < size - 1 else 0)
            depth += 1
            if depth > fixed:
                work, places[depth], bounds[depth] = work + spent, places[depth - 1], bounds[depth - 1]
            continue
        depth -= 1
        if depth < fixed or height or work > budget:
            break
        rejoin(table, cells, depth, places[depth])
    return depth, height, work


@subroutine
def _advance(
    table: Table, cells: Cells, places: Indices, bounds: Indices, depth: int, size: int, limit: int
) -> bool:
    """To the next place at this depth. False if no subset from there on can win."""
    first, end = place_range(table, places, depth, size)
    places[depth] = max(places[depth] + 1, first)
    if places[depth] >= end:
        return False
    if depth < size - 1:
        bound = grains(
            superset_bound(table, cells.of_row, cells.spare, places[depth]), table.offset, table.shift
        )
        bounds[depth] = max(bounds[depth], bound)
    return bounds[depth] <= limit
