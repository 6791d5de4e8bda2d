import numpy as np
import pytest
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_validate
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import erm01
from erm01 import ExactPUClassifier, InputError, PUWarning, sar_scorer
from pu_samples import draw

FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)


@pytest.fixture
def routing():
    with sklearn.config_context(enable_metadata_routing=True):
        yield


def scores_by_hand(X, s, e, family):
    scores = []
    for kept, held in FOLDS.split(X, s):
        scaler = StandardScaler().fit(X[kept])
        result = erm01.solve(scaler.transform(X[kept]), s[kept], propensity=e[kept], family=family, threads=1)
        called = result.classifier.predict(scaler.transform(X[held]))
        scores.append(1 - np.mean(s[held] / e[held] * (1 - 2 * called) + called))
    return scores


@pytest.mark.parametrize("scoring", [None, sar_scorer()], ids=["score", "scorer"])
def test_a_pipeline_in_a_grid_search_scores_as_folds_done_by_hand(routing, scoring):
    X, s, e, _ = draw()
    pipeline = Pipeline([("scale", StandardScaler()), ("pu", ExactPUClassifier(threads=1))])
    search = GridSearchCV(pipeline, {"pu__family": ["linear", "stump"]}, cv=FOLDS, scoring=scoring)
    results = search.fit(X, s, propensity=e).cv_results_
    for index, family in enumerate(["linear", "stump"]):
        found = [results[f"split{fold}_test_score"][index] for fold in range(3)]
        assert found == pytest.approx(scores_by_hand(X, s, e, family), abs=1e-12)


def test_cross_validate_in_worker_processes(routing):
    X, s, e, _ = draw()
    model = make_pipeline(StandardScaler(), ExactPUClassifier(family="stump"))
    scoring = {"sar": sar_scorer(), "fixed": sar_scorer(propensity=0.5)}
    found = cross_validate(model, X, s, cv=FOLDS, scoring=scoring, params={"propensity": e}, n_jobs=2)
    assert found["test_sar"] == pytest.approx(scores_by_hand(X, s, e, "stump"), abs=1e-12)
    assert found["test_fixed"] != pytest.approx(found["test_sar"])


@pytest.mark.parametrize("scoring", [None, sar_scorer()], ids=["score", "scorer"])
def test_propensities_that_do_not_arrive_raise(scoring):
    X, s, e, _ = draw()
    model = ExactPUClassifier(family="stump")
    with pytest.raises(InputError, match="enable_metadata_routing=True"):
        cross_validate(model, X, s, scoring=scoring, params={"propensity": e}, error_score="raise")


@pytest.mark.filterwarnings("ignore:.*taken to mark the labelled rows")
def test_the_scorer_takes_any_classifier_and_any_two_values():
    X, s, _, _ = draw(propensity=0.6)
    y, weight = np.where(s, "seen", "not seen"), 1 + np.arange(len(s)) % 2
    model = LogisticRegression().fit(X, y)
    for options in ({"propensity": 0.6}, {"prior": 0.4}, {"prior": 0.4, "sampling": "case-control"}):
        risk = erm01.sar_risk(model.predict(X) == "seen", s, sample_weight=weight, **options)
        assert sar_scorer(**options)(model, X, y, sample_weight=weight) == pytest.approx(1 - risk)


@pytest.mark.parametrize("routed", [False, True])
def test_weights_reach_the_scorer(routed):
    X, s, _, _ = draw(propensity=0.6)
    weight, model = 1 + np.arange(len(s)) % 4, ExactPUClassifier(propensity=0.6, family="stump")
    kept, held = next(FOLDS.split(X, s))
    expected = model.fit(X[kept], s[kept], sample_weight=weight[kept]).score(X[held], s[held], weight[held])
    with sklearn.config_context(enable_metadata_routing=routed):
        model = model.set_fit_request(sample_weight=True) if routed else model
        search = GridSearchCV(model, {}, cv=FOLDS, scoring={"sar": sar_scorer(propensity=0.6)}, refit=False)
        search.fit(X, s, sample_weight=weight)
    assert search.cv_results_["split0_test_sar"][0] == pytest.approx(expected)


def test_the_score_tracks_the_true_accuracy_not_the_labels():
    X, s, _, y = draw(20_000, shift=4, propensity=0.3)
    model = ExactPUClassifier(propensity=0.3, family="stump").fit(X[:2000], s[:2000])
    assert model.score(X, s) == pytest.approx(np.mean(model.predict(X) == y), abs=0.02)
    assert np.mean(model.predict(X) == s) < model.score(X, s) - 0.2


def test_a_held_out_fold_without_a_labelled_row():
    X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
    with pytest.warns(PUWarning, match="No held-out row is labelled"):
        assert ExactPUClassifier(propensity=1).fit(X, y).score([[0], [3]], [0, 0]) == 0.5
    with pytest.raises(InputError, match="A prior needs a labelled row"):
        ExactPUClassifier(prior=0.5).fit(X, y).score([[0], [3]], [0, 0])


def test_bad_input():
    model = ExactPUClassifier(propensity=1).fit([[0], [1]], [0, 1])
    with pytest.raises(InputError, match="y, row 0 holds -1"):
        model.score([[0], [1]], [-1, 1])
    with pytest.raises(InputError, match="y has 1 rows but X has 2"):
        model.score([[0], [1]], [1])
    for options in ({"propensity": 2}, {"propensity": [0.5, 0.5]}, {"propensity": 0.5, "prior": 0.5}):
        with pytest.raises(InputError, match="ropensit"):
            sar_scorer(**options)
