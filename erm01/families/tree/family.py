"""The search among decision trees."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np

from erm01_solvers.goals.goal import Goal, Reached
from erm01_solvers.search.control import Control

from ...checks import is_whole
from ...errors import InputError
from ...problem.checked import Problem
from ...wording import option
from ..classifier import Classifier
from ..family import Found, Guide, Provable
from .classifier import DEEPEST, Tree
from .nodes import Leaf, Node, Split, with_fitted_leaves

if TYPE_CHECKING:
    from erm01_solvers.trees.forks import Fork


@dataclass(frozen=True, kw_only=True)
class Trees(Provable):
    max_depth: int = 2

    name = "tree"
    classifier = Tree
    solvers = ("bnb",)
    proofs_at = "erm01.families.tree.proofs:TreeProofs"
    size_option = "max_depth"

    def __post_init__(self) -> None:
        if is_whole(self.max_depth) and self.max_depth > DEEPEST:
            raise InputError(
                f"{option('max_depth')} is {self.max_depth}, but the exact search goes no deeper than "
                f"{DEEPEST}, since each level multiplies its work by the columns and their thresholds; "
                "use 1, 2, 3 or 4."
            )
        self._check_count("max_depth", most=DEEPEST)

    def sizes(self, problem: Problem) -> range:
        return range(1, DEEPEST + 1)

    def _growth(self, problem: Problem, size: int) -> float:
        """A further level tries each column's thresholds, of which the bounds spare most."""
        some = np.sort(problem.X[:: 1 + len(problem.X) // 1000], axis=0)
        return max(0.15 * np.minimum(np.count_nonzero(some[1:] > some[:-1], axis=0), 50).sum(), 10)

    def constant(self, problem: Problem, positive: bool) -> Tree:
        return Tree(Leaf(1.0 if positive else -1.0), problem.X.shape[1], problem.names)

    def search(
        self, problem: Problem, control: Control, solver: str, start: Classifier | None = None
    ) -> Found:
        with control.off_the_clock():  # numba is slow to load
            from erm01_solvers.trees.driver import best_tree
        X, terms = problem.X, problem.terms
        likely = next(self._forks([start] if start else []), None)
        solution = best_tree(
            X, terms.capped_cost, control, self.max_depth, terms.total * min(terms.unit, 1), likely
        )
        root = with_fitted_leaves(_node(solution.classifier, repeat(0.0)), X, terms.cost)
        return Found(Tree(root, X.shape[1], problem.names), solution)

    def search_for(self, problem: Problem, goal: Goal, control: Control, guide: Guide) -> Reached[Classifier]:
        with control.off_the_clock():
            from erm01_solvers.trees.goal_driver import best_tree_for
        likely = list(self._forks(guide.corners))
        reached = best_tree_for(problem.X, goal, control, self.max_depth, likely, guide.price)
        root = _node(reached.classifier.fork, iter(reached.classifier.scores))
        return Reached(Tree(root, problem.X.shape[1], problem.names), reached.bound, reached.solver)

    def _forks(self, classifiers: Iterable[Classifier]) -> Iterator["Fork | None"]:
        """Of those that are trees of this family."""
        from erm01_solvers.trees.forks import Fork

        def fork(node: Node) -> Fork | None:
            if isinstance(node, Leaf):
                return None
            return Fork(node.feature, node.threshold, fork(node.below), fork(node.above))

        return (
            fork(tree.root) for tree in classifiers if isinstance(tree, Tree) and tree.depth <= self.max_depth
        )


def _node(fork: "Fork | None", scores: Iterator[float]) -> Node:
    if fork is None:
        return Leaf(next(scores))
    return Split(fork.column, fork.threshold, _node(fork.below, scores), _node(fork.above, scores))
