"""What a cone's rays say of the points, and the bound that follows."""

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...compiling.jit import int64, subroutine
from ...compiling.simd import bit_count, lowest_bit
from ...goals.bar import GAIN, LOAD
from .cuts import OPEN
from .tiles import Points, Tiles, fill, look_along, sides_of, summed

KNAPSACK_ROUNDING = 1e-13  # covers the order of near-equal ratios, and the share of the last point
# A cone's sides begin at `start`, and its tile at `tile`. `gain` and `load` are those of the points that are
# positive all over it, and `reach` is its gain with the open points too.
_FIELDS = ("start", "tile", "words", "gainful", "open", "gain", "load", "reach")
TALLY = np.dtype((np.record, [(name, np.int64) for name in _FIELDS]))
# While a cone is split, the columns of `halves`. Each half's open points come first.
NEW_POSITIVE, NEW_NEGATIVE = 2, 3


@subroutine
def may_win(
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
def take_own_tile(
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
def look_along_all(points: Points, tiles: Tiles, all_sides: Indices, tally: np.record, rays: Floats) -> None:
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
def share_out(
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
def replace_ray(rays: Floats, sides: Indices, old: int, ray: Floats, halves: Indices, half: int) -> None:
    for k in range(len(ray)):
        rays[old, k] = ray[k]
    for word in range(len(sides)):
        sides[word, 2 * old], sides[word, 2 * old + 1] = (
            halves[word, NEW_POSITIVE],
            halves[word, NEW_NEGATIVE],
        )
        sides[word, OPEN] = halves[word, half]


@subroutine
def note_classes(tiles: Tiles, sides: Indices, positive: Flags) -> None:
    for word in range(len(sides)):
        caught = 0
        for k in range(len(tiles.ray)):
            caught |= sides[word, 2 * k]
        for place in range(bit_count(tiles.present[word])):
            positive[tiles.point[word, place]] = caught >> place & 1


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
