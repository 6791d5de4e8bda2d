"""Branch and bound over the points of one subset of columns, none of which is 0.

A box gives each column a range of points, and so each row a range of totals. Totals and thresholds are
measured from the total of the columns' centres, which keeps those ranges short.
"""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Indices
from ..compiling.jit import allocator, subroutine
from ..tolerances import BUCKET_MARGIN, CARD_ROUNDING, FINEST_BUCKETS, SMALLEST_TOTAL
from .aim import (
    GAINS,
    LOADS,
    Aim,
    cells_may_clear,
    dearest,
    is_simpler,
    least_rate,
    offer_thresholds,
    range_may_clear,
)
from .cards import NEVER, cheapest_threshold, grains, offer, sorting_work
from .merged_table import Table

int32 = cast(Callable[[float], int], np.int32)  # vector instructions convert to no wider integer

FEWEST_BUCKETS, MOST_BUCKETS, ROWS_PER_BUCKET = 24, 2048, 4
BOUND, OPEN_ROWS, SETTLED, SETTLED_SUMS = 0, 1, 2, 3


class Boxes(NamedTuple):
    """The subset's rows, merged, and a stack of boxes. A box's open rows are the first ones."""

    columns: Indices
    values: Floats  # (columns, rows)
    ticks: Indices
    sums: Indices  # as the table's
    least: Indices  # (boxes, columns)
    most: Indices
    thresholds: Floats  # for each box, the least and the greatest that may still win
    facts: Indices  # for each box: BOUND, OPEN_ROWS, and the ticks and sums of the SETTLED positive rows
    middle: Floats  # of each open row's totals
    radius: Floats
    slots: NDArray[np.uint32]
    buckets: Indices  # two or three sums for each


BOXES = (
    "Tuple((i8[::1], f8[:, ::1], i8[::1], i8[:, ::1], i8[:, ::1], i8[:, ::1], f8[:, ::1], i8[:, ::1], "
    "f8[::1], f8[::1], u4[::1], i8[::1]))"
)


def empty_boxes(table: Table, size: int, max_points: int) -> Boxes:
    figures, rows = table.sums.shape
    depth = size * (max_points.bit_length() + 1) + 1
    return Boxes(
        np.empty(size, np.int64),
        np.empty((size, rows)),
        np.empty(rows, np.int64),
        np.empty((figures, rows), np.int64),
        np.empty((depth, size), np.int64),
        np.empty((depth, size), np.int64),
        np.empty((depth, 2)),
        np.empty((depth, SETTLED_SUMS + figures), np.int64),
        np.empty(rows),
        np.empty(rows),
        np.empty(rows, np.uint32),
        np.empty(3 * (MOST_BUCKETS + 2), np.int64),
    )


@subroutine
def open_boxes(table: Table, boxes: Boxes, places: Indices, whole: bool) -> None:
    """Name the columns, in the order that totals are added, and make the first box `whole` if asked."""
    size = len(boxes.columns)
    for j in range(size):
        column, at = table.order[places[j]], j
        while at and boxes.columns[at - 1] > column:
            boxes.columns[at], at = boxes.columns[at - 1], at - 1
        boxes.columns[at] = column
    for j in range(size if whole else 0):
        least, most = table.least[boxes.columns[j]], table.most[boxes.columns[j]]
        if size == 1:  # more points would only stretch the totals
            least, most = max(least, -1), min(most, 1)
        boxes.least[0, j], boxes.most[0, j] = least if least else 1, most if most else -1


@allocator
def search_boxes(
    table: Table, boxes: Boxes, rows: int, bound: int, best: Indices, budget: int, aim: Aim | None
) -> tuple[int, int]:
    """From the first box, which has its ranges of points. Returns how many boxes are left, and the work."""
    size, height, work = len(boxes.columns), 1, 0
    if aim is not None:
        rate, work = least_rate(boxes.sums, rows), 100 + 6 * rows
        if not cells_may_clear(boxes.sums, rows, aim.bars[is_simpler(best, size, size)]):
            return 0, work
    own, powers = np.empty(size, np.int64), np.empty(size)
    for j in range(size):
        own[j], powers[j] = j, table.powers[boxes.columns[j]]
    boxes.facts[0, BOUND], boxes.facts[0, OPEN_ROWS] = bound, rows
    for fact in range(SETTLED, boxes.facts.shape[1]):
        boxes.facts[0, fact] = 0
    boxes.thresholds[0, 0], boxes.thresholds[0, 1] = np.inf, -np.inf
    budget += work
    while height and work <= budget:
        top, points = height - 1, 0
        for j in range(size):
            points += max(1, boxes.least[top, j], -boxes.most[top, j])
        limit, height, work = dearest(best, aim, size, points), top, work + 40
        if boxes.facts[top, BOUND] > limit:
            continue
        work += boxes.facts[top, OPEN_ROWS] * (size + 2) // 3
        _find_totals(table, boxes, top)
        narrowed = True
        while narrowed and boxes.facts[top, BOUND] <= limit:
            work += 3 * boxes.facts[top, OPEN_ROWS] // 2 + 80
            narrowed = _sweep(table, boxes, top, limit)
            if aim is not None and not narrowed and boxes.facts[top, BOUND] <= limit:
                work += 4 * boxes.facts[top, OPEN_ROWS] + 150
                narrowed = _sweep_sums(boxes, top, aim.bars[is_simpler(best, size, points)], rate)
        if boxes.facts[top, BOUND] > limit:
            continue
        widest = _widest(table, boxes, top)
        if widest >= 0:
            _settle(boxes, top)
            _split(boxes, top, widest)
            height += 2
        elif aim is not None:
            offer_thresholds(
                boxes.values, powers, boxes.sums, rows, own, boxes.columns, boxes.least[top], best, aim
            )
            work += sorting_work(rows)
        else:
            card, ticks = boxes.least[top], boxes.ticks[:rows]
            cost, _, _ = cheapest_threshold(boxes.values, powers, ticks, own, card, table.offset, table.shift)
            offer(best, cost, boxes.columns, card)
            work += sorting_work(rows)
    return height, work


@subroutine
def _find_totals(table: Table, boxes: Boxes, top: int) -> None:
    """Ranges that allow for rounding. The first box also gets its range of thresholds from them.

    Totals of decimals that differ at all differ by a step, so a threshold can keep half a step from each,
    and the ranges give that up. Otherwise a bound could pass a threshold between equal totals.
    """
    rows, size = boxes.facts[top, OPEN_ROWS], len(boxes.columns)
    middle, radius = boxes.middle, boxes.radius
    step, rounding = 1.0 if size > 1 else 0.0, SMALLEST_TOTAL
    for j in range(size):
        largest = max(-boxes.least[top, j], boxes.most[top, j])
        rounding += 2 * CARD_ROUNDING * size * largest * abs(table.centre[boxes.columns[j]])
        step = min(step, table.step[boxes.columns[j]])
    for i in range(rows):
        middle[i], radius[i] = 0.0, rounding - step / 2
    for j in range(size):
        least, most = boxes.least[top, j], boxes.most[top, j]
        mean, reach = (least + most) / 2, (most - least) / 2 + CARD_ROUNDING * size * max(-least, most)
        values, centre = boxes.values[j], table.centre[boxes.columns[j]]
        for i in range(rows):
            middle[i] += mean * (values[i] - centre)
            radius[i] += reach * abs(values[i] - centre)
    if boxes.thresholds[top, 0] == np.inf:  # any threshold beyond the totals makes a constant
        for i in range(rows):
            boxes.thresholds[top, 0] = min(boxes.thresholds[top, 0], middle[i] - abs(radius[i]))
            boxes.thresholds[top, 1] = max(boxes.thresholds[top, 1], middle[i] + abs(radius[i]))


@subroutine
def _sweep(table: Table, boxes: Boxes, top: int, limit: int) -> bool:
    """Raise the box's bound, and drop the thresholds that cost more than `limit`. True if few are left.

    No card does better than one that gives each row the end of its range that suits it. Those ends go in
    buckets, and the rows in the threshold's own bucket count as right.
    """
    rows, first, count, scale = _buckets(boxes, top)
    middle, radius, ticks = boxes.middle, boxes.radius, boxes.ticks
    slots, buckets = boxes.slots, boxes.buckets
    for i in range(rows):
        total = middle[i] + (radius[i] if ticks[i] < 0 else -radius[i])
        slots[i] = 2 * _bucket_of(total, first, count, scale) + (ticks[i] >= 0)
    for slot in range(2 * count + 4):
        buckets[slot] = 0
    for i in range(rows):
        buckets[slots[i]] += ticks[i]
    above, bound, lowest, highest = boxes.facts[top, SETTLED], NEVER, 0, 0
    for bucket in range(count, 0, -1):
        above += buckets[2 * bucket + 2] + buckets[2 * bucket + 3]
        cost = grains(above + buckets[2 * bucket], table.offset, table.shift)
        bound = min(bound, cost)
        if cost <= limit:
            lowest, highest = bucket, max(highest, bucket)
    boxes.facts[top, BOUND] = max(boxes.facts[top, BOUND], bound)
    return bound <= limit and _keep_buckets(boxes, top, lowest, highest)


@subroutine
def _sweep_sums(boxes: Boxes, top: int, bar: Indices, rate: float) -> bool:
    """Drop the thresholds that cannot clear the bar, and close the box if all go. True if few are left.

    Rows whose totals all lie above a threshold's bucket are positive, and those with all below it are not.
    """
    rows, first, count, scale = _buckets(boxes, top)
    middle, radius, buckets = boxes.middle, boxes.radius, boxes.buckets
    gains, loads = boxes.sums[GAINS], boxes.sums[LOADS]
    for slot in range(3 * count + 6):
        buckets[slot] = 0
    for i in range(rows):
        low = 3 * _bucket_of(middle[i] - radius[i], first, count, scale)
        high = 3 * _bucket_of(middle[i] + radius[i], first, count, scale)
        buckets[np.uint32(low)] += gains[i]
        buckets[np.uint32(low + 1)] += loads[i]
        buckets[np.uint32(high + 2)] += gains[i]
    gain, load = boxes.facts[top, SETTLED_SUMS + GAINS], boxes.facts[top, SETTLED_SUMS + LOADS]
    most_gain, lowest, highest = gain + buckets[3 * count + 5], 0, 0
    for bucket in range(count, 0, -1):
        gain, load = gain + buckets[3 * bucket + 3], load + buckets[3 * bucket + 4]
        most_gain += buckets[3 * bucket + 2]
        if range_may_clear(bar, gain, load, most_gain, rate):
            lowest, highest = bucket, max(highest, bucket)
    if not highest:
        boxes.facts[top, BOUND] = NEVER
    return highest > 0 and _keep_buckets(boxes, top, lowest, highest)


@subroutine
def _buckets(boxes: Boxes, top: int) -> tuple[int, float, int, float]:
    """The open rows, the first threshold, and the buckets: how many, and how many for each unit of total."""
    rows, first, last = boxes.facts[top, OPEN_ROWS], boxes.thresholds[top, 0], boxes.thresholds[top, 1]
    count = min(FEWEST_BUCKETS + rows // ROWS_PER_BUCKET, MOST_BUCKETS)
    wide = last - first > FINEST_BUCKETS * max(abs(first), abs(last)) + SMALLEST_TOTAL
    return rows, first, count, (count - 0.5) / (last - first) if wide else 0.0


@subroutine
def _bucket_of(total: float, first: float, count: int, scale: float) -> int:
    """Thresholds fall in the buckets from 1 to `count`."""
    return int32(min(max((total - first) * scale + 1, 0.0), count + 1.0))


@subroutine
def _keep_buckets(boxes: Boxes, top: int, lowest: int, highest: int) -> bool:
    """Drop the thresholds outside these. True if few are left."""
    (_, first, count, scale), last = _buckets(boxes, top), boxes.thresholds[top, 1]
    if not scale:
        return False
    boxes.thresholds[top, 0] = max(first, first + (lowest - 1 - BUCKET_MARGIN) / scale)
    boxes.thresholds[top, 1] = min(last, first + (highest + BUCKET_MARGIN) / scale)
    return 8 * (highest - lowest + 1) <= count


@subroutine
def _widest(table: Table, boxes: Boxes, top: int) -> int:
    """The column whose range of points blurs the totals most, or -1 where the box is one card."""
    widest, most_blur = -1, -1.0
    for j in range(len(boxes.columns)):
        width = boxes.most[top, j] - boxes.least[top, j]
        blur = width * table.blur[boxes.columns[j]]
        if width and blur > most_blur:
            widest, most_blur = j, blur
    return widest


@subroutine
def _settle(boxes: Boxes, top: int) -> None:
    """A row whose totals are all on one side of all the thresholds stays there in every smaller box."""
    rows, first, last = boxes.facts[top, OPEN_ROWS], boxes.thresholds[top, 0], boxes.thresholds[top, 1]
    middle, radius, ticks, settled = boxes.middle, boxes.radius, boxes.ticks, 0
    for i in range(rows):
        settled += (middle[i] - radius[i] > last) | (middle[i] + radius[i] < first)
    if 3 * settled < rows:  # not worth the moves
        return
    for i in range(rows - 1, -1, -1):
        positive = middle[i] - radius[i] > last
        if positive or middle[i] + radius[i] < first:
            rows -= 1
            boxes.facts[top, SETTLED] += ticks[i] if positive else 0
            ticks[i], ticks[rows] = ticks[rows], ticks[i]
            for j in range(len(boxes.sums)):
                boxes.facts[top, SETTLED_SUMS + j] += boxes.sums[j, i] if positive else 0
                boxes.sums[j, i], boxes.sums[j, rows] = boxes.sums[j, rows], boxes.sums[j, i]
            for j in range(len(boxes.columns)):
                boxes.values[j, i], boxes.values[j, rows] = boxes.values[j, rows], boxes.values[j, i]
    boxes.facts[top, OPEN_ROWS] = rows


@subroutine
def _split(boxes: Boxes, top: int, column: int) -> None:
    """By sign, or else in half. The smaller points go on top."""
    for j in range(len(boxes.columns)):
        boxes.least[top + 1, j], boxes.most[top + 1, j] = boxes.least[top, j], boxes.most[top, j]
    for j in range(2):
        boxes.thresholds[top + 1, j] = boxes.thresholds[top, j]
    for j in range(boxes.facts.shape[1]):
        boxes.facts[top + 1, j] = boxes.facts[top, j]
    least, most = boxes.least[top, column], boxes.most[top, column]
    half = (
        least + most - (least > 0)
    ) // 2  # small points differ more in their effect, so their half is shorter
    if least < 0 < most:
        boxes.most[top, column], boxes.least[top + 1, column] = -1, 1
    elif least > 0:
        boxes.least[top, column], boxes.most[top + 1, column] = half + 1, half
    else:
        boxes.most[top, column], boxes.least[top + 1, column] = half, half + 1
