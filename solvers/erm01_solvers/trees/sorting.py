"""From columns to their chains."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..compiling.jit import kernel
from ..preparing.orders import column_orders
from .chains import Shorts

PIVOT_SHARE = 8  # a value rarer than one in so many saves too little to pay for a second chain


class Sorted(NamedTuple):
    """The chains of some columns: two for each, of which either may be empty."""

    lengths: Indices
    rows: Shorts
    levels: Shorts


def sorted_columns(X: Floats) -> Sorted:
    columns = np.array(X.T, order="C")
    orders = column_orders(columns)
    lengths = np.empty(2 * len(columns), np.int64)
    rows, levels = np.empty(X.size, np.int32), np.empty(X.size, np.int32)
    size = _write_chains(columns, orders, lengths, rows, levels)
    return Sorted(lengths, rows[:size].copy(), levels[:size].copy())


@kernel("int64(float64[:, ::1], int64[:, ::1], int64[::1], int32[::1], int32[::1])")
def _write_chains(columns: Floats, orders: Indices, lengths: Indices, rows: Shorts, levels: Shorts) -> int:
    """Each column's rising chain and then its falling one, from its sorted order. Counts the entries."""
    size, count = 0, columns.shape[1]
    for column in range(len(columns)):
        values, order = columns[column], orders[column]
        low, high, first = 0, 0, 0
        for place in range(1, count + 1):
            if place == count or values[order[place]] != values[order[first]]:
                if place - first >= high - low or (place == count and (high - low) * PIVOT_SHARE < count):
                    low, high = first, place
                first = place
        for falling in range(2):
            length = lengths[2 * column + falling] = count - high if falling else low
            level, before = -1, np.nan
            for place in range(length):
                row = order[count - 1 - place if falling else place]
                level += values[row] != before
                rows[size], levels[size], before = row, level, values[row]
                size += 1
    return size
