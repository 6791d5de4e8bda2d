"""A table as sorted lists of rows, in which every threshold cuts off a prefix.

A column gives two *chains*: its rows below a pivot value, rising, and those above it, falling. The pivot is
the most common value, so a sparse or binary column is short. A *cut* is a chain and one of its levels: the
rows up to that level are *inside*, and all other rows of the table *outside*.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ..arrays import Flags, Indices
from ..compiling.jit import kernel, subroutine

Shorts = NDArray[np.int32]

# With an unsigned index, numba leaves out its test for a negative one.
unsigned, row_index = cast(Callable[[Any], int], np.uint64), cast(Callable[[Any], int], np.uint32)

NO_CUT = -1
CHAINS = "int64[::1], int32[::1], int32[::1], boolean[::1], int64[::1], int64[::1]"


class Chains(NamedTuple):
    """Chain c is the entries from `starts[c]` up to `starts[c + 1]`."""

    starts: Indices
    rows: Shorts
    levels: Shorts  # rising along a chain, and equal where the values are
    turns: Flags  # the entries after which a stump may have to cut
    ticks: Indices  # of each entry's row, so that a walk along a chain reads them in order
    row_ticks: Indices  # of each row of the table; 0 for one that is left out


def restricted(all_starts: Indices, all_rows: Shorts, all_levels: Shorts, row_ticks: Indices) -> Chains:
    """These chains, with only the rows whose ticks are not 0."""
    starts, room = np.empty_like(all_starts), len(all_rows) + 1
    entries = [np.empty(room, kind) for kind in (np.int32, np.int32, np.bool_, np.int64)]
    size = restrict_into(all_starts, all_rows, all_levels, *Chains._make([starts, *entries, row_ticks]))
    return Chains._make([starts, *(array[:size] for array in entries), row_ticks])


def one_side(chains: Chains, chain: int, end: int, inside: bool) -> Chains:
    """Of the cut that ends before the entry `end`."""
    entries = slice(chains.starts[chain], end)
    row_ticks = np.zeros(len(chains.row_ticks), np.int64) if inside else chains.row_ticks.copy()
    row_ticks[chains.rows[entries]] = chains.ticks[entries] if inside else 0
    return restricted(chains.starts, chains.rows, chains.levels, row_ticks)


@kernel(f"int64(int64[::1], int32[::1], int32[::1], {CHAINS})")
def restrict_into(
    all_starts: Indices,
    all_rows: Shorts,
    all_levels: Shorts,
    starts: Indices,
    rows: Shorts,
    levels: Shorts,
    turns: Flags,
    ticks: Indices,
    row_ticks: Indices,
) -> int:
    size = 0
    for chain in range(len(starts) - 1):
        starts[chain] = size
        for entry in range(unsigned(all_starts[chain]), unsigned(all_starts[chain + 1])):
            place, row = unsigned(size), all_rows[entry]
            own = row_ticks[row_index(row)]
            rows[place], levels[place], ticks[place] = row, all_levels[entry], own
            size += own != 0
        _mark_turns(levels, turns, ticks, starts[chain], size)
    starts[-1] = size
    return size


@subroutine
def _mark_turns(levels: Shorts, turns: Flags, ticks: Indices, start: int, end: int) -> None:
    """Over levels whose rows all have one sign, any subset's running sum moves one way. So it is at its
    least and its greatest at their ends, and no stump needs to cut between them.
    """
    if start == end:
        return
    # Forwards, note where a level has held both signs so far. Backwards, bring in the next level.
    mixed, level, negative = False, levels[start], ticks[start] < 0
    for entry in range(unsigned(start), unsigned(end)):
        here = ticks[entry] < 0
        mixed = (levels[entry] == level) & (mixed | (here != negative))
        turns[entry], level, negative = mixed, levels[entry], here
    mixed, level = True, np.int32(-1)
    for back in range(end - start):
        entry = unsigned(end - 1 - back)
        here, last, own = ticks[entry] < 0, levels[entry] != level, turns[entry]
        turns[entry] = last & (own | mixed | (here != negative))
        mixed, level, negative = own | (mixed & (not last)), levels[entry], here


@subroutine
def level_around(levels: Shorts, entry: int, low: int, high: int) -> tuple[int, int]:
    """The range of the entries, within `low` up to `high`, that have this one's level."""
    return _first_from(levels, levels[entry] + 0, low, entry), _first_from(
        levels, levels[entry] + 1, entry, high
    )


@subroutine
def end_of_level(chains: Chains, chain: int, level: int) -> int:
    """The first entry that the cut at this level leaves outside."""
    return _first_from(chains.levels, level + 1, chains.starts[chain], chains.starts[chain + 1])


@subroutine
def _first_from(levels: Shorts, level: int, low: int, high: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        if levels[middle] < level:
            low = middle + 1
        else:
            high = middle
    return low
