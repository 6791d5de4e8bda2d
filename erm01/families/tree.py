"""Decision trees of a few levels."""

from functools import partial
from typing import TYPE_CHECKING, Any

from erm01_solvers.runtime.control import Control
from erm01_solvers.solution import Solution

from ..checks import check_count, is_whole
from ..errors import InputError
from ..problem import Problem
from ..trees import Leaf, Node, Split, Tree, splits_of, with_fitted_leaves
from ..wording import option
from .family import Family
from .fields import Fields, is_number

if TYPE_CHECKING:
    from erm01_solvers.trees.forks import Fork

DEFAULT_DEPTH, DEEPEST = 2, 3


def _check_depth(name: str, depth: Any) -> None:
    if is_whole(depth) and depth > DEEPEST:
        raise InputError(
            f"{option(name)} is {depth}, but the exact search goes no deeper than {DEEPEST}, since each "
            "level multiplies its work by the columns and their thresholds; use 1, 2 or 3."
        )
    check_count(name, depth, most=DEEPEST)


def _search(
    problem: Problem, control: Control, solver: str, max_depth: int = DEFAULT_DEPTH
) -> tuple[Tree, Solution[Any]]:
    with control.off_the_clock():  # numba is slow to load
        from erm01_solvers.trees.driver import best_tree
    X, terms = problem.X, problem.terms
    solution = best_tree(X, terms.capped_cost, control, int(max_depth), terms.total * min(terms.unit, 1))
    root = with_fitted_leaves(_node(solution.classifier), X, terms.cost)
    return Tree(root, X.shape[1], problem.names), solution


def _node(fork: "Fork | None") -> Node:
    return (
        Leaf() if fork is None else Split(fork.column, fork.threshold, _node(fork.below), _node(fork.above))
    )


def _document(node: Node) -> dict[str, Any]:
    if isinstance(node, Leaf):
        return {"score": float(node.score)}
    return {
        "feature": int(node.feature),
        "threshold": float(node.threshold),
        "below": _document(node.below),
        "above": _document(node.above),
    }


def _from_fields(fields: Fields, columns: int, names: tuple[str, ...] | None) -> Tree:
    return Tree(_read_node(fields, "root", columns, DEEPEST), columns, names)


def _read_node(parent: Fields, name: str, columns: int, depth: int) -> Node:
    fields = Fields(parent.take(name, lambda value: isinstance(value, dict)))
    if fields.document.keys() <= {"score"}:
        return Leaf(float(fields.take("score", is_number)))
    if "score" in fields.document:
        raise InputError(f"The model's {name!r} is both a leaf and a split; save the model again.")
    if not depth:
        raise InputError(f"The model's tree is deeper than {DEEPEST}, which is the most that erm01 reads.")
    child = partial(_read_node, fields, columns=columns, depth=depth - 1)
    feature = fields.take("feature", lambda value: is_whole(value) and 0 <= value < columns)
    return Split(feature, float(fields.take("threshold", is_number)), child("below"), child("above"))


FAMILY = Family(
    name="tree",
    classifier=Tree,
    solvers=("bnb",),
    options={"max_depth": _check_depth},
    search=_search,
    used_columns=lambda tree: sorted({split.feature for split in splits_of(tree.root)}),
    to_fields=lambda tree: {"root": _document(tree.root)},
    from_fields=_from_fields,
)
