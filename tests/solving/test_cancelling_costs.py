"""Large costs that cancel misstate neither the risk nor the bound."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import erm01

pytestmark = pytest.mark.filterwarnings("ignore::erm01.PUWarning")

FAMILIES = ["linear", "stump", "tree", "scorecard"]


def stumps(X):
    return [(X[:, 0] > cut) == above for cut, above in product(range(-1, 4), (False, True))]


def assert_true(result, X, risk_of):
    """`risk_of` is in rationals. Every family holds the stumps."""
    least = min(map(risk_of, stumps(X)))
    assert result.risk == pytest.approx(float(risk_of(result.classifier.predict(X) == 1)), rel=1e-14)
    assert result.lower_bound <= least + 1e-9 * max(abs(least), 1)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("huge", [1e9, 1e18, 1e200])
def test_costs_that_cancel_on_equal_rows(family, huge):
    result = erm01.solve_costs([[1.0], [1], [1], [0]], [huge, -1, -huge, 1], family=family)
    assert (result.status, result.risk) == ("optimal", -0.25)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("seed", range(8))
def test_weighted_costs_that_cancel_anywhere(family, seed):
    rng = np.random.default_rng(seed)
    X = np.r_[[1, 1] if seed % 2 else [0, 2], 1, rng.integers(0, 4, 7)][:, None]
    huge = 1e17 * rng.uniform(1, 2)
    cost = (
        np.r_[huge, -huge / 3, 0, rng.normal(size=7)]
        if seed % 2
        else np.r_[huge, huge / 3, -huge, rng.normal(size=7)]
    )
    weight = np.r_[1, 3, 1, rng.integers(1, 4, 7)]

    def risk_of(positive):
        return sum(Fraction(c) * int(w) for c, w in zip(cost[positive], weight[positive], strict=True)) / int(
            weight.sum()
        )

    assert_true(erm01.solve_costs(X, cost, sample_weight=weight, family=family), X, risk_of)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("propensity", [2.0**-12, 2.0**-30, 2.0**-60])
def test_tiny_propensities_that_cancel(family, propensity):
    X, s = np.array([[0], [1], [1], [2], [3], [3], [0]]), np.array([1, 0, 0, 0, 1, 0, 0])

    def risk_of(positive):
        return (int((s * (1 - 2 * positive)).sum()) / Fraction(propensity) + int(positive.sum())) / 7

    assert_true(erm01.solve(X, s, propensity=propensity, family=family), X, risk_of)


def test_tiny_propensities_on_both_sides():
    assert erm01.sar_risk([1, 0, 1, 1], [1, 1, 0, 0], propensity=2.0**-60) == 0.75


def test_a_proof_states_the_same_risk(tmp_path):
    X, cost, weight = [[1.0], [1], [1], [0]], [1e17, -1, -1e17 / 3, 1], [1, 9, 3, 1]
    result = erm01.solve_costs(X, cost, sample_weight=weight, proof=tmp_path / "proof")
    verified = erm01.verify(tmp_path / "proof", X, cost=cost, sample_weight=weight)
    assert verified.lower_bound <= verified.risk == result.risk < 0
