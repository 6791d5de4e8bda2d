import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from erm01 import ElkanNotoClassifier, InputError, PUWarning
from pu_samples import draw, with_labels


def test_it_divides_by_the_mean_over_held_out_labelled_rows():
    X, s, _, _ = draw(300, propensity=0.5)
    folds, inner = StratifiedKFold(4), KNeighborsClassifier(15)
    model = ElkanNotoClassifier(inner, cv=folds).fit(X, s)
    frequency = cross_val_predict(inner, X, s, cv=folds, method="predict_proba")[s == 1, 1].mean()
    ratio = inner.fit(X, s).predict_proba(X)[:, 1] / frequency
    assert model.label_frequency_ == pytest.approx(frequency)
    assert ratio.max() > 1
    assert model.predict_proba(X)[:, 1] == pytest.approx(np.minimum(ratio, 1))
    assert np.array_equal(model.predict(X), ratio > 0.5)


def test_a_pipeline_keeps_its_named_text_columns_and_gets_the_weights():
    table, s = pd.DataFrame({"kind": ["a", "b"] * 100}), np.array([0, 1, 0, 0] * 50)
    encoder = make_column_transformer((OneHotEncoder(), ["kind"]))
    model = ElkanNotoClassifier(make_pipeline(encoder, DecisionTreeClassifier()))
    assert model.fit(table, s).label_frequency_ == pytest.approx(1 / 2, abs=0.02)
    assert model.fit(table, s, sample_weight=1 + 2 * s).label_frequency_ == pytest.approx(3 / 4, abs=0.02)
    assert model.predict(table[:2]).tolist() == [0, 1]


@pytest.mark.parametrize("level", [-1, 0.1, 0.25, 0.4, 2])
def test_the_default_model_is_cut_by_a_hyperplane(level):
    X, s, _, _ = draw(propensity=0.5)
    inner, rows = ElkanNotoClassifier().fit(X, s).estimator_, draw(2000, seed=1).X
    assert np.array_equal(inner.rule_above(level).predict(rows), inner.predict_proba(rows)[:, 1] > level)


def test_a_single_labelled_row_warns():
    X, s = with_labels(1)
    with pytest.warns(PUWarning, match="No labelled row could be held out"):
        model = ElkanNotoClassifier().fit(X, s)
    assert np.isfinite(model.predict_proba(X)).all()


def test_a_label_frequency_of_0_is_raised_to_the_labelled_share():
    X, s = np.arange(10.0)[:, None], [1, 0, 0, 0, 0, 0, 0, 0, 0, 1]
    with pytest.warns(PUWarning, match="below the labelled share"):
        assert ElkanNotoClassifier(KNeighborsClassifier(1)).fit(X, s).label_frequency_ == 0.2


def test_an_unsuitable_estimator():
    X, s, _, _ = draw()
    with pytest.raises(InputError, match="no predict_proba"):
        ElkanNotoClassifier(LinearSVC()).fit(X, s)
    with pytest.raises(InputError, match="takes no sample_weight"):
        ElkanNotoClassifier(KNeighborsClassifier()).fit(X, s, sample_weight=np.ones(len(s)))
