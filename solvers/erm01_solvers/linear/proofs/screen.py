"""Find the subsets that the checker's one sweep over their cells will bound."""

import numpy as np

from erm01_checker.linear.subsets import BY_MEDIAN, BY_VALUE, Cells
from erm01_checker.linear.table import Table

from ...arrays import Floats, Indices
from ...compiling.jit import kernel, subroutine
from ...tolerances import ROUNDOFF
from ..subsets.cells import MOST_CELLS, assign_cells, constant_bound, sweep_bound
from ..subsets.columns import COLUMNS, Columns


def as_columns(table: Table, partings: Indices) -> tuple:
    levels = np.array([len(values) for values in table.values]) * (partings == BY_VALUE)
    ranks = np.ascontiguousarray(table.ranks)
    order = ranks.argsort(axis=1, kind="stable").astype(np.int32)
    return (
        ranks.astype(np.float64),
        order,
        ranks.astype(np.uint8),
        levels,
        table.cost.astype(np.float64),
        table.signs,
    )


def rows_at_medians(cells: Cells) -> Floats:
    """As `swept_bounds` takes them."""
    at_median = np.full(cells.table.ranks.shape, -1.0)
    for column in np.flatnonzero(cells.partings == BY_MEDIAN).tolist():
        at_median[column] = cells.of([column], BY_MEDIAN)[0] == 0
    return at_median


@kernel(f"({COLUMNS}, f8[:, ::1], i8[:, ::1])")
def swept_bounds(shared: tuple, at_median: Floats, subsets: Indices) -> Floats:
    """At most what that sweep gives, without the table's floor; or -1 where two columns vary in a cell.

    `at_median` has 1 or 0 for each row of a column that leaves rows out, and is all -1 for any other.
    """
    whole, bounds = Columns(*shared), np.empty(len(subsets))
    cell, cost, sums = (
        np.empty(len(whole.cost), np.uint16),
        np.empty(len(whole.cost)),
        np.empty(4 * MOST_CELLS),
    )
    dense, kept = np.empty(subsets.shape[1], np.int64), np.empty(subsets.shape[1], np.int64)
    whole_total = _summed_sizes(whole.cost)
    for place in range(len(subsets)):
        count, total, own = 0, whole_total, whole.cost
        for column in subsets[place]:
            if at_median[column, 0] < 0:
                kept[count], count = column, count + 1
            else:
                for i in range(len(cost)):
                    cost[i] = own[i] * at_median[column, i]
                own = cost
        total = total if count == len(kept) else _summed_sizes(cost)
        table = Columns(whole.values, whole.order, whole.codes, whole.levels, own, whole.signs)
        cells, others = assign_cells(table, kept[:count], cell, dense)
        bounds[place] = -1.0
        if others == 0:
            bounds[place] = constant_bound(own, cell, cells, total, sums)
        elif others == 1:
            bounds[place] = sweep_bound(table, dense[0], cell, cells, total, sums)
        bounds[place] -= len(cost) * ROUNDOFF * total  # for the total's own rounding
    return bounds


@subroutine
def _summed_sizes(cost: Floats) -> float:
    total = 0.0
    for value in cost:
        total += abs(value)
    return total
