import io

import numpy as np
import pandas as pd
import pytest

import erm01
from erm01.theory import Assouad, Gaussians, Labelling, Massart, hide_labels, simulate

TABLE = "x;y;kind\n" + "".join(f"{i},5;{i % 2};{'ill' if i > 9 else 'well'}\n" for i in range(30))
OF_TABLE = ("simulate", "table.csv", "--truth", "kind", "--positive", "ill")


def frame(text):
    return pd.read_csv(io.StringIO(text), engine="pyarrow")


@pytest.mark.parametrize(
    ("arguments", "distribution", "labelling"),
    [
        ("", Massart(), Labelling()),
        (
            "--family stump --d 3 --margin 0.4 --labelling logistic --logistic-in x2 --steepness -1",
            Massart(d=3, family="stump", margin=0.4),
            Labelling("logistic", feature=2, steepness=-1),
        ),
        (
            "--distribution gaussians --separation 3 --labelling boundary --propensity 0.1",
            Gaussians(separation=3),
            Labelling("boundary", propensity=0.1),
        ),
        ("--distribution assouad", Assouad.for_sample(200, propensity=0.5), Labelling()),
        (
            "--distribution assouad --bits 01",
            Assouad.for_sample(200, propensity=0.5, bits=[0, 1]),
            Labelling(),
        ),
    ],
)
def test_the_file_holds_pythons_sample(cli, arguments, distribution, labelling):
    run = cli("simulate", "--n", 200, "--seed", 4, *arguments.split())
    assert run.code == 0
    assert frame(run.out).equals(simulate(distribution, 200, labelling=labelling, seed=4).to_frame())
    assert f"true error {distribution.bayes_risk:.6g}" in run.err


@pytest.mark.parametrize(("propensity", "verdict"), [(0.55, "fails"), (0.56, "holds")])
def test_cannings_condition_is_reported(cli, propensity, verdict):
    assert f"condition {verdict}" in cli("simulate", "--margin", 0.8, "--propensity", propensity).err


def test_solve_reads_what_simulate_writes(cli):
    assert cli("simulate", "--family", "stump", "--to", "a.csv").out == ""
    sample = simulate(Massart(family="stump"), 1000)
    expected = erm01.solve(sample.X, sample.s, propensity=sample.propensity, family="stump")
    (record,) = cli("solve", "a.csv", "--family", "stump", "--format", "json").records
    assert (record["risk"], record["features"]) == (expected.risk, ["x0", "x1"])
    assert record["true_error"] == np.mean(expected.classifier.predict(sample.X) != sample.y)


def test_a_table_becomes_an_instance(cli, tmp_path):
    (tmp_path / "table.csv").write_text(TABLE)
    run = cli(*OF_TABLE, "--labelling", "logistic", "--logistic-in", "x", "--propensity", 0.2)
    X = pd.DataFrame({"x": np.arange(30) + 0.5, "y": np.arange(30) % 2})
    expected = hide_labels(X, np.arange(30) > 9, labelling=Labelling("logistic", propensity=0.2))
    assert frame(run.out).equals(expected.to_frame())
    assert "y (written as feature_y)" in run.err


@pytest.mark.parametrize(
    ("table", "arguments", "message"),
    [
        (TABLE + "3;1;\n", OF_TABLE, "its class is missing"),
        (TABLE, (*OF_TABLE[:3], "class"), "with --truth"),
        (TABLE, OF_TABLE[:4], "--positive"),
        (TABLE, (*OF_TABLE, "--labelling", "logistic", "--logistic-in", "z"), "one of 'x', 'y'"),
    ],
    ids=["blank class", "no such column", "text classes", "no such feature"],
)
def test_a_table_that_cannot_be_used(cli, tmp_path, table, arguments, message):
    (tmp_path / "table.csv").write_text(table)
    run = cli(*arguments)
    assert (run.code, run.out) == (1, "")
    assert "table.csv" in run.err and message in run.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("table.csv --n 10", "place of a distribution"),
        ("table.csv --to table.csv", "also an input"),
        ("table.csv --seed -1", "seed is -1"),
        ("--truth kind", "need a table"),
        ("--to a.xlsx", "end the name in .csv"),
        ("--bits 11", "Only Assouad's"),
        ("--distribution assouad --bits 2", "give 2 digits"),
        ("--logistic-in x1", "needs --labelling logistic"),
        ("--propensity 0", "propensity is 0"),
    ],
)
def test_wrong_usage(cli, tmp_path, arguments, message):
    (tmp_path / "table.csv").write_text(TABLE)
    run = cli("simulate", *arguments.split())
    assert run.code == 2
    assert message in run.err
    assert (tmp_path / "table.csv").read_text() == TABLE
