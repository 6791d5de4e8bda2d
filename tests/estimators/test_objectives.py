"""Budgets, recall floors and F1 in the estimators, the scorer and `compare`."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.tree import DecisionTreeClassifier

import erm01
from awkward import overlapping

X, Y = overlapping(240, 2, distance=2)
S = Y & (np.arange(240) % 3 == 0)
MODELS = {
    "exact": lambda **options: erm01.ExactPUClassifier(family="stump", **options),
    "consensus": erm01.ConsensusPUClassifier,
    "surrogate": lambda **options: erm01.SurrogatePUClassifier(C=1, **options),
    "elkan-noto": lambda prior=None, **options: erm01.ElkanNotoClassifier(**options),
    "impurity": erm01.ImpurityStumpClassifier,
    "corrected": lambda **options: erm01.CorrectedPUClassifier(LogisticRegression(), cv=None, **options),
}


@pytest.mark.parametrize("name", MODELS)
def test_each_keeps_to_its_limit_and_scores_by_its_objective(name):
    model = MODELS[name](budget=0.2).fit(X, S)
    called = model.predict(X)
    assert 0.1 < called.mean() <= 0.2 and model.score(X, S) == pytest.approx(called[S].mean())
    model = MODELS[name](min_recall=0.8).fit(X, S)
    called = model.predict(X)
    assert (
        called[S].mean() >= 0.8
        and model.score(X, S) == pytest.approx(1 - called.mean())
        and called.mean() < 0.7
    )
    model = MODELS[name](objective="f1", prior=0.5).fit(X, S)
    known = {"propensity": model.label_frequency_} if name == "elkan-noto" else {"prior": 0.5}
    f1 = erm01.evaluate(model, X, S, **known).loc["f1", "estimate"]
    assert model.score(X, S) == pytest.approx(f1) and f1 > 0.7


@pytest.mark.parametrize("share", [0.1, 0.2, 0.3, 0.4])
def test_coarse_scores_keep_to_the_limit_too(share):
    tree = DecisionTreeClassifier(max_depth=2, random_state=0)
    assert erm01.CorrectedPUClassifier(tree, budget=share).fit(X, S).predict(X).mean() <= share
    assert erm01.CorrectedPUClassifier(tree, min_recall=1 - share).fit(X, S).predict(X)[S].mean() >= 1 - share


def test_a_search_scores_by_recall_with_no_propensity():
    grid = {"C": [0.1, 1]}
    own = GridSearchCV(erm01.SurrogatePUClassifier(budget=0.2), grid, cv=2).fit(X, S)
    scored = GridSearchCV(own.estimator, grid, cv=2, scoring=erm01.sar_scorer(budget=0.2)).fit(X, S)
    assert own.best_score_ >= scored.best_score_ > 0.25


class Cut:
    classes_ = np.array([False, True])

    def __init__(self, called):
        self.called = called

    def predict(self, X):
        return np.arange(len(X)) < self.called


@pytest.mark.parametrize(
    ("limit", "scores"),
    [({"budget": 0.1}, [0.25, 0.5, 0.5, 0.1]), ({"min_recall": 0.75}, [0.95 / 3, 0.45, 0.8, 0])],
)
def test_the_scorer_gives_nothing_for_breaking_the_limit(limit, scores):
    rows, s = np.zeros((100, 1)), np.arange(100) < 20
    scorer = erm01.sar_scorer(**limit)
    assert [scorer(Cut(called), rows, s) for called in (5, 10, 20, 100)] == pytest.approx(scores)


@pytest.mark.parametrize("options", [{"budget": 0.2}, {"min_recall": 0.7, "sampling": "case-control"}])
@pytest.mark.usefixtures("few_penalties")
def test_compare_holds_every_method_to_the_same_limit(options):
    methods = "logistic", "naive", "consensus", "impurity-stump", "greedy-tree", "rounded-logistic"
    own = {"plain": LogisticRegression(), "aware": erm01.ElkanNotoClassifier()}
    table = erm01.compare(X, S, methods=methods, estimators=own, bins=4, folds=2, **options).set_index(
        "method"
    )
    for method, classifier in table["classifier"].items():
        called = classifier.predict(X)
        assert called.mean() <= options.get("budget", 1) and called[S].mean() >= options.get(
            "min_recall", 0
        ), method
    assert (table["gap"].dropna() >= 0).all() and table["heldout_precision"].isna().all()
    held = table["heldout_positive_share" if "budget" in options else "heldout_recall"]
    assert held["plain"] == pytest.approx(options.get("budget", 0.7), abs=0.1)
    assert (table["difference_low"] <= table["difference"]).all() and (table["heldout_se"] > 0).all()


def test_a_tuned_threshold_keeps_to_the_limit():
    def called(**limit):
        tuned = TunedThresholdClassifierCV(LogisticRegression(), scoring=erm01.sar_scorer(**limit), cv=3)
        return tuned.fit(X, Y).predict(X)

    assert 0.03 < called(budget=0.1).mean() <= 0.1  # far more rows than that are all positive
    assert 0.5 <= called(min_recall=0.5)[Y].mean() < 0.7
