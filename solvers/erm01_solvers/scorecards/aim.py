"""What the kernels need under a goal, where the table's ticks are priced costs and its `sums` are filled in.

The best card's array keeps its size, columns and points, and the `Aim` has its sums and its bar.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..compiling.jit import allocator, int64, subroutine
from ..goals.bar import BAR_SIZE, CAPS_LOAD, GAIN, LOAD
from ..goals.compiled import admit_ties, clears, lift, most_cost
from .cards import COUNT, POINTS, ceiling, keep
from .totals import ordered_totals

GAINS, LOADS = 0, 1  # the rows of `sums`
SLOPE_ROUNDING = 2.0**-46  # of the terms of a comparison with a slope, each of which takes a few roundings
MOST_SLOPES = 12


class Aim(NamedTuple):
    rates: Floats
    totals: Indices  # the gain and the load of all rows
    reached: Indices  # those of the best card
    bars: Indices  # for any card, and then for one that is simpler than the best, and so may tie


AIM = "Tuple((f8[::1], i8[::1], i8[::1], i8[:, ::1]))"


@subroutine
def is_simpler(best: Indices, count: int, points: int) -> int:
    """1 or 0: the bar that a card of this size, or a larger one, must clear."""
    return int64(count < best[COUNT] or (count == best[COUNT] and points < best[POINTS]))


@subroutine
def dearest(best: Indices, aim: Aim | None, count: int, points: int) -> int:
    """The most that a card of this size, or a larger one, may cost and still win."""
    if aim is None:
        return ceiling(best, count, points)
    bar, most = aim.bars[is_simpler(best, count, points)], -(2**61)
    for corner in range(2):
        if bar[GAIN + corner] <= aim.totals[GAINS] and bar[LOAD + corner] >= 0:
            most = max(most, most_cost(aim.rates, bar[GAIN + corner], bar[LOAD + corner]))
    return most


@subroutine
def cells_may_clear(sums: Indices, cells: int, bar: Indices) -> bool:
    """A card calls a whole cell one thing, so it does no better than a fractional knapsack of its cells."""
    may_clear = False
    for corner in range(2):
        may_clear = may_clear or _may_reach(sums, cells, bar[GAIN + corner], bar[LOAD + corner])
    return may_clear


@subroutine
def _may_reach(sums: Indices, cells: int, gain: int, load: int) -> bool:
    """Walk along the knapsack's hull, until a tangent leaves the corner out, or a chord takes it in."""
    low_gain, low_load = 0, 0
    high_gain, high_load = _steeper_cells(sums, cells, load, 0.0, 1.0)
    if high_gain < gain or load < 0:
        return False
    all_gain, all_load = high_gain, high_load
    for _ in range(MOST_SLOPES):
        rise, run = float(high_gain - low_gain), float(high_load - low_load)
        if high_load <= load or rise * (load - low_load) >= run * (gain - low_gain):
            break
        own_gain, own_load = _steeper_cells(sums, cells, load, rise, run)
        rounding = SLOPE_ROUNDING * (run * all_gain + rise * all_load)
        if run * (gain - own_gain) > rise * (load - own_load) + rounding:
            return False
        if own_load <= load:
            low_gain, low_load = own_gain, own_load
        else:
            high_gain, high_load = own_gain, own_load
    return True


@subroutine
def _steeper_cells(sums: Indices, cells: int, most_load: int, rise: float, run: float) -> tuple[int, int]:
    """Their gain and load. A cell whose own load is too much can never be positive."""
    gain, load = 0, 0
    for cell in range(cells):
        own_gain, own_load = sums[GAINS, cell], sums[LOADS, cell]
        taken = (own_load <= most_load) & (run * own_gain > rise * own_load)
        gain, load = gain + taken * own_gain, load + taken * own_load
    return gain, load


@subroutine
def least_rate(sums: Indices, rows: int) -> float:
    """No row has less load for each tick of its gain."""
    least = 1e30
    for row in range(rows):
        if sums[GAINS, row]:
            least = min(least, sums[LOADS, row] / sums[GAINS, row])
    return least * (1 - SLOPE_ROUNDING)


@subroutine
def range_may_clear(bar: Indices, sure_gain: int, sure_load: int, most_gain: int, rate: float) -> bool:
    """Some rows are surely positive. Whatever gain they lack must come from others, at `rate` or more."""
    may_clear = False
    for corner in range(2):
        lacking, spare = max(bar[GAIN + corner] - sure_gain, 0), bar[LOAD + corner] - sure_load
        may_clear |= (most_gain >= bar[GAIN + corner]) & (rate * lacking <= spare)
    return may_clear


@allocator
def offer_thresholds(
    values: Floats,
    powers: Floats,
    sums: Indices,
    rows: int,
    own: Indices,
    columns: Indices,
    points: Indices,
    best: Indices,
    aim: Aim,
) -> tuple[float, float]:
    """Try these points with each threshold. `own` are the `columns` as rows of `values`.

    Returns the ends of the last gap that won, if any did.
    """
    low, high, order = ordered_totals(values, powers, rows, own, points)
    size, gain, load = 0, aim.totals[GAINS], aim.totals[LOADS]
    for j in range(len(points)):
        size += abs(points[j])
    start, end, reach = 0.0, 0.0, -np.inf
    for i in range(rows - 1):
        reach, gain, load = (
            max(reach, high[order[i]]),
            gain - sums[GAINS, order[i]],
            load - sums[LOADS, order[i]],
        )
        if reach < low[i + 1] and clears(aim.bars[is_simpler(best, len(points), size)], gain, load):
            if clears(aim.bars[0], gain, load):
                lift(aim.bars[0], gain, load)
                for field in range(BAR_SIZE):
                    aim.bars[1, field] = aim.bars[0, field]
                admit_ties(aim.bars[1])
            aim.reached[GAINS], aim.reached[LOADS], start, end = gain, load, reach, low[i + 1]
            keep(best, size, columns, points)
    return start, end


@subroutine
def rough_shortfall(
    sums: Indices, totals: Floats, reach: float, centre: float, buckets: Indices, aim: Aim
) -> float:
    """For annealing: the priced cost at the limit, of the best among evenly spaced thresholds."""
    first, last, count, bar = centre, centre, len(buckets) // 2, aim.bars[0]
    for i in range(len(totals)):
        first, last = min(first, totals[i]), max(last, totals[i])
    first, last = max(first, centre - reach), min(last, centre + reach)
    scale = count / (last - first + 1e-290)
    for bucket in range(2 * count):
        buckets[bucket] = 0
    for i in range(len(totals)):
        slot = 2 * np.uint32(min(max((totals[i] - first) * scale, 0.0), count - 1.0))
        buckets[slot] += sums[GAINS, i]
        buckets[slot + 1] += sums[LOADS, i]
    gain, load = 0, 0
    for bucket in range(count - 1, -1, -1):
        if load + buckets[2 * bucket + 1] > bar[LOAD] if bar[CAPS_LOAD] else gain >= bar[GAIN]:
            break
        gain, load = gain + buckets[2 * bucket], load + buckets[2 * bucket + 1]
    gain, load = (gain, bar[LOAD]) if bar[CAPS_LOAD] else (bar[GAIN], load)
    return float(most_cost(aim.rates, gain, load))
