"""The search among decision trees."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from erm01_solvers.search.control import Control

from ...checks import is_whole
from ...errors import InputError
from ...problem.checked import Problem
from ...wording import option
from ..classifier import Classifier
from ..family import Family, Found
from .classifier import DEEPEST, Leaf, Node, Split, Tree, with_fitted_leaves

if TYPE_CHECKING:
    from erm01_solvers.trees.forks import Fork


@dataclass(frozen=True, kw_only=True)
class Trees(Family):
    max_depth: int = 2

    name = "tree"
    classifier = Tree
    solvers = ("bnb",)

    def __post_init__(self) -> None:
        if is_whole(self.max_depth) and self.max_depth > DEEPEST:
            raise InputError(
                f"{option('max_depth')} is {self.max_depth}, but the exact search goes no deeper than "
                f"{DEEPEST}, since each level multiplies its work by the columns and their thresholds; "
                "use 1, 2 or 3."
            )
        self._check_count("max_depth", most=DEEPEST)

    def constant(self, problem: Problem, positive: bool) -> Tree:
        return Tree(Leaf(1.0 if positive else -1.0), problem.X.shape[1], problem.names)

    def search(
        self, problem: Problem, control: Control, solver: str, start: Classifier | None = None
    ) -> Found:
        with control.off_the_clock():  # numba is slow to load
            from erm01_solvers.trees.driver import best_tree
        X, terms = problem.X, problem.terms
        solution = best_tree(X, terms.capped_cost, control, self.max_depth, terms.total * min(terms.unit, 1))
        root = with_fitted_leaves(_node(solution.classifier), X, terms.cost)
        return Found(Tree(root, X.shape[1], problem.names), solution)


def _node(fork: "Fork | None") -> Node:
    return (
        Leaf() if fork is None else Split(fork.column, fork.threshold, _node(fork.below), _node(fork.above))
    )
