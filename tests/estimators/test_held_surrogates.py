"""Surrogates and the impurity stump, held to signs and to a number of columns."""

from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize

import erm01
from erm01.problem.fitting.design import Design
from erm01.problem.fitting.losses import LOSSES
from erm01.problem.fitting.surrogate import Surrogate
from erm01.problem.options import RiskOptions
from erm01.problem.terms import risk_terms
from pu_samples import draw


def mixed(seed, columns=5):
    """Correlated columns, so that holding one coefficient moves the others across 0."""
    X, s, e, _ = draw(200, columns, shift=2, seed=seed)
    X = X @ np.random.default_rng(seed).normal(size=(columns, columns))
    terms = risk_terms(s, RiskOptions(propensity=e))
    return Design(X, terms.weight), terms


@pytest.mark.parametrize("loss", ["logistic", "squared", "double-hinge"])
@pytest.mark.parametrize("seed", range(8))
def test_signed_coefficients_have_the_least_risk_within_their_bounds(loss, seed):
    (design, terms), signs = mixed(seed), np.random.default_rng(seed).integers(-1, 2, 5)
    surrogate = Surrogate(loss, "unbiased", signs=signs)
    direction, converged = surrogate.direction(design, terms, 0.3, design.varying)
    risk = surrogate.objective(design, terms, 0.3).rounded(1e-6)
    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in [*signs, 0]]
    assert converged and (signs * direction[:-1] >= 0).all()
    assert risk.value(direction) <= minimize(risk.value, np.zeros(6), bounds=bounds, tol=1e-12).fun + 1e-8


@pytest.mark.parametrize("risk", ["unbiased", "non-negative"])
@pytest.mark.parametrize("loss", LOSSES)
def test_the_gradient_is_that_of_newtons_method(loss, risk):
    objective, point = Surrogate(loss, risk).objective(*mixed(0), C=1), np.linspace(-1, 1, 6)
    assert objective.gradient(point) == pytest.approx(objective.derivatives(point)[0])


@pytest.mark.parametrize("seed", range(6))
def test_the_chosen_columns_are_nearly_the_best(seed):
    design, terms = mixed(seed, columns=7)
    surrogate = Surrogate("logistic", "unbiased", max_features=2)

    def risk_on(columns):
        direction, _ = surrogate.direction(design, terms, 0.1, columns)
        return surrogate.objective(design, terms, 0.1).value(direction)

    pairs = sorted(risk_on(np.isin(range(7), pair)) for pair in combinations(range(7), 2))
    chosen = surrogate.columns(design, terms, 0.1)
    assert chosen.sum() == 2 and risk_on(chosen) <= pairs[1]


def test_a_copy_of_a_chosen_column_takes_no_place():
    X, s, e, y = draw(400, 2, shift=2)
    X = np.column_stack([np.ones(400), *[X[:, 0]] * 6, X[:, 1] + 1.5 * y])
    model = erm01.SurrogatePUClassifier(loss="squared", max_features=2, C=1).fit(X, s, e)
    first, second = np.flatnonzero(model.coef_)
    assert 1 <= first <= 6 and second == 7


def test_a_column_that_goes_against_its_sign_takes_no_place():
    X, s, e, y = draw(300, 3)
    X[:, 1] += y
    model = erm01.SurrogatePUClassifier(max_features=1, signs={0: -1}).fit(X, s, e)
    assert np.flatnonzero(model.coef_).tolist() == [1]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_search_ends_where_a_weak_penalty_leaves_the_risk_unbounded():
    X, s, _, _ = draw(60, 3)
    risk = {"prior": 0.4, "sampling": "case-control", "miss_cost": 0.3}
    model = erm01.SurrogatePUClassifier(loss="squared", max_features=2, signs={1: 1}, cv=2, **risk).fit(X, s)
    assert np.count_nonzero(model.coef_) <= 2 and np.isfinite(model.coef_).all() and model.coef_[0, 1] >= 0


def test_the_impurity_stump_passes_over_a_split_against_its_sign():
    X, s, e, y = draw(300, 2, propensity=1)
    X[:, 1] -= 1.5 * y
    stumps = [erm01.ImpurityStumpClassifier(signs={0: sign}).fit(X, s, e).classifier_ for sign in (1, -1)]
    assert [(stump.feature, stump.positive_above) for stump in stumps] == [(0, True), (1, False)]
    stuck = erm01.ImpurityStumpClassifier(signs={0: -1}).fit([[0], [1], [2]], [0, 1, 1], [1, 1, 1])
    assert str(stuck.classifier_) == "always positive"


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (erm01.SurrogatePUClassifier(max_features=0), "max_features is 0"),
        (erm01.SurrogatePUClassifier(signs={0: 2}), "the sign 2"),
        (erm01.ImpurityStumpClassifier(signs={"dose": 1}), "'dose', which is not a feature"),
        (erm01.ImpurityStumpClassifier(signs=[1, 1]), "use a dict"),
    ],
)
def test_bad_options(model, message):
    with pytest.raises(erm01.InputError, match=message):
        model.fit(*draw()[:3])
