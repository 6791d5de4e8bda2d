"""Coefficients held to a sign, against exhaustion."""

from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from awkward import KINDS, TABLES, draw, table
from brute_force import exact, least_halfspace_cost, sar_costs
from erm01_solvers.linear.driver import best_hyperplane
from erm01_solvers.search.control import Control
from erm01_solvers.stump import best_stump
from vertices import least_cost

# In these, rounding makes X differ from its plain twin, and the twins' coefficients do not correspond.
AS_WRITTEN = [kind for kind in KINDS if kind not in ("redundant", "duration", "embedded", "scaled decimals")]


def least_signed_cost(X, costs, signs, max_features=None):
    """An axis that pays more than all the rows together holds each sign."""
    prize, totals = sum(map(abs, costs)) + 1, []
    for columns in combinations(range(X.shape[1]), min(max_features or X.shape[1], X.shape[1])):
        points = [[exact(row[j]) for j in columns] + [Fraction(1)] for row in X]
        axes = [[Fraction(int(signs[j] * (k == j))) for k in (*columns, -1)] for j in columns if signs[j]]
        totals.append(
            least_halfspace_cost(points + axes, [*costs, *[-prize] * len(axes)]) + prize * len(axes)
        )
    return float(min(totals))


def some_signs(columns, seed):
    signs = np.random.default_rng([seed, columns]).choice([-1, 0, 1], columns, p=[0.4, 0.2, 0.4])
    signs[seed % columns] = signs[seed % columns] or 1
    return signs


def assert_right(X, cost, signs, right, solver="bnb", max_features=None, heuristics=False):
    solution = best_hyperplane(X, cost, Control(60), solver, max_features, signs, heuristics)
    coef, intercept = solution.classifier[:-1], solution.classifier[-1]
    assert (signs * coef >= 0).all() and np.count_nonzero(coef) <= (max_features or len(coef))
    assert cost[X @ coef + intercept > 0].sum() == pytest.approx(right, abs=1e-9)
    assert right - 1e-9 * len(X) <= solution.bound <= right + 1e-10


@cache
def awkward_case(kind, seed, max_features=None):
    case = draw(kind, seed, rows=9)
    costs, signs = sar_costs(case.s, case.propensity)[1], some_signs(case.X.shape[1], seed)
    written = case.plain if kind in ("extreme units", "offsets") else case.X
    return case.X, np.array(costs, float), signs, least_signed_cost(written, costs, signs, max_features)


@cache
def whole_case(kind, seed, shape, max_features=None):
    X, cost = table(kind, seed, *shape)
    if seed % 2:  # the last column depends on the others, yet its sign is its own
        X[:, -1] = X[:, 0] - 2 * X[:, 1] + 3
    signs = some_signs(shape[1], seed)
    return X, cost, signs, least_cost(X, cost, max_features, signs)


@pytest.mark.parametrize("solver", ["bnb", "milp"])
def test_awkward_rows(solver):
    for kind in AS_WRITTEN:
        for seed in range(3):
            assert_right(*awkward_case(kind, seed), solver, heuristics=seed == 1)


@pytest.mark.usefixtures("regime")
def test_tied_and_dependent_columns_on_every_path():
    for kind in TABLES:
        for seed, shape in enumerate([(60, 2), (30, 3), (20, 4), (16, 5)]):
            assert_right(*whole_case(kind, seed, shape))


@pytest.mark.parametrize("solver", ["auto", "milp"])
@pytest.mark.parametrize("kind", TABLES)
def test_with_few_columns(kind, solver):
    for seed, max_features in enumerate([2, 3, 1, 2]):
        case = whole_case(kind, seed, (24, 5), max_features)
        assert_right(*case, solver, max_features, heuristics=seed == 3)


def test_a_copy_of_a_column_frees_its_sign():
    x, cost = np.arange(6.0), np.array([-1.0, -1, -1, 1, 1, 1])
    assert_right(np.c_[x], cost, np.array([1]), 0)
    assert_right(np.c_[x, x / 10], cost, np.array([1, 1]), 0)
    assert_right(np.c_[x, x / 10], cost, np.array([1, 0]), -3)
    assert_right(np.c_[x, 7.3 - x / 10], cost, np.array([1, 1]), -3)


def test_a_coefficient_that_presses_on_its_sign_is_0():
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=(200, 2)), np.zeros(200)]
    X[:, 2] = np.sign(X[:, 0] + X[:, 1])
    X[X[:, 2] > 0, :2] += 0.3
    solution = best_hyperplane(X, -X[:, 2], Control(), "auto", None, np.array([0, 0, -1]))
    assert solution.classifier[2] == 0 and solution.classifier[:2].all()


@pytest.mark.parametrize("solver", ["sweep", "milp"])
def test_a_sign_fixes_the_direction_of_a_stump(solver):
    for seed, kind in enumerate(TABLES):
        X, cost, signs, right = whole_case(kind, seed, (24, 5), 1)
        solution = best_stump(X, cost, Control(), solver, signs)
        assert cost[solution.classifier.positive(X)].sum() == pytest.approx(right)
        assert solution.bound == pytest.approx(right)
        assert (signs * solution.classifier.as_direction(5)[:-1] >= 0).all()


def test_a_sign_on_a_column_that_only_rounding_varies():
    X, cost = table("ordinal", 1, 30, 3)
    signs, noise = np.array([1, 0, -1, -1]), 1 + np.arange(30) % 4 * 2.0**-52
    solution = best_hyperplane(np.c_[X / 3, noise], cost, Control(work_limit=0.2), "bnb", None, signs)
    assert solution.bound == pytest.approx(least_cost(X, cost, None, signs[:3]), abs=1e-7)
    assert (signs * solution.classifier[:-1] >= 0).all()
