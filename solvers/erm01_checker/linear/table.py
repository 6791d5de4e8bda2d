"""Distinct rows with whole signed costs, and the bounds that take only sorting and adding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import SMALLEST, Floats, Wholes, require
from ..fields import Watch


@dataclass(frozen=True)
class Table:
    values: list[Floats]  # each column's, distinct and ascending
    ranks: Wholes  # (columns, rows): the place of each entry among those
    cost: Wholes
    signs: Wholes
    cap: int  # no bound need be higher
    floor: int = 0  # what equal rows with opposite costs lose, whatever the classifier

    @staticmethod
    def of(X: Floats, cost: Wholes, signs: Wholes, cap: int, watch: Watch = lambda: None) -> "Table":
        """It takes a column at a time, so that `watch` can end the work on a long table."""
        values, ranks, place = [], [], np.zeros(len(X), np.int64)
        for column in X.T:
            watch()
            distinct, rank = np.unique(column, return_inverse=True)
            values.append(distinct)
            ranks.append(rank.astype(np.min_scalar_type(len(distinct))))  # which sorts sooner
            if place.max() < len(X) - 1:  # some rows are equal so far
                place = np.unique(place * len(distinct) + rank, return_inverse=True)[1]
        return Table(values, np.array(ranks), cost, signs, cap).on(range(X.shape[1]), order=place.argsort())

    def on(self, columns: Sequence[int], rows: Wholes | None = None, order: Wholes | None = None) -> "Table":
        """Some rows as these columns see them: sorted, with equal ones merged, and none of cost 0."""
        ranks, cost = self.ranks[list(columns)], self.cost
        if rows is not None:
            ranks, cost = ranks.take(rows, axis=1), cost[rows]
        order = np.lexsort(ranks[::-1]) if order is None else order
        ranks, cost = ranks.take(order, axis=1), cost[order]
        firsts = np.flatnonzero(changes(ranks))
        net = np.add.reduceat(cost, firsts)
        floor = self.floor + int(np.abs(cost).sum() - np.abs(net).sum()) // 2
        values, signs = [self.values[j] for j in columns], self.signs[list(columns)]
        return Table(values, ranks.take(firsts[net != 0], axis=1), net[net != 0], signs, self.cap, floor)

    def varying(self) -> "Table":
        """A constant column only shifts the intercept. Moving it there lowers no clearance."""
        kept = np.flatnonzero((self.ranks != self.ranks[:, :1]).any(axis=1))
        values = [self.values[j] for j in kept]
        return replace(self, values=values, ranks=self.ranks[kept], signs=self.signs[kept])

    def constants(self, cell: Wholes, cells: int) -> int:
        """The least loss where each cell of rows gets one class."""
        net = np.zeros(cells, np.int64)
        np.add.at(net, cell, self.cost)
        return self.floor + int(np.abs(self.cost).sum() - np.abs(net).sum()) // 2

    def sweep(self, column: int, cell: Wholes | None) -> int:
        """The least loss where each cell has its own threshold on the column, and all face the same way."""
        keys = np.array([self.ranks[column], np.zeros_like(self.ranks[column]) if cell is None else cell])
        order = np.lexsort(keys)
        keys, cost = keys.take(order, axis=1), self.cost[order]
        firsts, running = np.flatnonzero(changes(keys[1:])), np.cumsum(cost)
        running -= np.repeat((running - cost)[firsts], np.diff(firsts, append=len(cost)))
        below = running * np.roll(changes(keys), -1)  # the cost up to each place where a threshold can lie
        positive_below = int(np.minimum(np.minimum.reduceat(below, firsts), 0).sum())
        positive_above = int(cost.sum() - np.maximum(np.maximum.reduceat(below, firsts), 0).sum())
        least = {1: positive_above, -1: positive_below, 0: min(positive_above, positive_below)}
        return self.floor + least[self.signs[column]] - int(np.minimum(cost, 0).sum())

    def signed_rows(self) -> tuple[Floats, Wholes]:
        """Vectors z and weights, such that a direction v loses each row with z . v <= 0.

        Scaling a column by a power of two changes no clearance. A sign becomes one more row, its column's
        axis: a coefficient of 0 can be moved just off it, keeping every row's side and clearance.
        """
        points = np.array([values[ranks] for values, ranks in zip(self.values, self.ranks, strict=True)])
        scaled = np.ldexp(points, -np.frexp(np.abs(points).max(axis=1, keepdims=True))[1])
        require(((points == 0) | (np.abs(scaled) >= SMALLEST)).all(), "a column spans too many powers of 10")
        z = np.vstack([scaled, np.ones(len(self.cost))]).T * -np.sign(self.cost)[:, None]
        axes = np.zeros((len(signed := np.flatnonzero(self.signs)), z.shape[1]))
        axes[np.arange(len(signed)), signed] = self.signs[signed]
        weight = np.concatenate([np.minimum(np.abs(self.cost), self.cap), np.full(len(signed), self.cap)])
        return np.ascontiguousarray(np.vstack([z, axes])), weight


def changes(keys: Wholes) -> np.ndarray:
    """Where a sorted row differs from the one before. The first does."""
    changes = np.ones(keys.shape[1], bool)
    changes[1:] = (keys[:, 1:] != keys[:, :-1]).any(axis=0)
    return changes
