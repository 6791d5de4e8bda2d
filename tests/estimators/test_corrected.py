import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.ensemble import AdaBoostClassifier, VotingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import erm01
from erm01 import CorrectedPUClassifier
from pu_samples import draw

X, S, E, Y = draw(1000, propensity=0.3)
FRESH = draw(4000, seed=1)  # on which the best rule errs on about 10%
SCALED = make_pipeline(StandardScaler(), LogisticRegression())


class Listener(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_weight=None):
        self.weight_ = sample_weight
        return self

    def predict(self, X):
        return (X[:, 0] > 1).astype(int)


def error(model):
    return np.mean(model.predict(FRESH.X) != FRESH.y)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    "estimator",
    [
        LinearSVC(),
        AdaBoostClassifier(n_estimators=5),
        KNeighborsClassifier(40),
        SCALED,
        make_pipeline(StandardScaler(), KNeighborsClassifier(40)),
        GridSearchCV(SCALED, {"logisticregression__C": [1e-6, 1]}, cv=2),
        GridSearchCV(SCALED, {"logisticregression": [KNeighborsClassifier(40)]}, cv=2),
        FixedThresholdClassifier(LogisticRegression()),
        VotingClassifier([("near", KNeighborsClassifier(40)), ("scaled", SCALED)], voting="soft"),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
@pytest.mark.filterwarnings("error")
def test_any_classifier_learns_the_true_classes(estimator, routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        assert error(CorrectedPUClassifier(estimator, propensity=0.3, cv=3).fit(X, S)) < 0.15


def test_it_takes_every_kind_of_knowledge():
    rows, drawn_apart = draw(1000), np.vstack([FRESH.X[FRESH.y == 1][:100], X])
    models = [
        CorrectedPUClassifier(GaussianNB()).fit(rows.X, rows.s, np.where(rows.s, rows.e, np.nan)),
        CorrectedPUClassifier(GaussianNB(), prior=0.4).fit(X, S),
        CorrectedPUClassifier(GaussianNB(), propensity="sar-em", propensity_features=[]).fit(X, S),
        CorrectedPUClassifier(GaussianNB(), prior=0.4, sampling="case-control").fit(
            drawn_apart, np.arange(1100) < 100
        ),
    ]
    assert max(map(error, models)) < 0.15
    assert models[2].score(X, S) > 0.8


def test_the_weighted_error_is_the_risk_up_to_a_constant():
    weight = 1 + np.arange(len(S)) % 3
    model = CorrectedPUClassifier(Listener(), miss_cost=3).fit(X, S, E, weight)
    cost = weight * np.where(S, 4 / 0.3 - 1, 1)
    assert model.estimator_.weight_ == pytest.approx(cost * weight.sum() / cost.sum())
    assert model.threshold_ is None and model.predict(X).tolist() == (X[:, 0] > 1).tolist()


def test_on_full_labels_it_is_the_estimator_itself():
    model = CorrectedPUClassifier(LogisticRegression(), propensity=1).fit(X, Y)
    assert model.predict(FRESH.X).tolist() == LogisticRegression().fit(X, Y).predict(FRESH.X).tolist()


def test_without_folds_the_weights_alone_correct_it():
    model = CorrectedPUClassifier(LogisticRegression(), propensity=0.3, cv=None).fit(X, S)
    assert model.threshold_ is None and error(model) < 0.2


def test_propensities_are_routed_to_it():
    with sklearn.config_context(enable_metadata_routing=True):
        found = cross_validate(CorrectedPUClassifier(SCALED, cv=2), X, S, cv=2, params={"propensity": E})
    assert found["test_score"].mean() > 0.8


@pytest.mark.parametrize("encode", [False, True])
def test_it_reads_raw_rows_and_words_and_pickles(encode):
    raw, words = pd.DataFrame({"size": np.where(X[:, 0] > 1, "large", "small")}), np.where(S, "P", "U")
    own = make_pipeline(make_column_transformer((OneHotEncoder(), ["size"])), LogisticRegression())
    model = CorrectedPUClassifier(GaussianNB() if encode else own, propensity=0.3, encode=encode, cv=2)
    loaded = pickle.loads(pickle.dumps(model.fit(raw, words)))
    assert loaded.predict(raw).tolist() == np.where(X[:, 0] > 1, "P", "U").tolist()
    with pytest.raises(erm01.InputError, match="use pickle"):
        erm01.save_model(model, "unwritten.json")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (CorrectedPUClassifier(LinearSVC()), "budget=0.05 .* propensity="),
        (CorrectedPUClassifier(LinearRegression(), prior=0.4), "give a classifier"),
        (CorrectedPUClassifier(LinearSVC, prior=0.4), "give a classifier"),
        (CorrectedPUClassifier(LinearSVC(), prior=0.4, cv=1), "cv"),
    ],
)
def test_bad_input(model, message):
    with pytest.raises(erm01.InputError, match=message):
        model.fit(X, S)
