"""Trees of depth 4 against brute force, on tables that no shallower tree fits."""

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import erm01
from erm01_solvers.goals.goal import Goal
from erm01_solvers.search.control import WORK_PER_SECOND, Control
from erm01_solvers.search.journal import Journal
from erm01_solvers.trees.driver import best_tree
from erm01_solvers.trees.forks import cost_of
from erm01_solvers.trees.goal_driver import best_tree_for
from goal_oracle import AMOUNTS, amounts, assert_proved, best_sums, whole
from rehearsal import Rehearsal
from tree_oracle import best_tree as brute_force
from tree_oracle import every_front
from tree_tables import binary, continuous, depth_of, scores_of, sparse

TABLES = [
    lambda rng: rng.integers(0, 8, (150, 2)) * 1.0,
    lambda rng: rng.integers(0, 4, (120, 3)) * 1.0,
    lambda rng: binary(rng, (120, 2)),
    lambda rng: sparse(rng, (90, 2)).round(),
    lambda rng: continuous(rng, (40, 1)),
]


def drawn(seed):
    X = TABLES[seed % len(TABLES)](rng := np.random.default_rng(seed))
    return X, rng.integers(-9, 10, len(X)) if seed % 3 else rng.choice([-1, 1], len(X))


def solved(X, cost, depth=4, **options):
    return erm01.solve_costs(X, cost, family="tree", max_depth=depth, **{"threads": 1} | options)


def to_the_end(search, dealt, work):
    """Every run of a search that is stopped and resumed."""
    state = None
    while True:
        control = Control(work_limit=work / WORK_PER_SECOND)
        control.journal, control.cluster = Journal(state), Rehearsal() if dealt else None
        yield search(control)
        if not control.is_stopped:
            return
        state = control.journal.state()


@pytest.fixture(autouse=True, scope="module")
def one_blas_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture
def in_small_steps(monkeypatch):
    monkeypatch.setattr("erm01_solvers.search.candidates.FULL_BUDGET", 0)
    monkeypatch.setattr("erm01_solvers.trees.driver.WORK_WORTH_A_THREAD", 0)
    monkeypatch.setattr("erm01_solvers.search.cluster.SHORTEST_BATCH", 1000)
    monkeypatch.setattr("erm01_solvers.search.distributed.is_worth_a_cluster", lambda work: True)


def test_it_finds_the_least_cost_and_given_the_work_the_fewest_leaves(monkeypatch):
    for seed in range(20):
        X, cost = drawn(seed)
        least, leaves = brute_force(X, cost, 4)
        for work_on_ties in (-np.inf, np.inf):
            monkeypatch.setattr("erm01_solvers.trees.deep_explorer.WORK_ON_TIES", work_on_ties)
            result = solved(X, cost)
            assert (cost @ result.classifier.predict(X), result.status, result.gap) == (
                least,
                "optimal",
                0,
            ), seed
        assert result.classifier.n_leaves == leaves, seed


@pytest.mark.usefixtures("in_small_steps")
def test_threads_pauses_and_rounded_costs_change_no_optimum():
    for seed in range(30, 33):
        X, cost = drawn(seed)
        first, again = (solved(X, cost / 7, threads=3) for _ in range(2))
        assert (cost @ first.classifier.predict(X), first.status) == (brute_force(X, cost, 4)[0], "optimal")
        assert first.classifier == again.classifier


@pytest.mark.usefixtures("in_small_steps")
@pytest.mark.parametrize("dealt", [False, True])
def test_a_resumed_search_has_a_true_bound_that_never_falls(dealt):
    X, cost = drawn(35)
    least = brute_force(X, cost, 4)[0]
    runs = list(to_the_end(lambda control: best_tree(X, cost * 1.0, control, 4), dealt, 3e6))
    bounds = [run.bound for run in runs]
    assert len(runs) > 4 and bounds == sorted(bounds)
    assert bounds[-1] == least == cost_of(runs[-1].classifier, X, cost)


def test_at_any_stop_it_is_as_good_as_depth_3_and_reports_a_bound_of_its_own():
    rng = np.random.default_rng(0)
    X, cost = rng.normal(size=(150, 3)), rng.integers(-9, 10, 150) * 1.0
    least = best_tree(X, cost, Control(), 4).bound
    assert best_tree(X, cost, Control(), 3).bound > least
    for limit in np.geomspace(1e-4, 0.03, 8):
        three, four = (solved(X, cost, depth, work_limit=limit) for depth in (3, 4))
        assert four.lower_bound <= least / len(X) and four.risk < three.risk
    reported = []
    control = Control(on_bounds=lambda cost, bound, _: reported.append(bound))
    control.report_is_due = lambda: True
    best_tree(X, cost, control, 4)
    assert reported == sorted(reported) and reported[-1] <= least


def test_a_shallower_tree_that_fits_as_well_is_preferred():
    X = np.random.default_rng(0).normal(size=(300, 4))
    result = solved(X, np.where((X[:, :3] > 0).all(axis=1), -1, 1))
    assert (result.status, result.classifier.depth, result.classifier.n_leaves) == ("optimal", 3, 4)


class Limited:
    def __init__(self, seed):
        self.X, rng = drawn(seed)[0], np.random.default_rng(seed)
        gain, load = amounts(AMOUNTS[seed % len(AMOUNTS)], seed, len(self.X))
        caps_load, share = bool(rng.integers(2)), rng.choice([0.1, 0.2, 0.3, 0.5, 0.7, 0.9])
        self.goal, self.sums = Goal.of(gain, load, caps_load, share), whole(np.c_[gain, load])
        fronts = (every_front(self.X, self.sums, depth) for depth in (3, 4))
        self.bests = [best_sums(front, self.sums.sum(axis=0), caps_load, share) for front in fronts]

    def solved(self, control):
        return best_tree_for(self.X, self.goal, control, 4, [], None)

    def check(self, reached):
        positive = scores_of(reached.classifier.fork, iter(reached.classifier.scores), self.X) > 0
        assert tuple(positive @ self.sums) == self.bests[1]
        assert (depth_of(reached.classifier.fork) == 4) == (self.bests[0] != self.bests[1])
        assert_proved(reached, self.goal, positive)


@pytest.mark.parametrize("seed", range(10))
def test_it_finds_the_best_tree_under_a_budget_or_a_floor(seed):
    case = Limited(seed)
    case.check(case.solved(Control()))


@pytest.mark.usefixtures("in_small_steps")
@pytest.mark.parametrize("dealt", [False, True])
def test_a_search_under_a_limit_resumes(dealt):
    case = Limited(13)
    *stopped, last = to_the_end(case.solved, dealt, 3e7)
    case.check(last)
    assert stopped and all(case.goal.weaker(run.bound, last.bound) == run.bound for run in stopped)


def test_budgets_and_f1_gain_by_the_fourth_level():
    X = np.random.default_rng(0).integers(0, 2, (400, 5))
    s = X[:, :4].sum(axis=1) % 2
    for options in ({"budget": s.mean()}, {"min_recall": 1}, {"objective": "f1", "propensity": 1}):
        result = erm01.solve(X, s, family="tree", max_depth=4, **options)
        assert (result.status, result.classifier.predict(X).tolist()) == ("optimal", s.tolist())
