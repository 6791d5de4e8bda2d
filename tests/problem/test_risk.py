import numpy as np
import pytest

import erm01

S, PREDICTIONS = [1, 1, 0, 0, 0], [1, 0, 1, 0, 0]


@pytest.mark.parametrize(
    ("options", "risk"),
    [
        ({"propensity": 1}, 2 / 5),
        ({"propensity": [0.5, 0.25, np.nan, 0, 7]}, (-2 + 4 + 2) / 5),
        ({"prior": 0.6}, 0.6 / 2 * (-1 + 1) + 2 / 5),
        ({"prior": 0.6, "sampling": "case-control"}, 1 / 3),
        ({"prior": 0.6, "sample_weight": [3, 1, 1, 1, 2]}, 0.6 / 4 * (-3 + 1) + 4 / 8),
    ],
)
def test_values_worked_by_hand(options, risk):
    assert erm01.sar_risk(PREDICTIONS, S, **options) == pytest.approx(risk)


@pytest.mark.parametrize("scheme", ["sar", "prior", "case-control"])
def test_the_risk_is_unbiased(scheme):
    """x is uniform and P(y = 1 | x) = x, so the prior is 1/2 and `x > 0.7` errs with chance 0.29."""
    rng, estimates = np.random.default_rng(0), []
    for _ in range(2000):
        x = rng.uniform(size=100)
        propensity = 0.2 + 0.7 * x if scheme == "sar" else 0.5
        s = (rng.uniform(size=100) < x) & (rng.uniform(size=100) < propensity)
        options = {"propensity": propensity} if scheme == "sar" else {"prior": 0.5}
        if scheme == "case-control":
            s, options["sampling"] = np.arange(100) < 30, scheme
            x = np.where(s, np.sqrt(x), x)
        estimates.append(erm01.sar_risk(x > 0.7, s, **options))
    standard_error = np.std(estimates) / np.sqrt(len(estimates))
    assert abs(np.mean(estimates) - 0.29) < 3 * standard_error < 0.01


@pytest.mark.parametrize("sampling", ["single", "case-control"])
def test_solve_minimises_the_risk_with_a_prior(sampling):
    x, s = np.arange(12.0), [0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 1, 0]
    options = {"prior": 0.55, "sampling": sampling}
    least = min(erm01.sar_risk((x > cut) == side, s, **options) for cut in x for side in (True, False))
    assert erm01.solve(x[:, None], s, **options).risk == pytest.approx(least)
