import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning

import erm01
from erm01 import ExactPUClassifier, InputError
from pu_samples import draw, with_labels


@pytest.mark.parametrize("family", ["linear", "stump"])
def test_it_finds_what_solve_finds(family):
    X, s, e, _ = draw()
    weight = np.arange(len(s)) % 3
    model = ExactPUClassifier(family=family).fit(X, s, propensity=e, sample_weight=weight)
    solved = erm01.solve(X, s, propensity=e, sample_weight=weight, family=family)
    assert model.result_.status == "optimal"
    assert model.result_.risk == pytest.approx(solved.risk, abs=1e-12)
    assert model.score(X, s, weight, e) == pytest.approx(1 - solved.risk, abs=1e-12)
    assert np.array_equal(X @ model.coef_[0] + model.intercept_[0] > 0, model.predict(X) == 1)


@pytest.mark.parametrize("sampling", ["single", "case-control"])
def test_a_prior_goes_in_the_constructor(sampling):
    X, s, _, _ = draw()
    model = ExactPUClassifier(prior=0.4, sampling=sampling).fit(X, s)
    assert model.score(X, s) == pytest.approx(1 - erm01.solve(X, s, prior=0.4, sampling=sampling).risk)


def test_it_takes_every_option_of_solve():
    options = set(inspect.signature(erm01.solve).parameters) - {"X", "s", "sample_weight", "on_progress"}
    assert set(ExactPUClassifier().get_params()) == options | {"lenient"}  # which is one of predict


@pytest.mark.parametrize("values", [(0, 1), (-1, 1), (1, 2), (0.25, 0.5), ("no", "yes"), (False, True)])
@pytest.mark.filterwarnings("ignore:.*taken to mark the labelled rows")
def test_the_greater_value_means_labelled(values):
    y = np.array(values)[[0, 0, 1, 0, 1]]
    model = ExactPUClassifier(propensity=0.7).fit([[0], [1], [2], [3], [4]], y)
    assert model.classes_.tolist() == list(values)
    assert model.predict([[0], [3]]).tolist() == list(values)


def test_names_reach_the_rule_and_survive_pickling():
    X, s, _, _ = draw()
    table = pd.DataFrame(X, columns=["size", "age"])
    model = pickle.loads(pickle.dumps(ExactPUClassifier(propensity=0.6, family="stump").fit(table, s)))
    assert model.feature_names_in_.tolist() == ["size", "age"]
    assert str(model.result_.classifier).startswith("positive if size >")
    assert np.array_equal(model.predict(table), model.result_.classifier.predict(table))


def test_an_unproved_fit_warns():
    X, s, e, _ = draw(300, 8, shift=0.5)
    with pytest.warns(ConvergenceWarning, match="not proved optimal"):
        model = ExactPUClassifier(time_limit=0).fit(X, s, propensity=e)
    assert model.result_.status == "time_limit"


def test_an_estimated_propensity_is_reported_and_scores_new_rows():
    (X, s, _, _), new = draw(300), draw(300, seed=1)
    model = ExactPUClassifier(propensity="sar-em", propensity_features=["age"], family="stump")
    model.fit(pd.DataFrame(X, columns=["size", "age"]), s)
    estimate, rows = model.result_.estimated_propensity, pd.DataFrame(new.X, columns=["size", "age"])
    assert (estimate.method, estimate.features) == ("sar-em", ("age",))
    risk = erm01.sar_risk(model.predict(rows), new.s, propensity=estimate.predict(rows))
    assert model.score(rows, new.s) == pytest.approx(1 - risk)


def test_a_single_labelled_row_is_enough():
    X, s = with_labels(1)
    model = ExactPUClassifier(propensity=0.1).fit(X, s)
    assert model.predict(X[s == 1]).tolist() == [1]


@pytest.mark.parametrize(
    ("options", "fit_options", "message"),
    [
        ({}, {}, "budget=0.05 .* propensity=.* or prior"),
        ({"propensity": 0.5}, {"propensity": [0.5] * 4}, "give only one"),
        ({"prior": 0.5}, {"propensity": [0.5] * 4}, "give only one"),
        ({"propensity": [0.5] * 4}, {}, r"fit\(X, y, propensity=e\)"),
        ({"propensity": "guess"}, {}, "'auto' estimates it"),
        ({"propensity": 0.5, "family": "forest"}, {}, "family is 'forest'"),
        ({}, {"propensity": [1, 1, 1, 0], "sample_weight": [0, 1, 1, 1]}, "propensity, row 3"),
    ],
)
def test_bad_options(options, fit_options, message):
    with pytest.raises(InputError, match=message):
        ExactPUClassifier(**options).fit([[0], [1], [2], [3]], [0, 0, 1, 1], **fit_options)


def test_a_training_fold_without_a_labelled_row():
    with pytest.raises(InputError, match=r"no row is labelled.*stratified"):
        ExactPUClassifier(propensity=0.5).fit([[0], [1]], [0, 0])
