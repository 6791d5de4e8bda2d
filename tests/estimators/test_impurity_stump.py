import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from erm01 import ImpurityStumpClassifier
from pu_samples import draw


@pytest.mark.parametrize("seed", range(8))
def test_at_propensity_1_it_is_scikit_learns_tree_of_depth_1(seed):
    X, _, _, y = draw(columns=3, shift=seed / 3, seed=seed)
    weight = np.random.default_rng(seed).uniform(0.5, 2, len(y))
    ours = ImpurityStumpClassifier(propensity=1).fit(X, y, sample_weight=weight)
    theirs = DecisionTreeClassifier(max_depth=1, random_state=0).fit(X, y, sample_weight=weight)
    assert np.array_equal(ours.predict(X), theirs.predict(X))


def test_a_labelled_row_stands_for_several_positives():
    X, s = np.arange(12.0)[:, None], [0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0]
    assert str(ImpurityStumpClassifier(propensity=1 / 3).fit(X, s).classifier_) == "positive if x0 > 5.5"
    assert str(ImpurityStumpClassifier(propensity=1).fit(X, s).classifier_) == "always negative"


def test_constant_columns_give_a_constant():
    model = ImpurityStumpClassifier(propensity=0.5).fit(np.ones((3, 2)), [0, 0, 1])
    assert str(model.classifier_) == "always positive"
