"""The exact model for stumps: pick a column and a side, and a monotone chain of its values."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Indices, are_whole
from ...search.control import Control
from ...solution import AxisSplit, Solution
from ...sweep import between, sweep
from ...tolerances import ROUNDOFF
from .backend import Backend
from .model import Model


@dataclass(frozen=True)
class Chain:
    """One binary per stretch of a column, 1 where it is positive, ending in the chain's own pick.

    Each is at most the next, so the positive stretches are the last ones.
    """

    column: int
    positive_above: bool
    low: Floats  # each stretch's least and greatest value, in ascending order
    high: Floats
    cost: Floats  # in the chain's order

    def split(self, positive: int) -> AxisSplit:
        """The stump that calls this many stretches positive."""
        if positive in (0, len(self.cost)):
            return AxisSplit(0, -np.inf, positive > 0)
        above = len(self.cost) - positive if self.positive_above else positive
        return AxisSplit(self.column, between(self.high[above - 1], self.low[above]), self.positive_above)


def stump_model(X: Floats, cost: Floats, signs: Indices | None = None) -> tuple[Model, list[Chain]]:
    """A chain's last binary picks it, and at most one is picked. None picked calls every row negative."""
    chains = [chain for column in range(X.shape[1]) for chain in _chains(X[:, column], cost, column)]
    if signs is not None:
        chains = [chain for chain in chains if signs[chain.column] != (-1 if chain.positive_above else 1)]
    picks = np.cumsum([len(chain.cost) for chain in chains]) - 1
    links: Indices = np.delete(np.arange(picks[-1] + 1), picks)
    return Model.binary(
        np.concatenate([chain.cost for chain in chains]),
        np.append(np.full(len(links), 2), len(picks)),
        np.concatenate([np.column_stack([links, links + 1]).ravel(), picks]),
        np.concatenate([np.tile([-1.0, 1.0], len(links)), -np.ones(len(picks))]),
        np.append(np.zeros(len(links)), -1),
    ), chains


def best_stump_by_milp(
    X: Floats, cost: Floats, control: Control, backend: Backend, signs: Indices | None
) -> Solution[AxisSplit]:
    """The sweep's stump is returned if time runs out. Its bound is not used."""
    best, bound = sweep(X, cost, control, signs).classifier, float(np.minimum(cost, 0).sum())
    with control.until_stopped():
        backend.check(control)
        model, chains = control.run_interruptibly(lambda: stump_model(X, cost, signs), 200 * X.size)
        size = float(np.abs(cost).sum()) or 1.0
        reply = backend.solve(model, size, control)
        if reply.values is not None:
            parts = np.split(reply.values, np.cumsum([len(chain.cost) for chain in chains])[:-1])
            chain, part = max(zip(chains, parts, strict=True), key=lambda pair: pair[1].sum())
            found = chain.split(int(part.sum()))
            if cost[found.positive(X)].sum() <= cost[best.positive(X)].sum():
                best = found
        if reply.bound <= cost[best.positive(X)].sum() + 1e-12 * size:  # else a stump refutes it
            bound = max(
                bound, reply.bound - (0 if are_whole(cost) else len(cost) * ROUNDOFF * size)
            )  # the stretches' sums
        control.check()
    return Solution(best, bound, backend.name, backend.obstacle)


def _chains(values: Floats, cost: Floats, column: int) -> tuple[Chain, Chain]:
    """Neighbouring values whose costs share a sign form one stretch: no best threshold parts them."""
    levels, level_of = np.unique(values, return_inverse=True)
    summed = np.bincount(level_of, cost)
    firsts = np.flatnonzero(np.append(True, (summed[1:] < 0) != (summed[:-1] < 0)))
    low, high = levels[firsts], levels[np.append(firsts[1:], len(levels)) - 1]
    stretches = np.add.reduceat(summed, firsts)
    return Chain(column, True, low, high, stretches), Chain(column, False, low, high, stretches[::-1])
