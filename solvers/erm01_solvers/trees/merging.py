"""Equal rows as one."""

import numpy as np

from ..arrays import Indices
from ..compiling.jit import kernel
from .chains import Shorts


@kernel("int64[::1](int64[::1], int32[::1], int32[::1], int64[::1])")
def merged_ticks(starts: Indices, rows: Shorts, levels: Shorts, ticks: Indices) -> Indices:
    """No tree parts equal rows, so the first of them takes the ticks of all, and the others 0."""
    count = len(ticks)
    group, sizes = np.zeros(count, np.int64), np.zeros(count, np.int64)
    taken, moved_to = np.zeros(count, np.int64), np.zeros(count, np.int64)
    groups, sizes[0] = 1, count
    for chain in range(len(starts) - 1):
        low = starts[chain]
        while low < starts[chain + 1] and groups < count:
            high = low
            while high < starts[chain + 1] and levels[high] == levels[low]:
                taken[group[rows[high]]] += 1
                high += 1
            for entry in range(low, high):  # each group that this level cuts into gives up a new one
                old = group[rows[entry]]
                if taken[old] == sizes[old]:
                    moved_to[old] = old
                elif taken[old]:
                    moved_to[old], sizes[groups] = groups, taken[old]
                    sizes[old] -= taken[old]
                    groups += 1
                taken[old], group[rows[entry]] = 0, moved_to[old]
            low = high
    merged, first = np.zeros(count, np.int64), moved_to
    for row in range(count - 1, -1, -1):
        first[group[row]] = row
    for row in range(count):
        merged[first[group[row]]] += ticks[row]
    return merged
