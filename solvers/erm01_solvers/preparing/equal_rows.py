"""Find equal rows in linear time, with a hash table of their numbers."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Indices
from ..compiling.jit import allocator, int64, kernel, subroutine

Slots = NDArray[np.int32]


@allocator
def empty_slots(rows: int) -> Slots:
    size = 4
    while size < 2 * rows:
        size *= 2
    slots = np.empty(size, np.int32)
    for slot in range(size):
        slots[slot] = -1
    return slots


@subroutine
def find_or_add(slots: Slots, table: Floats, row: int, width: int) -> int:
    """The first row added that equals this one in its first `width` columns, which may be the row itself."""
    key, last = np.uint64(0), len(slots) - 1
    for k in range(width):
        key ^= np.float64(table[row, k] + 0.0).view(np.uint64)  # -0.0 becomes 0.0, so equal rows hash alike
        key = (key ^ key >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    slot = int64(key >> np.uint64(32)) & last
    while slots[slot] >= 0:
        k = 0
        while k < width and table[slots[slot], k] == table[row, k]:
            k += 1
        if k == width:
            return int64(slots[slot])
        slot = (slot + 1) & last
    slots[slot] = row
    return row


@kernel("(Array(f8, 2, 'A', readonly=True),)")
def first_equal_rows(X: Floats) -> Indices:
    """For each row, the first one that equals it."""
    slots, firsts = empty_slots(len(X)), np.empty(len(X), np.int64)
    for row in range(len(X)):
        firsts[row] = find_or_add(slots, X, row, X.shape[1])
    return firsts
