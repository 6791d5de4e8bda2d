"""Each value's rank among its column's distinct values, and how well a column parts the two classes."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Indices
from ..compiling.jit import kernel
from .orders import column_orders

ENTRIES_AT_ONCE = 1_000_000


class Ranked(NamedTuple):
    values: Floats  # (columns, rows), as are the next two
    order: Indices  # each column's rows, by value
    ranks: NDArray[np.int32]  # from 0, and equal where the values are
    levels: Indices  # how many distinct values each column has

    @classmethod
    def of(cls, X: Floats) -> Self:
        values = np.array(X.T, order="C")
        ranked = cls(
            values, column_orders(values), np.empty(values.shape, np.int32), np.empty(len(values), np.int64)
        )
        _rank(*ranked)
        return ranked

    def distinct(self, column: int) -> Floats:
        """In rising order."""
        distinct = np.empty(self.levels[column])
        distinct[self.ranks[column]] = self.values[column]
        return distinct

    def separations(self, shares: Floats) -> Floats:
        """For each column, the largest gap between the classes' distributions. It takes `balanced` costs."""
        return _separations(self.ranks, self.levels, shares)


def in_blocks(X: Floats) -> Iterator[tuple[slice, Ranked]]:
    """A few columns at a time, to save memory."""
    step = ENTRIES_AT_ONCE // len(X) + 1
    for first in range(0, X.shape[1], step):
        yield (block := slice(first, first + step)), Ranked.of(X[:, block])


def balanced(cost: Floats) -> Floats:
    """The costs, scaled so that the gains sum to -1 and the losses to 1."""
    gains, losses = -cost[cost < 0].sum(), cost[cost > 0].sum()
    return cost / np.where(cost < 0, gains or 1, losses or 1)


@kernel("(f8[:, ::1], i8[:, ::1], i4[:, ::1], i8[::1])")
def _rank(values: Floats, order: Indices, ranks: NDArray[np.int32], levels: Indices) -> None:
    for column in range(len(values)):
        count, before = 0, np.nan
        for row in order[column]:
            count, before = count + (values[column, row] != before), values[column, row]
            ranks[column, row] = count - 1
        levels[column] = count


@kernel("(i4[:, ::1], i8[::1], f8[::1])")
def _separations(ranks: NDArray[np.int32], levels: Indices, shares: Floats) -> Floats:
    largest, sums = np.empty(len(levels)), np.empty(len(shares))
    for column in range(len(levels)):
        for level in range(levels[column]):
            sums[level] = 0.0
        for row in range(len(shares)):
            sums[ranks[column, row]] += shares[row]
        running = largest[column] = 0.0
        for level in range(levels[column]):
            running += sums[level]
            largest[column] = max(largest[column], abs(running))
    return largest
