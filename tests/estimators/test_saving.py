import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import erm01
from pu_samples import draw

X, S, _, _ = draw()
STUMP = erm01.ExactPUClassifier(propensity=0.6, family="stump")


@pytest.mark.parametrize("encode", [False, True])
@pytest.mark.parametrize(
    "estimator",
    [
        STUMP,
        erm01.SurrogatePUClassifier(propensity=0.6, C=1),
        erm01.ImpurityStumpClassifier(propensity=0.6),
        erm01.ElkanNotoClassifier(miss_cost=2),
    ],
)
def test_a_saved_estimator_calls_the_same_rows_positive(tmp_path, estimator, encode):
    rows = pd.DataFrame({"size": X[:, 0], "age": np.where(X[:, 1] > 0, "old", "new") if encode else X[:, 1]})
    fitted = clone(estimator).set_params(encode=encode).fit(rows, np.where(S, "positive", "unlabelled"))
    erm01.save_model(fitted, tmp_path / "m.json")
    loaded = erm01.load_model(tmp_path / "m.json").predict(rows[["age", "size"]])
    assert 0 < loaded.mean() < 1 and loaded.tolist() == (fitted.predict(rows) == "positive").tolist()


def test_a_search_saves_its_best(tmp_path):
    search = GridSearchCV(STUMP, {"family": ["stump"]}, cv=2).fit(X, S)
    erm01.save_model(search, tmp_path / "m.json")
    assert erm01.load_model(tmp_path / "m.json") == search.best_estimator_.classifier_


def test_what_is_not_one_fitted_rule_is_refused(tmp_path):
    for model, message in (
        (STUMP, "not fitted"),
        (make_pipeline(StandardScaler(), clone(STUMP)).fit(X, S), "Pipeline cannot be saved"),
        (erm01.ElkanNotoClassifier(LogisticRegression()).fit(X, S), "default estimator"),
    ):
        with pytest.raises(erm01.InputError, match=message):
            erm01.save_model(model, tmp_path / "m.json")
    assert not (tmp_path / "m.json").exists()
