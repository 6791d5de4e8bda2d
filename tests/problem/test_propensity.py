import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning

import erm01
from erm01 import InputError, PUWarning, estimate_propensity
from pu_samples import draw, with_labels

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def without_a_range(monkeypatch):
    """The forests behind the prior's range take most of the time, and move neither method's values."""
    monkeypatch.setattr("erm01.problem.propensity.prior_range.highest_prior", lambda *_: 1.0)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("planted", [0.2, 0.5, 0.8, 1])
@pytest.mark.usefixtures("without_a_range")
def test_elkan_noto_recovers_a_constant_within_0_04_where_the_classes_are_apart(planted, seed):
    X, s, _, _ = draw(4000, shift=6, propensity=planted, seed=seed)
    assert estimate_propensity(X, s, method="elkan-noto").values == pytest.approx(planted, abs=0.04)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("planted", [None, 0.3, 1], ids=["logistic", "constant", "all labelled"])
@pytest.mark.usefixtures("without_a_range")
def test_sar_em_recovers_propensities_within_0_04_on_average(planted, seed):
    X, s, e, _ = draw(4000, 3, shift=3, propensity=planted, seed=seed)
    estimate = estimate_propensity(X, s, method="sar-em", propensity_features=[2])
    assert estimate.converged
    assert np.abs(estimate.values - e).mean() < 0.04
    assert np.array_equal(estimate.predict(X), estimate.values)


def test_a_weight_of_2_is_the_row_given_twice():
    X, s, _, _ = draw(300)
    weight, options = np.arange(len(s)) % 3, {"method": "sar-em", "propensity_features": [1]}
    weighted = estimate_propensity(X, s, sample_weight=weight, **options)
    repeated = estimate_propensity(X.repeat(weight, axis=0), s.repeat(weight), **options)
    assert weighted.values == pytest.approx(repeated.predict(X), abs=1e-4)


def test_no_columns_give_a_constant():
    X, s, _, _ = draw(2000, shift=3, propensity=0.5)
    estimate = estimate_propensity(X, s, method="sar-em", propensity_features=[])
    assert np.ptp(estimate.values) == 0
    assert estimate.values[0] == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(("method", "features"), [("auto", None), ("elkan-noto", None), ("sar-em", "age")])
def test_solve_proves_the_optimum_for_the_estimates_and_says_so(method, features):
    X, s, _, _ = draw(300, shift=4)
    table = pd.DataFrame(X, columns=["size", "age"])
    result = erm01.solve(table, s, propensity=method, propensity_features=features)
    estimate = result.estimated_propensity
    known = erm01.solve(table, s, propensity=estimate.values)
    assert (result.status, result.risk) == ("optimal", known.risk)
    assert known.estimated_propensity is None
    assert f"estimated by {method}" in str(estimate) and "hold for these estimates" in str(estimate)


def test_a_known_propensity_loads_no_heavy_library():
    code = (
        "import sys, erm01; erm01.solve([[0], [1]], [0, 1], propensity=1, family='stump');"
        "print(sorted({'sklearn', 'scipy', 'pandas'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_an_em_that_does_not_converge_says_so():
    X, s, _, _ = draw()
    with pytest.warns(ConvergenceWarning, match="SAR-EM did not converge"):
        estimate = estimate_propensity(X, s, method="sar-em", propensity_features=[1], max_iter=1)
    assert not estimate.converged and "did not converge" in str(estimate)
    assert ((estimate.values > 0) & (estimate.values <= 1)).all()


def test_a_propensity_on_every_column_warns():
    X, s, _, _ = draw()
    with pytest.warns(PUWarning, match="depends on every feature"):
        assert estimate_propensity(X, s, method="sar-em").features == ("x0", "x1")


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("method", ["auto", "elkan-noto", "sar-em"])
def test_very_few_labelled_rows_warn(method, count):
    with pytest.warns(PUWarning) as caught:
        result = erm01.solve(*with_labels(count), propensity=method, family="stump")
    assert f"only {count} labelled row" in str(caught[0].message)
    assert np.isfinite(result.risk)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"propensity": "em"}, "'auto' estimates it"),
        ({"propensity": "sar-em", "prior": 0.4}, "give only one"),
        ({"propensity": "sar-em", "sampling": "case-control"}, "has no propensity; give a prior"),
        ({"propensity": "sar-em", "propensity_features": ["age"]}, "'age' is not a feature"),
        ({"propensity": "sar-em", "propensity_features": [2]}, "2 is not a feature"),
        ({"propensity": "sar-em", "propensity_features": [True, False]}, "True is not a feature"),
        (
            {"propensity": "elkan-noto", "propensity_features": [0]},
            "propensity_features needs propensity='sar-em'",
        ),
        ({"propensity": 0.5, "propensity_features": [0]}, "propensity_features needs propensity='sar-em'"),
    ],
)
def test_bad_options(options, message):
    X, s, _, _ = draw()
    with pytest.raises(InputError, match=message):
        erm01.solve(X, s, **options)


@pytest.mark.parametrize("method", ["elkan-noto", "sar-em"])
def test_no_labelled_row(method):
    with pytest.raises(InputError, match="needs both labelled and unlabelled rows"):
        estimate_propensity(*with_labels(0), method=method)
