"""An unproved answer is still a good one."""

import time

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import erm01
from awkward import overlapping
from erm01_solvers.linear import driver
from erm01_solvers.linear.geometry.incumbent import Incumbent
from erm01_solvers.linear.geometry.rows import signed_rows
from erm01_solvers.linear.heuristics import background
from erm01_solvers.linear.heuristics.restarts import DenseRestarts, SparseRestarts
from erm01_solvers.sampling import weighted_sample
from erm01_solvers.search.control import Control


def ordered(order, s):
    place = np.where(s, np.cumsum(s), np.cumsum(~s))
    return np.argsort({"alternating": place, "by class": s, "as drawn": 0 * s}[order], kind="stable")


@pytest.mark.parametrize("order", ["alternating", "by class", "as drawn"])
@pytest.mark.parametrize("propensity", [1, 0.05])
def test_the_first_guess_is_no_worse_than_logistic_regression(order, propensity):
    X, y = overlapping(30_000, 12, distance=2)
    s = y & (np.random.default_rng(1).uniform(size=len(y)) < propensity)
    X, s = X[ordered(order, s)], s[ordered(order, s)]
    cost = 1 - 2 * s / propensity
    rows = signed_rows(X, cost)
    DenseRestarts(rows, best := Incumbent(rows, np.inf), Control()).full_fit()
    logistic = LogisticRegression().fit(X, s, sample_weight=np.abs(cost)).predict(X)
    assert best.loss + rows.perfect_cost <= cost[logistic].sum()


@pytest.mark.parametrize("order", ["alternating", "by class"])
def test_the_sparse_heuristic_finds_the_telling_columns_in_any_order(order):
    X = np.random.default_rng(0).normal(size=(19_990, 12))
    s = X[:, 3] - X[:, 8] > 0
    rows = signed_rows(X[ordered(order, s)], np.where(s, -1.0, 1.0)[ordered(order, s)])
    best = Incumbent(rows, rows.weight.sum(), np.eye(13)[-1])
    SparseRestarts(rows, best, Control(), 2).attempt_now(6)
    assert best.loss < 0.01 * len(X)


def test_a_sample_does_not_follow_labels_that_were_drawn_with_the_seed_0():
    X, s = overlapping(50_000, 8, seed=0, distance=2)
    rows = signed_rows(X, np.where(s, -1.0, 1.0))
    DenseRestarts(rows, best := Incumbent(rows, np.inf), Control()).quick_fit()
    assert best.loss < 0.165 * len(X)  # the best hyperplane errs on 15.9%


def test_a_sample_keeps_the_heavy_rows_and_every_sum():
    weight = np.where(np.arange(100_000) % 200 == 0, 400.0, 1.0)
    chosen, own = weighted_sample(weight, 3000, np.random.default_rng(0))
    assert np.count_nonzero(weight[chosen] == 400) == 500 and 2700 < len(chosen) < 3300
    assert own[chosen % 2 == 1].sum() == pytest.approx(50_000, rel=0.1)


def test_a_stalled_proof_does_not_starve_the_heuristics(monkeypatch):
    X, s = overlapping(300, 4, distance=4)
    searches, start = [], background.BackgroundSearch
    monkeypatch.setattr(background, "STALL_SECONDS", 0.01)
    monkeypatch.setattr(
        driver, "BackgroundSearch", lambda *given: searches.append(start(*given)) or searches[0]
    )

    class Stalled:
        name, work, bound = "bnb", 0, 0.0

        def steps(self):
            yield
            for _ in range(3000):
                time.sleep(0.01 * (searches[0].best.loss > 10))

    monkeypatch.setattr(driver.LinearSolve, "_make_prover", lambda *_: Stalled())
    assert erm01.solve(X, s, propensity=1, family="stump").risk > 30 / 300
    assert erm01.solve(X, s, propensity=1, threads=1).risk <= 10 / 300


def test_an_unproved_run_names_a_number_of_columns_that_can_be_proved():
    X, s = overlapping(300, 14)
    result = erm01.solve(X, s, propensity=1, solver="bnb", time_limit=0.5, threads=1)
    allowed = int(result.note.split("max_features=")[1][0])
    assert allowed >= 2 and erm01.solve(X, s, propensity=1, max_features=allowed).status == "optimal"


def test_float32_is_named_where_it_may_stand_in_the_way():
    X, s = overlapping(300, 14)
    counts = (X.round() - 0.3) / 1.7
    notes = [
        erm01.solve(rows, s, propensity=1, time_limit=0.05).note for rows in (counts.astype("f4"), counts)
    ]
    assert ["float32" in note for note in notes] == [True, False]


def test_a_start_is_the_first_incumbent():
    X, s = overlapping(400, 4)
    cost = 1.0 - 2 * s
    best = driver.best_hyperplane(X, cost, Control(), "bnb", None).classifier
    cold, warm = (
        driver.best_hyperplane(X, cost, Control(work_limit=1e-4), "bnb", None, heuristics=False, start=start)
        for start in (None, best)
    )
    costs = [cost @ (X @ own[:-1] + own[-1] > 0) for own in (best, warm.classifier, cold.classifier)]
    assert costs[0] == costs[1] < costs[2]
