"""The classes and the scores of a tree's leaves under a goal, and the tree without its needless splits."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..goals.bar import admit_ties, clears, lift
from ..goals.goal import Goal, Sums
from .forks import Fork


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


def best_leaves(fork: Fork | None, X: Floats, goal: Goal) -> Leaves:
    """There are at most 256 ways to class them. No leaf is positive unless that makes the tree better."""
    sums = np.array(list(_leaf_sums(fork, X, goal, np.arange(len(X)))))
    ways = (np.arange(2 ** len(sums))[:, None] >> np.arange(len(sums)) & 1).astype(bool)
    bar, best = goal.bar(), 0
    for way, reached in enumerate((ways @ sums).tolist()):
        if clears(bar, *reached):
            lift(bar, *reached)
            best = way
    return Leaves(sums, ways[best])


def pruned(fork: Fork | None, X: Floats, goal: Goal) -> Fork | None:
    """Splits give way to a leaf or to one of their sides, for as long as neither figure gets worse."""
    bar = goal.bar(best_leaves(fork, X, goal).reached)
    admit_ties(bar)
    while True:
        for smaller in _smaller(fork):
            if clears(bar, *best_leaves(smaller, X, goal).reached):
                fork = smaller
                break
        else:
            return fork


def _smaller(fork: Fork | None) -> Iterator[Fork | None]:
    if fork:
        yield from dict.fromkeys([None, fork.below, fork.above])
        yield from (fork._replace(below=below) for below in _smaller(fork.below))
        yield from (fork._replace(above=above) for above in _smaller(fork.above))


def _leaf_sums(fork: Fork | None, X: Floats, goal: Goal, rows: Indices) -> Iterator[Sums]:
    if fork is None:
        yield Sums(goal.gain.values[rows].sum(), goal.load.values[rows].sum())
    else:
        goes_above = X[:, fork.column][rows] > fork.threshold
        yield from _leaf_sums(fork.below, X, goal, rows.compress(~goes_above))
        yield from _leaf_sums(fork.above, X, goal, rows.compress(goes_above))
