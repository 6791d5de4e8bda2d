"""Which side of a ray each point is on, for many points at once.

A *tile* holds some points in float32, in *words* of up to 48, so that a set of them is a few integers.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Indices
from ...compiling.jit import allocator, int64, subroutine
from ...compiling.simd import WIDTH, bits_below, load, lowest_bit, splat, store

BLOCK, WORD = 2 * WIDTH, 6 * WIDTH
# A point's entries are below 2, and a ray's sizes add up to 1. So a float32 value of up to 16 terms errs by
# at most 2 * 19 * 2**-24, and one beyond this margin has a say.
SINGLE_MARGIN = 2.0**-18
NO_SAY = 0.25  # of the clearance: a ray that clears a point by no more has no say in its class


class Points(NamedTuple):
    """Distinct rows, in falling order of gain for their load."""

    z: Floats  # (n, rank): scaled
    gain: Indices
    load: Indices
    clearance: float  # directions above this are to be covered


POINTS = "Tuple((f8[:, ::1], i8[::1], i8[::1], f8))"


class Tiles(NamedTuple):
    """Each lies right after the one that it was taken from."""

    z: NDArray[np.float32]  # by blocks of points, and in each block by columns
    point: Indices  # (words, WORD)
    present: Indices  # by word, as bits
    importance: Floats  # by word: the mean of its points' `load + price * gain`
    ray: NDArray[np.float32]  # the one that is being looked along


@allocator
def new_tiles(words: int, rank: int) -> Tiles:
    return Tiles(
        np.empty(words * WORD * rank, np.float32),
        np.empty((words, WORD), np.int64),
        np.empty(words, np.int64),
        np.empty(words),
        np.empty(rank, np.float32),
    )


@subroutine
def fill(points: Points, tiles: Tiles, members: Indices, first: int, price: float) -> tuple[int, int]:
    """A tile from word `first` on. Returns its words, and those at its start that hold the points of gain."""
    rank, word, done, gainful = len(tiles.ray), first, 0, 0
    while done < len(members):
        has_gain, count, importance = points.gain[members[done]] > 0, 0, 0.0
        while count < WORD and done < len(members) and (points.gain[members[done]] > 0) == has_gain:
            point, at = np.uint64(members[done]), (word * WORD + (count & -BLOCK)) * rank
            for k in range(0 if count & BLOCK - 1 else 2 * rank):  # what a block is not given must be tame
                store(tiles.z, at + k * WIDTH, splat(np.float32(0)))
            for k in range(rank):
                tiles.z[np.uint64(at + k * BLOCK + (count & BLOCK - 1))] = points.z[point, k]
            tiles.point[word, count] = members[done]
            importance += points.load[point] + price * points.gain[point]
            count, done = count + 1, done + 1
        tiles.present[word], tiles.importance[word] = (1 << count) - 1, importance / count + 1e-9
        word, gainful = word + 1, gainful + has_gain
    return word - first, gainful


@subroutine
def look_along(tiles: Tiles, ray: Floats) -> None:
    for k in range(len(ray)):
        tiles.ray[k] = ray[k]


@subroutine
def sides_of(points: Points, tiles: Tiles, word: int, chosen: int, ray: Floats) -> tuple[int, int]:
    """Those of the chosen points that the ray clearly calls positive, and negative. After `look_along`."""
    rank, positive, negative, shift = len(ray), 0, 0, 0
    above, below = splat(np.float32(SINGLE_MARGIN)), splat(np.float32(-SINGLE_MARGIN))
    while chosen >> shift:
        at = (word * WORD + shift) * rank
        low = high = splat(np.float32(0))
        for k in range(rank):
            factor = splat(tiles.ray[k])
            low = low + factor * load(tiles.z, at + k * BLOCK)
            high = high + factor * load(tiles.z, at + k * BLOCK + WIDTH)
        positive |= (bits_below(above, low) | bits_below(above, high) << WIDTH) << shift
        negative |= (bits_below(low, below) | bits_below(high, below) << WIDTH) << shift
        shift += BLOCK
    doubtful = chosen & ~(positive | negative)
    while doubtful:
        place, doubtful = lowest_bit(doubtful), doubtful & doubtful - 1
        point, value, size = np.uint64(tiles.point[word, place]), 0.0, 0.0
        for k in range(rank):
            term = points.z[point, k] * ray[k]
            value, size = value + term, size + abs(term)
        positive |= int64(value > NO_SAY * points.clearance * size) << place
        negative |= int64(value < -NO_SAY * points.clearance * size) << place
    return positive & chosen, negative & chosen


@subroutine
def summed(amounts: Indices, tiles: Tiles, word: int, chosen: int) -> int:
    total = 0
    while chosen:
        total += amounts[np.uint64(tiles.point[np.uint64(word), np.uint64(lowest_bit(chosen))])]
        chosen &= chosen - 1
    return total
