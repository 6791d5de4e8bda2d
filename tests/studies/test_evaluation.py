import io

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import f1_score, precision_score, recall_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import erm01
from pu_samples import draw

X, S, E, Y = draw(300, shift=2)
RULE = erm01.Stump(0, 1.0, True, 2)
METRICS = ["risk", "recall", "precision", "f1", "positive_share", "lift"]


def test_on_full_labels_they_are_the_usual_metrics():
    weight, called = np.arange(len(Y)) % 3, RULE.predict(X)
    table = erm01.evaluate(RULE, X, Y, propensity=1, sample_weight=weight, truth=Y)
    usual = [score(Y, called, sample_weight=weight) for score in (recall_score, precision_score, f1_score)]
    expected = [np.average(called != Y, weights=weight), *usual, np.average(called, weights=weight)]
    expected.append(expected[1] / expected[4])
    assert (table.index.tolist(), table.columns.tolist()) == (METRICS, ["estimate", "low", "high", "true"])
    assert table["estimate"].tolist() == pytest.approx(expected)
    assert table["true"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    "risk", [{"propensity": E}, {"prior": 0.4}, {"prior": 0.4, "sampling": "case-control"}]
)
def test_the_risk_is_the_sar_risk(risk):
    table = erm01.evaluate(RULE, X, S, miss_cost=4, **risk)
    assert table["estimate"]["risk"] == pytest.approx(erm01.sar_risk(RULE.predict(X), S, miss_cost=4, **risk))
    assert ((table["low"] < table["estimate"]) & (table["estimate"] <= table["high"])).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("always", [False, True])
def test_a_constant_rule_still_has_doubt_about_its_recall(always):
    table = erm01.evaluate(erm01.Stump(0, -np.inf, always, 2), X, S, prior=0.4)
    exact = binomtest(int(S.sum()) * always, int(S.sum())).proportion_ci()
    assert table.loc["recall"].tolist() == pytest.approx([float(always), *exact], abs=0.003)
    assert table.loc["precision"].isna().tolist() == [not always] * 3


def test_it_takes_every_kind_of_model():
    result = erm01.solve(X, S, propensity=E, family="stump")
    expected, words = erm01.evaluate(result.classifier, X, S, propensity=E), np.where(S, "case", "other")
    fitted = erm01.ExactPUClassifier(family="stump", pos_label="case").fit(X, words, propensity=E)
    for model, s in ((result, S), (fitted, S), (fitted, words)):
        pd.testing.assert_frame_equal(erm01.evaluate(model, X, s, propensity=E), expected)


@pytest.mark.parametrize("classes", [Y, np.where(Y, "case", "other")])
def test_a_pipeline_gets_its_raw_rows(classes):
    raw = pd.DataFrame({"size": np.where(X[:, 0] > 1, "large", "small")})
    model = make_pipeline(make_column_transformer((OneHotEncoder(), ["size"])), LogisticRegression())
    table = erm01.evaluate(
        model.fit(raw, classes), raw, np.where(S, "case", "other"), propensity=E, pos_label="case"
    )
    pd.testing.assert_frame_equal(table, erm01.evaluate(RULE, X, S, propensity=E))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("weight", [None, 1 + np.arange(len(S)) % 3], ids=["plain", "weighted"])
@pytest.mark.parametrize("sampling", ["single", "case-control"])
def test_with_no_propensity_only_the_figures_that_need_none_are_estimated(sampling, weight):
    options = {"sampling": sampling, "sample_weight": weight}
    table, known = (erm01.evaluate(RULE, X, S, prior=prior, **options) for prior in (None, 0.3))
    free, ranged = ["recall", "positive_share", "lift"], ["risk", "precision", "f1"]
    pd.testing.assert_frame_equal(table.loc[free], known.loc[free], rtol=0.02)
    assert table["estimate"][ranged].isna().all()
    assert known["estimate"][ranged].between(table["low"][ranged], table["high"][ranged]).all()


@pytest.mark.parametrize(
    ("sampling", "risk", "precision", "f1"),
    [("single", (0.125, 0.2), (0.4, 1), (0.5, 0.8)), ("case-control", (0.0833, 0.1667), (0, 1), (0, 0.8))],
)
def test_on_many_rows_the_range_runs_from_no_hidden_positive_to_a_pure_side(sampling, risk, precision, f1):
    counts = (
        [100_000, 150_000, 50_000, 700_000] if sampling == "single" else [100_000, 100_000, 50_000, 500_000]
    )
    called, s = np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts)
    table = erm01.evaluate(erm01.Stump(0, 0.5, True, 1), called[:, None], s, sampling=sampling)
    ranges = table.loc[["risk", "precision", "f1"], ["low", "high"]].to_numpy()
    assert ranges == pytest.approx(np.array([risk, precision, f1]), abs=0.005)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("always", [False, True])
@pytest.mark.parametrize("sampling", ["single", "case-control"])
def test_a_constant_rule_has_ranges_too(sampling, always):
    table = erm01.evaluate(erm01.Stump(0, -np.inf, always, 2), X, S, sampling=sampling)
    assert table["high"].isna().tolist() == [False, False, not always, False, False, not always]
    assert table["high"]["risk"] > 0.7


@pytest.mark.filterwarnings("ignore::erm01.PUWarning")
@pytest.mark.parametrize("method", ["auto", "elkan-noto", "sar-em"])
def test_the_intervals_include_the_error_of_an_estimated_propensity(method):
    rows, s, _, y = draw(1500, shift=1, propensity=0.6)
    table = erm01.evaluate(RULE, rows, s, propensity=method, truth=y)
    given = erm01.evaluate(RULE, rows, s, propensity=table.attrs["estimated_propensity"].values)
    assert table["estimate"].tolist() == given["estimate"].tolist()
    assert table["true"].between(table["low"], table["high"]).all()
    assert table["low"]["precision"] < s[RULE.predict(rows) == 1].mean() < given["low"]["precision"]


def test_the_columns_narrow_the_range():
    rows, s, _, y = draw(2000, shift=5, propensity=0.7)
    blunt = erm01.Stump(0, -1.0, True, 2)
    table = erm01.evaluate(blunt, rows, s, propensity="auto", truth=y)
    assert table["true"]["precision"] < table["high"]["precision"] < 0.8
    assert erm01.evaluate(blunt, rows, s)["high"]["precision"] == pytest.approx(1)


@pytest.mark.parametrize("sampling", ["single", "case-control"])
def test_the_command_needs_no_propensity_and_says_what_it_assumes(cli, sampling):
    pd.DataFrame(X, columns=["x0", "x1"]).assign(s=S).to_csv("a.csv", index=False)
    erm01.save_model(RULE, "m.json")
    flags = "evaluate", "m.json", "a.csv", f"--sampling={sampling}"
    flat = pd.read_csv(io.StringIO(cli(*flags, "--format=csv").out), index_col=0).rename_axis(None)
    pd.testing.assert_frame_equal(flat.drop(columns="true"), erm01.evaluate(RULE, X, S, sampling=sampling))
    (record,) = cli(*flags, "--format=json").records
    assert record["metrics"]["precision"]["estimate"] is record["implied_prior"] is None
    run = cli(*flags)
    assert "same chance of a label" in run.out and "imply" not in run.out and not run.err


@pytest.mark.parametrize(
    ("model", "s", "options", "message"),
    [
        ("model.json", S, {}, "not a fitted classifier"),
        (LogisticRegression(), S, {}, "not a fitted classifier"),
        (LinearRegression().fit(X, S), S, {}, "not a fitted classifier"),
        (LogisticRegression().fit(X, S + Y), S, {}, "one that has two"),
        (RULE, 0 * S, {}, "No row is labelled"),
        (RULE, S[1:], {}, "s has 299 rows"),
        (RULE, S, {"truth": Y[1:]}, "truth has 299 rows"),
    ],
)
def test_bad_input(model, s, options, message):
    with pytest.raises(erm01.InputError, match=message):
        erm01.evaluate(model, X, s, propensity=0.5, **options)


@pytest.mark.parametrize("encoding", [["--encode", "--missing=-9999"], ["--one-hot=site"]])
def test_the_command_reads_raw_rows_as_the_model_learnt_to(cli, encoding):
    size = np.where(np.arange(len(X)) % 20, X[:, 0], -9999 if "--encode" in encoding else 0)
    raw = pd.DataFrame({"size": size, "site": np.where(X[:, 1] > 0, "north", "south")})
    raw.assign(s=S, propensity=E, y=Y).to_csv("a.csv", index=False)
    assert cli("solve", "a.csv", "--family=stump", "--save=m.json", *encoding).code == 0
    raw.assign(s=S, propensity=E, y=Y, spare="text").iloc[:, ::-1].to_csv("b.csv", index=False)
    model = erm01.load_model("m.json")
    expected = erm01.evaluate(model, raw, S, propensity=E, truth=Y, miss_cost=2)
    flags = "evaluate", "m.json", "b.csv", "--miss-cost=2"
    flat = pd.read_csv(io.StringIO(cli(*flags, "--format=csv").out), index_col=0).rename_axis(None)
    pd.testing.assert_frame_equal(flat, expected)
    assert cli(*flags, "--format=json").records[0]["metrics"]["f1"] == pytest.approx(dict(expected.loc["f1"]))
    assert f"{expected['low']['recall']:.4f}" in cli(*flags).out

    raw[S == 1].to_csv("p.csv", index=False)
    raw[S == 0].to_csv("u.csv", index=False)
    flags = "--unlabelled=u.csv", "--prior=0.4", "--sampling=case-control", "--format=json"
    (record,) = cli("evaluate", "m.json", "p.csv", *flags).records
    expected = erm01.evaluate(model, raw, S, prior=0.4, sampling="case-control")
    assert record["metrics"]["risk"] == pytest.approx(dict(expected.loc["risk"]))

    raw.assign(s=S, propensity=E).drop(columns="size").to_csv("c.csv", index=False)
    run = cli("evaluate", "m.json", "c.csv")
    assert run.code == 1 and "'size'" in run.err and "--features" not in run.err
