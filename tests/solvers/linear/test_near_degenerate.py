"""Medium instances on which rounding once broke a proof."""

import numpy as np
import pytest
from sklearn.preprocessing import scale

import erm01
from awkward import overlapping
from erm01_solvers.linear.driver import best_hyperplane
from erm01_solvers.linear.geometry.rows import signed_rows
from erm01_solvers.linear.geometry.separation import Separator
from erm01_solvers.linear.milp.circuit_pool import CircuitPool
from erm01_solvers.search.control import Control
from vertices import least_risk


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
    witness = erm01.solve(plain, s, propensity=1).classifier.predict(plain)
    assert erm01.solve(X, s, propensity=1, solver="bnb", time_limit=2).lower_bound <= np.mean(witness != s)


@pytest.mark.parametrize("seed", range(6))
def test_derived_columns_change_nothing_after_a_scaler(seed):
    whole, s = overlapping(90, 3, seed)
    plain = (whole := (100 * whole).round()) / 100
    X = np.c_[plain, plain.sum(axis=1), plain[:, 0] - plain[:, 1], 1.8 * plain[:, 0] + 32]
    result = erm01.solve(scale(X), s, propensity=1)
    assert (result.status, result.risk) == ("optimal", pytest.approx(least_risk(whole, s)))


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
    assert len(signed_rows(X, cost).dependence.columns) == 3
    solution = best_hyperplane(X, cost, Control(), "bnb", None, heuristics=False)
    found = cost[X @ solution.classifier[:-1] + solution.classifier[-1] > 0].sum()
    assert solution.bound == found <= cost[known].sum()


@pytest.mark.parametrize("jitter", [1e-6, 1e-9])
def test_a_jittered_grid_is_proved(jitter):
    """Below some size, the jitter's own size makes no difference."""
    rng = np.random.default_rng(0)
    grid, noise = rng.integers(0, 3, (250, 2)), rng.integers(-20, 21, (250, 2))
    s = grid.sum(axis=1) - 2 + rng.normal(size=250) > 0
    result = erm01.solve(grid + jitter / 10 * noise, s, propensity=1)
    assert (result.status, result.risk) == ("optimal", pytest.approx(least_risk(20_000 * grid + noise, s)))


def test_counts_that_were_scaled_in_float32_are_proved_as_they_stand():
    rng = np.random.default_rng(0)
    counts = rng.poisson(3, (300, 3)) * (rng.uniform(size=(300, 3)) < 0.3)
    s = counts @ [1, -1, 0.5] + 2 * rng.normal(size=300) > 0
    result = erm01.solve(scale(counts).astype(np.float32), s, propensity=1)
    assert result.status == "optimal"
    assert result.risk <= least_risk(counts, s) + 1e-12  # its rounding may part rows that were in line


def test_a_circuit_lists_each_row_once():
    pool = CircuitPool(Separator(np.array([[0.0, 1], [1, -1], [2, 1]]), Control()))
    pool.add([np.array([2, 0, 1, 2]), np.array([0, 1, 2])])
    assert pool.members.tolist() == [0, 1, 2]


@pytest.mark.parametrize("columns", [30, 1500])
def test_many_columns_of_low_rank_are_proved(columns):
    plain, s = overlapping(60, 3, distance=2)
    plain = (100 * plain).round()
    result = erm01.solve(plain @ np.random.default_rng(1).normal(size=(3, columns)), s, propensity=1)
    assert (result.status, result.risk) == ("optimal", pytest.approx(least_risk(plain, s)))


@pytest.mark.parametrize(("seed", "dust"), [(0, 1e-25), (1, 1e-20)])
def test_a_flat_may_have_a_higher_rank_than_the_whole_table(seed, dust):
    """An amount in many units holds dust in place of its zeros. Among those rows, the dust has full rank."""
    rng = np.random.default_rng(seed)
    plain = np.c_[
        rng.integers(-999, 1000, 150), rng.integers(-999, 1000, 150) * (rng.uniform(size=150) < 0.4)
    ]
    units = plain[:, 1:] * rng.uniform(0.5, 2, 24) + 1000 * dust * rng.normal(size=(150, 24))
    s = rng.uniform(size=150) < 0.5 + 0.4 * np.sign(plain[:, 1])
    result = erm01.solve(np.c_[plain, units], s, propensity=1, time_limit=0.5)
    assert result.lower_bound <= least_risk(plain, s)
