import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier, VotingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    StratifiedKFold,
    TunedThresholdClassifierCV,
    cross_val_predict,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import erm01
from pu_samples import draw

X, S, E, _ = draw()
WEIGHT = 1 + np.arange(len(S)) % 3


class Listener(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, propensity=None, sample_weight=None):
        self.propensity_, self.weight_ = propensity, sample_weight
        return self

    def predict(self, X):
        return np.where(np.asarray(X)[:, 0] > 1, 1, -1)


class Unweighted(Listener):
    def fit(self, X, y, propensity=None):
        return self


def own_row(estimator, X=X, **options):
    options = options if "prior" in options else {"propensity": E} | options
    return erm01.compare(X, S, methods="exact-stump", estimators={"own": estimator}, **options).iloc[-1]


def test_a_plain_classifier_is_corrected_and_cross_validated_on_the_same_folds():
    given = LogisticRegression()
    row = own_row(given, seed=3)
    folds = StratifiedKFold(5, shuffle=True, random_state=3)
    called = cross_val_predict(erm01.CorrectedPUClassifier(given), X, S, cv=folds, params={"propensity": E})
    assert row["heldout_risk"] == pytest.approx(erm01.sar_risk(called, S, propensity=E))
    assert row[["family", "status", "gap", "lower_bound", "chosen"]].isna().all() and not row["proved"]
    assert not hasattr(given, "coef_") and hasattr(row["classifier"].estimator, "coef_")
    assert row["rule"].startswith("CorrectedPUClassifier(")


@pytest.mark.parametrize(
    "risk",
    [
        {"propensity": E, "miss_cost": 3, "sample_weight": WEIGHT},
        {"prior": 0.4},
        {"prior": 0.4, "sampling": "case-control"},
    ],
)
@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.filterwarnings("error")
def test_a_plain_classifier_gets_the_whole_risk_once(risk, wrapped):
    given, per_row = KNeighborsClassifier(), {k: v for k, v in risk.items() if np.ndim(v)}
    row = own_row(erm01.CorrectedPUClassifier(given) if wrapped else given, folds=2, **risk)
    expected = erm01.CorrectedPUClassifier(given, **{k: v for k, v in risk.items() if k not in per_row})
    assert row["classifier"].predict(X).tolist() == expected.fit(X, S, **per_row).predict(X).tolist()


def test_boosting_is_not_handicapped():
    rows, fresh = draw(1000, propensity=0.3), draw(4000, propensity=0.3, seed=1)
    boosting = HistGradientBoostingClassifier(max_iter=10, max_depth=2)
    estimators = {"fair": boosting, "naive boosting": erm01.CorrectedPUClassifier(boosting, propensity=1)}
    test = {"X": fresh.X, "s": fresh.s, "truth": fresh.y}
    table = erm01.compare(
        rows.X, rows.s, propensity=0.3, methods="exact-stump", estimators=estimators, test=test
    )
    exact, fair, naive = table["true_error"]
    assert fair < exact + 0.02 and naive > 0.3


@pytest.mark.parametrize(
    "aware",
    [
        erm01.ElkanNotoClassifier(LogisticRegression(), cv=2),
        make_pipeline(StandardScaler(), erm01.ImpurityStumpClassifier()),
        TunedThresholdClassifierCV(LogisticRegression(), scoring=erm01.sar_scorer(prior=0.4), cv=2),
    ],
)
def test_what_is_made_for_pu_data_is_not_corrected_twice(aware):
    assert own_row(aware, prior=0.4, folds=2)["classifier"].corrected is None


@pytest.mark.parametrize("in_pipeline", [False, True])
def test_fit_gets_what_it_takes(in_pipeline):
    given = make_pipeline(StandardScaler(), Listener()) if in_pipeline else Listener()
    fitted = own_row(given, sample_weight=WEIGHT)["classifier"].estimator
    listener = fitted[-1] if in_pipeline else fitted
    assert (listener.propensity_.tolist(), listener.weight_.tolist()) == (E.tolist(), WEIGHT.tolist())


def test_a_prior_becomes_the_propensity_that_it_implies():
    listener = own_row(Listener(), prior=0.5)["classifier"].estimator
    assert listener.propensity_ == pytest.approx(2 * S.mean()) and listener.weight_ is None


@pytest.mark.parametrize(
    "risk", [{"miss_cost": 3, "sample_weight": WEIGHT}, {"prior": 0.4, "sampling": "case-control"}]
)
def test_erm01s_estimators_take_the_risk_of_the_comparison(risk):
    risk = risk if "prior" in risk else {"propensity": E} | risk
    own = erm01.ExactPUClassifier(family="stump")
    exact, row = erm01.compare(X, S, methods="exact-stump", estimators=own, **risk).to_dict("records")
    assert row["method"] == "ExactPUClassifier"
    assert all(row[name] == exact[name] for name in ("classifier", "heldout_risk", "chosen"))


def test_an_estimator_keeps_a_propensity_of_its_own():
    model = erm01.ImpurityStumpClassifier(propensity=1)
    assert own_row(model)["classifier"] == model.fit(X, S).classifier_


@pytest.mark.parametrize("routing", [False, True])
def test_a_search_scores_by_the_propensities(routing):
    search = GridSearchCV(erm01.SurrogatePUClassifier(), {"C": [0.001, 1]}, cv=2, error_score="raise")
    with sklearn.config_context(enable_metadata_routing=routing):
        assert own_row(search, folds=2)["classifier"].estimator.best_params_ == {"C": 1}


def test_the_members_of_an_ensemble_get_the_propensities():
    stump = erm01.ImpurityStumpClassifier()
    assert own_row(VotingClassifier([("only", stump)]))["heldout_risk"] == own_row(stump)["heldout_risk"]


def test_it_is_seeded_and_scores_raw_rows():
    raw = pd.DataFrame({"size": X[:, 0], "kind": np.where(X[:, 1] > 0, "a", "b")})
    first, again = (own_row(RandomForestClassifier(3), raw, encode=True, folds=2) for _ in range(2))
    assert first["heldout_risk"] == again["heldout_risk"]
    assert erm01.sar_risk(first["classifier"].predict(raw), S, propensity=E) == first["train_risk"]
    with pytest.raises(erm01.InputError, match="RandomForestClassifier cannot be saved as one rule"):
        erm01.save_model(first["classifier"], "unwritten.json")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"sample_weight": WEIGHT}, "'own' takes no sample_weight"), ({"max_features": 1}, "applied to 'own'")],
)
def test_what_does_not_reach_it_is_said(options, message):
    with pytest.warns(erm01.PUWarning, match=message):
        own_row(Unweighted(), **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimators": [LogisticRegression]}, "is not an estimator"),
        ({"estimators": "forest"}, "'forest' is not an estimator"),
        ({"estimators": [Listener(), Listener()]}, "two of one class"),
        ({"estimators": {"impurity-stump": Listener()}}, "one of erm01's methods"),
        ({"estimators": LinearRegression()}, "give a classifier"),
        ({"estimators": LogisticRegression(C=-1)}, "'LogisticRegression' could not be fitted"),
        ({"estimators": Listener(), "sampling": "case-control"}, "case-control sampling has none"),
        ({"methods": RandomForestClassifier()}, "give it in estimators"),
        ({"estimators": RandomForestClassifier(0)}, "'RandomForestClassifier' could not be fitted"),
    ],
)
def test_bad_estimators(options, message):
    with pytest.raises(erm01.InputError, match=message):
        erm01.compare(X, S, prior=0.4, family="stump", **options)
