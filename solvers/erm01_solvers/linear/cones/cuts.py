"""Where to split a cone. Any choice is valid, so only the speed depends on this."""

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import int64, subroutine
from ...compiling.simd import bit_count, lowest_bit
from .tiles import Points, Tiles

# A cone's sides have a row for each word of its tile: for each ray the points that it calls positive and
# those that it calls negative, and last the open points.
OPEN = -1
LEAST_CROSSINGS, MOST_CROSSINGS, WORDS_LOOKED_AT = 11, 63, 12


@subroutine
def widest_edge(tiles: Tiles, tile: int, sides: Indices, gainful: int, scores: Floats) -> tuple[int, int]:
    """The two rays that disagree on the most important open points. The same ray twice if none was seen."""
    rank, word, first, second, most = len(tiles.ray), 0, 0, 0, 0.0
    for pair in range(len(scores)):
        scores[pair] = 0.0
    while word < len(sides):
        end = gainful if word < gainful else len(sides)
        step = min((gainful if word < gainful else len(sides) - gainful) // WORDS_LOOKED_AT + 1, end - word)
        row, weight, pair = sides[word], tiles.importance[tile + word] * step, 0
        for i in range(1, rank):
            positive, negative = row[np.uint64(2 * i)] & row[OPEN], row[np.uint64(2 * i + 1)] & row[OPEN]
            for j in range(i):
                differing = positive & row[np.uint64(2 * j + 1)] | negative & row[np.uint64(2 * j)]
                scores[np.uint64(pair)] += weight * bit_count(differing)
                pair += 1
        word += step
    pair = 0
    for i in range(1, rank):
        for j in range(i):
            if scores[pair] > most:
                first, second, most = i, j, scores[pair]
            pair += 1
    return first, second


@subroutine
def middle_crossing(
    points: Points,
    tiles: Tiles,
    tile: int,
    sides: Indices,
    rays: Floats,
    first: int,
    second: int,
    ratios: Floats,
) -> float:
    """The median, over a sample of the points on which two rays disagree, of the mix at which each turns."""
    total, reached, count = 0.0, 0.5, 0
    for word in range(len(sides)):
        total += tiles.importance[tile + word] * bit_count(_differing(sides[word], first, second))
    wanted = min(LEAST_CROSSINGS + 2 * len(sides), MOST_CROSSINGS)  # a poor cut of a wide cone costs the most
    rate = wanted / total
    for word in range(len(sides)):
        left = differing = _differing(sides[word], first, second)
        reached += rate * tiles.importance[tile + word] * bit_count(differing)
        while differing and count < min(int64(reached), wanted):
            ratio = _crossing(points, tiles.point[tile + word, lowest_bit(left)], rays, first, second)
            for place in range(count):
                ratios[place], ratio = min(ratios[place], ratio), max(ratios[place], ratio)
            ratios[count], count, left = ratio, count + 1, left & left - 1
            left = left if left else differing
    return ratios[count // 2]


@subroutine
def leading_cut(
    points: Points, tiles: Tiles, tile: int, sides: Indices, rays: Floats
) -> tuple[int, int, float]:
    """Along the first open point. Each such cut takes a ray from one of its sides, so a few settle it."""
    word = 0
    while not sides[word, OPEN]:
        word += 1
    row, first, second, most = sides[word], 0, 0, -1
    place = lowest_bit(row[OPEN])
    for i in range(len(rays)):
        for j in range(i):
            differing = _differing(row, i, j)
            if differing >> place & 1 and bit_count(differing) > most:
                first, second, most = i, j, bit_count(differing)
    return first, second, _crossing(points, tiles.point[tile + word, place], rays, first, second)


@subroutine
def _differing(row: Indices, first: int, second: int) -> int:
    i, j, one = np.uint64(2 * first), np.uint64(2 * second), np.uint64(1)
    return int64((row[i] & row[j + one] | row[i + one] & row[j]) & row[OPEN])


@subroutine
def _crossing(points: Points, point: int, rays: Floats, first: int, second: int) -> float:
    """The point is on the hyperplane of the first ray plus so many times the second."""
    here, there = 0.0, 0.0
    for k in range(len(rays)):
        entry = points.z[np.uint64(point), k]
        here, there = here + entry * rays[np.uint64(first), k], there + entry * rays[np.uint64(second), k]
    return abs(here / there)
