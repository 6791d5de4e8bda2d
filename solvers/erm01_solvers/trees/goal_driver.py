"""The way in to the tree family, under a budget or above a recall floor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..compiling.jit import load_kernels
from ..goals.contest import Contest, rule_of
from ..goals.goal import Goal, Reached
from ..goals.prices import rates_for
from ..goals.stumps import best_stump_for
from ..search.candidates import best_candidate
from ..search.control import Control
from .driver import SOLVER, threads_for
from .explorer import TreeExplorer
from .forks import Fork, fork_of, numbers_of
from .goal_explorer import GoalTreeExplorer
from .leaves import best_leaves, pruned
from .sorted_table import priced_table

LIKELY_TREES = 2


class ScoredFork(NamedTuple):
    fork: Fork | None
    scores: list[float]  # of its leaves, below before above; a leaf is positive where its score is above 0


def best_tree_for(
    X: Floats, goal: Goal, control: Control, depth: int, starts: Sequence[Fork | None], price: float | None
) -> Reached[ScoredFork]:
    """`starts` are trees of at most this depth, the likeliest first. No bound rests on them or `price`."""
    load_kernels(control)
    with control.catching_ctrl_c():
        stump = best_stump_for(X, goal, control, np.zeros(X.shape[1], np.int64))
        split, bound = stump.classifier, stump.bound if depth == 1 else goal.trivial_bound
        fork = Fork(split.column, split.threshold, None, None) if np.isfinite(split.threshold) else None
        with control.until_stopped():
            if depth > 1:
                fork, bound = _searched(X, goal, control, depth, [fork, *starts], price)
        fork = pruned(fork, X, goal)
        return Reached(ScoredFork(fork, best_leaves(fork, X, goal).scores(goal)), bound, SOLVER)


def goal_explorer(
    X: Floats, goal: Goal, control: Control, depth: int, price: float | None
) -> GoalTreeExplorer:
    table, sums = priced_table(X, goal, rates := rates_for(goal, price), control)
    return GoalTreeExplorer(TreeExplorer(table, depth), sums, Contest.of(goal, rates, *sums.T))


def _searched(
    X: Floats, goal: Goal, control: Control, depth: int, starts: list[Fork | None], price: float | None
) -> tuple[Fork | None, int]:
    """The first of `starts` is the best stump."""
    explorer, starts = goal_explorer(X, goal, control, depth, price), starts[: 1 + LIKELY_TREES]
    table, best = explorer.priced.table, explorer.constant()
    numbers = [numbers_of(fork, table, X) for fork in starts]
    for fork, own in zip(starts, numbers, strict=True):
        best = explorer.offered(best, best_leaves(fork, X, goal).reached, own)
    parts, threads = explorer.all_parts(numbers[1:]), threads_for(explorer.priced, control)
    outcome = best_candidate(explorer, best, parts, control, threads, len(table.chains.rows))
    fork = pruned(fork_of(rule_of(outcome.best), table, X), X, goal)
    # More rows reach a split that has moved up, so its threshold is placed again.
    return fork_of(numbers_of(fork, table, X), table, X), explorer.contest.bound(outcome)
