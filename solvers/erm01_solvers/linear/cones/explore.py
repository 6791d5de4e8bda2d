"""The kernel: split cones of directions, depth first, until none can hold a winner.

A cone is all positive mixes of `rank` rays, which lie in one orthant of the caller's own coordinates. There
a point's value and the summed sizes of its terms are both linear in the direction. So a direction of
clearance above 1e-12 calls a point positive only if some ray clearly does, and likewise negative. A ray
that is within rounding of a point has no say in it, which is how ties and flats come to an end.
"""

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...compiling.jit import int64, kernel, subroutine
from ...compiling.simd import bit_count, lowest_bit
from ...goals.bar import GAIN, LOAD
from ...tolerances import ROUNDOFF
from .cuts import MOST_CROSSINGS, OPEN, leading_cut, middle_crossing, widest_edge
from .tiles import POINTS, WORD, Points, Tiles, fill, look_along, new_tiles, sides_of, summed

MOST_RAYS = 16
# No terms cancel within an orthant, so a split moves each entry of a ray by at most 2 * ROUNDOFF of itself.
# That may add up to half the clearance. A quarter goes to `NO_SAY`, and the rest covers a value's rounding.
SPLIT_ROUNDING, DEEPEST = 4 * ROUNDOFF, 2000
LEAST_ENTRY = 1e-150  # of a point or a ray, unless it is 0, so that no product underflows
KNAPSACK_ROUNDING = 1e-13  # covers the order of near-equal ratios, and the share of the last point
# These decide only the speed. A cone is stalled after PATIENCE splits a ray that left most points open.
GAIN_WEIGHT, PATIENCE, MOST_POINTS, SPARSE_TILE, LEVELS_OF_ROOM = 3, 3, 0.9, 0.35, 64
ENDED, PAUSED, WINNER, TOO_DEEP = range(4)

# A cone is its rays, one to a row, and then a row that starts with these.
DEPTH, STALLS, OPEN_BEFORE = range(3)
# A cone's sides begin at `start`, and its tile at `tile`. `reach` is its gain with all open points positive.
TALLY = np.dtype(
    [(name, np.int64) for name in ("start", "tile", "words", "gainful", "open", "gain", "load", "reach")]
)
UNSEEN = -1
# While a cone is split, the columns of `halves`. Each half's open points come first.
NEW_POSITIVE, NEW_NEGATIVE = 2, 3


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
    _forget_sides(tallies, height)
    while height:
        rays, notes, tally = cones[height - 1, :rank], cones[height - 1, rank], tallies[height - 1]
        is_unseen = tally.start == UNSEEN
        if is_unseen or (tally.words > 2 and 0 < tally.open < SPARSE_TILE * WORD * (tally.words - 1)):
            if is_unseen:
                tally.start, tally.tile, tally.words, tally.gainful = 0, 0, all_words, all_gainful
                tally.gain, tally.load, tally.reach = 0, 0, total_gain
            else:
                _take_own_tile(points, tiles, all_sides, tally, members, price)
            _look_along_all(points, tiles, all_sides, tally, rays)
            work += tally.words * WORD * (rank + 4)
        sides = all_sides[tally.start : tally.start + tally.words]
        if is_unseen and not _may_win(points, tiles, sides, int64(2 * rank), tally, bar):
            height -= 1
            continue
        if is_unseen and not tally.open:
            _note_classes(tiles, sides, positive)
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
        if not _mix(rays[first], rays[second], ratio, ray) or notes[DEPTH] > min(
            points.clearance / SPLIT_ROUNDING, DEEPEST
        ):
            return TOO_DEEP, height, work
        other = tallies[height]
        _share_out(points, tiles, sides, ray, first, second, halves, tally, other)
        work += (10 * rank + 4 * tally.words) * (rank + 2)
        keep = _may_win(points, tiles, halves, int64(0), tally, bar)
        keep_other = _may_win(points, tiles, halves, int64(1), other, bar)
        if not (keep or keep_other):
            height -= 1
        else:
            # The half that stays in this place waits, if both are kept. So it is the less promising one.
            typical = total_load / count
            half = int64(
                not keep or (keep_other and _cost(other, price, typical) > _cost(tally, price, typical))
            )
            if half:
                first, second = second, first
                tallies[height + 1] = tallies[height]
                tallies[height] = tallies[height - 1]
                tallies[height - 1] = tallies[height + 1]
            if keep and keep_other:
                other.start = tally.start + tally.words
                _copy(cones[height - 1], cones[height])
                _copy(sides, all_sides[other.start :])
                _replace_ray(
                    cones[height],
                    all_sides[other.start : other.start + other.words],
                    second,
                    ray,
                    halves,
                    1 - half,
                )
                height += 1
            _replace_ray(rays, sides, first, ray, halves, half)
        if work > budget:
            break
    return PAUSED if height else ENDED, height, work


@subroutine
def _forget_sides(tallies: np.ndarray, height: int) -> None:
    for level in range(height):
        tallies[level].start = UNSEEN


@subroutine
def _take_own_tile(
    points: Points, tiles: Tiles, all_sides: Indices, tally: np.record, members: Indices, price: float
) -> None:
    """Of its open points. The cones below it on the stack use no tile past its last one."""
    count = 0
    for word in range(tally.words):
        left = all_sides[tally.start + word, OPEN]
        while left:
            members[count], count = tiles.point[tally.tile + word, lowest_bit(left)], count + 1
            left &= left - 1
    tally.tile += tally.words
    tally.words, tally.gainful = fill(points, tiles, members[:count], tally.tile, price)


@subroutine
def _look_along_all(points: Points, tiles: Tiles, all_sides: Indices, tally: np.record, rays: Floats) -> None:
    sides, tally.open = all_sides[tally.start : tally.start + tally.words], 0
    for k in range(len(rays)):
        look_along(tiles, rays[k])
        for word in range(len(sides)):
            chosen = tiles.present[tally.tile + word]
            sides[word, 2 * k], sides[word, 2 * k + 1] = sides_of(
                points, tiles, tally.tile + word, chosen, rays[k]
            )
    for word in range(len(sides)):
        positive = negative = 0
        for k in range(len(rays)):
            positive, negative = positive | sides[word, 2 * k], negative | sides[word, 2 * k + 1]
        sides[word, OPEN] = _settle(
            points, tiles, word, tiles.present[tally.tile + word], positive, negative, tally
        )


@subroutine
def _settle(
    points: Points, tiles: Tiles, word: int, chosen: int, positive: int, negative: int, tally: np.record
) -> int:
    """Tally the chosen points, given those that some ray calls positive, or negative. Returns the open ones.

    Where no ray has a say in a point, no direction of the cone has clearance, so any class will do.
    """
    caught, left = chosen & positive & ~negative, chosen & positive & negative
    tally.load += summed(points.load, tiles, tally.tile + word, caught)
    if word < tally.gainful:
        tally.gain += summed(points.gain, tiles, tally.tile + word, caught)
        tally.reach -= summed(points.gain, tiles, tally.tile + word, chosen & ~positive)
    tally.open += bit_count(left)
    return left


@subroutine
def _note_classes(tiles: Tiles, sides: Indices, positive: Flags) -> None:
    for word in range(len(sides)):
        caught = 0
        for k in range(len(tiles.ray)):
            caught |= sides[word, 2 * k]
        for place in range(bit_count(tiles.present[word])):
            positive[tiles.point[word, place]] = caught >> place & 1


@subroutine
def _may_win(
    points: Points, tiles: Tiles, masks: Indices, column: int, tally: np.record, bar: Indices
) -> bool:
    """No choice of open points reaches a gain for less load than the best ratios do, the last one in part."""
    for corner in range(2):
        needed, room = bar[GAIN + corner] - tally.gain, bar[LOAD + corner] - tally.load
        if room < 0 or bar[GAIN + corner] > tally.reach:
            continue
        word, left, spent, part = 0, masks[0, column], 0, 0.0
        while needed > 0:
            while not left:
                word += 1
                left = masks[word, column]
            point = np.uint64(tiles.point[np.uint64(tally.tile + word), np.uint64(lowest_bit(left))])
            if points.gain[point] > needed:
                part = needed / points.gain[point] * points.load[point]
            else:
                spent += points.load[point]
            needed, left = needed - points.gain[point], left & left - 1
        if (spent + part) * (1 - KNAPSACK_ROUNDING) <= room:
            return True
    return False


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
def _share_out(
    points: Points,
    tiles: Tiles,
    sides: Indices,
    ray: Floats,
    first: int,
    second: int,
    halves: Indices,
    tally: np.record,
    other: np.record,
) -> None:
    """`tally` becomes that of the half without the first ray, and `other` that without the second."""
    other.start, other.tile, other.words, other.gainful = tally.start, tally.tile, tally.words, tally.gainful
    other.gain, other.load, other.reach, other.open, tally.open = tally.gain, tally.load, tally.reach, 0, 0
    look_along(tiles, ray)
    for word in range(len(sides)):
        row, chosen = sides[word], sides[word, OPEN]
        positive, negative = sides_of(points, tiles, tally.tile + word, chosen, ray)
        halves[word, NEW_POSITIVE], halves[word, NEW_NEGATIVE] = positive, negative
        for k in range(len(ray)):
            is_shared = -int64((k != first) & (k != second))
            positive |= row[np.uint64(2 * k)] & is_shared
            negative |= row[np.uint64(2 * k + 1)] & is_shared
        halves[word, 0] = _settle(
            points, tiles, word, chosen, positive | row[2 * second], negative | row[2 * second + 1], tally
        )
        halves[word, 1] = _settle(
            points, tiles, word, chosen, positive | row[2 * first], negative | row[2 * first + 1], other
        )


@subroutine
def _replace_ray(rays: Floats, sides: Indices, old: int, ray: Floats, halves: Indices, half: int) -> None:
    for k in range(len(ray)):
        rays[old, k] = ray[k]
    for word in range(len(sides)):
        sides[word, 2 * old], sides[word, 2 * old + 1] = (
            halves[word, NEW_POSITIVE],
            halves[word, NEW_NEGATIVE],
        )
        sides[word, OPEN] = halves[word, half]


@subroutine
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(len(source)):
        for k in range(source.shape[1]):
            target[i, k] = source[i, k]
