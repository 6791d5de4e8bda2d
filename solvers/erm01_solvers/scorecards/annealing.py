"""A search for good cards near the best one. No bound rests on it."""

import math

import numpy as np

from ..arrays import Floats, Indices
from ..compiling.jit import allocator, kernel, subroutine
from .aim import Aim, offer_thresholds, rough_shortfall
from .cards import COUNT, HEAD, ceiling, cheapest_threshold, grains, offer, sorting_work
from .merged_table import TABLE, Table
from .required import keeps_group

BUCKETS = 251
MOST_GOAL_BUCKETS = 2047  # a limit often lies far out in a tail, which needs finer ones
CHANCES_PER_STEP = 6
CHARGE = 2.0**32  # in ticks, of which all the rows have 2**62: less than one row, and more than rounding


@kernel(f"({TABLE}, i8, f8[:, ::1], f8, i8[::1])")
def anneal(shared: tuple, max_features: int, chances: Floats, heat: float, best: Indices) -> int:
    return anneal_cards(Table(*shared), max_features, chances, heat, best, None)


@allocator
def anneal_cards(
    table: Table, max_features: int, chances: Floats, heat: float, best: Indices, aim: Aim | None
) -> int:
    """Take a step for each row of `chances`, while the heat, in ticks, falls to 0. Returns the work.

    A step changes one column's points, takes them away, or hands them to another column.
    """
    rows, slots = len(table.ticks), max_features
    columns, points = np.empty(slots, np.int64), np.empty(slots, np.int64)
    kept_columns, kept_points = np.empty(slots, np.int64), np.empty(slots, np.int64)
    room = BUCKETS + 1 if aim is None else 2 * min(BUCKETS // 2 + rows // 2, MOST_GOAL_BUCKETS)
    totals, buckets = np.empty(rows), np.empty(room, np.int64)
    for j in range(slots):
        used = j < best[COUNT]
        columns[j], points[j] = (best[HEAD + j], best[HEAD + best[COUNT] + j]) if used else (0, 0)
    for group in range(0 if best[COUNT] else len(table.group_starts) - 2):
        columns[group] = table.order[table.group_starts[group]]
        points[group] = 1 if table.most[columns[group]] else -1
    now, lowest, work, kept = np.inf, np.inf, 0, 0
    for step in range(len(chances)):
        slot = int(chances[step, 0] * slots)
        column, given = columns[slot], points[slot]
        if step and not _propose(table, columns, points, slot, chances[step]):
            continue
        if given and not keeps_group(table, columns, points, table.group[column]):
            columns[slot], points[slot] = column, given
            continue
        cost = _rough_cost(table, columns, points, totals, buckets, aim) + _charge(points)
        work += 300 + rows * (slots + 8 + 4 * len(table.sums)) // 4
        if cost > now - heat * (1 - step / len(chances)) * math.log(1 - chances[step, 5]):
            columns[slot], points[slot] = column, given
            continue
        now = cost
        if cost < lowest:
            lowest, kept = cost, _in_order(columns, points, kept_columns, kept_points)
    found, card = kept_columns[:kept], kept_points[:kept]
    if aim is not None:
        if kept:
            offer_thresholds(table.values, table.powers, table.sums, rows, found, found, card, best, aim)
            work += sorting_work(rows)
    elif kept and grains(int(lowest - 2 * CHARGE), table.offset, table.shift) <= ceiling(best, kept, kept):
        exact, _, _ = cheapest_threshold(
            table.values, table.powers, table.ticks, found, card, table.offset, table.shift
        )
        offer(best, exact, found, card)
        work += sorting_work(rows)
    return work


@subroutine
def _charge(points: Indices) -> float:
    """Below CHARGE, and less for the simpler card."""
    count, size = 0, 0
    for given in points:
        count, size = count + (given != 0), size + abs(given)
    return CHARGE * (count + size / (size + 100)) / (len(points) + 1)


@subroutine
def _propose(table: Table, columns: Indices, points: Indices, slot: int, chance: Floats) -> bool:
    column, given, largest = columns[slot], points[slot], 1
    for j in range(len(points)):
        largest = max(largest, abs(points[j]))
    change = (1 + int(chance[2] ** 2 * (largest + 1))) * (1 if chance[3] < 0.5 else -1)
    if given and chance[1] < 0.4:
        given = given + change if chance[1] > 0.04 else 0
    else:
        column = table.order[int(chance[4] ** 1.5 * len(table.order))]
        given = change if chance[1] < 0.7 or not given else abs(given) * (1 if change > 0 else -1)
        for j in range(len(points)):
            if j != slot and points[j] and columns[j] == column:
                return False
    given = min(max(given, table.least[column]), table.most[column])
    if column == columns[slot] and given == points[slot]:
        return False
    columns[slot], points[slot] = column, given
    return True


@subroutine
def _rough_cost(
    table: Table, columns: Indices, points: Indices, totals: Floats, buckets: Indices, aim: Aim | None
) -> float:
    """The least cost at evenly spaced thresholds around the middle totals."""
    centre, spread = 0.0, 0.0
    for i in range(len(totals)):
        totals[i] = 0.0
    for j in range(len(columns)):
        if points[j]:
            values, factor = table.values[columns[j]], float(points[j])
            centre += factor * table.centre[columns[j]]
            spread += abs(factor) * table.spread[columns[j]]
            for i in range(len(totals)):
                totals[i] += factor * values[i]
    if aim is not None:
        return rough_shortfall(table.sums, totals, 4 * math.pi * spread, centre, buckets, aim)
    scale = BUCKETS / (2 * math.pi * spread + 1e-290)
    for bucket in range(len(buckets)):
        buckets[bucket] = 0
    for i in range(len(totals)):
        buckets[np.uint32(min(max((totals[i] - centre) * scale + BUCKETS / 2, 0.0), BUCKETS))] += table.ticks[
            i
        ]
    above, least = 0, 0
    for bucket in range(BUCKETS, -1, -1):
        above += buckets[bucket]
        least = min(least, above)
    return float(least)


@subroutine
def _in_order(columns: Indices, points: Indices, kept_columns: Indices, kept_points: Indices) -> int:
    """Copy out the columns that have points, in rising order. Returns how many."""
    count = 0
    for j in range(len(columns)):
        if points[j]:
            at, count = count, count + 1
            while at and kept_columns[at - 1] > columns[j]:
                kept_columns[at], kept_points[at], at = kept_columns[at - 1], kept_points[at - 1], at - 1
            kept_columns[at], kept_points[at] = columns[j], points[j]
    if count == 1:
        kept_points[0] = 1 if kept_points[0] > 0 else -1
    return count
