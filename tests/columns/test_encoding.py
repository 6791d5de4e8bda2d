import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.model_selection import cross_val_score

import erm01
from erm01 import InputError, PUWarning
from erm01.problem.checked import Problem
from erm01.problem.options import RiskOptions
from manual import ROOT

pytestmark = pytest.mark.filterwarnings("error::erm01.PUWarning")

PUMPS = ROOT / "instances/raw/pumps.csv"
TABLE = pd.read_csv(PUMPS)[:200]
X, S = TABLE.drop(columns=["s", "propensity", "y"]), TABLE["y"]
COLUMNS = {"job": ["fixed", "partime", None, "fixed", "partime"], "income": [10.0, None, 20.0, 90.0, 30.0]}
STUMP = {"propensity": 1, "family": "stump", "encode": True}


def problem(X, weight=None):
    return Problem.checked(X, np.zeros(len(X)), RiskOptions(propensity=1, sample_weight=weight), encode=True)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pd.DataFrame(COLUMNS).astype({"job": "category", "income": object}),
        pd.DataFrame(COLUMNS | {"income": ["$10", "?", "$20", "$90", "$30"]}),
        pl.DataFrame(COLUMNS),
        pl.DataFrame(COLUMNS).cast({"job": pl.Categorical}),
        pa.table(COLUMNS),
    ],
)
def test_text_becomes_one_hot_and_a_gap_the_median_with_a_flag(frame):
    encoded = problem(frame)
    assert encoded.names == (
        "job is fixed",
        "job is partime",
        "job is missing",
        "income",
        "income is missing",
    )
    assert encoded.X.T.tolist() == [
        [1, 0, 0, 1, 0],
        [0, 1, 0, 0, 1],
        [0, 0, 1, 0, 0],
        [10, 25, 20, 90, 30],
        [0, 1, 0, 0, 0],
    ]


@pytest.mark.parametrize("family", ["stump", "linear"])
@pytest.mark.parametrize(
    ("s", "rule"),
    [
        ([0, 1, 0, 0, 1], "job is partime"),
        ([1, 0, 1, 1, 0], "job is not partime"),
        ([0, 1, 0, 0, 0], "income is missing"),
        ([0, 0, 0, 1, 0], "income > 60; a missing income counts as 25"),
    ],
)
def test_a_rule_reads_as_words(family, s, rule):
    frame = pd.DataFrame(COLUMNS)
    classifier = erm01.solve(frame, s, propensity=1, family=family, max_features=1, encode=True).classifier
    assert classifier.rule(frame) == f"positive if {rule}"


@pytest.mark.parametrize(
    ("cells", "features"),
    [
        (["EU", "NA", "APAC"], ["APAC", "EU", "NA"]),
        (["none", "NA", "high"], ["high", "none", "missing"]),
        (["+", "-", "+"], ["+", "-"]),
        (["missing", None, "found"], ["found", '"missing"', "missing"]),
        (["Yes", "no", "NA"], ["yes", "missing"]),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["010", "020", "010"], ["010", "020"]),
        (pd.Categorical([11, 42, 90]), ["11", "42", "90"]),
    ],
)
def test_what_counts_as_a_category(cells, features):
    assert problem(pd.DataFrame({"c": cells})).names == tuple(f"c is {feature}" for feature in features)


def test_spellings_of_one_word_are_one_category():
    with pytest.warns(PUWarning, match="both 'WATER' and 'water', which count as one"):
        encoded = problem(pd.DataFrame({"c": ["WATER", "water", "water.", "oil", "water"]}))
    assert (encoded.names, encoded.X.sum(axis=0).tolist()) == (("c is oil", "c is water"), [1, 4])


def test_rare_categories_are_pooled_and_unseen_ones_join_them():
    towns = [f"t{number}" for number in range(30) for _ in range(1 + (number < 25) + (number < 20))]
    with pytest.warns(PUWarning, match="30 different values. The 20 commonest"):
        result = erm01.solve(pd.DataFrame({"town": towns}), np.arange(len(towns)) >= 60, **STUMP)
    assert (result.classifier.n_features, result.classifier.rule()) == (21, "positive if town is rare")
    with pytest.warns(PUWarning, match="'new', a category that the model has not seen.* 1 of 3 rows"):
        assert result.classifier.predict(pd.DataFrame({"town": ["t3", "t27", "new"]})).tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([*map(str, range(11)), "1O"], "row 11, column 'c' holds '1O', not a number, among numbers"),
        (["1,250", "3"], "row 0, column 'c' holds '1,250', which is 1250 or 1.25"),
        ([1, np.inf], "row 1, column 'c' holds 'inf', which is infinite"),
    ],
)
def test_what_is_neither_numbers_nor_categories_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        problem(pd.DataFrame({"c": cells}))


def test_a_weight_counts_as_that_many_rows():
    weight = np.random.default_rng(0).integers(0, 3, len(X)) * (X["fluid"] != "oil").to_numpy()
    assert problem(X, weight).encoding == problem(X.loc[X.index.repeat(weight)]).encoding


def test_a_fold_learns_from_its_own_rows():
    part, held = problem(pd.DataFrame(COLUMNS)).fold(np.array([0, 2, 3]), np.array([1]))
    assert part.names == ("job is fixed", "job is missing", "income")
    assert held.tolist() == [[0, 0, 20]]


@pytest.mark.parametrize(
    "rows", [[[1.0, "a"], [None, "b"], [5.0, "b"]], np.array([[1, 0], [np.nan, 1], [5, 1]])]
)
def test_rows_without_names_are_encoded_too(rows):
    assert erm01.solve(rows, [0, 1, 0], **STUMP).classifier.predict(rows).tolist() == [0, 1, 0]


def test_a_model_scores_raw_rows_after_saving_and_pickling(tmp_path):
    result = erm01.solve(X, S, propensity=1, max_features=2, encode=True)
    erm01.save_model(result, tmp_path / "model.json")
    new = X.assign(age=np.nan, site="moon", serviced="maybe", more=1)[X.columns[::-1]]
    for model in erm01.load_model(tmp_path / "model.json"), pickle.loads(pickle.dumps(result.classifier)):
        assert model == result.classifier
        assert np.mean(model.predict(X) != S) == pytest.approx(result.risk)
        with pytest.warns(PUWarning, match="a category that the model has not seen"):
            assert model.predict(pl.from_pandas(new)).tolist() == model.predict(X).tolist()
        assert model.predict(problem(X).X).tolist() == model.predict(X).tolist()


@pytest.mark.parametrize(
    "change", [{"fill": "3"}, {"kind": "dates"}, {"name": "other"}, {"flagged": True}, {"more": 1}]
)
def test_a_damaged_encoding_is_refused(tmp_path, change):
    erm01.save_model(erm01.solve(X, S, **STUMP), path := tmp_path / "model.json")
    document = json.loads(path.read_text())
    document["encoding"]["columns"][0] |= change
    path.write_text(json.dumps(document))
    with pytest.raises(InputError, match=r"damaged.*encoding"):
        erm01.load_model(path)


def test_a_file_and_its_data_frame_give_one_model():
    instance, table = erm01.read_instance(PUMPS, encode=True), pd.read_csv(PUMPS)
    from_file = erm01.solve(instance.named_X, instance.s, propensity=1, family="stump").classifier
    assert from_file == erm01.solve(table[X.columns], table["s"], **STUMP).classifier


@pytest.mark.parametrize(
    "model",
    [
        erm01.ExactPUClassifier(**STUMP),
        erm01.SurrogatePUClassifier(propensity=1, C=1, encode=True),
        erm01.ImpurityStumpClassifier(propensity=1, encode=True),
        erm01.ElkanNotoClassifier(cv=2, encode=True),
    ],
)
def test_every_estimator_encodes(model):
    predictions = model.fit(X, S).predict(X)
    assert model.feature_names_in_.tolist() == list(X)
    assert cross_val_score(model, X, S, cv=2, error_score="raise").min() > 0.7
    encoded = problem(X).X
    assert model.set_params(encode=False).fit(encoded, S).predict(encoded).tolist() == predictions.tolist()
    with pytest.raises(InputError, match=r"'vibration', 'fluid', 'site'\. encode=True"):
        model.fit(X, S)


def test_a_penalty_is_chosen_on_folds_that_lack_a_category():
    rare = X.assign(site=["moon", *X["site"][1:]])
    model = erm01.SurrogatePUClassifier(propensity=1, loss="squared", cv=2, encode=True).fit(rare, S)
    assert "site is moon" in model.classifier_.feature_names and model.score(rare, S) > 0.8


def test_the_studies_and_export_encode(tmp_path):
    options = {"methods": "impurity-stump", "truth": S, **STUMP}
    folded = erm01.compare(X, S, folds=2, **options)
    tested = erm01.compare(X, S, test={"X": X[::-1], "s": S[::-1]}, **options)
    assert tested["heldout_risk"].tolist() == pytest.approx(folded["train_risk"].tolist())
    assert erm01.plot_comparison(folded, X, S).axes
    swept = erm01.sensitivity(X, S, propensities=[1], family="stump", encode=True)
    assert swept["classifier"][0] == folded["classifier"][0] == erm01.solve(X, S, **STUMP).classifier
    assert folded["classifier"][1].predict(X).shape == (len(X),)
    erm01.export(X, S, tmp_path / "model.lp", **STUMP)
    assert '"fluid is slurry"' in (tmp_path / "model.lp").read_text()


@pytest.mark.parametrize("column", ["fluid", 2])
def test_a_propensity_may_depend_on_an_encoded_column(column):
    estimate = erm01.estimate_propensity(
        X, TABLE["s"], method="sar-em", propensity_features=column, encode=True
    )
    assert estimate.features == ("fluid is oil", "fluid is slurry", "fluid is water")
    assert estimate.predict(X).tolist() == estimate.values.tolist()


def test_encode_is_true_or_false():
    with pytest.raises(InputError, match="encode is 'no'"):
        erm01.solve(X, S, propensity=1, encode="no")
