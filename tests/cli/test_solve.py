import csv
import io
import json

import pytest

import erm01
from cli_support import without_time, write_instance

STUMP = ("--family", "stump")
JSON = ("--format", "json")


@pytest.mark.parametrize("family", ["stump", "linear"])
def test_json_agrees_with_the_library(cli, tmp_path, family):
    X, s, propensity, y = write_instance(tmp_path / "a.csv")
    run = cli("solve", "a.csv", "--family", family, *JSON, "--save", "model.json")
    (record,) = run.records
    expected = erm01.solve(X, s, propensity=propensity, family=family)
    assert (run.code, record["status"], record["risk"]) == (0, "optimal", expected.risk)
    assert (record["instance"], record["n"], record["features"]) == ("a.csv", 40, ["x0", "x1"])
    assert record["lower_bound"] == pytest.approx(record["risk"], abs=1e-9)
    assert record["true_error"] == (erm01.load_model("model.json").predict(X) != y).mean()
    assert record["classifier"] == json.loads((tmp_path / "model.json").read_text())


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        (["--propensity", "80%"], {"propensity": 0.8}),
        (["--prior", "0.5"], {"prior": 0.5}),
        (["--prior", "0.3", "--sampling", "case-control"], {"prior": 0.3, "sampling": "case-control"}),
    ],
)
def test_risk_flags_reach_the_solver(cli, tmp_path, flags, options):
    X, s, weight, _ = write_instance(tmp_path / "a.csv")
    (record,) = cli("solve", "a.csv", *STUMP, *JSON, *flags, "--sample-weight", "propensity").records
    assert record["risk"] == erm01.solve(X, s, family="stump", sample_weight=weight, **options).risk


def test_the_report_gives_the_rule_and_explains_a_negative_risk(cli, tmp_path):
    (tmp_path / "a.csv").write_text("age,s,propensity,y\n0,0,,0\n1,1,0.1,1\n")
    run = cli("solve", "a.csv", *STUMP)
    lines = [" ".join(line.split()) for line in run.out.splitlines()]
    assert {"risk -4.5", "lower bound -4.5", "true error 0 (on the training rows)", "features age"} <= set(
        lines
    )
    assert "rule positive if age > 0.5" in lines
    assert "columns label: s, propensity: propensity, truth: y" in lines
    assert "A negative risk" in run.out and "same class" not in run.out
    assert "warning: a.csv: mean(s / propensity)" in run.err


def test_the_report_explains_a_constant_rule(cli, tmp_path):
    (tmp_path / "a.csv").write_text("x,s\n1,0\n2,0\n")
    run = cli("solve", "a.csv", *STUMP, "--propensity", "1")
    assert "always negative" in run.out and "same class" in run.out


def test_a_bad_file_is_one_error_row(cli, tmp_path):
    write_instance(tmp_path / "data" / "a.csv")
    (tmp_path / "data" / "b.csv").write_text("x,s,propensity\n1,0,1\nred,1,1\n")
    (tmp_path / "data" / "c.csv").write_text("x,s\n1,0\n")
    run = cli("solve", "data", "absent.csv", *STUMP, *JSON)
    assert (run.code, [record["status"] for record in run.records]) == (
        1,
        ["optimal", "error", "error", "error"],
    )
    assert "error: data/b.csv: Row 3, column 'x' holds 'red'" in run.err
    assert "--propensity" in run.records[2]["error"] and "no such file" in run.records[3]["error"]
    assert "4 instances: 1 proved, 0 unproved, 3 failed." in run.err


def test_an_unproved_instance_has_its_own_exit_code(cli, tmp_path):
    write_instance(tmp_path / "hard.csv", rows=300, columns=8, signal=0)
    run = cli("solve", "hard.csv", "--time-limit", "0", *JSON)
    assert (run.code, run.records[0]["status"]) == (3, "time_limit")


@pytest.mark.parametrize(
    "flags",
    [
        ["--propensity", "1.5"],
        ["--propensity", "0.5", "--prior", "0.5"],
        ["--prior", "0"],
        ["--sampling", "case-control"],
        ["--family", "forest"],
        ["--solver", "sweep"],
        ["--time-limit", "-1"],
        ["--jobs", "0"],
        ["--save", "a.csv"],
        ["--save", "absent/model.json"],
        ["--save", "model.json", "b.csv"],
        ["--unknown"],
    ],
)
def test_wrong_usage_solves_nothing(cli, tmp_path, flags):
    write_instance(tmp_path / "a.csv")
    run = cli("solve", "a.csv", *flags)
    assert (run.code, run.out) == (2, "")
    assert flags[0].strip("-").replace("-", "_") in run.err.replace("-", "_")


def test_namesakes_are_stored_apart_and_resumed_without_solving(cli, tmp_path, monkeypatch):
    for folder, seed in (("one", 1), ("two", 2), ("copy", 2)):
        write_instance(tmp_path / folder / "a.csv", seed)
    command = "solve", "*/a.csv", *STUMP, *JSON, "--out", "results"
    first = cli(*command, "--jobs", "2")
    assert without_time(first.records) == without_time(cli(*command[:-2]).records)
    models = [json.loads(path.read_text()) for path in (tmp_path / "results").glob("*.model.json")]
    assert sorted(map(str, models)) == sorted(str(record["classifier"]) for record in first.records)
    monkeypatch.setattr("erm01.solving.pipeline.solve_problem", None)
    again = cli(*command)
    assert (again.code, again.records) == (0, first.records)
    assert "3 of 3 were already finished" in again.err
    assert cli(*command, "--exclude", "x0").code == 1


def test_names_stay_text(cli, tmp_path):
    for name in ("=a.csv", "[red]b.csv"):
        (tmp_path / name).write_text("=[bold]x[/]\x1b[2J,s\n1,0\n2,0\n3,1\n")
    command = "solve", "=a.csv", "[red]b.csv", *STUMP, "--propensity", "1", "--encoding", "utf-8"
    table = cli(*command).out
    assert "[red]b.csv" in table and r"positive if =[bold]x[/]\x1b[2J > 2.5" in table
    first, _ = csv.DictReader(io.StringIO(cli(*command, "--format", "csv").out))
    assert (first["instance"], first["features"][:3], first["risk"]) == ("'=a.csv", "'=[", "0.0")


@pytest.mark.parametrize("command", ["solve", "compare", "evaluate model.json"])
def test_a_report_leads_with_the_rule_and_names_few_features(cli, tmp_path, command):
    write_instance(tmp_path / "wide.csv", columns=145)
    cli("solve", "wide.csv", "--family=stump", "--save=model.json")
    out = cli(*command.split(), "wide.csv", *["--family=stump"] * ("model" not in command)).out
    assert "positive if" in out.splitlines()[0] and "x7 and 137 more" in out


def test_a_bound_below_0_is_not_shown_beside_a_risk_above_0(cli, tmp_path):
    write_instance(tmp_path / "a.csv")
    assert "lower bound  none above 0 yet" in cli("solve", "a.csv", "--time-limit=0").out
