"""The best card under a budget or above a recall floor, against trying every card in whole numbers."""

from itertools import product

import numpy as np
import pytest

import erm01
from card_tables import KINDS
from erm01_solvers.goals.goal import Goal
from erm01_solvers.scorecards import driver, explorer
from erm01_solvers.scorecards.goal_driver import best_card_for
from erm01_solvers.search import candidates, cluster
from erm01_solvers.search.control import WORK_PER_SECOND, Control
from erm01_solvers.search.journal import Journal
from goal_oracle import AMOUNTS, amounts, assert_proved, best_sums, whole
from rehearsal import Rehearsal

pytestmark = pytest.mark.filterwarnings("ignore:Whole points cannot")


def every_card(W, X, sums, signs, max_features, max_points):
    """For each card and threshold: the gain, the load, the items, and the summed sizes of the points."""
    found = [[(0, 0, 0, 0), (*sums.sum(axis=0), 0, 0)]]
    for points in map(np.array, product(range(-max_points, max_points + 1), repeat=X.shape[1])):
        count = np.count_nonzero(points)
        if 0 < count <= max_features and (points * signs >= 0).all():
            totals = W @ points if count > 1 else X @ np.sign(points)
            reached = (totals > np.unique(totals)[:, None]) @ sums
            found.append(np.c_[reached, np.tile([count, np.abs(points).sum()], (len(reached), 1))])
    return np.vstack(found)


class Case:
    def __init__(self, kind, seed, rows=None):
        rng = np.random.default_rng([seed, list(KINDS).index(kind)])
        columns = int(rng.integers(2, 6 if kind == "binary" else 4))
        W, self.X = KINDS[kind](rng, (rows or int(rng.integers(3, 50)), columns))
        gain, load = amounts(AMOUNTS[seed % len(AMOUNTS)], seed, len(W))
        if seed % 3:  # the rows of most gain follow a card
            score = (W - W.mean(axis=0)) / (W.std(axis=0) + 1e-9) @ rng.normal(size=columns)
            order = (score + rng.normal(size=len(W)) * rng.random()).argsort().argsort()
            gain, load = (own[gain.argsort()][order] for own in (gain, load))
        caps_load, share = bool(rng.integers(2)), rng.choice([0.05, 0.1, 0.2, 0.35, 0.5, 0.8, 1])
        self.goal, self.sums = Goal.of(gain, load, caps_load, share), whole(np.c_[gain, load])
        signs = rng.choice([-1, 0, 0, 0, 0, 1], columns)
        self.limits = signs, int(rng.integers(1, 6)), int(rng.integers(1, {2: 7, 3: 4}.get(columns, 2)))
        cards = every_card(W, self.X, self.sums, *self.limits)
        self.best = best_sums(cards[:, :2], self.sums.sum(axis=0), caps_load, share)
        self.size = min(cards[(cards[:, :2] == self.best).all(axis=1), 2:].tolist())
        self.price = rng.choice([None, self.goal.load.total / self.goal.gain.total * 4 ** rng.normal(-0.5)])

    def solved(self, control, starts=()):
        return best_card_for(self.X, self.goal, control, *self.limits, starts, self.price)

    def positive(self, card):
        return (
            sum(points * column for points, column in zip(card.points, self.X.T, strict=True))
            > card.threshold
        )

    def check(self, reached):
        card = reached.classifier
        assert tuple(self.positive(card) @ self.sums) == self.best
        assert [np.count_nonzero(card.points), np.abs(card.points).sum()] == self.size
        assert_proved(reached, self.goal, self.positive(card))


@pytest.fixture
def unaided(monkeypatch):
    """With no heuristic to find the best card, a rule that prunes too much loses it."""
    monkeypatch.setattr(driver, "rounded_fits", lambda *_: ())
    monkeypatch.setattr(explorer.CardExplorer, "_anneal", lambda *_: 0)


@pytest.fixture
def in_crumbs(monkeypatch):
    monkeypatch.setattr(candidates, "FULL_BUDGET", 0)
    monkeypatch.setattr(explorer, "PASSES_PER_CALL", 0)
    monkeypatch.setattr(explorer, "ANNEALING_WORK", 0)


@pytest.mark.parametrize("kind", KINDS)
def test_the_search_alone_finds_the_best_and_simplest_card(kind, unaided):
    for seed in range(24):
        case = Case(kind, seed, rows=250 if seed > 19 else None)
        case.check(case.solved(Control()))


@pytest.mark.parametrize("kind", ["binary", "tenths", "real"])
def test_threads_heuristics_and_any_starts_change_no_figure(kind, in_crumbs):
    for seed in range(30, 38):
        case = Case(kind, seed)
        starts = np.random.default_rng(seed).integers(-3, 4, (3, case.X.shape[1]))
        case.check(case.solved(Control(threads=2), starts))


@pytest.mark.parametrize("dealt", [False, True])
def test_each_stop_leaves_a_true_bound_and_a_search_to_resume(dealt, unaided, in_crumbs, monkeypatch):
    monkeypatch.setattr(cluster, "SHORTEST_BATCH", 1000)
    monkeypatch.setattr("erm01_solvers.search.distributed.is_worth_a_cluster", lambda work: True)
    stops = 0
    for seed in range(40, 48):
        case, state = Case("ordinal", seed, rows=80), None
        optimum = case.goal.sums(case.positive(case.solved(Control()).classifier))
        while True:
            control = Control(work_limit=1e4 / WORK_PER_SECOND)
            control.journal, control.cluster = Journal(state), Rehearsal() if dealt else None
            reached = case.solved(control)
            if not control.is_stopped:
                break
            assert case.goal.allows(case.goal.sums(case.positive(reached.classifier)))
            assert case.goal.weaker(reached.bound, optimum[not case.goal.caps_load]) == reached.bound
            state, stops = control.journal.state(), stops + 1
        case.check(reached)
    assert stops > 8


@pytest.mark.parametrize("limit", [{"budget": 0.15}, {"min_recall": 0.7}])
def test_bins_and_signs_hold_under_a_limit(limit):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(90, 2))
    s = (X @ [1, -1] + rng.normal(size=90) > 1) * 1
    result = erm01.solve(
        X, s, family="scorecard", bins=3, max_features=3, max_points=2, signs={0: -1}, **limit
    )
    items = np.column_stack([X[:, [j]] > cuts for j, cuts in enumerate(result.classifier.cuts)]) * 1
    sums = np.c_[s, np.ones(90, int)]
    cards = every_card(items, items, sums, np.array([-1, -1, 0, 0]), 3, 2)
    best = best_sums(cards[:, :2], sums.sum(axis=0), "budget" in limit, *limit.values())
    assert (result.status, tuple(result.classifier.predict(X) @ sums)) == ("optimal", best)


def test_a_difference_of_epoch_times_is_found():
    rng = np.random.default_rng(0)
    start = 1_700_000_000_000_000 + rng.integers(0, 10**12, 60)
    X, s = np.c_[start, start + (length := rng.permutation(60))].astype(float), (length >= 50) * 1
    result = erm01.solve(X, s, family="scorecard", max_points=1, budget=0.1)
    assert (result.status, result.risk) == ("optimal", pytest.approx(0.4))
    assert result.classifier.predict(X).tolist() == (length >= 54).tolist()


def test_data_finer_than_the_search_is_not_called_proved():
    rng = np.random.default_rng(0)
    start = 1_700_000_000_000_000 + rng.integers(0, 10**13, 40)
    X = np.c_[start, start + rng.integers(0, 9, 40), rng.random(40)]
    result = erm01.solve(X, np.arange(40) % 2, family="scorecard", max_points=2, budget=0.45)
    assert result.status == "unproved"


def test_a_stop_before_the_search_leaves_a_corner_with_its_threshold_moved(monkeypatch):
    def stopped(X, goal, signs, max_features, max_points, price, check, required):
        check.__self__.timed_out = True
        check()

    monkeypatch.setattr("erm01_solvers.scorecards.goal_driver.goal_explorer", stopped)
    X = np.random.default_rng(0).normal(size=(200, 2))
    s = (X @ [1, 2] > 0) * 1
    called = erm01.solve(X, s, family="scorecard", budget=0.1).classifier.predict(X)
    assert called.sum() == called @ s == 20
