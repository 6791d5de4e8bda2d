"""Medium instances on which rounding once broke a proof."""

import numpy as np
import pytest
from sklearn.preprocessing import scale

import erm01
from awkward import overlapping
from erm01_solvers.geometry.dependence import find_dependence
from erm01_solvers.geometry.rows import signed_rows
from erm01_solvers.geometry.separation import Separator
from erm01_solvers.linear.driver import best_hyperplane
from erm01_solvers.milp.circuit_pool import CircuitPool
from erm01_solvers.runtime.control import Control
from erm01_solvers.runtime.jit import load_kernels


@pytest.mark.parametrize("solver", ["bnb", "milp"])
@pytest.mark.parametrize("seed", [0, 1])
def test_two_nearly_dependent_columns_may_differ_by_the_signal(seed, solver):
    rng = np.random.default_rng(seed)
    start, length = rng.integers(5 * 10**8, 2 * 10**9, 60), rng.integers(10**6, 10**7, 60)
    length[-15:] = rng.integers(10**8, 10**9, 15)
    s = (rng.integers(0, 2, 60) == 1) | (np.arange(60) >= 45)
    X = np.c_[start, start + length, length, length + np.where(s, 1e-4, -1e-4) * (np.arange(60) < 45)]
    assert np.array_equal(X @ [0, 0, -1, 1 + 4e-12] > 0, s)
    assert erm01.solve(X, s, propensity=1, solver=solver).risk == 0


@pytest.mark.parametrize("seed", [13, 29])
def test_many_columns_of_low_rank_written_with_14_digits(seed):
    rng = np.random.default_rng(seed)
    rank = rng.integers(4, 7)
    plain = rng.integers(0, 3, (400, rank)) * 1.0
    X = np.char.mod("%.13e", plain @ rng.normal(size=(rank, 60))).astype(float)
    s = (plain - plain.mean(axis=0)) @ rng.normal(size=rank) + 2 * rng.normal(size=400) > 0
    result, right = (erm01.solve(rows, s, propensity=1, solver="bnb", time_limit=3) for rows in (X, plain))
    assert right.status == "optimal"
    assert result.lower_bound <= right.risk


@pytest.mark.parametrize("seed", range(6))
def test_derived_columns_change_nothing_after_a_scaler(seed):
    plain, s = overlapping(400, 3, seed)
    plain = plain.round(2)
    X = np.c_[plain, plain.sum(axis=1), plain[:, 0] - plain[:, 1], 1.8 * plain[:, 0] + 32]
    result, right = (erm01.solve(rows, s, propensity=1) for rows in (scale(X), plain))
    assert (result.status, result.risk) == ("optimal", right.risk)


@pytest.mark.parametrize("seed", range(4))
def test_a_dropped_column_may_still_decide_a_stray_row(seed):
    """A copy of a column differs on one row, and only that difference gets the row right."""
    rng = np.random.default_rng(seed)
    plain = np.r_[[[-1e-6, 0], [0, 1], [0, -1]], rng.normal(size=(60, 2))]
    plain[3:, 0] += np.sign(plain[3:, 0])
    X = np.c_[plain, plain[:, 0]]
    X[0, 2] += 1e-14
    known = X @ [1 - 1e10, 0, 1e10] - 5e-5 > 0
    cost = np.where(known, -1.0, 1.0)
    cost[-3:] *= -1
    load_kernels(Control())
    assert len(find_dependence(signed_rows(X, cost).z).columns) == 3
    solution = best_hyperplane(X, cost, Control(), "bnb", None, heuristics=False)
    found = cost[X @ solution.classifier[:-1] + solution.classifier[-1] > 0].sum()
    assert solution.bound == found <= cost[known].sum()


@pytest.mark.parametrize("jitter", [1e-6, 1e-9])
def test_a_jittered_grid_is_proved(jitter):
    rng = np.random.default_rng(0)
    grid, noise = rng.integers(0, 3, (500, 2)), rng.normal(size=(500, 2))
    s = grid.sum(axis=1) - 2 + rng.normal(size=500) > 0
    result, coarser = (erm01.solve(grid + size * noise, s, propensity=1) for size in (jitter, 1e-4))
    assert (result.status, result.risk) == ("optimal", coarser.risk)


def test_a_circuit_lists_each_row_once():
    load_kernels(Control())
    pool = CircuitPool(Separator(np.array([[0.0, 1], [1, -1], [2, 1]]), Control()))
    pool.add([np.array([2, 0, 1, 2]), np.array([0, 1, 2])])
    assert pool.members.tolist() == [0, 1, 2]


@pytest.mark.parametrize("columns", [30, 1500])
def test_many_columns_of_low_rank_are_proved(columns):
    plain, s = overlapping(60, 3, distance=2)
    X = plain @ np.random.default_rng(1).normal(size=(3, columns))
    result, right = (erm01.solve(rows, s, propensity=1) for rows in (X, plain))
    assert (result.status, result.risk) == ("optimal", right.risk)
