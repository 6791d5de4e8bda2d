"""The best stump along a chain, for both sides of eight cuts at once.

A *loss* is the summed size of the ticks of the rows that are called wrongly. Where the rows of a side sum
to `total`, and a prefix of the chain holds `sum` of that, a stump calls `sum` or `total - sum` positive.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Flags, Indices
from ..compiling.jit import kernel, subroutine
from ..compiling.simd_ticks import at_bits, greater, lesser, load, minus, plus, splat, store
from .chains import CHAINS, Chains, Shorts, row_index, unsigned

INSIDE, OUTSIDE = 0, 1
CHUNK = 256


class Lanes(NamedTuple):
    """Eight cuts. `totals` and `gains` hold a vector for the inside, and then one for the outside."""

    bits: NDArray[np.uint8]  # for each row, the lanes that have it inside
    totals: Indices
    gains: Indices  # the sums of the negative ticks
    sums: Indices  # scratch: a vector for each turn of a chunk
    whole_sums: Indices  # scratch: the same over both sides


@subroutine
def scan(chains: Chains, lanes: Lanes, chain: int, split_cost: int, losses: Indices) -> int:
    """Sets the `losses` of the chain's best stump inside each cut, and outside. Returns the work."""
    rows, turns, ticks = chains.rows, chains.turns, chains.ticks
    running, whole = splat(0), 0
    least_in = most_in = least_out = most_out = running
    start, end = chains.starts[chain], chains.starts[chain + 1]
    is_binary = chains.levels[start] == chains.levels[end - 1]
    for first in range(start, end, end - start if is_binary else CHUNK):
        # Two loops, since a branch on `turns` would often be mispredicted.
        count = 0
        if is_binary:
            for entry in range(unsigned(first), unsigned(end)):
                running = plus(running, at_bits(ticks[entry], lanes.bits[row_index(rows[entry])]))
                whole += ticks[entry]
            store(lanes.sums, 0, running)
            lanes.whole_sums[0], count = whole, 1
        else:
            for entry in range(unsigned(first), unsigned(min(first + CHUNK, end))):
                running = plus(running, at_bits(ticks[entry], lanes.bits[row_index(rows[entry])]))
                whole += ticks[entry]
                store(lanes.sums, count, running)
                lanes.whole_sums[unsigned(count)] = whole
                count += turns[entry]
        for turn in range(count):
            inside = load(lanes.sums, turn)
            outside = minus(splat(lanes.whole_sums[turn]), inside)
            least_in, most_in = lesser(least_in, inside), greater(most_in, inside)
            least_out, most_out = lesser(least_out, outside), greater(most_out, outside)
    for side, least, most in ((INSIDE, least_in, most_in), (OUTSIDE, least_out, most_out)):
        cost = lesser(least, minus(load(lanes.totals, side), most))
        store(losses, 2 * chain + side, plus(minus(cost, load(lanes.gains, side)), splat(split_cost)))
    return (end - start) * (1 if is_binary else 2)


@subroutine
def best_level(
    chains: Chains, chain: int, bits: NDArray[np.uint8], lane: int, side: int, total: int
) -> tuple[int, int]:
    """The cost and the level of the chain's best stump on one side of one cut."""
    running, least, level = 0, min(total, 0), -1
    for entry in range(chains.starts[chain], chains.starts[chain + 1]):
        running += chains.ticks[entry] * ((bits[chains.rows[entry]] >> lane & 1) ^ side)
        if min(running, total - running) < least and chains.turns[entry]:
            least, level = min(running, total - running), chains.levels[entry]
    return least, level


@kernel(f"int64[:, ::1]({CHAINS})")
def best_stumps(
    starts: Indices, rows: Shorts, levels: Shorts, turns: Flags, ticks: Indices, row_ticks: Indices
) -> Indices:
    """For each chain, the cost and the level of its best stump on all rows; -1 where a leaf is as good."""
    chains, total = Chains(starts, rows, levels, turns, ticks, row_ticks), 0
    for row in range(len(row_ticks)):
        total += row_ticks[row]
    found, nowhere = np.empty((len(starts) - 1, 2), np.int64), np.zeros(len(row_ticks), np.uint8)
    for chain in range(len(found)):
        found[chain, 0], found[chain, 1] = best_level(chains, chain, nowhere, 0, OUTSIDE, total)
    return found
