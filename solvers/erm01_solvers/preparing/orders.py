"""Sort the rows by each column."""

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..compiling.jit import kernel


def column_orders(columns: Floats) -> Indices:
    """For a contiguous array (columns, rows): each column's rows, by rising value."""
    orders, unsorted = np.empty(columns.shape, np.int64), np.empty(len(columns), bool)
    _order_binary(columns, orders, unsorted)
    if unsorted.all():
        return columns.argsort()
    if unsorted.any():
        orders[unsorted] = columns[unsorted].argsort()
    return orders


@kernel("void(float64[:, ::1], int64[:, ::1], boolean[::1])")
def _order_binary(columns: Floats, orders: Indices, unsorted: Flags) -> None:
    """A column of two values needs no sort, and numpy's is at its slowest there."""
    for column in range(len(columns)):
        values, order = columns[column], orders[column]
        other = 0
        while other < len(values) - 1 and values[other] == values[0]:
            other += 1
        low, high = min(values[0], values[other]), max(values[0], values[other])
        front, back = 0, len(values) - 1
        for row in range(len(values)):
            if (values[row] != low) & (values[row] != high):
                break
            order[front] = order[back] = row
            front += values[row] == low
            back -= values[row] != low
        unsorted[column] = front <= back
