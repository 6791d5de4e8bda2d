"""The walk of `walk.py` on yes/no columns. It bounds all the choices of the last column at once."""

from ..arrays import Indices
from ..compiling.jit import allocator, int64, kernel, subroutine
from .aim import Aim, dearest
from .boxes import BOXES, Boxes, open_boxes, search_boxes
from .cards import NEVER, grains
from .cells import superset_bound
from .flag_cells import FLAG_CELLS, FlagCells, bound_last_places, divide_totals, one_way_bounds
from .flag_sums import divide_sums, sum_moves
from .flag_table import FLAG_TABLE, FlagTable
from .merged_table import TABLE, Table
from .required import place_range

SUPERSET_SLOTS = 4  # a superset's bound takes a pass over the rows, so it must stand for many subsets


@kernel(f"({TABLE}, {FLAG_TABLE}, {FLAG_CELLS}, {BOXES}, i8[::1], i8[::1], i8, i8[::1], i8)")
def flag_walk(
    table: tuple,
    flags: tuple,
    cells: tuple,
    boxes: tuple,
    places: Indices,
    bounds: Indices,
    fixed: int,
    best: Indices,
    budget: int,
) -> tuple[int, int, int]:
    return walk_flags(
        Table(*table),
        FlagTable(*flags),
        FlagCells(*cells),
        Boxes(*boxes),
        places,
        bounds,
        fixed,
        best,
        budget,
        None,
    )


@allocator
def walk_flags(
    table: Table,
    flags: FlagTable,
    cells: FlagCells,
    boxes: Boxes,
    places: Indices,
    bounds: Indices,
    fixed: int,
    best: Indices,
    budget: int,
    aim: Aim | None,
) -> tuple[int, int, int]:
    """Takes and returns what `walk_subsets` does."""
    size, depth, height, work = len(boxes.columns), int64(0), 0, 0
    if fixed < size:
        places[fixed] -= 1
    setting_up = sum_moves(flags, cells, places[0])
    if size == 1:
        bound_last_places(cells, depth, depth)
    while True:
        limit = dearest(best, aim, size, size)
        if depth == size:
            open_boxes(table, boxes, places, fixed < size)
            bound = max(bounds[size], _narrow_signs(table, cells, boxes, places, limit))
            work += 40 + (size << size) // 2
            merged = _fill(table, cells, boxes, places) if bound <= limit else 0
            if merged > 1:
                height, spent = search_boxes(table, boxes, merged, bound, best, max(budget - work, 0), aim)
                work += spent + merged * size
        elif depth < fixed or _advance(table, cells, places, bounds, depth, size, limit):
            divide_totals(flags, cells, depth, places[depth])
            spent = divide_sums(table, flags, cells, places, depth, size) if depth < size - 1 else 0
            spent += 3 * len(table.ticks) if size - depth >= SUPERSET_SLOTS else 0
            depth += 1
            if depth == size - 1:
                bound_last_places(cells, depth, places[depth - 1] + 1)
            if depth > fixed:
                work, places[depth], bounds[depth] = work + spent, places[depth - 1], bounds[depth - 1]
            else:
                setting_up += spent
            continue
        depth -= 1
        if depth < fixed or height or work > budget:
            break
    return depth, height, work + setting_up


@subroutine
def _advance(
    table: Table, cells: FlagCells, places: Indices, bounds: Indices, depth: int, size: int, limit: int
) -> bool:
    """To the next place at this depth; at the last, to one whose cells may win. False if there is none."""
    first, end = place_range(table, places, depth, size)
    place = max(places[depth] + 1, first)
    if depth == size - 1:
        while place < end and grains(cells.last_bounds[place], table.offset, table.shift) > limit:
            place += 1
    elif size - depth >= SUPERSET_SLOTS and place < end:
        bound = superset_bound(table, cells.of_row[depth], cells.spare, place)
        bounds[depth] = max(bounds[depth], grains(bound, table.offset, table.shift))
    places[depth] = place
    return place < end and bounds[depth] <= limit


@subroutine
def _narrow_signs(table: Table, cells: FlagCells, boxes: Boxes, places: Indices, limit: int) -> int:
    """Take from the first box each sign of a column that costs more than `limit`. Returns the box's bound."""
    size, bound = len(boxes.columns), -NEVER
    for depth in range(size):
        j = _position(boxes, table.order[places[depth]])
        rising, falling = one_way_bounds(cells, depth, size)
        rising = grains(rising, table.offset, table.shift) if boxes.most[0, j] > 0 else NEVER
        falling = grains(falling, table.offset, table.shift) if boxes.least[0, j] < 0 else NEVER
        bound = max(bound, min(rising, falling))
        if bound > limit:
            break
        if rising > limit:
            boxes.most[0, j] = min(boxes.most[0, j], -1)
        if falling > limit:
            boxes.least[0, j] = max(boxes.least[0, j], 1)
    return bound


@subroutine
def _position(boxes: Boxes, column: int) -> int:
    j = 0
    while boxes.columns[j] != column:
        j += 1
    return j


@subroutine
def _fill(table: Table, cells: FlagCells, boxes: Boxes, places: Indices) -> int:
    """Give the boxes one row for each cell whose class matters. Returns how many."""
    size, count = len(boxes.columns), 0
    for cell in range(1 << size, 2 << size):
        matters = False
        for figure in range(len(cells.totals)):
            matters |= cells.totals[figure, cell] != 0
        if matters:
            boxes.ticks[count], boxes.slots[count] = cells.totals[0, cell], cell
            for figure in range(len(boxes.sums)):
                boxes.sums[figure, count] = cells.totals[figure + 1, cell]
            count += 1
    for depth in range(size):
        j = _position(boxes, table.order[places[depth]])
        for row in range(count):
            boxes.values[j, row] = boxes.slots[row] >> depth & 1
    return count
