"""The kernel: split cones of directions, depth first, until none can hold a winner.

A cone is all positive mixes of `rank` rays, which lie in one orthant of the caller's own coordinates. There
a point's value and the summed sizes of its terms are both linear in the direction. So a direction of
clearance above 1e-12 calls a point positive only if some ray clearly does, and likewise negative. A ray
that is within rounding of a point has no say in it, which is how ties and flats come to an end.
"""

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...compiling.jit import int64, kernel, subroutine
from ...goals.bar import GAIN, LOAD
from ...tolerances import ROUNDOFF
from .cuts import MOST_CROSSINGS, leading_cut, middle_crossing, widest_edge
from .tallies import TALLY, look_along_all, may_win, note_classes, replace_ray, share_out, take_own_tile
from .tiles import POINTS, WORD, Points, fill, new_tiles

MOST_RAYS = 16
# No terms cancel within an orthant, so a split moves each entry of a ray by at most 2 * ROUNDOFF of itself.
# That may add up to half the clearance. A quarter goes to `NO_SAY`, and the rest covers a value's rounding.
SPLIT_ROUNDING, DEEPEST = 4 * ROUNDOFF, 2000
LEAST_ENTRY = 1e-150  # of a point or a ray, unless it is 0, so that no product underflows
# These decide only the speed. A cone is stalled after PATIENCE splits a ray that left most points open.
GAIN_WEIGHT, PATIENCE, MOST_POINTS, SPARSE_TILE, LEVELS_OF_ROOM = 3, 3, 0.9, 0.35, 64
ENDED, PAUSED, WINNER, TOO_DEEP = range(4)

# A cone is its rays, one to a row, and then a row that starts with these.
DEPTH, STALLS, OPEN_BEFORE = range(3)
UNSEEN = -1  # the `start` of a cone whose sides are still to be found


@kernel(f"({POINTS}, i8[::1], f8[:, :, ::1], i8, i8, b1[::1])")
def explore(
    arrays: tuple, bar: Indices, cones: Floats, height: int, budget: int, positive: Flags
) -> tuple[int, int, int]:
    """Work on a stack of cones, with room for DEEPEST more. Returns why it stopped, the height and the work.

    At WINNER the top cone has no open point, and its classes, which are in `positive`, clear the bar.
    """
    points, total_gain, total_load = Points(*arrays), 0, 0
    (count, rank), price = points.z.shape, GAIN_WEIGHT * (abs(bar[LOAD]) + 1) / (abs(bar[GAIN]) + 1)
    members, tiles = np.empty(count, np.int64), new_tiles(2 * (count // WORD) + 64, rank)
    for point in range(count):
        members[point] = point
        total_gain, total_load = total_gain + points.gain[point], total_load + points.load[point]
    all_words, all_gainful = fill(points, tiles, members, int64(0), price)
    tallies, halves = np.empty(len(cones), TALLY), np.empty((all_words, 4), np.int64)
    all_sides = np.empty((LEVELS_OF_ROOM * all_words + DEEPEST, 2 * rank + 1), np.int64)
    scores, ratios, work = np.empty(rank * (rank - 1) // 2), np.empty(MOST_CROSSINGS), 2 * count * rank
    deepest = min(points.clearance / SPLIT_ROUNDING, DEEPEST)
    _forget_sides(tallies, height)
    while height:
        rays, notes, tally = cones[height - 1, :rank], cones[height - 1, rank], tallies[height - 1]
        is_unseen = tally.start == UNSEEN
        if is_unseen or (tally.words > 2 and 0 < tally.open < SPARSE_TILE * WORD * (tally.words - 1)):
            if is_unseen:
                tally.start, tally.tile, tally.words, tally.gainful = 0, 0, all_words, all_gainful
                tally.gain, tally.load, tally.reach = 0, 0, total_gain
            else:
                take_own_tile(points, tiles, all_sides, tally, members, price)
            look_along_all(points, tiles, all_sides, tally, rays)
            work += tally.words * WORD * (rank + 4)
        sides = all_sides[tally.start : tally.start + tally.words]
        if is_unseen and not may_win(points, tiles, sides, int64(2 * rank), tally, bar):
            height -= 1
            continue
        if is_unseen and not tally.open:
            note_classes(tiles, sides, positive)
            return WINNER, height, work
        if not tally.open or tally.start + 2 * tally.words > len(all_sides):
            _forget_sides(tallies, height)
            continue
        first, second = widest_edge(tiles, tally.tile, sides, tally.gainful, scores)
        if _is_stalled(notes, tally.open, rank) or first == second:
            first, second, ratio = leading_cut(points, tiles, tally.tile, sides, rays)
        else:
            ratio = middle_crossing(points, tiles, tally.tile, sides, rays, first, second, ratios)
        ray, notes[DEPTH] = cones[height + 1, 0], notes[DEPTH] + 1
        if not _mix(rays[first], rays[second], ratio, ray) or notes[DEPTH] > deepest:
            return TOO_DEEP, height, work
        other = tallies[height]
        share_out(points, tiles, sides, ray, first, second, halves, tally, other)
        work += (10 * rank + 4 * tally.words) * (rank + 2)
        keep = may_win(points, tiles, halves, int64(0), tally, bar)
        keep_other = may_win(points, tiles, halves, int64(1), other, bar)
        if keep or keep_other:
            # If both are kept, the one that stays in this place waits. So it is the less promising.
            is_dearer = _cost(other, price, total_load / count) > _cost(tally, price, total_load / count)
            half = int64(not keep or (keep_other and is_dearer))
            if half:
                first, second = second, first
                _swap_with_the_one_below(tallies, height)
            if keep and keep_other:
                other.start = tally.start + tally.words
                other_sides = all_sides[other.start : other.start + other.words]
                _copy(cones[height - 1], cones[height])
                _copy(sides, other_sides)
                replace_ray(cones[height], other_sides, second, ray, halves, 1 - half)
            replace_ray(rays, sides, first, ray, halves, half)
        height += int64(keep) + int64(keep_other) - 1
        if work > budget:
            break
    return PAUSED if height else ENDED, height, work


@subroutine
def _forget_sides(tallies: np.ndarray, height: int) -> None:
    for level in range(height):
        tallies[level].start = UNSEEN


@subroutine
def _is_stalled(notes: Floats, open_points: int, rank: int) -> bool:
    if open_points < MOST_POINTS * notes[OPEN_BEFORE] or not notes[DEPTH]:
        notes[OPEN_BEFORE], notes[STALLS] = open_points, 0
    notes[STALLS] += 1
    return bool(notes[STALLS] > PATIENCE * rank)


@subroutine
def _cost(tally: np.record, price: float, typical_load: float) -> float:
    """With half of the open points positive."""
    return float(tally.load + typical_load * tally.open / 2 - price * (tally.gain + tally.reach) / 2)


@subroutine
def _mix(first: Floats, second: Floats, ratio: float, ray: Floats) -> bool:
    """It replaces each of the two in turn, so the halves cover the cone. False if floats fall short."""
    near = 1 / (1 + ratio)
    far = ratio * near
    in_range = near > LEAST_ENTRY and far > LEAST_ENTRY
    for k in range(len(ray)):
        ray[k] = near * first[k] + far * second[k]
        in_range &= (ray[k] == 0) | (abs(ray[k]) > LEAST_ENTRY)
    return in_range


@subroutine
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(len(source)):
        for k in range(source.shape[1]):
            target[i, k] = source[i, k]


@subroutine
def _swap_with_the_one_below(tallies: np.ndarray, level: int) -> None:
    tallies[level + 1] = tallies[level]
    tallies[level] = tallies[level - 1]
    tallies[level - 1] = tallies[level + 1]
