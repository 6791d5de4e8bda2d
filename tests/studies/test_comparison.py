import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold

import erm01
from erm01 import InputError, PUWarning
from erm01.problem.checked import Problem
from erm01.problem.metrics import standard_error
from erm01.problem.options import RiskOptions
from erm01.studies.rivals import RIVALS
from pu_samples import draw, with_labels

QUICK = ["squared", "elkan-noto", "impurity-stump"]


def as_test(drawn, **more):
    return {"X": drawn.X, "s": drawn.s, **more}


def is_filled(table):
    """A method that calls no row positive has no precision."""
    has_precision = table["heldout_precision"].notna() | (table["heldout_recall"] == 0)
    return has_precision.all() and table.drop(columns=["true_error", "heldout_precision"]).notna().all(
        axis=None
    )


@pytest.mark.parametrize(
    ("seed", "risk"),
    [(0, {}), (1, {"prior": 0.4}), (2, {"prior": 0.4, "sampling": "case-control"}), (3, {"propensity": 0.7})],
)
@pytest.mark.usefixtures("few_penalties")
def test_no_rival_has_a_training_risk_below_the_proved_optimum_of_its_family(seed, risk):
    X, s, e, _ = draw(80, 3, shift=2, seed=seed)
    X = X.round() if seed == 3 else X  # ties and duplicates
    test = as_test(draw(columns=3), propensity=None if risk else 0.5)
    risk = (risk or {"propensity": e}) | {"sample_weight": np.arange(len(s)) % 3 if seed % 2 else None}
    table = erm01.compare(X, s, test=test, **risk)
    rivals = [name for name, rival in RIVALS.items() if rival.family.name in ("linear", "stump")]
    assert {"exact-linear", "exact-stump", *rivals} - set(table["method"]) == (
        {"elkan-noto"} if "sampling" in risk else set()
    )
    optima = {family: erm01.solve(X, s, family=family, **risk).risk for family in ("linear", "stump")}
    for row in table.itertuples():
        recounted = erm01.sar_risk(row.classifier.predict(X), s, **risk)
        assert (row.status, row.train_risk) == ("optimal", pytest.approx(recounted))
        assert recounted >= optima[row.family] - 1e-12
        assert row.gap == pytest.approx(recounted - optima[row.family], abs=1e-9)
    assert table["gap"].max() > 0.01


def test_cross_validation_pools_the_folds():
    X, s, e, y = draw()
    table = erm01.compare(X, s, propensity=e, truth=y, folds=3, seed=4, methods=QUICK).set_index("method")
    estimators = {
        "exact-stump": erm01.ExactPUClassifier(family="stump"),
        "squared": erm01.SurrogatePUClassifier(loss="squared"),
        "impurity-stump": erm01.ImpurityStumpClassifier(),
    }
    for method, model in estimators.items():
        called = np.zeros(len(s))
        for kept, held in StratifiedKFold(3, shuffle=True, random_state=4).split(X, s):
            called[held] = model.fit(X[kept], s[kept], e[kept]).predict(X[held])
        losses = s / e * (1 - 2 * called) + called
        expected = [losses.mean(), losses.std(ddof=1) / np.sqrt(len(s)), np.mean(called != y)]
        assert table.loc[method, ["heldout_risk", "heldout_se", "true_error"]].tolist() == pytest.approx(
            expected
        )


def test_a_test_set_is_matched_by_name():
    train, new = draw(), draw(seed=1)
    rows = pd.DataFrame({"id": "a", "age": new.X[:, 1], "size": new.X[:, 0]})
    test = {"X": rows, "s": new.s, "propensity": new.e, "truth": new.y}
    X = pd.DataFrame(train.X, columns=["size", "age"])
    for row in erm01.compare(X, train.s, propensity=train.e, test=test, methods=QUICK).itertuples():
        called = row.classifier.predict(new.X)
        assert row.heldout_risk == pytest.approx(erm01.sar_risk(called, new.s, propensity=new.e))
        assert row.true_error == pytest.approx(np.mean(called != new.y))


def test_estimated_propensities_extend_to_the_test_set():
    (X, s, _, _), new = draw(300), draw(seed=1)
    table = erm01.compare(
        X, s, propensity="sar-em", propensity_features=[1], test=as_test(new), family="stump"
    )
    chances, called = (
        table.attrs["estimated_propensity"].predict(new.X),
        table["classifier"][0].predict(new.X),
    )
    assert table["heldout_risk"][0] == pytest.approx(erm01.sar_risk(called, new.s, propensity=chances))
    assert table["true_error"].isna().all()


@pytest.mark.parametrize(
    "risk", [{"propensity": 0.4}, {"prior": 0.4}, {"prior": 0.4, "sampling": "case-control"}]
)
def test_the_standard_error_is_the_spread_over_fresh_samples(risk):
    risks, errors = [], []
    for seed in range(600):
        X, s, _, _ = draw(300, shift=1.5, propensity=0.4, seed=seed)
        problem = Problem.checked(X, s, RiskOptions(sample_weight=1 + np.arange(300) % 3, **risk))
        risks.append(problem.terms.risk(X[:, 0] > 1))
        errors.append(standard_error(problem.terms, X[:, 0] > 1))
    assert np.mean(errors) == pytest.approx(np.std(risks), rel=0.1)


def test_an_unproved_search_measures_from_its_bound():
    X, s, e, _ = draw(200, 8, shift=0.5)
    with pytest.warns(UserWarning, match="ended unproved in a fold"):
        table = erm01.compare(X, s, propensity=e, methods="squared", time_limit=0, folds=2)
    assert set(table["status"]) == {"time_limit"}
    assert (table["gap"] > 0).all()
    assert table["gap"].tolist() == (table["train_risk"] - table["lower_bound"]).tolist()


@pytest.mark.parametrize("risk", [{"propensity": 0.2}, {"prior": 0.4}])
@pytest.mark.usefixtures("few_penalties")
def test_fewer_labelled_rows_than_folds(risk):
    with pytest.warns(PUWarning) as caught:
        table = erm01.compare(*with_labels(2), **risk)
    assert "so 2 were used" in str(caught[0].message)
    assert is_filled(table)


def test_a_single_labelled_row():
    with pytest.raises(InputError, match="at least two labelled rows"):
        erm01.compare(*with_labels(1), propensity=0.1)
    with pytest.warns(PUWarning, match="two labelled rows"):
        table = erm01.compare(*with_labels(1), propensity=0.1, test=as_test(draw()))
    assert is_filled(table)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["svm"]}, "'svm' is not one of exact-linear"),
        ({"methods": ["hinge"], "family": "stump"}, "'hinge' is not one of exact-stump"),
        ({"methods": []}, "methods is empty"),
        ({"folds": 1}, "folds is 1"),
        ({"seed": -1}, "seed is -1"),
        ({"solver": "sweep", "family": "linear"}, "solver is 'sweep'"),
        ({"truth": [0, 1]}, "truth has 2 rows"),
        ({"test": [1, 2]}, "test must be a dict"),
        ({"test": as_test(draw())}, "test rows need theirs too"),
        ({"test": as_test(draw(columns=3), propensity=1)}, "In the test set: X has 3 columns"),
        ({"test": {"X": [[0, 0], [1, 1]], "s": [0, 0], "propensity": 1}}, "both labelled and unlabelled"),
    ],
)
def test_bad_options(options, message):
    X, s, e, _ = draw()
    with pytest.raises(InputError, match=message):
        erm01.compare(X, s, propensity=e, **options)
