"""The nodes of a tree, and the fit of its leaves to the rows that reach them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from erm01_solvers.arrays import Floats, Indices
from erm01_solvers.tolerances import COST_ROUNDING


@dataclass(frozen=True)
class Leaf:
    """Positive where `score` is above 0.

    A fitted score is `-sum(cost) / sum(abs(cost))` over the leaf's rows, so it runs from -1 to 1.
    Under a budget or a recall floor it is the leaf's `recall / (recall + workload)`, less 1 if negative.
    """

    score: float = 0.0


@dataclass(frozen=True)
class Split:
    """A row goes `above` where `x[feature] > threshold`, and otherwise `below`."""

    feature: int
    threshold: float
    below: "Node"
    above: "Node"


Node: TypeAlias = Leaf | Split


def splits_of(node: Node) -> Iterator[Split]:
    if isinstance(node, Split):
        yield node
        yield from splits_of(node.below)
        yield from splits_of(node.above)


def with_fitted_leaves(node: Node, X: Floats, cost: Floats) -> Node:
    """The same splits with the cheapest leaves, less those splits that then change no row's class."""
    return _fitted(node, X, cost, np.arange(len(X)))


def _fitted(node: Node, X: Floats, cost: Floats, rows: Indices) -> Node:
    if isinstance(node, Split):
        goes_above = X[:, node.feature][rows] > node.threshold
        lower, upper = rows.compress(~goes_above), rows.compress(goes_above)
        if not (len(lower) and len(upper)):
            return _fitted(node.above if len(upper) else node.below, X, cost, rows)
        below, above = _fitted(node.below, X, cost, lower), _fitted(node.above, X, cost, upper)
        if isinstance(below, Split) or isinstance(above, Split) or _disagree(below, above):
            return replace(node, below=below, above=above)
    costs = cost[rows]
    gain, size = -float(costs.sum()), float(np.abs(costs).sum())
    return Leaf(gain / size if abs(gain) > COST_ROUNDING * size else 0.0)  # rounding decides no tie


def _disagree(one: Leaf, other: Leaf) -> bool:
    """A leaf of score 0 does as well in either class."""
    return min(one.score, other.score) < 0 < max(one.score, other.score)
