"""No bound may exceed the risk of a planted hyperplane, whose clearance is confirmed in rationals."""

from fractions import Fraction

import numpy as np
import pytest

import erm01
from erm01_solvers.linear.boxes.explore import SETTINGS
from erm01_solvers.linear.driver import best_hyperplane
from erm01_solvers.linear.geometry.perturbation import row_perturbations
from erm01_solvers.search.control import Control
from erm01_solvers.tolerances import PERTURBATION


def sides(X, direction):
    """Each row's side, or 0 where its clearance is not above 1e-12."""
    terms = [[Fraction(x) * Fraction(c) for x, c in zip([*row, 1], direction, strict=True)] for row in X]
    return np.array(
        [np.sign(float(sum(row))) * (abs(sum(row)) * 10**12 > sum(map(abs, row))) for row in terms]
    )


def coinciding(rng):
    """Derived columns that differ by very little, on rows of mixed scales, some of which they vanish on."""
    rows, gap = rng.integers(6, 60), 2.0 ** -rng.integers(8, 44)
    base = rng.integers(-8, 9, (rows, 2)) * rng.choice([1, 1, 10.0 ** rng.integers(2, 13)], (rows, 1))
    vanishing = rng.uniform(size=rows) < 0.3
    base[vanishing, 1] = -base[vanishing, 0]
    total = base.sum(axis=1)
    shifted = total + gap * np.where(vanishing, 0, rng.choice([1, 1, 1, rng.choice([1, -1, 0])], rows))
    X = np.c_[base, total, shifted, *[3 * total, base[:, 0] - total][: rng.integers(3)]]
    direction = np.zeros(X.shape[1] + 1)
    direction[[2, 3, -1]] = -1 + gap * rng.choice([0, 0.5, 2]), 1, -gap * rng.choice([1 / 8, 1 / 2])
    return X, direction


def mixed_scales(rng):
    """Tied and sparse columns in extreme units, with offsets, and a hyperplane whose terms differ widely."""
    rows, columns = rng.integers(10, 80), rng.integers(2, 5)
    plain = rng.integers(0, 6, (rows, columns)) * (rng.uniform(size=(rows, columns)) < 0.6)
    plain = plain + rng.choice([0, 0, 1e-9, 1e-5], columns) * rng.normal(size=(rows, columns))
    scale, offset = (
        10.0 ** rng.choice([-200, -9, 0, 0, 9, 200], columns),
        rng.choice([0, 0, 0.3, 1e6], columns),
    )
    coef = rng.normal(size=columns) * rng.choice([1, 1, 1e-4, 1e-8], columns)
    through = plain[rng.integers(rows)].round() + offset
    return (plain + offset) * scale, np.append(coef / scale, rng.choice([0, 1e-9, 0.1]) - through @ coef)


def planted(make, seed):
    rng = np.random.default_rng(seed)
    X, direction = make(rng)
    side = sides(X, direction)
    X, side = X[side != 0], side[side != 0]
    cost = -side * rng.choice([1, 1, 2.5], len(X)) * np.where(rng.uniform(size=len(X)) < seed % 2 / 10, -1, 1)
    return X, cost, cost[side > 0].sum()


@pytest.mark.parametrize("make", [coinciding, mixed_scales])
@pytest.mark.parametrize("path", ["boxes", "lemmas", "subsets", "milp"])
def test_no_bound_exceeds_a_planted_cost(make, path, monkeypatch):
    if path == "lemmas":
        monkeypatch.setitem(SETTINGS, "lemma_rows", 0)
        monkeypatch.setitem(SETTINGS, "leaf_rows", 6)
    reached = []
    for seed in range(16 if path == "milp" else 50):
        X, cost, known = planted(make, seed)
        if len(X):
            allowed = X.shape[1] if path == "subsets" else None
            X = np.c_[X, np.arange(len(X)) % 3] if allowed else X
            solution = best_hyperplane(
                X,
                cost,
                Control(10 if path == "milp" else 0.3, work_limit=0.1),
                "milp" if path == "milp" else "bnb",
                allowed,
                heuristics=False,
            )
            assert solution.bound <= known + 1e-12, seed
            reached.append(solution.bound > np.minimum(cost, 0).sum())
    assert sum(reached) >= 2


@pytest.mark.parametrize("solver", ["auto", "bnb", "milp"])
@pytest.mark.parametrize(("large", "gap"), [(1e5, 2.0**-30), (1e8, 2.0**-22), (1e13, 2.0**-6)])
def test_relations_that_coincide_on_a_row_do_not_explain_it(large, gap, solver):
    base = np.array([[5, -6], [4, -3], [large, 3 * large], [2 * large, -2 * large], [-large, large]])
    s = np.array([1, 1, 1, 0, 0])
    X = np.c_[base, base.sum(axis=1), base.sum(axis=1) + gap * s]
    assert sides(X, [0, 0, gap / 2 - 1, 1, -gap / 8]).tolist() == [1, 1, 1, -1, -1]
    result = erm01.solve(X, s, propensity=1, solver=solver)
    assert (result.status, result.risk) == ("optimal", 0)


def moves(rows, mixes):
    """For relations that give the last columns but the intercept from the first two and the intercept."""
    z, width = np.array(rows, float), len(rows[0])
    relations = np.array([0, 1, width - 1]), np.arange(2, width - 1), np.array(mixes, float), np.ones(width)
    return row_perturbations(z, relations).tolist()


def test_a_move_is_confirmed_only_where_one_exists():
    same, apart = [[1, 1, 0], [1, 1, 0]], [[1, 1, 0], [1, 1, 2.0**-60]]
    assert moves([[1, -1, 0, 0, 1], [1, 2, 3, 3 + 1e-13, 1]], same) == [0, 0]
    assert moves([[1, -1, 0, 0, 1], [1, 2, 3, 3 + 1e-11, 1]], apart) == [np.inf, np.inf]
    assert moves([[1, -1 + 1e-12, 0, 1], [1, 2.0**-60, 1, 1]], [[1, 1, 0]]) == [np.inf, 0]
    assert 2.0**-45 < moves([[1, -1 + 2.0**-44, 0, 1]], [[1, 1, 0]])[0] < PERTURBATION


def test_a_sum_that_only_rounds_to_zero_is_not_taken_for_exact():
    """As floats, 0.1 * 3 + 0.1 * -3 is 0, and so is 0.1 * 3 - 0.30000000000000004. Only the first is true."""
    assert moves([[3, -0.1 * 3, 0, 1]], [[0.1, 1, 0]])[0] > 0
    assert moves([[1, 2.0**-60, 0, 1]], [[1, 1, -1]])[0] > 0


def test_a_move_for_one_relation_must_not_break_another():
    """The first needs x0 and x1 to move. The second needs x1 to stay, and the third x0."""
    row = [1, -1 + 2.0**-44, 0, 0, 0, 1]
    assert moves([row], [[1, 1, 0], [0, 1, 1 - 2.0**-44], [1, 0, -1]]) == [np.inf]
