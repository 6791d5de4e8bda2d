"""Large amounts beside small decimals, whose last place is far below the margin of a total."""

from itertools import product

import numpy as np
import pytest

import erm01

pytestmark = pytest.mark.filterwarnings("ignore:Whole points cannot balance")

CARDS = {"family": "scorecard", "max_points": 2, "threads": 1}
# The unit and the offset of each of three columns, in billionths.
SCALES = {
    "millions and millionths": ([10**17, 1000, 10**17], [0, 0, 0]),
    "cents and billionths": ([10**15 + 10**7, 1, 2 * 10**15 + 2 * 10**7], [0, 0, 0]),
    "beyond 2**53": ([10**25, 10**9, 10**25], [0, 0, 0]),
    "a long column": ([10**17 + 10**9, 1000, 10**17 + 10**9], [17 * 10**17, 0, 0]),
}
OBJECTIVES = {
    "plain": ({"propensity": 1}, lambda calls, s: (calls != s).mean(axis=1)),
    "budget": ({"budget": 0.5}, lambda calls, s: 1 - calls[calls.mean(axis=1) <= 0.5][:, s].mean(axis=1)),
    "floor": ({"min_recall": 0.75}, lambda calls, s: calls[calls[:, s].mean(axis=1) >= 0.75].mean(axis=1)),
}


def every_call(W):
    totals = np.array(list(product(range(-2, 3), repeat=W.shape[1])), object) @ W.T
    return np.vstack([(totals[:, None, :] > totals[:, :, None]).reshape(-1, len(W)), np.ones(len(W), bool)])


def check_bound(scale, objective, seed):
    """Returns the status."""
    rng, (units, offsets), (options, risks) = (
        np.random.default_rng(seed),
        SCALES[scale],
        OBJECTIVES[objective],
    )
    steps = rng.integers(0, 3, (12, 3))
    W = steps.astype(object) * np.array(units, object) + np.array(offsets, object)
    s = (steps @ [3, 1, 0] + rng.normal(size=12) * (seed % 3)).argsort().argsort() >= 6
    result = erm01.solve((W / 10**9).astype(float), s, **options, **CARDS)
    least = risks(every_call(W), s).min()
    assert result.lower_bound <= least + 1e-9 and least <= result.risk + 1e-9
    assert result.status == "optimal" or "float64 cannot carry" in result.note
    if scale != "a long column":
        assert result.lower_bound == pytest.approx(least, abs=1e-8)
    return result.status


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("scale", SCALES)
def test_the_bound_covers_every_card_on_exact_columns(scale, objective):
    assert {check_bound(scale, objective, seed) for seed in range(8)} == {"optimal", "unproved"}


def test_a_card_is_not_hidden_by_an_inexact_column_on_which_the_rows_agree():
    X = np.array(
        [[0, 1e-6, 0], [1e8, 0, 0], [1e8, 1e-6, 0], [2e8, 0, 0], [1e8, 0, 1 / 3], [1e8, 1e-6, -1 / 3]]
    )
    result = erm01.solve(X, [0, 0, 1, 1, 1, 0], propensity=1, **CARDS)
    assert result.status == "unproved" and result.lower_bound <= 0 < result.risk


@pytest.mark.parametrize("options", [options for options, _ in OBJECTIVES.values()])
def test_incomes_beside_ratios_are_proved(options):
    rng = np.random.default_rng(0)
    income, debt = rng.lognormal(16, 0.7, (2, 200)).round(-5)
    X = np.c_[income, debt, (debt / income).clip(max=9).round(6), rng.integers(0, 2, 200)]
    s = income - debt + rng.normal(size=200) * 5e6 > 0
    assert erm01.solve(X, s, family="scorecard", **options).status == "optimal"


def test_totals_too_long_for_any_sort_prove_nothing():
    X = np.array([[0, 1e-9], [1e19, 0], [1e19, 1e-9], [0, 0], [0, 0]])
    result = erm01.solve(X, [0, 1, 1, 0, 1], propensity=1, family="scorecard", max_points=1000)
    assert result.status == "unproved" and result.lower_bound <= 0
