"""One card's exact cost, and the best card so far.

In a kernel, the best card is one array: its cost in grains, how many columns it has, the sum of its points'
sizes, its columns in rising order, and their points. The least such array wins.
"""

import numpy as np

from ..arrays import Floats, Indices
from ..compiling.jit import allocator, kernel, subroutine
from ..tolerances import CARD_MARGIN

COST, COUNT, POINTS, HEAD = 0, 1, 2, 3
NEVER = 2**63 - 1
LONG_TOTAL = 2.0**30  # under this, a margin is far too small to close a gap between whole totals


@subroutine
def grains(ticks: int, offset: int, shift: int) -> int:
    return (ticks - offset) >> shift


@subroutine
def ceiling(best: Indices, count: int, points: int) -> int:
    """The most that a card of this size, or a larger one, may cost and still win."""
    larger = count > best[COUNT] or (count == best[COUNT] and points > best[POINTS])
    return best[COST] - 1 if larger else best[COST]


@subroutine
def offer(best: Indices, cost: int, columns: Indices, points: Indices) -> None:
    count, size = len(columns), 0
    for j in range(count):
        size += abs(points[j])
    if cost > ceiling(best, count, size):
        return
    if cost == best[COST] and count == best[COUNT] and size == best[POINTS]:
        for j in range(2 * count):
            number = columns[j] if j < count else points[j - count]
            if number > best[HEAD + j]:
                return
            if number < best[HEAD + j]:
                break
    best[COST] = cost
    keep(best, size, columns, points)


@subroutine
def keep(best: Indices, size: int, columns: Indices, points: Indices) -> None:
    count = len(columns)
    best[COUNT], best[POINTS] = count, size
    for j in range(count):
        best[HEAD + j], best[HEAD + count + j] = columns[j], points[j]


@allocator
def _sorted(keys: Floats) -> tuple[Floats, Indices]:
    """The keys in rising order, and where each was. numba's own sort takes seconds to compile."""
    count, width = len(keys), 1
    rows, merged_rows, merged = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count)
    for i in range(count):
        rows[i] = i
    while width < count:
        for start in range(0, count, 2 * width):
            middle, end = min(start + width, count), min(start + 2 * width, count)
            left, right = start, middle
            for i in range(start, end):
                from_left = keys[left] <= keys[right] if left < middle and right < end else right == end
                taken = left if from_left else right
                merged[i], merged_rows[i] = keys[taken], rows[taken]
                left, right = left + from_left, right + 1 - from_left
        keys, merged, rows, merged_rows, width = merged, keys, merged_rows, rows, 2 * width
    return keys, rows


@subroutine
def _are_whole(values: Floats, columns: Indices, row: int) -> bool:
    whole = True
    for j in range(len(columns)):
        whole &= values[columns[j], row] == np.floor(values[columns[j], row])
    return whole


@allocator
def ordered_totals(
    values: Floats, rows: int, columns: Indices, points: Indices
) -> tuple[Floats, Floats, Indices]:
    """The low ends of the totals in rising order, each row's high end, and that order of the rows.

    Each total is widened by a margin, so that rounding opens no gap. One column has one point for or
    against, and compares exactly. Nor do whole numbers need a margin, while float64 adds them exactly.
    """
    low, high, margin = np.empty(rows), np.empty(rows), CARD_MARGIN if len(columns) > 1 else 0.0
    for i in range(rows):
        total, size = 0.0, 0.0
        for j in range(len(columns)):
            term = points[j] * values[columns[j], i]
            total, size = total + term, size + abs(term)
        if LONG_TOTAL < size < 2.0**53 and _are_whole(values, columns, i):
            size = 0.0
        low[i], high[i] = total - margin * size, total + margin * size
    low, order = _sorted(low)
    return low, high, order


@kernel("(f8[:, ::1], i8[::1], i8[::1], i8[::1], i8, i8)")
def cheapest_threshold(
    values: Floats, ticks: Indices, columns: Indices, points: Indices, offset: int, shift: int
) -> tuple[int, float, float]:
    """The least cost of these points in grains, and the ends of the widest gap that has it.

    The cost is NEVER where there is no gap.
    """
    rows, above = len(ticks), 0
    low, high, order = ordered_totals(values, rows, columns, points)
    for i in range(rows):
        above += ticks[i]
    least, start, end, reach = NEVER, 0.0, 0.0, -np.inf
    for i in range(rows - 1):
        reach, above, following = max(reach, high[order[i]]), above - ticks[order[i]], low[i + 1]
        cost = grains(above, offset, shift)
        if reach < following and (cost < least or (cost == least and following - reach > end - start)):
            least, start, end = cost, reach, following
    return least, start, end


@subroutine
def sorting_work(rows: int) -> int:
    work, halved = 300, rows
    while halved:
        work, halved = work + 5 * rows, halved // 2
    return work
