"""From columns to their chains."""

from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..compiling.jit import kernel
from .chains import Shorts

PIVOT_SHARE = 8  # a value rarer than one in so many saves too little to pay for a second chain


class Sorted(NamedTuple):
    """The chains of some columns: two for each, of which either may be empty."""

    lengths: Indices
    rows: Shorts
    levels: Shorts


def sorted_columns(X: Floats) -> Sorted:
    columns = np.array(X.T, order="C")
    orders, unsorted = np.empty(columns.shape, np.int64), np.empty(len(columns), bool)
    _order_binary(columns, orders, unsorted)
    if unsorted.all():
        orders = columns.argsort()
    elif unsorted.any():
        orders[unsorted] = columns[unsorted].argsort()
    lengths = np.empty(2 * len(columns), np.int64)
    rows, levels = np.empty(X.size, np.int32), np.empty(X.size, np.int32)
    size = _write_chains(columns, orders, lengths, rows, levels)
    return Sorted(lengths, rows[:size].copy(), levels[:size].copy())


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
