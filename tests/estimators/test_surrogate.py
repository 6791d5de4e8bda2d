import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.preprocessing import scale
from sklearn.svm import SVC

import erm01
from erm01 import InputError, PUWarning, SurrogatePUClassifier
from erm01.problem.fitting import newton
from pu_samples import draw, with_labels

DEFINITIONS = {
    "logistic": lambda z: np.logaddexp(0, -z),
    "hinge": lambda z: np.maximum(0, 1 - z),
    "double-hinge": lambda z: np.maximum(-z, np.maximum(0, (1 - z) / 2)),
    "squared": lambda z: (1 - z) ** 2,
    "sigmoid": lambda z: (1 - np.tanh(z / 2)) / 2,
}
pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("risk", ["unbiased", "non-negative", "naive"])
@pytest.mark.parametrize("C", [0.05, 3])
@pytest.mark.parametrize("loss", ["logistic", "squared", "hinge"])
def test_at_propensity_1_it_agrees_with_scikit_learn(loss, C, risk):
    X, _, _, y = draw(columns=3, shift=1.5)
    X, weight = X * [1, 1e3, 1e-3] + [5, 0, -2], 1 + np.arange(len(y)) % 3
    mean = np.average(X, axis=0, weights=weight)
    standard = (X - mean) / np.sqrt(np.average((X - mean) ** 2, axis=0, weights=weight))
    theirs = {
        "logistic": LogisticRegression(solver="newton-cholesky", tol=1e-12),
        "squared": RidgeClassifier(alpha=1 / 2),
        "hinge": SVC(kernel="linear", tol=1e-9),
    }[loss].fit(standard, y, sample_weight=C * weight)  # C multiplies the summed loss
    ours = SurrogatePUClassifier(loss=loss, risk=risk, C=C, propensity=1).fit(X, y, sample_weight=weight)
    tolerance = 1e-4 if loss == "hinge" else 1e-7
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(standard), abs=tolerance)


@pytest.mark.parametrize("risk", ["unbiased", "non-negative"])
@pytest.mark.parametrize("loss", DEFINITIONS)
@pytest.mark.parametrize("C", [0.1, 100])
def test_a_search_from_its_answer_finds_nothing_lower(loss, risk, C):
    X, s, e, _ = draw(80, shift=4, seed=1)
    X, definition = scale(X), DEFINITIONS[loss]

    def objective(v):
        z = X @ v[:-1] + v[-1]
        negatives = np.sum((1 - s / e) * definition(-z))
        negatives = max(negatives, 0) if risk == "non-negative" else negatives
        return (np.sum(s / e * definition(z)) + negatives + v[:-1] @ v[:-1] / (2 * C)) / len(s)

    model = SurrogatePUClassifier(loss=loss, risk=risk, C=C).fit(X, s, propensity=e)
    found = np.append(model.coef_, model.intercept_)
    polished = minimize(objective, found, method="Nelder-Mead", options={"xatol": 1e-7, "fatol": 1e-10})
    assert objective(found) <= polished.fun + 2e-6


def test_the_correction_stops_the_coefficients_from_running_away():
    X, s, e, _ = draw(80, shift=4, seed=1)
    unbiased, corrected = (
        SurrogatePUClassifier(risk=risk, C=1e4).fit(X, s, e).coef_ for risk in ("unbiased", "non-negative")
    )
    assert np.abs(unbiased).max() > 100 * np.abs(corrected).max()


def test_the_naive_risk_ignores_the_propensity():
    X, s, e, _ = draw()
    ours = SurrogatePUClassifier(risk="naive", C=1).fit(X, s, propensity=e)
    theirs = LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(scale(X), s)
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(scale(X)), abs=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_the_penalty_has_the_least_cross_validated_risk(seed):
    X, s, e, _ = draw(columns=4, seed=seed)
    folds, risks = StratifiedKFold(3), {}
    for C in (1e-3, 1e-2, 1e-1, 1, 1e1, 1e2, 1e3):
        called = np.zeros(len(s))
        for kept, held in folds.split(X, s):
            called[held] = SurrogatePUClassifier(C=C).fit(X[kept], s[kept], e[kept]).predict(X[held])
        risks[C] = round(erm01.sar_risk(called, s, propensity=e), 10)
    assert min(risks, key=risks.get) == SurrogatePUClassifier(cv=folds).fit(X, s, e).C_


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_units_and_constant_columns_change_nothing(unit):
    X, s, e, _ = draw()
    model, odd = SurrogatePUClassifier(C=1), np.column_stack([X * unit, np.full(len(s), 0.1)])
    plain = model.fit(X, s, e).decision_function(X)
    assert model.fit(odd, s, e).decision_function(odd) == pytest.approx(plain, abs=1e-8)


def test_positives_that_outweigh_all_rows_give_a_constant():
    X, s, _, _ = draw()
    with pytest.warns(PUWarning, match="may be too small"):
        model = SurrogatePUClassifier(propensity=0.05).fit(X, s)
    assert str(model.classifier_) == "always positive"


def test_a_single_labelled_row_warns():
    X, s = with_labels(1)
    with pytest.warns(PUWarning, match="penalty was not tuned"):
        model = SurrogatePUClassifier(propensity=0.1).fit(X, s)
    assert model.C_ == 1 and np.isfinite(model.coef_).all()


def test_a_fit_that_does_not_converge_warns(monkeypatch):
    monkeypatch.setattr(newton, "MAX_STEPS", 1)
    X, s, e, _ = draw()
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        SurrogatePUClassifier(C=1).fit(X, s, e)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"loss": "huber"}, "loss is 'huber'"),
        ({"risk": "nn"}, "risk is 'nn'"),
        ({"C": 0}, "C is 0"),
        ({"C": np.inf}, "C is inf"),
        ({"cv": 1}, "cv is 1"),
        ({"cv": KFold(2)}, "Split 0 of cv leaves no labelled row"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        SurrogatePUClassifier(propensity=0.5, **options).fit(*with_labels(3))
