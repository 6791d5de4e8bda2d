"""Find the subsets that the checker's one sweep over their cells will bound."""

import numpy as np

from erm01_checker.subsets import BY_VALUE
from erm01_checker.table import Table

from ..arrays import Floats, Indices
from ..runtime.jit import kernel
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


@kernel(f"({COLUMNS}, f8, i8[:, ::1])")
def swept_bounds(shared: tuple, total: float, subsets: Indices) -> Floats:
    """At most what that sweep gives, without the table's floor; or -1 where two columns vary in a cell."""
    table, bounds = Columns(*shared), np.empty(len(subsets))
    cell, dense, sums = (
        np.empty(len(table.cost), np.uint16),
        np.empty(subsets.shape[1], np.int64),
        np.empty(4 * MOST_CELLS),
    )
    for place in range(len(subsets)):
        cells, others = assign_cells(table, subsets[place], cell, dense)
        bounds[place] = -1.0
        if others == 0:
            bounds[place] = constant_bound(table.cost, cell, cells, total, sums)
        elif others == 1:
            bounds[place] = sweep_bound(table, dense[0], cell, cells, total, sums)
    return bounds
