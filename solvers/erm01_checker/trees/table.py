"""Distinct rows in the order of each column, and the sums before each cut."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from scipy.sparse import csc_array, csr_array

from .. import Flags, Floats, Wholes
from ..fields import Watch

# These decide only the speed.
AT_ONCE = 1 << 19  # pairs of a cut and a row
SPARSE_FROM, SPARSE = 4000, 0.15  # sides are sparse with at least so many 1s, and at most this share of them
Sides: TypeAlias = Wholes | csc_array


class Table:
    """Each column lists its rows in order, as *entries*. A *cut* comes after the last entry of each value.

    The rows of a column's last value are before no cut, and so have no entry.
    """

    def __init__(self, amounts: Wholes, rows: Wholes, values: Wholes, column_of: Wholes) -> None:
        """`values` rises along the entries, and no two columns share one. `column_of` goes by those."""
        self.amounts, self._rows, self._values, self._column_of = amounts, rows, values, column_of
        self.size = amounts.shape[1]
        self.ends = np.flatnonzero(np.diff(values, append=-1)) + 1  # of each cut, among the entries
        firsts = np.flatnonzero(np.diff(column_of[values[self.ends - 1]], prepend=-1))
        self.columns = list(pairwise([*firsts.tolist(), len(self.ends)]))  # the range of each one's cuts
        self._begins = np.append(0, self.ends)[firsts].repeat(np.diff(firsts, append=len(self.ends)))
        self.lanes = max(AT_ONCE // (self.size + len(self.ends) + 1), 4)

    @staticmethod
    def of(X: Floats, amounts: Wholes, watch: Watch) -> "Table":
        """No tree parts equal rows, so they become one, with their amounts summed."""
        place = np.zeros(len(X), np.int64)
        for column in X.T:
            watch()
            if place.max() < len(X) - 1:
                rank = np.unique(column, return_inverse=True)[1]
                place = np.unique(place * len(X) + rank, return_inverse=True)[1]
        summed, one_of = np.zeros((place.max() + 1, len(amounts)), np.int64), np.zeros(place.max() + 1, int)
        np.add.at(summed, place, amounts.T)
        one_of[place], counts = np.arange(len(X)), summed.any(axis=1)
        rows, values, column_of, named = [], [], [], 0
        for j, column in enumerate(X.T):
            watch()
            own = column[one_of[counts]]
            if (own == column.min()).sum() > (own == column.max()).sum():
                own = -own  # the same cuts, with fewer entries
            order = own.argsort()[: np.count_nonzero(own < own.max(initial=-np.inf))]
            distinct, rank = np.unique(own[order], return_inverse=True)
            rows.append(order)
            values.append(rank + named)
            column_of.append(np.full(len(distinct), j))
            named += len(distinct)
        return Table(summed[counts].T.copy(), *map(np.concatenate, (rows, values, column_of)))

    def on(self, kept: Flags) -> "Table":
        entries, places = np.flatnonzero(kept[self._rows]), np.cumsum(kept) - 1
        return Table(
            self.amounts[:, kept], places[self._rows[entries]], self._values[entries], self._column_of
        )

    def before(self, cut: int) -> Wholes:
        return self._rows[self._begins[cut] : self.ends[cut]]

    def sides(self, cuts: list[int]) -> Sides:
        """For each row and each of these cuts, 1 if the row is before the cut, and otherwise 0."""
        rows = list(map(self.before, cuts))
        edges = np.cumsum([0, *map(len, rows)])
        if SPARSE_FROM < edges[-1] < SPARSE * self.size * len(cuts):
            return csc_array(
                (np.ones(edges[-1], np.int64), np.concatenate(rows), edges), (self.size, len(cuts))
            )
        sides = np.zeros((len(cuts), self.size), bool)
        for side, own in zip(sides, rows, strict=True):
            side[own] = True
        return sides.T.astype(np.int64, order="C")

    def summing(self, amounts: Wholes, kinds: Wholes) -> Callable[[Sides], Wholes]:
        """From `sides` to a row for each: its amounts summed up to each cut, and last over all its rows.

        A kind is 1, -1, or 0 for neither. A cut is left out if the rows of the values on both sides of it all
        have a kind of 1, or all of -1. The caller must know that a cut beside it then does as well.
        """
        starts = np.append(0, self.ends)
        net, sizes = np.diff(np.append(0, np.cumsum(kinds[self._rows]))[starts]), np.diff(starts)
        kept = np.ones(len(self.ends), bool)
        kept[:-1] = (np.abs(net[:-1] + net[1:]) < sizes[:-1] + sizes[1:]) | (np.diff(self._begins) > 0)
        rows = np.append(self._rows, np.arange(self.size))
        edges = np.concatenate([[0], self.ends[kept], [len(rows)]])
        between = csr_array((amounts[rows], rows, edges), (len(edges) - 1, self.size))
        firsts = np.searchsorted(edges[:-1], np.unique(np.append(self._begins, len(self._rows))))

        by_row = cache(between.tocsc)

        def sums(sides: Sides) -> Wholes:
            parts = (
                (between @ sides).T.copy()
                if isinstance(sides, np.ndarray)
                else (by_row() @ sides).T.toarray()
            )
            parts[:, firsts[1:]] -= np.add.reduceat(parts, firsts, axis=1)[:, :-1]  # each column starts at 0
            return np.cumsum(parts, axis=1, out=parts)

        return sums
