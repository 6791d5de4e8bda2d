"""The order of a card's totals, and the gaps between them that are data and not rounding."""

import numpy as np

from ..arrays import Floats, Indices
from ..compiling.jit import allocator, subroutine
from ..exact_data.places import EXACT_MARGIN
from ..tolerances import CARD_MARGIN, ROUNDOFF

LONG_TOTAL = 2.0**30  # under this, a margin is far too small to close a gap between whole totals
EXACT_STEPS = 2.0**52  # of a grid; two totals of so many have an exact difference


def close_error(count: int, points: int, size: float, rows: int) -> float:
    """The most by which `_rank_closely` errs on exact terms. `points` and `size` are sums over the card.

    Each rest is below a step of the grid, and a run of rows is no longer than their margins together.
    """
    grid = max(1.0, 2 * size / EXACT_STEPS)
    return ROUNDOFF * ((count + 6) * points * grid + 4 * rows * CARD_MARGIN * size)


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
    values: Floats, powers: Floats, rows: int, columns: Indices, points: Indices
) -> tuple[Floats, Floats, Indices]:
    """The low ends of the totals in rising order, each row's high end, and that order of the rows.

    Each total is widened by a margin, so that rounding opens no gap. One column has one point for or
    against, and compares exactly. Nor do whole numbers need a margin, while float64 adds them exactly.

    `powers` has the power of 10 that makes each column whole, or 0. Where a margin could hide the last place
    of such columns, the ends are ranks in place of totals: they show each gap, but hold no threshold.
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
    finest, exact_size = 0.0, 0.0
    for j in range(len(columns) if margin else 0):
        if powers[columns[j]]:
            largest = 0.0
            for i in range(rows):
                largest = max(largest, abs(values[columns[j], i]))
            finest, exact_size = max(finest, powers[columns[j]]), exact_size + largest * abs(points[j])
    if margin * exact_size * finest > EXACT_MARGIN:
        grid = 1.0
        while exact_size > grid * EXACT_STEPS:
            grid *= 2
        _rank_closely(values, powers, columns, points, low, high, order, grid, EXACT_MARGIN / finest)
    return low, high, order


@allocator
def _rank_closely(
    values: Floats,
    powers: Floats,
    columns: Indices,
    points: Indices,
    low: Floats,
    high: Floats,
    order: Indices,
    grid: float,
    most_margin: float,
) -> None:
    """Sort each run of rows with no gap again, with no more than `most_margin` for their exact terms."""
    start, rank, reach = 0, 0.0, -np.inf
    for end in range(1, len(order) + 1):
        reach = max(reach, high[order[end - 1]])
        if end < len(order) and reach >= low[end]:
            continue
        if end - start == 1:
            rank += 1
            low[start], high[order[start]] = rank, rank
        else:
            run, lows, highs, origin = (
                np.empty(end - start, np.int64),
                np.empty(end - start),
                np.empty(end - start),
                0.0,
            )
            for i in range(len(run)):
                run[i] = order[start + i]
                coarse, rest, margin = _split_total(
                    values, powers, columns, points, run[i], grid, most_margin
                )
                origin = origin if i else coarse
                lows[i], highs[i] = coarse - origin + rest - margin, coarse - origin + rest + margin
            lows, places = _sorted(lows)
            close_reach = -np.inf
            for i in range(len(run)):
                rank += 1 if close_reach < lows[i] else 0
                close_reach, row = max(close_reach, highs[places[i]]), run[places[i]]
                order[start + i], low[start + i], high[row] = row, rank, rank
        start = end


@subroutine
def _split_total(
    values: Floats,
    powers: Floats,
    columns: Indices,
    points: Indices,
    row: int,
    grid: float,
    most_margin: float,
) -> tuple[float, float, float]:
    """Its multiples of the grid, which add exactly; the rest, read as decimals; and its margin."""
    coarse, rest, exact_size, other_size = 0.0, 0.0, 0.0, 0.0
    for j in range(len(columns)):
        value, power = values[columns[j], row], powers[columns[j]]
        near = np.floor(abs(value) / grid) * (grid if value > 0 else -grid)
        coarse += points[j] * near
        if power:
            rest += points[j] * (np.floor((value - near) * power + 0.5) / power)
            exact_size += abs(points[j] * value)
        else:
            rest += points[j] * (value - near)
            other_size += abs(points[j] * value)
    return coarse, rest, min(CARD_MARGIN * exact_size, most_margin) + CARD_MARGIN * other_size
