"""A table as sorted lists of rows, in which every threshold cuts off a prefix.

A column gives two *chains*: its rows below a pivot value, rising, and those above it, falling. The pivot is
the most common value, so a sparse or binary column is short. A *cut* is a chain and one of its levels: the
rows up to that level are *inside*, and all other rows of the table *outside*.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ..arrays import Flags, Floats, Indices
from ..runtime.jit import kernel, subroutine

Shorts = NDArray[np.int32]

# With an unsigned index, numba leaves out its test for a negative one.
unsigned, row_index = cast(Callable[[Any], int], np.uint64), cast(Callable[[Any], int], np.uint32)

NO_CUT = -1
CHAINS = "int64[::1], int32[::1], int32[::1], boolean[::1], int64[::1]"
PIVOT_SHARE = 8  # a rarer value than one in so many saves too little to pay for a second chain


class Chains(NamedTuple):
    """Chain c is the entries from `starts[c]` up to `starts[c + 1]`."""

    starts: Indices
    rows: Shorts
    levels: Shorts  # rising along a chain, and equal where the values are
    turns: Flags  # the entries after which a stump may have to cut
    ticks: Indices  # of each row of the table; 0 for one that is left out


def restricted(chains: Chains, ticks: Indices) -> Chains:
    """The same chains, with only the rows whose `ticks` are not 0."""
    room = len(chains.rows) + 1
    kept = Chains(
        np.empty_like(chains.starts),
        np.empty(room, np.int32),
        np.empty(room, np.int32),
        np.empty(room, bool),
        ticks,
    )
    size = _restrict(chains.starts, chains.rows, chains.levels, *kept)
    return Chains(kept.starts, kept.rows[:size], kept.levels[:size], kept.turns[:size], ticks)


def ticks_on_side(chains: Chains, chain: int, end: int, inside: bool) -> Indices:
    """Of the cut that ends before the entry `end`."""
    rows = chains.rows[chains.starts[chain] : end]
    ticks = np.zeros_like(chains.ticks) if inside else chains.ticks.copy()
    ticks[rows] = chains.ticks[rows] if inside else 0
    return ticks


@kernel(f"int64(int64[::1], int32[::1], int32[::1], {CHAINS})")
def _restrict(
    all_starts: Indices,
    all_rows: Shorts,
    all_levels: Shorts,
    starts: Indices,
    rows: Shorts,
    levels: Shorts,
    turns: Flags,
    ticks: Indices,
) -> int:
    size = 0
    for chain in range(len(starts) - 1):
        starts[chain] = size
        for entry in range(unsigned(all_starts[chain]), unsigned(all_starts[chain + 1])):
            row = all_rows[entry]
            rows[unsigned(size)], levels[unsigned(size)] = row, all_levels[entry]
            size += ticks[row_index(row)] != 0
        _mark_turns(rows, levels, turns, ticks, starts[chain], size)
    starts[-1] = size
    return size


@subroutine
def _mark_turns(rows: Shorts, levels: Shorts, turns: Flags, ticks: Indices, start: int, end: int) -> None:
    """Over levels whose rows all have one sign, any subset's running sum moves one way. So it is at its
    least and its greatest at their ends, and no stump needs to cut between them.
    """
    if start == end:
        return
    # Forwards, note where a level has held both signs so far. Backwards, bring in the next level.
    mixed, level, negative = False, levels[start], ticks[rows[start]] < 0
    for entry in range(unsigned(start), unsigned(end)):
        here = ticks[row_index(rows[entry])] < 0
        mixed = (levels[entry] == level) & (mixed | (here != negative))
        turns[entry], level, negative = mixed, levels[entry], here
    mixed, level = True, np.int32(-1)
    for back in range(end - start):
        entry = unsigned(end - 1 - back)
        here, last, own = ticks[row_index(rows[entry])] < 0, levels[entry] != level, turns[entry]
        turns[entry] = last & (own | mixed | (here != negative))
        mixed, level, negative = own | (mixed & (not last)), levels[entry], here


@subroutine
def level_around(levels: Shorts, entry: int, low: int, high: int) -> tuple[int, int]:
    """The range of the entries, within `low` up to `high`, that have this one's level."""
    return _first_from(levels, levels[entry] + 0, low, entry), _first_from(
        levels, levels[entry] + 1, entry, high
    )


@subroutine
def _first_from(levels: Shorts, level: int, low: int, high: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        if levels[middle] < level:
            low = middle + 1
        else:
            high = middle
    return low


@kernel("int64(float64[:, ::1], int64[:, ::1], int64[::1], int32[::1], int32[::1])")
def write_chains(columns: Floats, orders: Indices, lengths: Indices, rows: Shorts, levels: Shorts) -> int:
    """Each column's rising chain and then its falling one, from its sorted order. Counts the entries."""
    size, count = 0, columns.shape[1]
    for column in range(len(columns)):
        values, order = columns[column], orders[column]
        low, high, first = 0, 0, 0
        for place in range(1, count + 1):
            if place == count or values[order[place]] != values[order[first]]:
                if place - first >= high - low or (place == count and (high - low) * PIVOT_SHARE < count):
                    low, high = first, place
                first = place
        for falling in range(2):
            length = lengths[2 * column + falling] = count - high if falling else low
            level, before = -1, np.nan
            for place in range(length):
                row = order[count - 1 - place if falling else place]
                level += values[row] != before
                rows[size], levels[size], before = row, level, values[row]
                size += 1
    return size


@kernel("int64[::1](int64[::1], int32[::1], int32[::1], int64[::1])")
def merged_ticks(starts: Indices, rows: Shorts, levels: Shorts, ticks: Indices) -> Indices:
    """No tree parts equal rows, so the first of them takes the ticks of all, and the others 0."""
    count = len(ticks)
    group, sizes = np.zeros(count, np.int64), np.zeros(count, np.int64)
    taken, moved_to = np.zeros(count, np.int64), np.zeros(count, np.int64)
    groups, sizes[0] = 1, count
    for chain in range(len(starts) - 1):
        low = starts[chain]
        while low < starts[chain + 1] and groups < count:
            high = low
            while high < starts[chain + 1] and levels[high] == levels[low]:
                taken[group[rows[high]]] += 1
                high += 1
            for entry in range(low, high):  # each group that this level cuts into gives up a new one
                old = group[rows[entry]]
                if taken[old] == sizes[old]:
                    moved_to[old] = old
                elif taken[old]:
                    moved_to[old], sizes[groups] = groups, taken[old]
                    sizes[old] -= taken[old]
                    groups += 1
                taken[old], group[rows[entry]] = 0, moved_to[old]
            low = high
    merged, first = np.zeros(count, np.int64), moved_to
    for row in range(count - 1, -1, -1):
        first[group[row]] = row
    for row in range(count):
        merged[first[group[row]]] += ticks[row]
    return merged
