"""The way in to the tree family, under a budget or above a recall floor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..compiling.jit import load_kernels
from ..goals.bar import clears, lift
from ..goals.contest import Contest, rule_of
from ..goals.goal import Goal, Reached
from ..goals.prices import rates_for
from ..goals.stumps import best_stump_for
from ..search.candidates import Allowances, best_candidate
from ..search.control import Control
from .deep_explorer import DeepExplorer
from .deep_goal_explorer import DeepGoalExplorer
from .driver import SOLVER, threads_for
from .explorer import TreeExplorer
from .forks import Fork, fork_of, numbers_of
from .goal_explorer import GoalTreeExplorer
from .leaves import best_leaves, pruned
from .sliding import slid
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
    rates, starts = rates_for(goal, price), starts[:LIKELY_TREES]
    with control.catching_ctrl_c():
        # Even after a stop, since no corner may be near the limit.
        fork = _best_of(
            [*starts, *(tree for start in starts for tree in slid(start, X, goal, rates))], X, goal
        )
        stump = best_stump_for(X, goal, control, np.zeros(X.shape[1], np.int64))
        split, bound = stump.classifier, stump.bound if depth == 1 else goal.trivial_bound
        if np.isfinite(split.threshold):
            fork = _best_of([Fork(split.column, split.threshold, None, None), fork], X, goal)
        with control.until_stopped():
            if depth > 1:
                fork, bound = _searched(X, goal, control, depth, [fork, *starts], rates)
        return Reached(ScoredFork(fork, best_leaves(fork, X, goal).scores(goal)), bound, SOLVER)


def _best_of(forks: list[Fork | None], X: Floats, goal: Goal) -> Fork | None:
    """Or a leaf. Of those that tie, the first."""
    bar, best = goal.bar(), None
    for fork in dict.fromkeys([None, *forks]):
        if clears(bar, *(sums := best_leaves(fork, X, goal).reached)):
            lift(bar, *sums)
            best = fork
    return pruned(best, X, goal)


def _searched(
    X: Floats, goal: Goal, control: Control, depth: int, likely: list[Fork | None], rates: Floats
) -> tuple[Fork | None, int]:
    """The first of the `likely` trees is the best so far, and no stump beats it."""
    table, sums = priced_table(X, goal, rates, control)
    explorer = GoalTreeExplorer(TreeExplorer(table, min(depth, 3)), sums, Contest.of(goal, rates, *sums.T))
    numbers = [numbers_of(fork, table, X, max(depth, 3)) for fork in likely]
    best = explorer.offered(explorer.constant(), best_leaves(likely[0], X, goal).reached, numbers[0])
    parts, threads = explorer.all_parts(numbers), threads_for(table, explorer.priced.depth, control)
    control.forecast.is_partial = depth == 4
    outcome = best_candidate(explorer, best, parts, control, threads, explorer.priced.entries)
    if depth == 4:  # only now, so that a shallower tree wins a tie
        control.forecast.is_partial = False
        deep, threads = (
            DeepGoalExplorer(DeepExplorer(table), sums, explorer.contest),
            threads_for(table, 4, control),
        )
        parts, allowances = (
            deep.all_parts([rule_of(outcome.best), *numbers]),
            Allowances(deep.priced.most_parts),
        )
        outcome = best_candidate(
            deep, outcome.best, parts, control, threads, deep.priced.entries, outcome.work, allowances
        )
    fork = pruned(fork_of(rule_of(outcome.best), table, X), X, goal)
    # More rows reach a split that has moved up, so its threshold is placed again.
    return fork_of(numbers_of(fork, table, X, depth), table, X), explorer.contest.bound(outcome)
