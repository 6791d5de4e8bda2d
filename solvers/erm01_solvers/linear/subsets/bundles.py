"""Gather subsets into bundles that share a slightly larger set of columns, their *superset*.

Every direction on a subset is one on the superset too, so one bound there rules out the whole bundle.
The screen takes a bundle's superset from the subsets themselves. So no bound rests on the choices made here.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Indices
from ...compiling.jit import int64, kernel, subroutine

Listed = NDArray[np.int32]
Bytes = NDArray[np.uint8]
JOINED, FIRST, LEFT_OVER = range(3)  # a subset joins the bundle before it, begins one, or outlived one
MOST_EXTRA = 2  # columns in a superset
LARGEST_BUNDLE = 105  # comb(15, 2)
REACH = 32  # how far from a subset's last column another is looked for


class Bundles(NamedTuple):
    first: int  # no subset has a lower number
    subsets: Listed  # the columns of each
    marks: Bytes  # JOINED, FIRST or LEFT_OVER

    @property
    def size(self) -> int:
        return len(self.marks)

    @classmethod
    def one_by_one(cls, first: int, subsets: Indices | Listed) -> "Bundles":
        return cls(first, subsets.astype(np.int32), np.full(len(subsets), FIRST, np.uint8))

    def without_first(self, count: int) -> "Bundles":
        return Bundles(self.first, self.subsets[count:], self.marks[count:])


class Numbering(NamedTuple):
    """The subsets that may join a bundle: those numbered from `first` up to `end` that are not yet taken."""

    binomials: Indices  # (columns, places): a subset's number is the sum of its columns' entries
    taken: Bytes  # as bits
    first: int
    end: int


@kernel("(Tuple((i8[:, ::1], u1[::1], i8, i8)), i8[::1], i8, f8[::1], i8, i4[:, ::1], u1[::1])")
def gather(
    numbering: tuple, subset: Indices, count: int, costs: Floats, trial: int, listed: Listed, marks: Bytes
) -> tuple[int, int]:
    """Go through up to `count` subsets from this one on, and list each that is not taken with its bundle.

    A bound on a set with j extra columns costs `costs[j]`, and each bundle is the cheapest for its size.
    The first has `trial` extra columns, unless that is -1. Returns the counts gone through and listed.
    """
    binomials, taken, first, end = numbering
    wider, size, rows = np.empty((MOST_EXTRA + 1, len(subset) + MOST_EXTRA), np.int64), len(subset), 0
    for done in range(count):
        own, extra = Numbering(binomials, taken, first + done, end), 0
        if own.first >= end or not _is_taken(taken, own.first):
            if rows + LARGEST_BUNDLE > len(marks):
                return done, rows
            for k in range(size):
                listed[rows, k] = wider[0, k] = subset[k]
            if own.first < end:
                extra, trial = _cheapest_superset(own, wider, size, costs, trial), -1
            joined = _within(own, wider[extra, : size + extra], listed[rows:]) if extra else 1
            for place in range(joined):
                marks[rows + place] = JOINED if place else FIRST
            rows += joined
        _advance(subset)
    return count, rows


@subroutine
def _is_taken(taken: Bytes, number: int) -> bool:
    return taken[number >> 3] >> (number & 7) & 1 == 1


@subroutine
def _advance(subset: Indices) -> None:
    """To the next in colexicographic order, in which all subsets of the first columns come first."""
    place = 0
    while place + 1 < len(subset) and subset[place] + 1 == subset[place + 1]:
        subset[place], place = place, place + 1
    if len(subset):
        subset[place] += 1


@subroutine
def _cheapest_superset(numbering: Numbering, wider: Indices, size: int, costs: Floats, trial: int) -> int:
    """Widens the subset `wider[0]` greedily into `wider[1]` and so on. Returns the one to use."""
    chosen, least, fullest, worth_trying = 0, costs[0], 1, max(trial, 0)
    for extra in range(1, len(costs) if trial < 0 else 0):
        fullest = fullest * (size + extra) // extra
        worth_trying = extra if costs[extra] < least * fullest else worth_trying
    fullest = 1
    for extra in range(1, worth_trying + 1):
        fullest = fullest * (size + extra) // extra
        joined = _widen(numbering, wider[extra - 1, : size + extra - 1], wider[extra], fullest)
        if joined > 1 and (extra == trial or costs[extra] < least * joined):
            chosen, least = extra, costs[extra] / joined
        if not joined:
            break
    return chosen


@subroutine
def _widen(numbering: Numbering, columns: Indices, wider: Indices, fullest: int) -> int:
    """Adds the column that lets the most subsets join, and returns their count."""
    last, best, most = columns[-1], -1, 0
    for step in range(2 * REACH):
        column = last + 1 + step if step < REACH else last - 1 - (step - REACH)
        if most < fullest and 0 <= column < len(numbering.binomials) and _insert(columns, column, wider):
            joined = _within(numbering, wider[: len(columns) + 1], None)
            best, most = (column, joined) if joined > most else (best, most)
    if most:
        _insert(columns, best, wider)
    return most


@subroutine
def _insert(columns: Indices, column: int, wider: Indices) -> bool:
    """In order. Returns whether the column is a new one."""
    place = int64(0)
    for k in range(len(columns)):
        if columns[k] == column:
            return False
        wider[k + (columns[k] > column)] = columns[k]
        place += columns[k] < column
    wider[place] = column
    return True


@subroutine
def _within(numbering: Numbering, superset: Indices, listed: Listed | None) -> int:
    """Counts the subsets that may join. With a list, it takes them and writes them there."""
    binomials, taken, count = numbering.binomials, numbering.taken, 0
    width = len(superset)
    leaves_two = width == binomials.shape[1] + 2
    for high in range(width - 1, -1, -1):  # the places left out
        first_low, number, place = high - leaves_two, 0, 0
        for k in range(width if first_low >= 0 else 0):
            if k != high and k != first_low:
                number, place = number + binomials[np.uint64(superset[k]), np.uint64(place)], place + 1
        for low in range(first_low, -1 if leaves_two else high - 1, -1):
            if low < first_low:  # the column that was left out takes this one's place
                column, other, own = np.uint64(superset[low + 1]), np.uint64(superset[low]), np.uint64(low)
                number += binomials[column, own] - binomials[other, own]
            if numbering.first <= number < numbering.end and not _is_taken(taken, number):
                if listed is not None:
                    taken[number >> 3] |= 1 << (number & 7)
                    for k in range(width):
                        if k != high and k != low:
                            listed[count, k - (k > high) - (leaves_two and k > low)] = superset[k]
                count += 1
    return count
