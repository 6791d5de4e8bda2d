"""Floors under the best trees of depth 3 on the two sides of a root, raised from coarse to fine.

A *branch* is a range of cuts of one chain, just below the root. Its trees lose at least what two levels lose
on the rows that all its cuts have inside, plus that on the rows that they all have outside. More rows never
have a smaller loss. So a floor still holds after a range has been halved, here or at the root: it is only
*stale*, by the rows that have come in since. A search of two levels is spent on it when it is the lowest.
"""

import numpy as np

from ..arrays import Indices
from ..compiling.jit import allocator, int64, kernel, subroutine
from .chains import CHAINS, NO_CUT, Chains, end_of_level, restrict_into, row_index, unsigned
from .fronts import NEVER, with_room
from .stumps import INSIDE, OUTSIDE
from .two_levels import LOSS, ROOT, SPAN_FIELDS, TREE_FIELDS, narrow

# The cuts at the levels FIRST to LAST of a CHAIN, on one SIDE of the root; a leaf, if the chain is NO_CUT.
# FLOOR and FLOOR + 1 are its losses inside and outside, found when those had ROWS and ROWS + 1 rows.
SIDE, CHAIN, FIRST, LAST, FLOOR, ROWS, BRANCH_FIELDS = 0, 1, 2, 3, 4, 6, 8
WORK_PER_SEARCH = 3000


@kernel(f"(Tuple(({CHAINS})), Tuple(({CHAINS})), i8[:, ::1], i8[::1], i8, i8, i8, i8, i8)")
def refine(
    inside: tuple,
    outside: tuple,
    given: Indices,
    all_roots: Indices,
    limit: int,
    enough: int,
    finest: int,
    split_cost: int,
    budget: int,
) -> tuple[Indices, int, bool, int]:
    """Raise the two sides' lowest floors until they add up to `enough`, or both are *settled*: that is, until
    neither leaves out more than `finest` rows.

    Returns the branches that may be in a tree below `limit`, with each side's lowest first; the sum of those
    two floors; whether they are settled; and the work.
    """
    sides, roots = (Chains(*inside), Chains(*outside)), all_roots.copy()
    branches, size, scratch = given.copy(), len(given), _new_scratch(sides[INSIDE], sides[OUTSIDE])
    rows, lowest, floors = np.empty(2, np.int64), np.empty(2, np.int64), np.empty(2, np.int64)
    for side in range(2):
        rows[side] = _set_leaf(sides[side].row_ticks, side, branches)
    work, is_settled = 0, False
    while True:
        _find_lowest(branches, size, split_cost, lowest, floors)
        if floors[INSIDE] + floors[OUTSIDE] >= enough:
            break
        side, loosest = 0, -1
        for other in range(2):
            between, stale_in, stale_out = _left_out(sides[other], rows[other], branches[lowest[other]])
            if between + stale_in + stale_out > loosest:
                side, loosest = other, between + stale_in + stale_out
        is_settled = loosest <= finest
        if is_settled or work > budget:
            break
        chains, branch = sides[side], branches[lowest[side]]
        between, stale_in, stale_out = _left_out(chains, rows[side], branch)
        if between > 2 * max(stale_in, stale_out):  # its halves will need a search each
            branches = with_room(branches, size, int64(1))
            _halve(chains, branches[lowest[side]], branches[size])
            size += 1
        else:
            half = INSIDE if stale_in > stale_out else OUTSIDE
            room = limit - floors[1 - side] - split_cost - branch[FLOOR + 1 - half]
            branch[FLOOR + half], spent = _least_loss(chains, branch, half, scratch, roots, room, split_cost)
            branch[ROWS + half] += max(stale_in, stale_out)
            work += spent + 2 * size
    kept = _those_below(branches, size, limit, split_cost, lowest, floors)
    return kept, floors[INSIDE] + floors[OUTSIDE], is_settled, work


@allocator
def _new_scratch(one: Chains, other: Chains) -> Chains:
    room = max(len(one.rows), len(other.rows)) + 1
    return Chains(
        np.empty(len(one.starts), np.int64),
        np.empty(room, np.int32),
        np.empty(room, np.int32),
        np.empty(room, np.bool_),
        np.empty(room, np.int64),
        np.empty(len(one.row_ticks), np.int64),
    )


@subroutine
def _set_leaf(row_ticks: Indices, side: int, branches: Indices) -> int:
    """Returns the side's number of rows."""
    total, gain, rows = 0, 0, 0
    for row in range(len(row_ticks)):
        total += row_ticks[row]
        gain += min(row_ticks[row], 0)
        rows += row_ticks[row] != 0
    for place in range(len(branches)):
        if branches[place, SIDE] == side and branches[place, CHAIN] == NO_CUT:
            branches[place, FLOOR] = min(total, 0) - gain
    return rows


@subroutine
def _floor(branch: Indices, split_cost: int) -> int:
    return branch[FLOOR + INSIDE] + branch[FLOOR + OUTSIDE] + split_cost * (branch[CHAIN] != NO_CUT)


@subroutine
def _find_lowest(branches: Indices, size: int, split_cost: int, lowest: Indices, floors: Indices) -> None:
    floors[INSIDE] = floors[OUTSIDE] = NEVER
    for place in range(size):
        side, floor = branches[place, SIDE], _floor(branches[place], split_cost)
        if floor < floors[side]:
            lowest[side], floors[side] = place, floor


@subroutine
def _left_out(chains: Chains, rows: int, branch: Indices) -> tuple[int, int, int]:
    """The rows between its first cut and its last, and those by which its two floors are stale."""
    chain = branch[CHAIN]
    if chain == NO_CUT:
        return 0, 0, 0
    low = end_of_level(chains, chain, branch[FIRST]) - chains.starts[chain]
    high = end_of_level(chains, chain, branch[LAST]) - chains.starts[chain]
    return high - low, low - branch[ROWS + INSIDE], rows - high - branch[ROWS + OUTSIDE]


@subroutine
def _halve(chains: Chains, branch: Indices, upper: Indices) -> None:
    low, high = (
        end_of_level(chains, branch[CHAIN], branch[FIRST]),
        end_of_level(chains, branch[CHAIN], branch[LAST]),
    )
    for field in range(BRANCH_FIELDS):
        upper[field] = branch[field]
    upper[FIRST] = chains.levels[(low + high) >> 1]
    branch[LAST] = upper[FIRST] - 1


@allocator
def _least_loss(
    chains: Chains, branch: Indices, half: int, scratch: Chains, roots: Indices, room: int, split_cost: int
) -> tuple[int, int]:
    """Of two levels on one half of the branch, or `room` if that is less; and the work."""
    starts, rows, levels, turns, ticks, row_ticks = scratch
    start = chains.starts[branch[CHAIN]]
    end = end_of_level(chains, branch[CHAIN], branch[FIRST if half == INSIDE else LAST])
    for row in range(len(row_ticks)):
        row_ticks[row] = chains.row_ticks[row] * half
    for entry in range(unsigned(start), unsigned(end)):
        row_ticks[row_index(chains.rows[entry])] = chains.ticks[entry] * (1 - half)
    restrict_into(chains.starts, chains.rows, chains.levels, starts, rows, levels, turns, ticks, row_ticks)
    best, no_spans = np.empty(TREE_FIELDS, np.int64), np.empty((0, SPAN_FIELDS), np.int64)
    best[LOSS], best[ROOT] = room, NO_CUT
    _, _, work = narrow(
        starts, rows, levels, turns, ticks, row_ticks, no_spans, roots, best, split_cost, int64(NEVER)
    )
    for place in range(len(roots) - 1, 0, -1):  # the next search is much like this one, so try its root first
        if roots[place] == best[ROOT]:
            roots[place], roots[place - 1] = roots[place - 1], roots[place]
    return best[LOSS], work + 2 * len(chains.rows) + len(row_ticks) + WORK_PER_SEARCH


@allocator
def _those_below(
    branches: Indices, size: int, limit: int, split_cost: int, lowest: Indices, floors: Indices
) -> Indices:
    kept, count = np.empty((size, BRANCH_FIELDS), np.int64), 0
    for turn in range(-2, size):
        place = lowest[turn + 2] if turn < 0 else turn
        side = branches[place, SIDE]
        is_due = turn < 0 or place != lowest[side]
        if is_due and _floor(branches[place], split_cost) + floors[1 - side] < limit:
            for field in range(BRANCH_FIELDS):
                kept[count, field] = branches[place, field]
            count += 1
    return kept[:count]
