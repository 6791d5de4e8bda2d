"""The front of the stumps on one side of a cut, or of a span of cuts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices
from ..compiling.jit import allocator, int64, subroutine
from .chains import NO_CUT, Chains, row_index, unsigned
from .fronts import GAIN, LOAD, merge, with_room
from .stumps import INSIDE, OUTSIDE

MIDDLE, WHOLE = 2, 3  # beside the two sides: the rows that a span's cuts may put on either, and all rows
COST, LEAST_COST = 2, 3  # beside the gain and the load: the summed ticks, and those below 0
CUT, STUMP_FIELDS = 3, 5  # a stump is its gain, load and cost, and then a chain and a level


class Sides(NamedTuple):
    sums: Indices  # the gain and the load of each row
    of_row: NDArray[np.uint8]  # OUTSIDE between uses
    totals: Indices  # for INSIDE, OUTSIDE, MIDDLE and WHOLE: GAIN, LOAD, COST and LEAST_COST
    run: Indices  # scratch: one chain's stumps


class Window(NamedTuple):
    """Only such a stump can be part of a wanted tree."""

    least_gain: int
    most_load: int
    most_cost: int


@allocator
def new_sides(chains: Chains, sums: Indices) -> Sides:
    longest = 0
    for chain in range(len(chains.starts) - 1):
        longest = max(longest, chains.starts[chain + 1] - chains.starts[chain])
    of_row, totals = np.empty(len(sums), np.uint8), np.zeros((4, 4), np.int64)
    sides = Sides(sums, of_row, totals, np.empty((2 * longest + 2, STUMP_FIELDS), np.int64))
    for row in range(len(sums)):
        of_row[row] = OUTSIDE
        if chains.row_ticks[row]:
            _add(totals[WHOLE], sums, row, chains.row_ticks[row])
    return sides


@subroutine
def _add(totals: Indices, sums: Indices, row: int, ticks: int) -> None:
    totals[GAIN] += sums[row, GAIN]
    totals[LOAD] += sums[row, LOAD]
    totals[COST] += ticks
    totals[LEAST_COST] += min(ticks, 0)


@subroutine
def mark_sides(chains: Chains, sides: Sides, chain: int, low: int, high: int) -> float:
    """The entries from `low` up to `high` are the middle. Returns their least load per gain."""
    totals, sums, least_rate = sides.totals, sides.sums, 1e30
    for field in range(4):
        totals[INSIDE, field] = totals[MIDDLE, field] = 0
    for entry in range(chains.starts[chain], high):
        row, side = int64(chains.rows[entry]), INSIDE if entry < low else MIDDLE
        sides.of_row[row] = side
        _add(totals[side], sums, row, chains.ticks[entry])
        if side == MIDDLE and sums[row, GAIN]:
            least_rate = min(least_rate, sums[row, LOAD] / sums[row, GAIN])
    for field in range(4):
        totals[OUTSIDE, field] = totals[WHOLE, field] - totals[INSIDE, field] - totals[MIDDLE, field]
    return least_rate if totals[MIDDLE, GAIN] else 0.0


@subroutine
def unmark_sides(chains: Chains, sides: Sides, chain: int, high: int) -> None:
    for entry in range(unsigned(chains.starts[chain]), unsigned(high)):
        sides.of_row[row_index(chains.rows[entry])] = OUTSIDE


@subroutine
def _fits(window: Window, gain: int, load: int, cost: int) -> bool:
    return (cost <= window.most_cost) & (load <= window.most_load) & (gain >= window.least_gain)


@subroutine
def _write(run: Indices, place: int, gain: int, load: int, cost: int, chain: int, level: int) -> None:
    run[place, GAIN], run[place, LOAD], run[place, COST] = gain, load, cost
    run[place, CUT], run[place, CUT + 1] = chain, level


@subroutine
def _scan(chains: Chains, sides: Sides, side: int, chain: int, window: Window) -> tuple[int, int]:
    """The stumps that are positive inside go to the start of `run`, and the others to its end, with rising
    gains. Returns where the first end, and where the others start.
    """
    run, sums, totals, end = sides.run, sides.sums, sides.totals[side], chains.starts[chain + 1]
    all_gain, all_load, all_cost = totals[GAIN], totals[LOAD], totals[COST]
    gain, load, cost, front, back = 0, 0, 0, 0, len(run)
    for entry in range(unsigned(chains.starts[chain]), unsigned(end)):
        row = row_index(chains.rows[entry])
        own = -int64(sides.of_row[row] == side)
        gain += sums[row, GAIN] & own
        load += sums[row, LOAD] & own
        cost += chains.ticks[entry] & own
        inside_fits = _fits(window, gain, load, cost)
        outside_fits = _fits(window, all_gain - gain, all_load - load, all_cost - cost)
        if not (inside_fits | outside_fits):
            continue
        level, following = int64(chains.levels[entry]), int64(entry) + 1
        if following < end and chains.levels[following] == level:
            continue
        if inside_fits and gain > (run[front - 1, GAIN] if front else 0):
            _write(run, front, gain, load, cost, chain, level)
            front += 1
        if outside_fits and gain < all_gain:
            back -= back == len(run) or run[back, GAIN] > all_gain - gain
            _write(run, back, all_gain - gain, all_load - load, all_cost - cost, chain, level)
    return front, back


@allocator
def stump_front(
    chains: Chains, sides: Sides, side: int, losses: Indices, window: Window
) -> tuple[Indices, int]:
    """With the two leaves. `losses` has a floor for each chain and side. Returns the work too."""
    run, totals = sides.run, sides.totals[side]
    front, size, work = np.empty((64, STUMP_FIELDS), np.int64), int64(0), 0
    for chain in range(NO_CUT, len(chains.starts) - 1):
        if chain == NO_CUT:
            end, start = 0, len(run)
            if _fits(window, int64(0), int64(0), int64(0)):
                _write(run, end, int64(0), int64(0), int64(0), chain, chain)
                end += 1
            if _fits(window, totals[GAIN], totals[LOAD], totals[COST]):
                start -= 1
                _write(run, start, totals[GAIN], totals[LOAD], totals[COST], chain, chain)
        elif losses[2 * chain + side] + totals[LEAST_COST] > window.most_cost:
            continue  # even the chain's cheapest stump costs too much
        else:
            end, start = _scan(chains, sides, side, chain, window)
            work += 2 * (chains.starts[chain + 1] - chains.starts[chain])
        for first, last in ((int64(0), end), (start, len(run))):
            if first < last:
                front = with_room(front, size, last - first)
                work += 8 * (size + last - first)
                size = merge(front, size, run, first, last)
    return front[:size], work
