import io
import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import erm01
from erm01.cli.app import app_with
from pu_samples import draw


def run(command, *arguments):
    return CliRunner().invoke(app_with([command]), [command, "a.csv", "--family", "stump", *arguments])


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, s, _, _ = draw(300, shift=4)
    table = pd.DataFrame(X, columns=["size", "age"])
    table.assign(s=s, propensity="unknown").to_csv("a.csv", index=False)
    return table, s


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        (["--propensity", "auto"], {"propensity": "auto"}),
        (
            ["--propensity", "sar-em", "--propensity-features", "AGE"],
            {"propensity": "sar-em", "propensity_features": "age"},
        ),
    ],
)
def test_every_output_says_that_they_were_estimated(rows, flags, options):
    expected = erm01.solve(*rows, family="stump", **options)
    flags = [*flags, "--out", "results"]  # so that each command estimates once, for all its formats
    record = json.loads(run("solve", *flags, "--format", "json").stdout)
    assert record["risk"] == pytest.approx(expected.risk)
    assert record["estimated_propensity"]["max"] == pytest.approx(expected.estimated_propensity.values.max())
    for command in ("solve", "compare"):
        assert str(expected.estimated_propensity) in run(command, *flags).stdout
        flat = pd.read_csv(io.StringIO(run(command, *flags, "--format", "csv").stdout))
        assert set(flat["estimated_propensity"]) == {options["propensity"]}


def test_an_encoded_column_stands_for_its_categories(rows):
    X, s = rows
    X.assign(s=s, site=np.where(X["age"] > 0, "north", "south")).to_csv("a.csv", index=False)
    flags = [
        "--one-hot",
        "site",
        "--propensity",
        "sar-em",
        "--propensity-features",
        "site",
        "--format",
        "json",
    ]
    assert json.loads(run("solve", *flags).stdout)["estimated_propensity"]["features"] == [
        "site=north",
        "site=south",
    ]


def test_an_unknown_propensity_feature():
    done = run("solve", "--propensity", "sar-em", "--propensity-features", "age,height")
    assert done.exit_code == 1 and "'height', which is not a feature" in done.stderr


@pytest.mark.parametrize("swept", ["priors", "propensities"])
def test_the_sweep_holds_the_librarys_figures(rows, swept):
    expected = erm01.sensitivity(*rows, family="stump", **{swept: [0.3, 0.6]}).drop(columns="classifier")
    flags = (f"--{swept}", "0.3,0.6")
    steps = pd.DataFrame(json.loads(run("sensitivity", *flags, "--format", "json").stdout)["steps"])
    flat = pd.read_csv(io.StringIO(run("sensitivity", *flags, "--format", "csv").stdout))
    for found in (steps, flat):
        pd.testing.assert_frame_equal(found[expected.columns], expected)
    assert expected["rule"][1] in run("sensitivity", *flags).stdout


def test_a_case_control_sweep_has_no_propensity():
    steps = json.loads(run("sensitivity", "--sampling", "case-control", "--format", "json").stdout)["steps"]
    assert [(step["propensity"], step["prior"]) for step in steps] == [(None, k / 10) for k in range(1, 10)]


@pytest.mark.parametrize(
    "flags",
    [
        ["--priors", "0.3", "--propensities", "0.3"],
        ["--priors", "low"],
        ["--propensities", "0,0.5"],
        ["--propensities", "0.5", "--sampling", "case-control"],
        ["--sampling", "twice"],
    ],
)
def test_wrong_usage_of_the_sweep(flags):
    assert run("sensitivity", *flags).exit_code == 2
