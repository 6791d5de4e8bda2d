"""A miss cost below 1 can give labelled rows a negative weight in a surrogate risk."""

import numpy as np
import pytest

import erm01
from erm01.estimators import surrogate
from erm01.problem.fitting.losses import LOSSES

CASE_CONTROL = {"prior": 0.5, "sampling": "case-control", "miss_cost": 0.3}
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error:.*did not converge")


@pytest.fixture
def rows():
    """So few labelled rows spread further than the population does, in some direction."""
    rng = np.random.default_rng(1)
    y = rng.random(80) < 0.5
    unlabelled = rng.normal(size=(80, 8)) + 0.7 * y[:, None]
    return np.vstack([rng.normal(size=(12, 8)) + 0.7, unlabelled]), np.arange(92) < 12


def test_a_squared_risk_without_a_minimum_is_refused(rows):
    with pytest.raises(erm01.InputError, match="falls for ever at C = 100"):
        erm01.SurrogatePUClassifier(loss="squared", C=100, **CASE_CONTROL).fit(*rows)


def test_the_chosen_penalty_has_a_minimum_even_off_the_grid(rows, monkeypatch):
    monkeypatch.setattr(surrogate, "C_GRID", (100.0, 1000.0))
    model = erm01.SurrogatePUClassifier(loss="squared", **CASE_CONTROL).fit(*rows)
    assert model.C_ < 100 and np.abs(model.coef_).max() < 100


@pytest.mark.parametrize("options", [{"max_features": 7}, {"risk": "non-negative"}, {"loss": "sigmoid"}])
def test_the_fits_around_it_stay_finite(rows, options):
    model = erm01.SurrogatePUClassifier(**{"loss": "squared", "C": 100, **CASE_CONTROL, **options})
    assert 0 < np.abs(model.fit(*rows).coef_).max() < 1000


@pytest.mark.filterwarnings("ignore:mean")
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("propensity", [0.05, 0.125])
@pytest.mark.parametrize("max_features", [None, 2])
def test_positives_that_outweigh_all_rows_make_all_rows_positive(rows, loss, propensity, max_features):
    X, s = (part[:48] for part in rows)  # at 0.125, the weights sum to exactly 0
    options = {"loss": loss, "propensity": propensity, "max_features": max_features}
    assert erm01.SurrogatePUClassifier(C=1, miss_cost=0.5, **options).fit(X, s).predict(X).all()
