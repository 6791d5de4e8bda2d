"""scikit-learn's greedy tree on the signed costs, as one of erm01's trees."""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from erm01_solvers.arrays import Floats, Indices
from erm01_solvers.sweep import between

from ..families.tree.classifier import Tree
from ..families.tree.family import Trees
from ..families.tree.nodes import Leaf, Node, Split, with_fitted_leaves
from ..problem.checked import Problem


def greedy_tree(problem: Problem, family: Trees) -> Tree:
    """A row's class is its cheaper call, and its weight what the other call would cost."""
    X, cost = problem.X, problem.terms.cost
    root: Node = Leaf()
    if cost.any():
        # scikit-learn rounds to float32 and merges values closer than 1e-7. Ranks survive both.
        ranks = np.column_stack([np.unique(values, return_inverse=True)[1] for values in X.T])
        greedy = DecisionTreeClassifier(max_depth=family.max_depth, random_state=0)
        greedy.fit(ranks, cost < 0, sample_weight=np.abs(cost) / np.abs(cost).mean())
        root = _node(greedy.tree_, 0, X, ranks, np.arange(len(X)))
    return Tree(with_fitted_leaves(root, X, cost), X.shape[1], problem.names)


def _node(grown: Any, index: int, X: Floats, ranks: Indices, rows: Indices) -> Node:
    if grown.children_left[index] < 0:
        return Leaf()
    feature = int(grown.feature[index])
    goes_above = ranks[rows, feature].astype(np.float32) > grown.threshold[index]
    below, above = rows[~goes_above], rows[goes_above]
    return Split(
        feature,
        between(X[below, feature].max(), X[above, feature].min()),
        _node(grown, grown.children_left[index], X, ranks, below),
        _node(grown, grown.children_right[index], X, ranks, above),
    )
