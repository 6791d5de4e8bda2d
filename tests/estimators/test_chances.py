import numpy as np
import pytest
from scipy.special import expit

from erm01 import SurrogatePUClassifier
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
