"""Three levels at once, where each chain has one cut, as on a table of binary columns.

A leaf of such a tree is decided by three chains. So its ticks follow, by adding and subtracting, from the
sums over the rows that are inside one, two or three chains.
"""

import numpy as np

from ..arrays import Indices
from ..compiling.jit import allocator, int64, kernel, subroutine
from ..compiling.simd import WIDTH, Vector
from ..compiling.simd_ticks import lesser, load, minus, plus, splat, store
from .chains import Chains
from .triple_sums import Sums, place_lines

MOST_CHAINS = 400  # their sums take 90 MB
MOST_WORK = 4_000_000_000  # of a pass, which cannot be paused
WORK_PER_VECTOR = 25  # to read the sums, where to add one row to them takes 1


def work_to_read(width: int) -> int:
    return WORK_PER_VECTOR * width**2 * (width + 6 * WIDTH) // (6 * WIDTH)


def suits_triples(chains: Chains) -> bool:
    starts = np.unique(chains.starts)
    has_one_cut = (chains.levels[starts[:-1]] == chains.levels[starts[1:] - 1]).all()
    return bool(has_one_cut) and len(chains.starts) <= MOST_CHAINS + 1


def two_level_losses(sums: Sums, split_cost: int) -> Indices:
    """For each chain, the least loss of two levels inside its cut, and outside."""
    gains, gain = sums.gains[:-1], sums.gains[-1]
    costs = _two_level_costs(sums.lines, len(gains), sums.total, split_cost)
    return costs - np.column_stack([gains, gain - gains])


@kernel("int64[:, ::1](int64[::1], int64, int64, int64)")
def _two_level_costs(sums: Indices, width: int, total: int, split_cost: int) -> Indices:
    vectors = (width + WIDTH - 1) // WIDTH
    pairs, singles = _pairs_and_singles(sums, width, vectors)
    # For each i, each vector of j and each of their four quarters, the least cost of a split in that quarter.
    splits, own = np.zeros(4 * len(pairs), np.int64), np.empty(4 * WIDTH, np.int64)
    lines, end = np.empty(width, np.int64), 0
    for i in range(width):
        end = place_lines(i, vectors, end, lines)
        for j in range(i + 1, width):
            _split_quarters(sums, lines[j], pairs, singles, total, i, j, splits, own)
    costs = np.empty((width, 2), np.int64)
    for i in range(width):
        costs[i, 0], costs[i, 1] = min(singles[i], 0), min(total - singles[i], 0)
    for i in range(width):
        for j in range(i + 1, width):
            quarters = _quarters(pairs[i * vectors * WIDTH + j], singles[i], singles[j], total)
            for quarter in range(4):
                split = splits[(4 * (i * vectors + j // WIDTH) + quarter) * WIDTH + j % WIDTH]
                own[quarter] = min(quarters[quarter], 0, split + split_cost)
            for side in range(2):
                costs[i, side] = min(costs[i, side], own[2 * side] + own[2 * side + 1] + split_cost)
                costs[j, side] = min(costs[j, side], own[side] + own[2 + side] + split_cost)
    return costs


@allocator
def _pairs_and_singles(sums: Indices, width: int, vectors: int) -> tuple[Indices, Indices]:
    pairs, singles = np.zeros(width * vectors * WIDTH, np.int64), np.zeros(vectors * WIDTH, np.int64)
    lines, end = np.empty(width, np.int64), 0
    for i in range(width):
        end = place_lines(i, vectors, end, lines)
        singles[i] = sums[lines[i] * WIDTH + i]
        for k in range(i // WIDTH, vectors):
            store(pairs, i * vectors + k, load(sums, lines[i] + k))
    return pairs, singles


@subroutine
def _quarters(both: int, first: int, second: int, total: int) -> tuple[int, int, int, int]:
    """The ticks inside both of two cuts, inside only the first, only the second, and neither."""
    return both, first - both, second - both, total - first - second + both


@subroutine
def _split_quarters(
    sums: Indices,
    line: int,
    pairs: Indices,
    singles: Indices,
    total: int,
    i: int,
    j: int,
    splits: Indices,
    own: Indices,
) -> None:
    """With each k, i and j make eight leaves. These pair off in three ways, by which cut is the last."""
    vectors, zero = len(singles) // WIDTH, splat(0)
    both, only_i, only_j, neither = _quarters(pairs[i * len(singles) + j], singles[i], singles[j], total)
    for quarter in range(4):
        store(own, quarter, zero)
    for k in range(j // WIDTH, vectors):
        # A leaf is named by the cuts that have it inside.
        ijk, with_i = load(sums, line + k), load(pairs, i * vectors + k)
        ik, jk = minus(with_i, ijk), minus(load(pairs, j * vectors + k), ijk)
        k_ = minus(minus(load(singles, k), with_i), jk)
        ij, i_ = lesser(minus(splat(both), ijk), zero), lesser(minus(splat(only_i), ik), zero)
        j_, none = lesser(minus(splat(only_j), jk), zero), lesser(minus(splat(neither), k_), zero)
        ijk, ik, jk, k_ = lesser(ijk, zero), lesser(ik, zero), lesser(jk, zero), lesser(k_, zero)
        _lower(own, int64(0), plus(ijk, ij), plus(ik, i_), plus(jk, j_), plus(k_, none))
        _lower(splits, 4 * (i * vectors + k), plus(ijk, ik), plus(ij, i_), plus(jk, k_), plus(j_, none))
        _lower(splits, 4 * (j * vectors + k), plus(ijk, jk), plus(ij, j_), plus(ik, k_), plus(i_, none))
    for quarter in range(4):
        place = (4 * (i * vectors + j // WIDTH) + quarter) * WIDTH + j % WIDTH
        least = splits[place]
        for lane in range(WIDTH):
            least = min(least, own[quarter * WIDTH + lane])
        splits[place] = least


@subroutine
def _lower(splits: Indices, place: int, both: Vector, first: Vector, second: Vector, neither: Vector) -> None:
    store(splits, place, lesser(load(splits, place), both))
    store(splits, place + 1, lesser(load(splits, place + 1), first))
    store(splits, place + 2, lesser(load(splits, place + 2), second))
    store(splits, place + 3, lesser(load(splits, place + 3), neither))
