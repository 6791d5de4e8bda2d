"""Rule out a run of subsets in one compiled call. Few subsets need more."""

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import allocator, kernel, subroutine
from ..boxes.explore import bounding_call, bounding_geometry, every_row, explore, faces, set_up_work
from ..boxes.lemmas import no_lemmas
from ..boxes.records import CALL, Call, Members
from ..geometry.dense import copy
from ..geometry.relations import propose_relations
from ..geometry.rows import merge_rows
from .cells import (
    EXCESS,
    MOST_CELLS,
    Cells,
    assign_cells,
    constant_bound,
    rows_by_cell,
    split_at_modes,
    sweep_bound,
)
from .columns import COLUMNS, Columns


@kernel(f"({COLUMNS}, f8, i8[::1], i8, i8, call[::1])", call=CALL)
def screen(
    shared: tuple, total: float, subset: Indices, count: int, budget: int, calls: Call
) -> tuple[int, bool]:
    """Bound up to `count` subsets from this one on, each within the call's budget and all within `budget`.

    The call's cutoff falls to the least bound. Stops at a subset whose bound is below its `give_up`.
    Returns how many subsets it passed, and whether it stopped at one; `subset` is then that one, and
    the call's `best` is finite if a point of it was seen to beat the cutoff.
    """
    table, call = Columns(*shared), calls[0]
    cell, dense, sums = (
        np.empty(len(table.cost), np.uint16),
        np.empty(len(subset), np.int64),
        np.empty(4 * MOST_CELLS),
    )
    call.work = 0
    for done in range(count):
        if call.work > budget:
            return done, False
        cells, others = assign_cells(table, subset, cell, dense)
        call.work += (1 + 2 * others) * len(cell) + 4 * cells
        bound = 0.0
        if others == 0:
            bound = constant_bound(table.cost, cell, cells, total, sums)
        elif others == 1:
            bound = sweep_bound(table, dense[0], cell, cells, total, sums)
        else:
            cells = split_at_modes(table, dense[:others], cell, cells)
            bound = _cells_bound(table, dense[:others], cell, cells, call) if cells > 1 else 0.0
        call.best = np.inf
        if bound < call.cutoff:
            bound = max(
                bound, _search_bound(table, subset, every_row(len(cell)), call.cutoff, call.give_up, call)
            )
        if bound < call.give_up:
            return done, True
        call.cutoff = min(call.cutoff, bound)
        _advance(subset)
    return count, False


@subroutine
def _advance(subset: Indices) -> None:
    """To the next in colexicographic order, in which all subsets of the first columns come first."""
    place = 0
    while place + 1 < len(subset) and subset[place] + 1 == subset[place + 1]:
        subset[place], place = place, place + 1
    subset[place] += 1


@allocator
def _cells_bound(table: Columns, dense: Indices, cell: Cells, cells: int, call: Call) -> float:
    """Ask each cell, the lightest first, for its share of what is still needed."""
    starts, rows = rows_by_cell(cell, cells)
    stakes, waiting, bound = np.empty(cells), 0.0, 0.0  # what each cell loses under a constant rule
    for c in range(cells):
        positive = negative = 0.0
        for row in rows[starts[c] : starts[c + 1]]:
            positive, negative = positive - min(table.cost[row], 0.0), negative + max(table.cost[row], 0.0)
        stakes[c] = min(positive, negative) if starts[c + 1] - starts[c] > len(dense) + 1 else 0.0
        waiting += stakes[c]
    while bound < call.cutoff <= bound + waiting:
        lightest, left = -1, 0
        for c in range(cells):
            if stakes[c] > 0:
                lightest, left = c if lightest < 0 or stakes[c] < stakes[lightest] else lightest, left + 1
        if not left:
            break
        need, own = (call.cutoff - bound) * (1 + call.tie), rows[starts[lightest] : starts[lightest + 1]]
        target = need if left == 1 else min(EXCESS * stakes[lightest] / waiting, 1.0) * need
        waiting, stakes[lightest] = waiting - stakes[lightest], 0.0
        bound += _search_bound(table, dense, own, target, need if left == 1 else 0.0, call)
    return bound


@allocator
def _search_bound(
    table: Columns, columns: Indices, rows: Members, target: float, give_up: float, call: Call
) -> float:
    """What a box search proves of these rows on these columns, up to the target."""
    z, cost = np.empty((len(rows), len(columns) + 1)), np.empty(len(rows))
    for k in range(len(columns)):
        values = table.values[columns[k]]
        for t in range(len(rows)):
            z[t, k] = values[np.uint64(rows[t])]
    for t in range(len(rows)):
        cost[t] = table.cost[np.uint64(rows[t])]
    weight, floor = merge_rows(z, cost)
    call.work += 1000 + 4 * z.size
    members, count = every_row(len(weight)), 0
    for t in range(len(weight)):
        members[count] = t
        count += weight[t] > 0
    if floor >= target or count < 2:
        return floor
    z, weight = _with_sign_rows(table, columns, z, weight, members[:count], 2 * target)
    count = len(weight)
    geometry, nested = (
        bounding_geometry(z, weight, propose_relations(z, z.shape[1])),
        bounding_call(call, target - floor, call.budget),
    )
    nested[0].give_up = min(give_up - floor, nested[0].cutoff)
    explore(
        geometry,
        every_row(count),
        faces(geometry[0].shape[1], count),
        no_lemmas(),
        nested,
        np.empty(0, np.float32),
    )
    call.work, call.best = call.work + nested[0].work + set_up_work(z), floor + nested[0].best
    return target if nested[0].cutoff == target - floor else floor + nested[0].cutoff


@allocator
def _with_sign_rows(
    table: Columns, columns: Indices, z: Floats, weight: Floats, rows: Members, heavy: float
) -> tuple[Floats, Floats]:
    """These rows, and a sign row for each signed column that varies among them."""
    count = len(rows)
    taken, own = np.empty((count + len(columns), z.shape[1])), np.empty(count + len(columns))
    for t in range(count):
        copy(z[rows[t]], taken[t])
        own[t] = weight[rows[t]]
    for k in range(len(columns)):
        sign, length, varies = table.signs[columns[k]], 0.0, False
        for t in range(len(rows) if sign else 0):
            length = max(length, abs(taken[t, k]))
            varies |= taken[t, k] * taken[t, -1] != taken[0, k] * taken[0, -1]
        if varies:
            for j in range(z.shape[1]):
                taken[count, j] = sign * length * (j == k)
            own[count], count = heavy, count + 1
    return taken[:count], own[:count]
