import numpy as np
import pytest
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV

import erm01
from pu_samples import draw

X, S, E, Y = draw(600, propensity=0.3)


@pytest.mark.parametrize(
    ("labelled", "other", "pos_label"), [(1, 0, None), ("positive", "unlabelled", None), ("a", "b", "a")]
)
def test_the_tuned_threshold_has_the_least_risk(labelled, other, pos_label):
    labels = np.where(S, labelled, other)
    model = LogisticRegression().fit(X, labels)
    scorer = erm01.sar_scorer(propensity=0.3, miss_cost=2, pos_label=pos_label)
    tuned = TunedThresholdClassifierCV(model, scoring=scorer, cv="prefit", refit=False).fit(X, labels)
    called = tuned.predict(X) == labelled
    assert tuned.best_score_ == pytest.approx(1 - erm01.sar_risk(called, S, propensity=0.3, miss_cost=2))
    assert np.mean(called == Y) > 0.8 > np.mean((model.predict(X) == labelled) == Y)


def test_per_row_propensities_are_routed_to_it():
    def tuned(scorer, **rows):
        return TunedThresholdClassifierCV(LogisticRegression(), scoring=scorer, cv=2).fit(X, S, **rows)

    with sklearn.config_context(enable_metadata_routing=True):
        routed = tuned(erm01.sar_scorer(), propensity=E)
    assert routed.best_threshold_ == tuned(erm01.sar_scorer(propensity=0.3)).best_threshold_
    with pytest.raises(erm01.InputError, match="No propensities reached"):
        tuned(erm01.sar_scorer())


def test_a_tuned_estimator_keeps_its_labelled_class():
    model = erm01.SurrogatePUClassifier(propensity=0.3, C=1, pos_label=0)
    tuned = TunedThresholdClassifierCV(model, scoring=erm01.sar_scorer(propensity=0.3, pos_label=0), cv=2)
    called = tuned.fit(X, 1 - S).predict(X) == 0
    assert erm01.sar_scorer(propensity=0.3)(tuned, X, 1 - S) == pytest.approx(
        1 - erm01.sar_risk(called, S, propensity=0.3)
    )
