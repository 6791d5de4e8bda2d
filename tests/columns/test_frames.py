"""Data frames, masked arrays and labels in words are read as their owners mean them."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline

import erm01
from erm01 import InputError, PUWarning

pytestmark = pytest.mark.filterwarnings("error::erm01.PUWarning")

COLUMNS = {"dose": [5.0, 1.0, 6.0, 2.0, 7.0, 3.0], "fed": [True, True, False, False, True, True]}
FRAME, S = pd.DataFrame(COLUMNS), pd.Series([1, 0, 1, 0, 1, 0])
STUMP = {"propensity": 1, "family": "stump"}


def estimators(**options):
    return [
        erm01.ExactPUClassifier(**STUMP, **options),
        erm01.SurrogatePUClassifier(propensity=1, C=100, **options),
        erm01.ImpurityStumpClassifier(propensity=1, **options),
        erm01.ElkanNotoClassifier(LogisticRegression(C=100), cv=2, **options),
    ]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_any_frame_keeps_its_names(make):
    frame, s = make(COLUMNS), make({"s": S.tolist()})["s"]
    classifier = erm01.solve(frame, s, **STUMP).classifier
    assert classifier.rule(frame) == "positive if dose > 4"
    assert (
        classifier.predict(make({"id": list("abcdef")} | dict(reversed(COLUMNS.items())))).tolist()
        == S.tolist()
    )
    for model in estimators():
        assert model.fit(frame, s).predict(frame).tolist() == S.tolist()
        assert model.feature_names_in_.tolist() == ["dose", "fed"]
    with pytest.raises(InputError, match="row 1, column 'fed' is missing"):
        erm01.solve(make(COLUMNS | {"fed": [True, None] * 3}), s, **STUMP)


def test_a_name_that_is_a_number_does_not_read_as_one():
    frame = FRAME.set_axis([0, 1], axis=1)
    assert erm01.solve(frame, S, **STUMP).classifier.rule(frame) == "positive if column 0 > 4"


@pytest.mark.parametrize(
    "call",
    [
        lambda X, s, other: erm01.solve(X, other, **STUMP),
        lambda X, s, other: erm01.solve(X, s, propensity=other / 2 + 0.5),
        lambda X, s, other: erm01.solve(X.to_numpy(), s, sample_weight=other + 1, **STUMP),
        lambda X, s, other: erm01.sar_risk(other, s, propensity=1),
        lambda X, s, other: erm01.compare(X, s, truth=other, folds=2, **STUMP),
        lambda X, s, other: erm01.compare(X, s, test={"X": X, "s": other}, **STUMP),
        lambda X, s, other: estimators()[0].fit(X, other),
        lambda X, s, other: estimators()[3].fit(X, other),
        lambda X, s, other: estimators()[0].fit(X, s).score(X, other),
    ],
)
def test_one_index_in_two_orders_is_refused(call):
    with pytest.raises(InputError, match="same index in different orders"):
        call(FRAME, S, S[::-1])


def test_unrelated_indexes_are_paired_by_position():
    assert erm01.solve(FRAME.set_axis(range(3, 9)), S, **STUMP).risk == 0


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (pd.Categorical([11, 42, 90] * 2), "unordered categories"),
        ([3, 4, 5, 6, 7, -500, -500], "repeats -500"),
    ],
)
def test_codes_that_are_used_as_measurements_are_told(column, message):
    for fit in (lambda X, s: erm01.solve(X, s, **STUMP), estimators()[0].fit):
        with pytest.warns(PUWarning, match=message):
            fit(pd.DataFrame({"cover": column}), np.arange(len(column)) % 2)


def test_ordered_codes_are_measurements():
    frame = pd.DataFrame({"grade": pd.Categorical([3, 1, 3, 2, 3, 1], ordered=True)})
    for encode in (False, True):
        assert str(erm01.solve(frame, S, encode=encode, **STUMP).classifier) == "positive if grade > 2.5"


def test_a_masked_cell_is_a_gap():
    X, masked = FRAME[["dose"]].to_numpy(), np.ma.array(np.ones(6), mask=np.arange(6) == 2)
    for changes, message in (
        ({"X": np.ma.masked_equal(X, 6)}, "X, row 2, column 0 is missing"),
        ({"s": np.ma.array(S, mask=masked.mask)}, "s, row 2"),
        ({"propensity": masked}, "propensity, row 2 is missing"),
        ({"sample_weight": masked}, "sample_weight, row 2"),
    ):
        with pytest.raises(InputError, match=message):
            erm01.solve(**{"X": X, "s": S, **STUMP} | changes)
    with pytest.raises(ValueError, match="NaN"):
        estimators()[0].fit(np.ma.masked_equal(X, 6), S)
    assert (
        erm01.solve(np.ma.masked_equal(X, 6), S, encode=True, **STUMP).classifier.encoding.codes[0].fill == 3
    )


@pytest.mark.parametrize(
    ("labelled", "other", "pos_label"),
    [
        ("positive", "unlabelled", None),
        ("P", "U", None),
        ("Labeled", "Unlabeled", None),
        ("presence", "background", None),
        ("newt", "site", "newt"),
        (0, 1, 0),
    ],
)
def test_labels_in_words_are_read_the_right_way_round(labelled, other, pos_label):
    y = np.where(S, labelled, other)
    result = erm01.solve(FRAME, y, pos_label=pos_label, **STUMP)
    assert result.classifier.predict(FRAME).tolist() == S.tolist()
    assert erm01.sar_risk(y, y, propensity=0.5, pos_label=pos_label) == -0.5
    assert erm01.compare(FRAME, y, truth=y, folds=2, pos_label=pos_label, **STUMP)["true_error"][0] == 0
    for model in estimators(pos_label=pos_label):
        assert (model.fit(FRAME, y).pos_label_, model.predict(FRAME).tolist()) == (labelled, y.tolist())
        assert get_scorer("roc_auc")(model, FRAME, y) == 1
    uneven = np.where([1, 0, 0, 0, 1, 0], labelled, other)
    model = erm01.ExactPUClassifier(propensity=0.6, family="stump", pos_label=pos_label).fit(FRAME, uneven)
    score = 1 - erm01.solve(FRAME, uneven == labelled, propensity=0.6, family="stump").risk
    assert model.score(FRAME, uneven) == pytest.approx(score)
    assert erm01.sar_scorer(propensity=0.6)(make_pipeline(model), FRAME, uneven) == pytest.approx(score)
    second = FRAME.to_numpy(float) @ model.coef_[0] + model.intercept_[0] > 0
    assert model.classes_[second.astype(int)].tolist() == model.predict(FRAME).tolist()


@pytest.mark.parametrize(
    ("values", "taken"), [(("newt", "site"), "site"), ((1, 2), 2), (("case", "u"), "case")]
)
def test_a_choice_that_is_not_plain_is_told(values, taken):
    with pytest.warns(PUWarning, match=f"{taken!r} is taken to mark the labelled rows.*pos_label="):
        assert estimators()[0].fit(FRAME, list(values) * 3).pos_label_ == taken


def test_a_label_that_no_row_has_is_refused():
    with pytest.raises(InputError, match="pos_label is 'ill'"):
        estimators(pos_label="ill")[0].fit(FRAME, S)
    with pytest.raises(InputError, match="pos_label is 'ill', but s holds only '1', '0'"):
        erm01.solve(FRAME, S, pos_label="ill", **STUMP)
    with pytest.raises(InputError, match=r"s, row 0 holds 'newt'.*pos_label="):
        erm01.solve(FRAME, ["newt", "site"] * 3, **STUMP)
