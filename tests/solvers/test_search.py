"""The searches with their heuristics off: a good first incumbent would hide a wrong pruning rule."""

import numpy as np
import pytest

from awkward import KINDS, draw, overlapping
from brute_force import linear_risk, sar_costs
from erm01_solvers.bnb import anytime
from erm01_solvers.bnb.circuits import CircuitSearch
from erm01_solvers.bnb.search import BoxSearch
from erm01_solvers.geometry.incumbent import Incumbent
from erm01_solvers.geometry.prover import finish
from erm01_solvers.geometry.rows import signed_rows
from erm01_solvers.geometry.separation import Separator
from erm01_solvers.linear.driver import best_hyperplane
from erm01_solvers.runtime.control import Control
from erm01_solvers.runtime.jit import load_kernels
from erm01_solvers.runtime.pipeline import Pipeline
from erm01_solvers.subsets import search as subsets


@pytest.fixture(autouse=True)
def _kernels():
    load_kernels(Control())


def assert_bare_search_is_right(X, plain, s, propensity, solver="bnb", threads=1, max_features=None):
    constant, costs = sar_costs(s, propensity)
    cost = np.array(costs, float)
    solution = best_hyperplane(X, cost, Control(threads=threads), solver, max_features, heuristics=False)
    found = cost[X @ solution.classifier[:-1] + solution.classifier[-1] > 0].sum()
    right = linear_risk(plain, s, propensity, max_features) * len(X) - float(constant)
    assert found == pytest.approx(right, abs=1e-9)
    assert right - 1e-9 * len(X) <= solution.bound <= right + 1e-10


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("solver", ["bnb", "milp"])
def test_awkward_rows(kind, solver):
    for seed in range(3, 9):
        case = draw(kind, seed)
        assert_bare_search_is_right(case.X, case.plain, case.s, case.propensity, solver)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("rounded", [False, True])
def test_more_rows_than_a_leaf_holds(threads, rounded):
    X, s = overlapping(120, 2, seed=threads)
    X = np.round(3 * X) if rounded else X
    assert_bare_search_is_right(X, X, s, np.linspace(0.3, 0.9, len(s)), threads=threads)


def test_large_flats_are_solved_on_their_own(monkeypatch):
    """Most rows lie on two slanted lines, which neither halving nor the bound on lines can close."""
    solved, solve = [], BoxSearch._search_within
    monkeypatch.setattr(BoxSearch, "_search_within", lambda *arguments: solved.append(1) or solve(*arguments))
    for seed in range(3):
        rng = np.random.default_rng(seed)
        along = np.arange(110.0) // 2
        X = np.c_[along, 2 * along + 7 * (np.arange(110) % 2)]
        s = rng.uniform(size=110) < 0.3 + 0.3 * (np.arange(110) % 2)
        assert_bare_search_is_right(X, X, s, np.ones(110))
    assert solved


def test_subsets_that_outlast_their_quick_try(monkeypatch):
    monkeypatch.setattr(subsets, "QUICK_WORK", 0)
    X, s = overlapping(25, 4)
    assert_bare_search_is_right(X, X, s, np.full(25, 0.6), threads=2, max_features=2)


def rows_of(kind, seed, count, columns):
    X, s = overlapping(count, columns, seed, distance=2.0)
    X = {"continuous": X, "ordinal": X.round(), "lines": np.c_[X[:, 0].round(1), X[:, 1:] > 0.4]}[kind]
    return signed_rows(X, np.where(s, -np.random.default_rng(seed).uniform(1, 3, count), 1.0)).weighty()


def least_loss_by_circuits(rows):
    best, everything = Incumbent(rows, rows.weight.sum()), np.arange(len(rows))
    finish(CircuitSearch(Separator(rows.z, Control()), rows.weight, best, everything < 0, everything, 0.0))
    return best.loss


@pytest.mark.parametrize("kind", ["continuous", "ordinal", "lines"])
@pytest.mark.parametrize("columns", [4, 5, 6])
def test_boxes_find_an_optimum_that_only_just_beats_the_ceiling(kind, columns):
    """Here every bound is as tight as it gets, in more dimensions than brute force can reach."""
    for seed in range(3):
        rows = rows_of(kind, seed, 55, columns)
        right = least_loss_by_circuits(rows)
        best = Incumbent(rows, right + 1e-6)
        finish(BoxSearch(rows, best, Control(), Pipeline(1)))
        assert best.loss == pytest.approx(right, abs=1e-9)


def test_the_bound_rises_and_is_valid_at_every_step(monkeypatch):
    monkeypatch.setattr(anytime, "HEAD_START", 0)
    rows = rows_of("continuous", 0, 400, 5)
    best = Incumbent(rows, rows.weight.sum())
    search = anytime.AnytimeSearch(rows, best, Control(), Pipeline(1))
    bounds = [min(search.bound, best.loss) for _ in search.steps()]
    assert bounds == sorted(bounds)
    assert bounds[-1] == best.loss
    assert 0.3 * best.loss < bounds[-len(bounds) // 4] < best.loss
