"""The classes and the scores of a tree's leaves under a goal, and the tree without its needless splits."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..goals.bar import admit_ties, clears, lift
from ..goals.goal import Goal, Sums
from .forks import Fork
from .fronts import unbeaten

MOST_WAYS = 256  # to class the leaves, before those are dropped that another beats in both sums


class Leaves(NamedTuple):
    """In the order of the rule: below, and then above."""

    sums: Indices  # the gain and the load of each
    positive: Flags

    @property
    def reached(self) -> Sums:
        return Sums(*self.sums[self.positive].sum(axis=0).tolist())

    def scores(self, goal: Goal) -> list[float]:
        """The leaf's recall over the sum of its recall and workload, less 1 where it is negative."""
        recall, workload = (self.sums / [max(goal.gain.total, 1), max(goal.load.total, 1)]).T
        share = recall / (recall + workload).clip(1e-300)
        return np.where(self.positive, share.clip(1e-300), share - 1).tolist()


class Cells(NamedTuple):
    """Rows that go the same way at each of a tree's splits, as one. They serve any tree of those splits."""

    X: Floats
    sums: Indices
    goal: Goal

    @classmethod
    def of(cls, fork: Fork | None, X: Floats, goal: Goal) -> "Cells":
        cell = np.zeros(len(X), np.uint16)
        for split in _splits(fork):
            cell = 2 * cell + (X[:, split.column] > split.threshold)
        sums, row = np.zeros((2, cell.max() + 1), np.int64), np.full(cell.max() + 1, -1)
        for own, ticks in zip(sums, (goal.gain, goal.load), strict=True):
            np.add.at(own, cell, ticks.values)
        row[cell] = np.arange(len(X))
        return cls(X[row[row >= 0]], sums.T[row >= 0], goal)

    def best_leaves(self, fork: Fork | None) -> Leaves:
        """No leaf is positive unless that makes the tree better."""
        sums = np.array(list(self._leaf_sums(fork, np.ones(len(self.X), bool))))
        ways = np.zeros((1, 3), np.int64)  # a gain, a load, and a bit for each positive leaf
        for leaf, own in enumerate(sums.tolist()):
            ways = np.vstack([ways, ways + np.array([*own, 1 << leaf])])
            if len(ways) > MOST_WAYS:
                ways = unbeaten(ways)
        bar, best = self.goal.bar(), 0
        for gain, load, way in ways[ways[:, 2].argsort()].tolist():
            if clears(bar, gain, load):
                lift(bar, gain, load)
                best = way
        return Leaves(sums, (best >> np.arange(len(sums)) & 1).astype(bool))

    def _leaf_sums(self, fork: Fork | None, reaches: Flags) -> Iterator[Indices]:
        if fork is None:
            yield reaches @ self.sums
        else:
            goes_above = self.X[:, fork.column] > fork.threshold
            yield from self._leaf_sums(fork.below, reaches & ~goes_above)
            yield from self._leaf_sums(fork.above, reaches & goes_above)


def best_leaves(fork: Fork | None, X: Floats, goal: Goal) -> Leaves:
    return Cells.of(fork, X, goal).best_leaves(fork)


def pruned(fork: Fork | None, X: Floats, goal: Goal) -> Fork | None:
    """Splits give way to a leaf or to one of their sides, for as long as neither figure gets worse."""
    cells = Cells.of(fork, X, goal)
    admit_ties(bar := goal.bar(cells.best_leaves(fork).reached))
    while True:
        for smaller in _smaller(fork):
            if clears(bar, *cells.best_leaves(smaller).reached):
                fork = smaller
                break
        else:
            return fork


def _splits(fork: Fork | None) -> list[Fork]:
    return [fork, *_splits(fork.below), *_splits(fork.above)] if fork else []


def _smaller(fork: Fork | None) -> Iterator[Fork | None]:
    if fork:
        yield from dict.fromkeys([None, fork.below, fork.above])
        yield from (fork._replace(below=below) for below in _smaller(fork.below))
        yield from (fork._replace(above=above) for above in _smaller(fork.above))
