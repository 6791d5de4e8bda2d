"""Rule out many subsets in one compiled call. Few subsets need more."""

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import allocator, int64, kernel, subroutine
from ...tolerances import ROUNDOFF
from ..boxes.explore import every_row
from ..boxes.records import CALL, Call
from .bundles import FIRST, JOINED, LEFT_OVER, MOST_EXTRA, Bytes, Listed
from .cells import (
    EXCESS,
    MOST_CELLS,
    Cells,
    assign_cells,
    constant_bound,
    rarest_first,
    rows_by_cell,
    split_at_modes,
    sweep_bound,
    varying_in_cell,
)
from .columns import COLUMNS, Columns
from .short_search import search_bound

WORK, SETTLED = range(2)  # the rows of a tally, which has a column for each count of extra columns
CHEAP_AXES = 2  # a cell with so few is solved in full, which leaves less to ask of the others
GATHERING_WORK = 2000
THOROUGH_BUDGET = 6_000_000  # from which a search is likely to repay a better frame


@kernel(f"({COLUMNS}, f8, i4[:, ::1], u1[::1], i8, i8, call[::1], f8[:, ::1])", call=CALL)
def screen(
    shared: tuple,
    total: float,
    subsets: Listed,
    marks: Bytes,
    member_budget: int,
    budget: int,
    calls: Call,
    tally: Floats,
) -> tuple[int, bool]:
    """Bound the subsets in turn, each within the call's budget and all within `budget`.

    A bundle's superset goes first, within `member_budget` for each of its subsets. The call's cutoff falls to
    the least bound. Stops at a subset whose bound is below its `give_up`. Returns how many subsets it passed,
    and whether it stopped at one; the call's `best` is then finite if a point was seen to beat the cutoff.
    """
    table, call, size = Columns(*shared), calls[0], subsets.shape[1]
    cell, sums = np.empty(len(table.cost), np.uint16), np.empty(4 * MOST_CELLS)
    columns, dense = np.empty(size + MOST_EXTRA, np.int64), np.empty(size + MOST_EXTRA, np.int64)
    done, own_budget, call.work = 0, call.budget, 0
    thorough = min(member_budget, own_budget) >= THOROUGH_BUDGET
    while done < len(marks):
        if call.work > budget:
            return done, False
        end, before = done + 1, call.work
        while end < len(marks) and marks[end] == JOINED:
            end += 1
        extra = _unite(subsets[done:end], columns) - size
        call.budget = min(own_budget, member_budget * (end - done)) if extra else own_budget
        needed = call.cutoff if extra else call.give_up
        bound = _bound(
            table, total, columns[: size + extra], needed, extra > 0, thorough, cell, dense, sums, call
        )
        call.work += GATHERING_WORK * extra * extra
        if marks[done] == FIRST:
            tally[WORK, extra] += call.work - before
            tally[SETTLED, extra] += bound >= needed or not extra
        if bound >= needed:
            call.cutoff, done = min(call.cutoff, bound), end
        elif extra:
            for place in range(done, end):
                marks[place] = LEFT_OVER
        else:
            return done, True
    return done, False


@subroutine
def _unite(subsets: Listed, columns: Indices) -> int:
    """Writes all their columns, and returns how many there are."""
    count = 0
    for t in range(len(subsets)):
        for column in subsets[t]:
            place = 0
            while place < count and columns[place] != column:
                place += 1
            columns[place], count = column, max(count, place + 1)
    return count


@allocator
def _bound(
    table: Columns,
    total: float,
    columns: Indices,
    needed: float,
    is_superset: bool,
    thorough: bool,
    cell: Cells,
    dense: Indices,
    sums: Floats,
    call: Call,
) -> float:
    """By cells, and else by a search of all the rows. For a superset with cells, that seldom pays."""
    cells, others = assign_cells(table, columns, cell, dense)
    call.work += (1 + 2 * others) * len(cell) + 4 * cells
    bound = 0.0
    if others == 0:
        bound = constant_bound(table.cost, cell, cells, total, sums)
    elif others == 1:
        bound = sweep_bound(table, dense[0], cell, cells, total, sums)
    else:
        cells, parted = split_at_modes(table, dense[:others], cell, cells)
        bound = _cells_bound(table, dense[:others], parted, cell, cells, call) if cells > 1 else 0.0
    if bound < call.cutoff and others and not is_superset:
        bound = max(bound, _wider_cells_bound(table, columns, cell, dense, call))
    call.best = np.inf
    if bound < call.cutoff and not (is_superset and cells > 1):
        bound = max(
            bound, search_bound(table, columns, every_row(len(cell)), call.cutoff, needed, thorough, call)
        )
    return bound


@allocator
def _wider_cells_bound(table: Columns, columns: Indices, cell: Cells, dense: Indices, call: Call) -> float:
    """Part the rows by ever fewer columns. Each step gives a higher bound, and takes longer."""
    ranked, few_valued = rarest_first(table, columns)
    bound = 0.0
    for parting in range(few_valued - 1, 0, -1):
        cells, others = assign_cells(table, ranked[:parting], cell, dense)
        for column in ranked[parting:]:
            dense[others], others = column, others + 1
        call.work += (1 + 2 * others) * len(cell) + 4 * cells
        bound = max(bound, _cells_bound(table, dense[:others], int64(0), cell, cells, call))
        if bound >= call.cutoff:
            break
    return bound


@allocator
def _cells_bound(table: Columns, dense: Indices, parted: int, cell: Cells, cells: int, call: Call) -> float:
    """Solve the cheap cells, the heaviest first. Ask the others, the lightest first, for their shares."""
    starts, rows = rows_by_cell(cell, cells)
    stakes, turns, varying = np.empty(cells), np.empty(cells), np.empty(len(dense), np.int64)
    waiting, bound = 0.0, 0.0
    for c in range(cells):
        own, positive, negative = rows[starts[c] : starts[c + 1]], 0.0, 0.0
        for row in own:
            cost = table.cost[np.uint32(row)]
            positive, negative = positive - min(cost, 0.0), negative + max(cost, 0.0)
        stake = min(positive, negative)  # what it loses under a constant rule
        axes = varying_in_cell(table, dense, parted, own[0], varying) if stake else 0
        bound += stake * (1 - (len(own) + cells) * ROUNDOFF) * (axes == 0)
        stakes[c] = stake if 0 < axes < len(own) - 1 else 0.0
        turns[c] = -stake / 4**axes if axes <= min(CHEAP_AXES, len(dense) - 1) else stake
        waiting += stakes[c]
    while bound < call.cutoff <= bound + waiting:
        chosen, left = -1, 0
        for c in range(cells):
            if stakes[c] > 0:
                chosen, left = c if chosen < 0 or turns[c] < turns[chosen] else chosen, left + 1
        if not left:
            break
        need, own = (call.cutoff - bound) * (1 + call.tie), rows[starts[chosen] : starts[chosen + 1]]
        share = 1.0 if left == 1 or turns[chosen] < 0 else min(EXCESS * stakes[chosen] / waiting, 1.0)
        waiting, stakes[chosen] = waiting - stakes[chosen], 0.0
        axes = varying_in_cell(table, dense, parted, own[0], varying)
        bound += search_bound(
            table, varying[:axes], own, share * need, need if left == 1 else 0.0, False, call
        )
    return bound
