"""Trees of depth 4 against brute force, on tables that no shallower tree fits."""

import numpy as np
import pytest

import erm01
from erm01_solvers.compiling.jit import load_kernels
from erm01_solvers.goals.goal import Goal
from erm01_solvers.search.control import WORK_PER_SECOND, Control
from erm01_solvers.search.journal import Journal
from erm01_solvers.trees.deep_explorer import best_two_levels
from erm01_solvers.trees.driver import best_tree
from erm01_solvers.trees.forks import Fork, cost_of
from erm01_solvers.trees.goal_driver import best_tree_for
from erm01_solvers.trees.ranges import Range
from erm01_solvers.trees.sorted_table import prepared
from erm01_solvers.trees.triples import two_level_losses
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


@pytest.fixture
def in_small_steps(monkeypatch):
    monkeypatch.setattr("erm01_solvers.search.candidates.FULL_BUDGET", 0)
    monkeypatch.setattr("erm01_solvers.trees.driver.WORK_WORTH_A_THREAD", 0)
    monkeypatch.setattr("erm01_solvers.search.cluster.SHORTEST_BATCH", 1000)
    monkeypatch.setattr("erm01_solvers.search.distributed.is_worth_a_cluster", lambda work: True)


def test_it_finds_the_least_cost_and_given_the_work_the_fewest_leaves(monkeypatch):
    few_rows = [(X[:40], cost[:40]) for X, cost in map(drawn, (0, 6, 21, 26))]  # with parts that lose nothing
    for seed, (X, cost) in enumerate([*map(drawn, range(12)), *few_rows]):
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


def test_a_stop_soon_after_the_work_of_depth_3_gives_no_worse_a_tree():
    """The class is the parity of three columns, which no greedy step can see."""
    rng = np.random.default_rng(0)
    X = rng.integers(0, 4, (800, 30))
    cost = np.where((X[:, -3:] > 1).sum(axis=1) % 2 != (rng.random(800) < 0.1), -1, 1)
    three, four = (solved(X, cost, depth, work_limit=0.3) for depth in (3, 4))
    assert (three.status, four.status) == ("optimal", "work_limit")
    assert four.risk <= three.risk


def test_the_shallower_searches_report_no_bound_of_their_own():
    rng = np.random.default_rng(0)
    X, cost = rng.normal(size=(150, 3)), rng.integers(-9, 10, 150) * 1.0
    least = best_tree(X, cost, Control(), 4).bound
    assert best_tree(X, cost, Control(), 3).bound > least
    reported = []
    control = Control(on_bounds=lambda cost, bound, _: reported.append(bound))
    control.report_is_due = lambda: True
    best_tree(X, cost, control, 4)
    assert reported == sorted(reported) and reported[-1] <= least


def test_a_quarter_of_the_work_shows_half_the_loss_and_foresees_the_rest():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 5))
    cost = np.where(X.sum(axis=1) > rng.logistic(size=500), -1.0, 1.0)
    works, bounds = [], []
    control = Control(on_bounds=lambda cost, bound, _: bounds.append(bound))
    control.report_is_due, control.forecast.is_watched = lambda: True, True
    control.forecast.note_work = lambda search, done, left: works.append((done, left))
    least, trivial = best_tree(X, cost, control, 4).bound, cost.clip(max=0).sum()
    quarter = np.searchsorted([done for done, _ in works], works[-1][0] / 4) - 1
    assert bounds[quarter] - trivial >= (least - trivial) / 2
    assert 1 / 3 < works[quarter][1] / (works[-1][0] - works[quarter][0]) < 3


def test_by_climbing_a_short_run_already_beats_the_best_tree_of_depth_3(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 12))
    cost = np.where(X[:, :6].sum(axis=1) > 0, -1, 1)
    assert solved(X, cost, 3, work_limit=0.02).status == "work_limit"
    assert (climbed := solved(X, cost, work_limit=0.02).risk) < solved(X, cost, 3).risk
    monkeypatch.setattr("erm01_solvers.trees.climbing.MOST_CLIMBS", 0)
    assert climbed < solved(X, cost, work_limit=0.02).risk


@pytest.mark.parametrize("split_cost", [0, 3])
@pytest.mark.parametrize("columns", [1, 7, 9, 19])
def test_sums_of_triples_give_what_a_search_of_each_side_does(columns, split_cost):
    rng = np.random.default_rng(columns)
    X = rng.choice([-1.0, 0, 1], (200, columns), p=[0.2 * (columns == 7), 0.7 - 0.2 * (columns == 7), 0.3])
    load_kernels(control := Control())
    table = prepared(X, rng.integers(-9, 10, 200) * 1.0, control)
    charge = split_cost * round(1 / table.tick)
    expected = [
        [best_two_levels(side, table.roots, charge)[0] for side in Range.at(chain, 0).sides(table.chains)]
        for chain in range(len(table.roots))
    ]
    assert table.triples_work
    assert two_level_losses(table.flag_rows.sums()[0], charge).tolist() == expected


def test_a_shallower_tree_that_fits_as_well_needs_no_work_on_ties(monkeypatch):
    monkeypatch.setattr("erm01_solvers.trees.deep_explorer.WORK_ON_TIES", -np.inf)
    X = np.random.default_rng(0).integers(0, 4, (400, 20))
    result = solved(X, np.where((X[:, -3:] > 1).sum(axis=1) % 2, -1, 1))
    assert (result.status, result.classifier.depth, result.classifier.n_leaves) == ("optimal", 3, 8)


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


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 5, 7, 59])
def test_it_finds_the_best_tree_under_a_budget_or_a_floor(seed):
    case = Limited(seed)
    case.check(case.solved(Control()))


@pytest.mark.parametrize("seed", [106, 210])
def test_the_rows_within_a_range_of_roots_can_make_a_winner(seed, monkeypatch):
    monkeypatch.setattr("erm01_solvers.trees.deep_goal_explorer.LOOSEST_SPAN", 10**6)
    case = Limited(seed)
    case.check(case.solved(Control()))


@pytest.mark.usefixtures("in_small_steps")
@pytest.mark.parametrize("dealt", [False, True])
def test_a_search_under_a_limit_resumes(dealt):
    case = Limited(13)
    *stopped, last = to_the_end(case.solved, dealt, 3e7)
    case.check(last)
    assert stopped and all(case.goal.weaker(run.bound, last.bound) == run.bound for run in stopped)


def test_under_a_limit_a_deep_start_gives_way_to_a_tree_of_depth_3_that_ties():
    X = np.array([[row >> bit & 1 for bit in range(5)] for row in range(32)]) * 1.0
    X[:, 3] = np.where(X[:, 4], X[:, 3], X[:, 2])  # so that the start has no needless split
    X[:, 4] = np.where(X[:, 4], X[:, 2], 0) + 2 * X[:, 4]
    s = (X[:, :3] > 0).all(axis=1)
    by_last = Fork(4, 1.5, Fork(3, 0.5, None, None), Fork(4, 2.5, None, None))
    start = Fork(0, 0.5, None, Fork(1, 0.5, None, by_last))
    reached = best_tree_for(X, Goal.of(s * 1.0, np.ones(32), False, 1), Control(), 4, [start], None)
    assert depth_of(reached.classifier.fork) == 3


def test_budgets_and_f1_gain_by_the_fourth_level():
    X = np.random.default_rng(0).integers(0, 2, (400, 5))
    s = X[:, :4].sum(axis=1) % 2
    for options in ({"budget": s.mean()}, {"min_recall": 1}, {"objective": "f1", "propensity": 1}):
        result = erm01.solve(X, s, family="tree", max_depth=4, **options)
        assert (result.status, result.classifier.predict(X).tolist()) == ("optimal", s.tolist())
