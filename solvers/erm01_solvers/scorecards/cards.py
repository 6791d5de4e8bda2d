"""One card's exact cost, and the best card so far.

In a kernel, the best card is one array: its cost in grains, how many columns it has, the sum of its points'
sizes, its columns in rising order, and their points. The least such array wins.
"""

import numpy as np

from ..arrays import Floats, Indices
from ..compiling.jit import kernel, subroutine
from .totals import ordered_totals

COST, COUNT, POINTS, HEAD = 0, 1, 2, 3
NEVER = 2**63 - 1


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


@kernel("(f8[:, ::1], f8[::1], i8[::1], i8[::1], i8[::1], i8, i8)")
def cheapest_threshold(
    values: Floats, powers: Floats, ticks: Indices, columns: Indices, points: Indices, offset: int, shift: int
) -> tuple[int, float, float]:
    """The least cost of these points in grains, and the ends of the widest gap that has it.

    The cost is NEVER where there is no gap. `ordered_totals` explains the `powers`.
    """
    rows, above = len(ticks), 0
    low, high, order = ordered_totals(values, powers, rows, columns, points)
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
