import numpy as np
import pytest
from scipy.special import expit
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV

from erm01 import (
    ConsensusPUClassifier,
    ExactPUClassifier,
    ImpurityStumpClassifier,
    SurrogatePUClassifier,
    sar_scorer,
)
from pu_samples import draw


@pytest.mark.parametrize("miss_cost", [1, 4])
def test_the_logistic_surrogate_finds_the_chance_of_being_positive(miss_cost):
    X, s, _, _ = draw(20_000, shift=1, propensity=0.5)
    words = np.where(s, "positive", "unlabelled")
    model = SurrogatePUClassifier(propensity=0.5, C=1, miss_cost=miss_cost).fit(X, words)
    positive, negative = model.predict_proba(X).T
    assert np.abs(positive - expit(X[:, 0] - 0.5 + np.log(0.4 / 0.6))).mean() < 0.02
    assert np.allclose(positive + negative, 1)
    assert np.array_equal(model.predict(X) == "positive", positive > 1 / (1 + miss_cost))


@pytest.mark.filterwarnings("ignore::erm01.PUWarning")
def test_where_the_positives_outweigh_all_rows_each_is_certain():
    X, s, _, _ = draw()
    assert SurrogatePUClassifier(propensity=0.1, C=1).fit(X, s).predict_proba(X[:1]).tolist() == [[0, 1]]


def test_other_losses_give_no_chances():
    assert not hasattr(SurrogatePUClassifier(loss="hinge"), "predict_proba")


@pytest.mark.parametrize("kind", [ExactPUClassifier, ConsensusPUClassifier, ImpurityStumpClassifier])
@pytest.mark.parametrize("miss_cost", [1, 3])
def test_a_rules_chances_follow_the_classes_and_agree_with_predict(kind, miss_cost):
    X, s, e, _ = draw()
    model = kind(miss_cost=miss_cost).fit(X, np.where(s, "positive", "unlabelled"), propensity=e)
    positive, negative = model.predict_proba(X).T
    assert np.array_equal(positive, model.classifier_.chance(X)) and np.allclose(positive + negative, 1)
    assert np.array_equal(model.predict(X) == "positive", positive > 1 / (1 + miss_cost))


def test_a_threshold_is_tuned_on_the_chances_or_else_on_the_scores():
    X, s, _, y = draw(300, propensity=0.5)
    for options, has_chances in (({"propensity": 0.5}, True), ({"budget": 0.4}, False)):
        model = ExactPUClassifier(max_features=1, **options)
        tuned = TunedThresholdClassifierCV(model, scoring=sar_scorer(propensity=0.5), cv=2).fit(X, s)
        assert hasattr(model, "predict_proba") == hasattr(tuned, "predict_proba") == has_chances
        assert np.mean(tuned.predict(X) == y) > 0.85


def test_an_estimator_that_was_fitted_without_chances_keeps_its_thresholds_on_the_score():
    X, s, _, _ = draw(propensity=0.5)
    model = ExactPUClassifier(propensity=0.5, family="stump").fit(X, s)
    del vars(model.classifier_)["_chances"]  # as in a pickle of 0.1.0
    fixed = FixedThresholdClassifier(model, threshold=0.0)
    assert np.array_equal(fixed.predict(X), model.predict(X))
    with pytest.raises(AttributeError) as raised:
        model.predict_proba(X)
    assert "Fit it again" in str(raised.value.__cause__)
