"""The kernel: split cones of directions, depth first, until none can hold a winner.

A cone is all positive mixes of `rank` rays, which lie in one orthant of the caller's own coordinates. There
a point's value and the summed sizes of its terms are both linear in the direction. So a direction of
clearance above 1e-12 calls a point positive only if some ray clearly does, and likewise negative. A ray
that is within rounding of a point has no say in it, which is how ties and flats come to an end.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...compiling.jit import int64, kernel, subroutine
from ...compiling.simd import bit_count, lowest_bit
from ...goals.bar import GAIN, LOAD
from ...tolerances import PERTURBATION

MOST_RAYS = 16
# No terms cancel within an orthant, so a split moves each entry of a ray by at most 2 * ROUNDOFF of itself.
# After DEEPEST splits that is 4.5e-13. With PERTURBATION and a value's own rounding, it stays below 1e-12.
DEEPEST = 2000
LEAST_ENTRY = 1e-150  # of a point or a ray, unless it is 0, so that no product underflows
PLAINLY_CLEAR = 3 * PERTURBATION  # a point's entries are below 2, and a ray's sizes add up to 1
KNAPSACK_ROUNDING = 1e-13  # covers the order of near-equal ratios, and the share of the last point
# For speed only. A cone is stalled after PATIENCE splits a ray without PROGRESS in its open points.
PICKS, CROSSINGS, GAIN_WEIGHT, PATIENCE, PROGRESS = 62, 7, 2, 3, 0.9
ENDED, PAUSED, WINNER, TOO_DEEP = range(4)

# A cone is a row of floats: its rays, and then these.
DEPTH, STALLS, OPEN_BEFORE, EXTRAS = -1, -2, -3, 3
# An open point is one integer: a bit for each ray that calls it positive, the same for negative, its number.
NEGATIVE, POINT, RAY_BITS = MOST_RAYS, 2 * MOST_RAYS, (1 << MOST_RAYS) - 1
# A cone's open points are listed from `start` to `end`. No cone at or below it lists any past `ceiling`.
TALLY = np.dtype(
    [(name, np.int64) for name in ("start", "end", "ceiling", "gain", "load", "open_gain", "open_load")]
)
UNLISTED = -1


class Points(NamedTuple):
    """Distinct rows, in falling order of gain for their load."""

    z: Floats  # (n, rank): scaled, with the intercept's 1 last
    gain: Indices
    load: Indices


POINTS = "Tuple((f8[:, ::1], i8[::1], i8[::1]))"


@kernel(f"({POINTS}, i8[::1], f8[:, ::1], i8, i8, b1[::1])")
def explore(
    arrays: tuple, bar: Indices, cones: Floats, height: int, budget: int, positive: Flags
) -> tuple[int, int, int]:
    """Work on a stack of cones, with room for DEEPEST more. Returns why it stopped, the height and the work.

    At WINNER the top cone has no open point, and its classes, which are in `positive`, clear the bar.
    """
    points, work = Points(*arrays), 0
    count, rank = points.z.shape
    tallies, listed = np.empty(len(cones), TALLY), np.empty(12 * count + 50_000, np.int64)
    sides, picked, ratios = np.empty((2, rank), np.int64), np.empty(PICKS + 1, np.int64), np.empty(CROSSINGS)
    price = GAIN_WEIGHT * (abs(bar[LOAD]) + 1) / (abs(bar[GAIN]) + 1)
    _forget_lists(tallies, height)
    while height:
        cone, tally = cones[height - 1], tallies[height - 1]
        if tally.start == UNLISTED:
            _list_afresh(points, cone, tally, listed, positive)
            work += count * rank * (rank if cone[DEPTH] else 1)
            if not _may_win(points, listed, tally, bar):
                height -= 1
                continue
            if tally.start == tally.end:
                return WINNER, height, work
        size = tally.end - tally.start
        if not size or tally.ceiling + size > len(listed):
            _forget_lists(tallies, height)
            continue
        if size < PROGRESS * cone[OPEN_BEFORE] or not cone[DEPTH]:
            cone[OPEN_BEFORE], cone[STALLS] = size, 0
        cone[DEPTH], cone[STALLS] = cone[DEPTH] + 1, cone[STALLS] + 1
        _pick(points, listed, tally, price, sides, picked)
        stalled = cone[STALLS] > PATIENCE * rank
        first, second, ratio = _choose_cut(points, cone, listed[tally.start], stalled, sides, picked, ratios)
        if not _split(cone, cones[height], rank, first, second, ratio) or cone[DEPTH] > DEEPEST:
            return TOO_DEEP, height, work
        other = tallies[height]
        _share_out(points, cone[first * rank : (first + 1) * rank], first, second, listed, tally, other)
        work += 400 + (rank + 4) * size
        keep, keep_other = _may_win(points, listed, tally, bar), _may_win(points, listed, other, bar)
        if keep_other and (not keep or _middle_cost(tally, price) < _middle_cost(other, price)):
            _swap(cones, tallies, height)
        height += int64(keep) + int64(keep_other) - 1
        for level in range(max(height - 2, 0), height):
            tallies[level].ceiling = max(tallies[level].end, tallies[level - 1].ceiling if level else 0)
        if work > budget:
            break
    return PAUSED if height else ENDED, height, work


@subroutine
def _forget_lists(tallies: np.ndarray, height: int) -> None:
    for level in range(height):
        tallies[level].start, tallies[level].end, tallies[level].ceiling = UNLISTED, 0, 0


@subroutine
def _side(z: Floats, point: int, ray: Floats) -> int:
    """The point's bits for ray 0."""
    value, row = 0.0, np.uint64(point)
    for k in range(len(ray)):
        value += z[row, k] * ray[k]
    least = PLAINLY_CLEAR
    if abs(value) <= least:
        least = 0.0
        for k in range(len(ray)):
            least += abs(z[row, k] * ray[k])
        least *= PERTURBATION
    return int64(value > least) | int64(value < -least) << NEGATIVE


@subroutine
def _list_afresh(points: Points, cone: Floats, tally: np.record, listed: Indices, positive: Flags) -> None:
    rank, end, gain, load, open_gain, open_load = points.z.shape[1], 0, 0, 0, 0, 0
    for point in range(len(positive)):
        entry = 0
        if cone[DEPTH]:
            for k in range(rank):
                entry |= _side(points.z, point, cone[k * rank : (k + 1) * rank]) << k
        else:  # the rays of an orthant are its axes
            for k in range(rank):
                value = points.z[point, k] * cone[k * rank + k]
                entry |= (int64(value > 0) | int64(value < 0) << NEGATIVE) << k
        is_open, is_positive = _classes(entry)
        listed[end], positive[point] = entry | point << POINT, is_positive
        end += is_open
        gain, load = gain + is_positive * points.gain[point], load + is_positive * points.load[point]
        open_gain, open_load = (
            open_gain + is_open * points.gain[point],
            open_load + is_open * points.load[point],
        )
    _note(tally, int64(0), end, gain, load, open_gain, open_load)
    tally.ceiling = end


@subroutine
def _classes(entry: int) -> tuple[int, int]:
    """Whether the point is open, and whether it is positive all over the cone.

    Where no ray has a say, no direction of the cone has clearance, so any class will do.
    """
    may_be_positive, may_be_negative = entry & RAY_BITS != 0, entry & RAY_BITS << NEGATIVE != 0
    return int64(may_be_positive & may_be_negative), int64(may_be_positive & (not may_be_negative))


@subroutine
def _note(
    tally: np.record, start: int, end: int, gain: int, load: int, open_gain: int, open_load: int
) -> None:
    tally.start, tally.end, tally.open_gain, tally.open_load = start, end, open_gain, open_load
    tally.gain, tally.load = gain, load


@subroutine
def _may_win(points: Points, listed: Indices, tally: np.record, bar: Indices) -> bool:
    """No choice of open points reaches a gain for less load than the best ratios do, the last one in part."""
    for corner in range(2):
        needed, room = bar[GAIN + corner] - tally.gain, bar[LOAD + corner] - tally.load
        if room < 0 or needed > tally.open_gain:
            continue
        place, spent, part = tally.start, 0, 0.0
        while needed > 0:
            point = listed[place] >> POINT
            if points.gain[point] > needed:
                part = needed / points.gain[point] * points.load[point]
            else:
                spent += points.load[point]
            needed, place = needed - points.gain[point], place + 1
        if (spent + part) * (1 - KNAPSACK_ROUNDING) <= room:
            return True
    return False


@subroutine
def _middle_cost(tally: np.record, price: float) -> float:
    return float(tally.load + tally.open_load / 2 - price * (tally.gain + tally.open_gain / 2))


@subroutine
def _pick(
    points: Points, listed: Indices, tally: np.record, price: float, sides: Indices, picked: Indices
) -> None:
    """Sample the open points by importance. `sides` gets each ray's positive and negative picks, as bits."""
    rate, reached, taken = PICKS / (tally.open_load + price * tally.open_gain + 1e-9), 0.5, 0
    for k in range(sides.shape[1]):
        sides[0, k] = sides[1, k] = 0
    for entry in listed[tally.start : tally.end]:
        point = np.uint64(entry >> POINT)
        reached += rate * (points.load[point] + price * points.gain[point])
        upto = min(int64(reached), PICKS)
        if upto > taken:
            bits = (1 << upto) - (1 << taken)
            for k in range(sides.shape[1]):
                sides[0, k] |= bits & -(entry >> k & 1)
                sides[1, k] |= bits & -(entry >> NEGATIVE + k & 1)
            while taken < upto:
                picked[taken], taken = entry >> POINT, taken + 1


@subroutine
def _choose_cut(
    points: Points, cone: Floats, leading: int, stalled: bool, sides: Indices, picked: Indices, ratios: Floats
) -> tuple[int, int, float]:
    """The two rays that disagree on the most picks, and the mix at which the middle one changes side.

    A stalled cone is cut along its leading open point instead, which a few such cuts are sure to settle.
    """
    rank, first, second, most, crossing = sides.shape[1], 0, 0, -1, 0
    for i in range(rank):
        for j in range(i):
            differing = sides[0, i] & sides[1, j] | sides[1, i] & sides[0, j]
            parts_leading = (
                leading >> i & leading >> NEGATIVE + j | leading >> j & leading >> NEGATIVE + i
            ) & 1
            score = 2 * bit_count(differing) + parts_leading * (4 * PICKS if stalled else 1)
            if score > most:
                first, second, most, crossing = i, j, score, 0 if stalled else differing
    if not crossing:
        picked[PICKS], crossing = leading >> POINT, 1 << PICKS
    count, step = 0, bit_count(crossing) // CROSSINGS + 1
    for _ in range(step // 2):
        crossing &= crossing - 1
    while crossing:
        point, here, there = picked[lowest_bit(crossing)], 0.0, 0.0
        for k in range(rank):
            here += points.z[point, k] * cone[first * rank + k]
            there += points.z[point, k] * cone[second * rank + k]
        ratio, place, count = abs(here / there), count, count + 1
        while place and ratios[place - 1] > ratio:
            ratios[place], place = ratios[place - 1], place - 1
        ratios[place] = ratio
        for _ in range(step):
            crossing &= crossing - 1
    return first, second, ratios[count // 2]


@subroutine
def _split(cone: Floats, other: Floats, rank: int, first: int, second: int, ratio: float) -> bool:
    """A mix of two rays replaces each in turn, so the halves cover the cone. False if floats fall short."""
    near, far = 1 / (1 + ratio), ratio / (1 + ratio)
    in_range = near > LEAST_ENTRY and far > LEAST_ENTRY
    for k in range(len(cone)):
        other[k] = cone[k]
    for k in range(rank):
        entry = near * cone[first * rank + k] + far * cone[second * rank + k]
        cone[first * rank + k] = other[second * rank + k] = entry
        in_range &= (entry == 0) | (abs(entry) > LEAST_ENTRY)
    return in_range


@subroutine
def _share_out(
    points: Points, ray: Floats, first: int, second: int, listed: Indices, tally: np.record, other: np.record
) -> None:
    """List each half's open points: one over the cone's own list, the other past all lists."""
    both = 1 | 1 << NEGATIVE
    end, gain, load, open_gain, open_load = tally.start, tally.gain, tally.load, 0, 0
    end_2, gain_2, load_2, open_gain_2, open_load_2 = tally.ceiling, gain, load, 0, 0
    for entry in listed[tally.start : tally.end]:
        point = np.uint64(entry >> POINT)
        side, own_gain, own_load = (
            _side(points.z, entry >> POINT, ray),
            points.gain[point],
            points.load[point],
        )
        changed = entry & ~(both << first) | side << first
        is_open, is_positive = _classes(changed)
        listed[np.uint64(end)], end = changed, end + is_open
        gain, load = gain + (own_gain & -is_positive), load + (own_load & -is_positive)
        open_gain, open_load = open_gain + (own_gain & -is_open), open_load + (own_load & -is_open)
        changed = entry & ~(both << second) | side << second
        is_open, is_positive = _classes(changed)
        listed[np.uint64(end_2)], end_2 = changed, end_2 + is_open
        gain_2, load_2 = gain_2 + (own_gain & -is_positive), load_2 + (own_load & -is_positive)
        open_gain_2, open_load_2 = open_gain_2 + (own_gain & -is_open), open_load_2 + (own_load & -is_open)
    _note(other, tally.ceiling, end_2, gain_2, load_2, open_gain_2, open_load_2)
    _note(tally, tally.start, end, gain, load, open_gain, open_load)


@subroutine
def _swap(cones: Floats, tallies: np.ndarray, level: int) -> None:
    """With the cone below."""
    for k in range(cones.shape[1]):
        cones[level - 1, k], cones[level, k] = cones[level, k], cones[level - 1, k]
    tallies[level + 1] = tallies[level]
    tallies[level] = tallies[level - 1]
    tallies[level - 1] = tallies[level + 1]
