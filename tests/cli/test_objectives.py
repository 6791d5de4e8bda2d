from pathlib import Path

import pandas as pd
import pytest

import erm01
from awkward import overlapping

X, Y = overlapping(400, 2, distance=0.8)
S = Y & (pd.RangeIndex(400) % 10 == 0)
STUMP = "--family=stump"


@pytest.fixture(autouse=True)
def _files(cli):
    rows = pd.DataFrame(X, columns=["a", "b"]).assign(s=S * 1)
    rows.to_csv("t.csv", index=False)
    rows[::-1][:300].to_csv("u.csv", index=False)


@pytest.mark.parametrize("typed", ["5%", "5 %", "0.05", "0,05"])
def test_a_budget_as_people_type_it(cli, typed):
    (record,) = cli("solve", "t.csv", STUMP, "--budget", typed, "--format=json").records
    assert (record["budget"], record["risk"]) == (0.05, erm01.solve(X, S, budget=0.05, family="stump").risk)
    assert record["predicted_positive"] <= 20 and record["recall"] == record["caught"] / S.sum()


def test_a_prior_may_be_a_percentage(cli):
    (record,) = cli("solve", "t.csv", STUMP, "--prior=40%", "--format=json").records
    assert record["risk"] == erm01.solve(X, S, prior=0.4, family="stump").risk


def test_a_report_says_what_the_rule_does_and_what_it_assumes(cli):
    effect = erm01.solve(X, S, min_recall=0.5, family="stump").effect
    out = cli("solve", "t.csv", STUMP, "--min-recall=50%").out
    assert (
        f"calls {effect.called} of 400 rows positive" in out
        and f"catches {effect.caught} of the {S.sum()}" in out
    )
    assert "the same chance of a label" in out
    assert "the same chance" not in cli("solve", "t.csv", STUMP, "--min-recall=50%", "--prior=0.5").out


def test_a_rule_that_hardly_beats_nobody_points_to_a_budget(cli):
    assert "--budget 5%" in cli("solve", "t.csv", STUMP, "--prior=0.06").out
    assert "--budget" not in cli("solve", "t.csv", STUMP, "--prior=0.5").out
    error = cli("solve", "t.csv").err
    assert 0 < error.index("--budget") < error.index("--propensity auto")


@pytest.mark.parametrize("flags", ["--budget=5", "--budget=many", "--budget=5% --solver=milp"])
def test_wrong_usage(cli, flags):
    run = cli("solve", "t.csv", *flags.split())
    assert run.code == 2 and "--budget" in run.err


def test_a_batch_files_each_budget_apart(cli):
    def risks(budget):
        command = "solve", "t.csv", "u.csv", STUMP, "--out=results", "--format=json"
        return [record["risk"] for record in cli(*command, "--budget", budget).records]

    assert (
        risks("5%") == risks("0.05") != risks("30%") and len(list(Path("results").glob("*.model.json"))) == 4
    )


def test_the_trade_off_is_printed_drawn_and_chosen_from(cli):
    command = "trade-off", "t.csv", STUMP, "--test=u.csv", "--out=results"
    table = erm01.trade_off(X, S, family="stump", test={"X": X[::-1][:300], "s": S[::-1][:300]})
    run = cli(*command, "--plot=drawn.svg", "--save=model.json", "--budget=30%")
    assert run.code == 0 and "held-out recall" in run.out and "held-out rows" in Path("drawn.svg").read_text()
    within = table[table["positive_share"] <= 0.3].iloc[-1]
    assert erm01.load_model("model.json").predict(X).sum() == within["predicted_positive"] > 0
    (record,) = (again := cli(*command, "--format=json", "--save=model.json", "--rule=1")).records
    assert "already finished" in again.err and "Saved rule 1" in again.err
    assert [rule["heldout_recall"] for rule in record["rules"]] == table["heldout_recall"].tolist()
    assert len(cli(*command, "--format=csv").out.splitlines()) == len(table) + 1
    assert cli(*command, "--save=model.json").code == 2
    assert cli(*command, "--save=model.json", "--rule=99").code == 1


def test_a_case_control_report_gives_the_workload_that_the_budget_holds(cli):
    called = erm01.solve(X, S, budget=0.1, sampling="case-control", family="stump").classifier.predict(X)
    out = cli("solve", "t.csv", STUMP, "--budget=10%", "--sampling=case-control").out
    assert f"workload {called[~S].mean():.1%}" in out
