"""The wanted trees of depth 2, as a front.

The spans of `two_levels` are narrowed by the priced cost, against a cutoff. Where a cut passes that test, the
fronts of the stumps on its two sides are added up. A span that the price leaves open is closed if its sides'
fronts, with the best case on its middle rows, add up to nothing wanted: a tree of the span is a pair of
stumps on those sides, and can do no better than that best case in between.
"""

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..compiling.jit import allocator, int64, kernel, subroutine
from ..compiling.simd import WIDTH
from ..goals.compiled import most_cost
from .chains import CHAINS, NO_CUT, Chains, Shorts
from .fronts import GAIN, LOAD, NEVER, last_within, merge, still_wanted, with_room
from .stump_fronts import (
    COST,
    CUT,
    LEAST_COST,
    MIDDLE,
    WHOLE,
    Sides,
    Window,
    mark_sides,
    new_sides,
    stump_front,
    unmark_sides,
)
from .stumps import INSIDE, OUTSIDE
from .two_levels import CHAIN, FLOOR, HIGH, LOW, Batch, copy_span, new_work, probe_batch, push_pieces

# A tree of a front is its gain and its load, and then a chain and a level for its root, inside and outside.
CUTS, FRONT_FIELDS = 2, 8
# A span's fronts are tried where its floor is within this many times its ends' slack of their losses.
LOOSEST_SPAN = 4
RATE_ROUNDING = 2.0**-48  # of the terms of a load less a rate times a gain, which takes a few roundings


@kernel(
    f"({CHAINS}, i8[:, ::1], f8[::1], i8[:, ::1], i8, i8[:, ::1], b1, i8[:, ::1], i8[::1], i8)",
)
def widen(
    starts: Indices,
    rows: Shorts,
    levels: Shorts,
    turns: Flags,
    ticks: Indices,
    row_ticks: Indices,
    sums: Indices,
    rates: Floats,
    wanted: Indices,
    cutoff: int,
    front: Indices,
    until_found: bool,
    resumed: Indices,
    roots: Indices,
    budget: int,
) -> tuple[Indices, Indices, int, int]:
    """Add to `front` the `wanted` trees that cost at most `cutoff`, from spans and roots as in `narrow`.

    Returns the front, the spans left, the number of roots begun, and the work.
    """
    chains = Chains(starts, rows, levels, turns, ticks, row_ticks)
    stack, batch, lanes, table = new_work(chains, resumed)
    sides, losses = new_sides(chains, sums), np.empty(2 * len(starts), np.int64)
    whole, found = sides.totals[WHOLE], len(front)
    front, found = _with_leaves(front, whole, wanted)
    size, begun, work = len(resumed), int64(0), 2 * len(row_ticks)
    stairs = still_wanted(wanted, front, found, whole[GAIN], whole[LOAD])
    while size or begun < len(roots):
        if not len(stairs):
            return front[:found], stack.fields[:0], len(roots), work
        room = _cutoff(rates, stairs, cutoff) - whole[LEAST_COST] + 1
        size, begun, count, used, spent = probe_batch(
            chains, table, lanes, batch, stack, size, roots, begun, room, int64(0)
        )
        for lane in range(used):
            cut = batch.cuts[lane]
            if len(stairs) and cut[FLOOR + INSIDE] + cut[FLOOR + OUTSIDE] < room:
                for slot in range(2 * len(starts) - 2):
                    losses[slot] = batch.losses[slot * WIDTH + lane]
                front, found, wins, effort = _add_up(
                    chains, sides, cut, losses, stairs, room, front, found, False
                )
                spent += effort
                if wins:
                    stairs = still_wanted(wanted, front, found, whole[GAIN], whole[LOAD])
        first, size = size, push_pieces(batch, count, used, room, stack, size)
        kept = first
        for place in range(first, size if len(stairs) else first):
            span, wins = stack.fields[place], True
            if _is_worth_fronts(chains, batch, used, span, room):
                floors = stack.chain_floors[place]
                _, _, wins, effort = _add_up(chains, sides, span, floors, stairs, room, front, found, True)
                spent += effort
            if wins:
                copy_span(stack, place, stack, kept)
                kept += 1
        size, work = kept, work + spent + 4 * len(stairs)
        if work > budget or (until_found and found):
            break
    return front[:found], stack.fields[:size], begun, work


@allocator
def _with_leaves(front: Indices, whole: Indices, wanted: Indices) -> tuple[Indices, int]:
    leaf, found = np.empty((1, FRONT_FIELDS), np.int64), len(front)
    front = with_room(front, found, int64(2))
    for field in range(CUTS, FRONT_FIELDS):
        leaf[0, field] = NO_CUT
    for positive in range(2):
        leaf[0, GAIN], leaf[0, LOAD] = positive * whole[GAIN], positive * whole[LOAD]
        corner = last_within(wanted, len(wanted), leaf[0, GAIN])
        if corner >= 0 and leaf[0, LOAD] <= wanted[corner, LOAD]:
            found = merge(front, found, leaf, int64(0), int64(1))
    return front, found


@subroutine
def _cutoff(rates: Floats, stairs: Indices, given: int) -> int:
    most = -NEVER
    for corner in range(len(stairs)):
        most = max(most, most_cost(rates, stairs[corner, GAIN], stairs[corner, LOAD]))
    return min(most, given)


@subroutine
def _is_worth_fronts(chains: Chains, batch: Batch, used: int, span: Indices, room: int) -> bool:
    """Where the cuts beside it pass the price's test easily, narrowing by the price will not close it."""
    floor = span[FLOOR + INSIDE] + span[FLOOR + OUTSIDE]
    for lane in range(used):
        cut = batch.cuts[lane]
        if cut[CHAIN] == span[CHAIN] and (cut[HIGH] == span[LOW] or cut[LOW] == span[HIGH]):
            loss = cut[FLOOR + INSIDE] + cut[FLOOR + OUTSIDE]
            if (loss - floor) // LOOSEST_SPAN >= room - loss:
                return False
    return chains.levels[span[LOW]] != chains.levels[span[HIGH] - 1]


@subroutine
def _window(sides: Sides, side: int, span: Indices, stairs: Indices, room: int) -> Window:
    """The other rows give at most all their gain, at no load, and with no less than their least loss."""
    totals = sides.totals
    return Window(
        stairs[0, GAIN] - totals[WHOLE, GAIN] + totals[side, GAIN],
        stairs[len(stairs) - 1, LOAD],
        room - 1 - span[FLOOR + 1 - side] + totals[side, LEAST_COST],
    )


@allocator
def _add_up(
    chains: Chains,
    sides: Sides,
    span: Indices,
    losses: Indices,
    stairs: Indices,
    room: int,
    front: Indices,
    found: int,
    has_middle: bool,
) -> tuple[Indices, int, bool, int]:
    """Whether the span may hold a wanted tree. Without a middle it is one cut, whose trees join the front.

    Returns the front and its size, that answer, and the work.
    """
    chain, high = span[CHAIN], span[HIGH]
    rate = mark_sides(chains, sides, chain, span[LOW] if has_middle else high, high)
    window = _window(sides, int64(INSIDE), span, stairs, room)
    inside, work = stump_front(chains, sides, int64(INSIDE), losses, window)
    outside = inside
    if len(inside):
        window = _window(sides, int64(OUTSIDE), span, stairs, room)
        outside, spent = stump_front(chains, sides, int64(OUTSIDE), losses, window)
        work += spent
    unmark_sides(chains, sides, chain, high)
    work += 500 + 4 * (high - chains.starts[chain]) + 2 * len(inside) * len(outside)
    cutoff = room - 1 + sides.totals[WHOLE, LEAST_COST] - sides.totals[MIDDLE, LEAST_COST]
    if has_middle:
        return front, found, _may_be_wanted(inside, outside, sides.totals, rate, stairs, cutoff), work
    run, wins = np.empty((len(outside), FRONT_FIELDS), np.int64), False
    for place in range(len(inside)):
        count = _wanted_pairs(inside[place], outside, stairs, cutoff, run)
        if count:
            for tree in range(count):
                run[tree, CUTS], run[tree, CUTS + 1] = chain, chains.levels[high - 1]
            front, wins, work = with_room(front, found, count), True, work + 10 * (found + count)
            found = merge(front, found, run, int64(0), count)
    return front, found, wins, work


@subroutine
def _wanted_pairs(stump: Indices, outside: Indices, stairs: Indices, cutoff: int, run: Indices) -> int:
    count = 0
    for other in range(len(outside)):
        if stump[COST] + outside[other, COST] <= cutoff:
            gain, load = stump[GAIN] + outside[other, GAIN], stump[LOAD] + outside[other, LOAD]
            corner = last_within(stairs, len(stairs), gain)
            if corner >= 0 and load <= stairs[corner, LOAD]:
                run[count, GAIN], run[count, LOAD] = gain, load
                for field in range(2):
                    run[count, CUTS + 2 + field] = stump[CUT + field]
                    run[count, CUTS + 4 + field] = outside[other, CUT + field]
                count += 1
    return count


@allocator
def _may_be_wanted(
    inside: Indices, outside: Indices, totals: Indices, rate: float, stairs: Indices, cutoff: int
) -> bool:
    """The middle rows add at most their gain, and at least `rate` of load for each tick of it. So they can
    bring a pair to a corner only if its load, less `rate` times its gain, is at most the corner's.
    """
    spare, most = np.empty(len(stairs)), -np.inf
    rounding = RATE_ROUNDING * (totals[WHOLE, LOAD] + rate * totals[WHOLE, GAIN])
    for corner in range(len(stairs)):
        spare[corner] = most = max(most, stairs[corner, LOAD] - rate * stairs[corner, GAIN] + rounding)
    for one in range(len(inside)):
        for other in range(len(outside)):
            if inside[one, COST] + outside[other, COST] <= cutoff:
                gain, load = (
                    inside[one, GAIN] + outside[other, GAIN],
                    inside[one, LOAD] + outside[other, LOAD],
                )
                corner = last_within(stairs, len(stairs), gain + totals[MIDDLE, GAIN])
                if corner >= 0 and load <= stairs[corner, LOAD] and load - rate * gain <= spare[corner]:
                    return True
    return False
