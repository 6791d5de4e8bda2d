"""Good trees from a corner of the hull: one of its thresholds moves until the tree meets the limit."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..goals.goal import Goal
from ..goals.prices import least_cost
from ..sweep import between
from .forks import Fork
from .leaves import best_leaves


def slid(fork: Fork | None, X: Floats, goal: Goal, rates: Floats) -> list[Fork]:
    """A tree for each split that can be moved to do so. The leaves take their classes from the price."""
    classes = least_cost(rates, *best_leaves(fork, X, goal).sums.T) < 0
    sums = np.array([goal.gain.values, goal.load.values])
    reached = sums @ _positive(fork, classes, X, rows := np.arange(len(X)))

    def variants(fork: Fork | None, classes: Flags, rows: Indices) -> Iterator[Fork]:
        if fork is None:
            return
        lower, upper = np.split(classes, [_leaves(fork.below)])
        values = X[:, fork.column][rows]
        order, goes_above = rows[values.argsort()], values > fork.threshold
        change = _positive(fork.below, lower, X, order) * 1 - _positive(fork.above, upper, X, order)
        values, changes = X[:, fork.column][order], (sums[:, order] * change).cumsum(axis=1)
        if len(cuts := np.flatnonzero(values[:-1] < values[1:])) and not goes_above.all():
            gain, load = changes[:, cuts] + (reached - changes[:, np.count_nonzero(~goes_above) - 1])[:, None]
            allowed, shortfall = (load <= goal.limit, -gain) if goal.caps_load else (gain >= goal.limit, load)
            if allowed.any():
                cut = cuts[allowed][shortfall[allowed].argmin()]
                yield fork._replace(threshold=between(values[cut], values[cut + 1]))
        yield from (fork._replace(below=below) for below in variants(fork.below, lower, rows[~goes_above]))
        yield from (fork._replace(above=above) for above in variants(fork.above, upper, rows[goes_above]))

    return list(variants(fork, classes, rows))


def _leaves(fork: Fork | None) -> int:
    return _leaves(fork.below) + _leaves(fork.above) if fork else 1


def _positive(fork: Fork | None, classes: Flags, X: Floats, rows: Indices) -> Flags:
    if fork is None:
        return np.full(len(rows), classes[0])
    lower, upper = np.split(classes, [_leaves(fork.below)])
    goes_above = X[:, fork.column][rows] > fork.threshold
    return np.where(goes_above, _positive(fork.above, upper, X, rows), _positive(fork.below, lower, X, rows))
