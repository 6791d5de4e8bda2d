import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import erm01
from pu_samples import draw

X, S, E, Y = draw(120)


@pytest.fixture(autouse=True)
def table(cli):
    table = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "s": S, "propensity": E, "y": Y})
    table.to_csv("t.csv", index=False)
    return table


def test_the_command_gives_the_estimators_rule(cli):
    run = cli("solve", "t.csv", "--consensus", "--seed", 3, "--save", "m.json", "--shares", "shares.csv")
    model = erm01.ConsensusPUClassifier(random_state=3).fit(X, S, E)
    assert erm01.load_model("m.json").coef == pytest.approx(model.coef_[0])
    assert pd.read_csv("shares.csv")["positive_share"].tolist() == pytest.approx(model.positive_share(X))
    assert f"exact risk   {model.result_.exact.risk:.6g}" in run.out
    assert ["b", f"{model.coef_[0, 1]:.4g}", f"{model.coef_spread_[0, 1]:.2g}"] in [
        line.split() for line in run.out.splitlines()
    ]


@pytest.mark.parametrize("output", ["table", "json", "csv"])
def test_it_is_never_called_optimal_even_where_it_is(cli, output):
    for name in ("one.csv", "two.csv"):
        pd.DataFrame({"a": Y * 10 + X[:, 1], "s": Y}).to_csv(name, index=False)
    command = ("solve", "one.csv", "two.csv", "--propensity", 1, "--out", "results", "--format", output)
    for run in [cli(*command, "--consensus") for _ in range(2)]:
        assert run.code == 0
        assert "optimal" not in run.out + run.err
        assert "2 averaged, 0 unproved, 0 failed" in run.err
    assert "2 of 2 were already finished" in run.err
    assert not any("optimal" in path.read_text() for path in Path("results").glob("*.json"))
    if output == "json":
        assert [(record["status"], record["gap"]) for record in run.records] == [("consensus", 0)] * 2
    if output == "csv":
        assert [row["exact_risk"] for row in csv.DictReader(io.StringIO(run.out))] == ["0.0"] * 2
    for other in (cli(*command), cli(*command, "--consensus", "--seed", 1)):
        assert "already finished" not in other.err


def test_signed_costs_are_averaged_whatever_their_units(cli, table):
    def record(unit):
        table[["a", "b"]].assign(cost=unit * (1 - 2 * Y)).to_csv("c.csv", index=False)
        return cli("solve", "c.csv", "--cost", "cost", "--consensus", "--format", "json").records[0]

    labelled = erm01.ConsensusPUClassifier(propensity=1).fit(X, Y)
    for unit in (1e-9, 300):
        assert record(unit)["classifier"]["coef"] == pytest.approx(labelled.coef_[0])
    assert record(0)["near_optima"] == 1


def test_a_row_of_weight_0_has_a_share_too(cli, table):
    table.assign(w=np.arange(120) % 2).to_csv("t.csv", index=False)
    cli("solve", "t.csv", "--consensus", "--sample-weight", "w", "--shares", "shares.csv")
    assert len(pd.read_csv("shares.csv")) == 120


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--seed 1", "--seed needs --consensus"),
        ("--shares s.csv", "--shares needs --consensus"),
        ("--consensus --family stump", "leave out --family stump"),
        ("--consensus --shares t.csv", "also an input"),
        ("--consensus --shares s --save s", "name two files"),
        ("--consensus --shares s.csv --drop-missing", "leaves some out"),
        ("u.csv --consensus --shares s.csv", "takes one file"),
    ],
)
def test_wrong_usage(cli, table, flags, message):
    table.to_csv("u.csv")
    run = cli("solve", "t.csv", *flags.split())
    assert run.code == 2
    assert message in run.err


def test_the_exit_code_is_that_of_the_exact_search(cli):
    assert cli("solve", "t.csv", "--consensus", "--work-limit", 0).code == 3
