"""The best tree under a budget or above a recall floor, against brute force."""

import numpy as np
import pytest

import erm01
from erm01_solvers.goals.goal import Goal
from erm01_solvers.search.control import WORK_PER_SECOND, Control
from erm01_solvers.search.journal import Journal
from erm01_solvers.trees.driver import best_tree
from erm01_solvers.trees.forks import Fork, cost_of
from erm01_solvers.trees.goal_driver import best_tree_for
from goal_oracle import AMOUNTS, amounts, assert_proved, best_sums, whole
from rehearsal import Rehearsal
from tree_oracle import every_front
from tree_tables import KINDS, continuous, depth_of, scores_of, tied


def any_fork(rng, X, depth):
    if not depth or rng.random() < 0.2:
        return None
    column = int(rng.integers(X.shape[1]))
    return Fork(column, rng.choice(X[:, column]), any_fork(rng, X, depth - 1), any_fork(rng, X, depth - 1))


class Case:
    def __init__(self, kind, seed, depth, rows=None):
        rng = np.random.default_rng([seed, depth])
        rows = rows or rng.integers(3, 24 if depth == 3 else 90)
        self.X, self.depth = kind(rng, (rows, rng.integers(1, 3 if depth == 3 else 4))), depth
        gain, load = amounts(AMOUNTS[seed % len(AMOUNTS)], seed, rows)
        caps_load, share = bool(rng.integers(2)), rng.choice([0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 1])
        self.goal, self.sums = Goal.of(gain, load, caps_load, share), whole(np.c_[gain, load])
        fronts = [every_front(self.X, self.sums, levels) for levels in range(1, depth + 1)]
        self.bests = [best_sums(front, self.sums.sum(axis=0), caps_load, share) for front in fronts]
        self.price = rng.choice([None, self.goal.load.total / self.goal.gain.total * 3 ** rng.normal(-0.5)])

    def solved(self, control, starts=()):
        return best_tree_for(self.X, self.goal, control, self.depth, starts, self.price)

    def positive(self, tree):
        return scores_of(tree.fork, iter(tree.scores), self.X) > 0

    def check(self, reached):
        positive = self.positive(reached.classifier)
        assert tuple(positive @ self.sums) == self.bests[-1]
        assert depth_of(reached.classifier.fork) <= 1 + self.bests.index(self.bests[-1])
        assert_proved(reached, self.goal, positive)


@pytest.fixture
def in_small_steps(monkeypatch):
    monkeypatch.setattr("erm01_solvers.search.candidates.FULL_BUDGET", 0)
    monkeypatch.setattr("erm01_solvers.trees.explorer.LEAST_PASSES", 0)
    monkeypatch.setattr("erm01_solvers.trees.driver.WORK_WORTH_A_THREAD", 0)


@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_the_search_finds_the_best_tree_at_the_least_depth(kind, depth):
    for seed in range(24 if depth == 2 else 8):
        case = Case(kind, seed, depth)
        case.check(case.solved(Control()))


@pytest.mark.parametrize("depth", [2, 3])
def test_threads_small_steps_and_any_starts_change_no_figure(depth, in_small_steps):
    for seed in range(30, 40):
        case, rng = Case(KINDS[seed % len(KINDS)], seed, depth), np.random.default_rng(seed)
        starts = [any_fork(rng, case.X, depth) for _ in range(2)]
        first, again = (case.solved(Control(threads=2), starts) for _ in range(2))
        case.check(first)
        assert first == again


@pytest.mark.parametrize("dealt", [False, True])
def test_each_stop_leaves_a_true_bound_and_a_search_to_resume(dealt, in_small_steps, monkeypatch):
    monkeypatch.setattr("erm01_solvers.search.cluster.SHORTEST_BATCH", 1000)
    monkeypatch.setattr("erm01_solvers.search.distributed.is_worth_a_cluster", lambda work: True)
    stops = 0
    for seed in range(40, 44):
        case, state = Case(tied, seed, 3, rows=60), None
        optimum = case.goal.sums(case.positive(case.solved(Control()).classifier))
        while True:
            control = Control(work_limit=5e5 / WORK_PER_SECOND)
            control.journal, control.cluster = Journal(state), Rehearsal() if dealt else None
            reached = case.solved(control)
            if not control.is_stopped:
                break
            assert case.goal.allows(case.goal.sums(case.positive(reached.classifier)))
            assert case.goal.weaker(reached.bound, optimum[not case.goal.caps_load]) == reached.bound
            state, stops = control.journal.state(), stops + 1
        case.check(reached)
    assert stops > 4


def test_a_rich_leaf_that_breaks_the_budget_is_negative_and_ranks_next():
    X = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], [10, 20, 20, 4], axis=0)
    s = np.r_[np.ones(10), np.zeros(40), 1, 1, 0, 0]
    result = erm01.solve(X, s, family="tree", budget=0.1)
    assert (result.status, result.classifier.n_leaves) == ("optimal", 3)
    rich, poor, chosen = result.classifier.decision_function([[0, 0], [1, 0], [1, 1]])
    assert chosen > 0 > max(rich, poor) and rich >= poor


def test_a_start_is_the_first_tree_of_a_search_for_the_least_cost():
    rng = np.random.default_rng(0)
    X = continuous(rng, (200, 3))
    cost = np.where(X.prod(axis=1) > 0, -1.0, 1.0)
    best = best_tree(X, cost, Control(), 3)
    stopped = best_tree(X, cost, Control(work_limit=0), 3, start=best.classifier)
    assert cost_of(stopped.classifier, X, cost) == best.bound
    for _ in range(5):
        assert best_tree(X, cost, Control(), 3, start=any_fork(rng, X, 3)).bound == best.bound


@pytest.mark.parametrize("caps_load", [True, False])
def test_with_no_time_a_corner_moves_a_threshold_to_meet_the_limit(caps_load):
    X = np.random.default_rng(0).random((400, 2))
    s = (X > 0.5).all(axis=1)
    goal, corner = (
        Goal.of(s * 1.0, np.ones(400), caps_load, 0.1),
        Fork(0, 0.5, None, Fork(1, 0.5, None, None)),
    )
    tree = best_tree_for(X, goal, Control(time_limit=0), 2, [corner], 2.0).classifier
    assert goal.sums(scores_of(tree.fork, iter(tree.scores), X) > 0) == (goal.limit, goal.limit)
