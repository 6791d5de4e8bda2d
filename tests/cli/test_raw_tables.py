import io
import json
import shlex
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

import erm01
from erm01.disk.outputs import write_csv
from manual import ROOT

STUMP = "--propensity", 1, "--family", "stump"


@pytest.fixture
def pumps(cli):
    return shutil.copy(ROOT / "instances/raw/pumps.csv", "my pumps.csv")


def test_the_command_in_the_message_runs(cli, pumps):
    refused = cli("solve", pumps, "--family", "stump", "--format", "json")
    assert all(repr(name) in refused.err for name in ("vibration", "fluid", "site"))
    run = cli(*shlex.split(refused.err.split("run: erm01")[1]))
    assert (run.code, run.records[0]["n"]) == (0, 600)


def test_a_saved_model_scores_raw_rows_in_the_shell_and_in_python(cli):
    Path("a.csv").write_text("rain,soil,s\n410,clay,0\n455,sand,0\n-9999,clay,1\n520,peat,0\n")
    run = cli("solve", "a.csv", *STUMP, "--encode", "--missing", "-9999", "--save", "model.json")
    assert "positive if rain is missing" in run.out
    Path("new.csv").write_text("soil,rain\nchalk,-9999\nclay,\n,7\nclay,-1\n")
    assert cli("predict", "model.json", "new.csv").out == "row,prediction\n2,1\n3,1\n4,0\n5,0\n"
    assert cli("predict", "model.json", "new.csv", "--missing", "-1").out.endswith("5,1\n")
    assert cli("predict", "model.json", "new.csv", "--drop-missing").out == "row,prediction\n4,0\n5,0\n"
    with pytest.warns(erm01.PUWarning, match="'chalk'"):
        assert erm01.load_model("model.json").predict(pd.read_csv("new.csv")).tolist() == [1, 1, 0, 0]


def test_a_model_that_fills_no_gap_still_knows_the_codes(cli):
    Path("a.csv").write_text("rain,soil,s\n410,a,0\n999,a,0\n820,b,1\n")
    cli("solve", "a.csv", *STUMP, "--one-hot=soil", "--missing=999", "--drop-missing", "--save=model.json")
    assert "Row 3, column 'rain' holds '999': a missing value" in cli("predict", "model.json", "a.csv").err


def test_a_file_without_a_header_is_predicted_only_in_the_same_layout(cli):
    Path("a.csv").write_text("0,1,5\n1,9,5\n")
    cli("solve", "a.csv", *STUMP, "--no-header", "--label", 1, "--save", "model.json")
    assert cli("predict", "model.json", "a.csv", "--no-header").out == "row,prediction\n1,0\n2,1\n"
    Path("new.csv").write_text("1,5\n9,5\n")
    assert "no column 'column_3'" in cli("predict", "model.json", "new.csv", "--no-header").err


def test_compare_encodes_each_fold_and_a_test_file(cli, pumps):
    table = pd.read_csv(pumps)
    flags = "--encode", "--family", "stump", "--format", "json"
    rows = cli("compare", pumps, *flags).records[0]["methods"]
    X, s, e = table.iloc[:, :5], table["s"], table["propensity"]
    expected = erm01.compare(X, s, propensity=e, family="stump", encode=True)
    assert [row["heldout_risk"] for row in rows] == expected["heldout_risk"].tolist()
    table.iloc[:, ::-1].rename(columns=str.upper).to_csv("test.csv", index=False)
    rows = cli("compare", pumps, *flags, "--test", "test.csv").records[0]["methods"]
    assert [row["heldout_risk"] for row in rows] == [row["train_risk"] for row in rows]


def test_export_simulate_and_batches_encode(cli, pumps):
    cli("export", pumps, "--encode", "--to", "model.lp")
    assert '"site is missing"' in Path("model.lp").read_text()
    run = cli("simulate", pumps, "--encode", "--exclude", "s")
    assert run.out.startswith("age,vibration,vibration is missing,fluid is oil,")
    cli("solve", pumps, "--encode", "--family", "stump", "--out", "results")
    (model,) = Path("results").glob("*.model.json")
    assert json.loads(model.read_text())["version"] == 4
    assert len(cli("predict", model, pumps).out.splitlines()) == 601


def test_data_on_stdout_is_utf_8(cli, monkeypatch):
    Path("a.csv").write_text("id,x,s\nŁa-1,1,0\nŁa-2,2,1\n", encoding="utf-8")
    cli("solve", "a.csv", *STUMP, "--save", "model.json")
    monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    cli("predict", "model.json", "a.csv")
    assert stream.buffer.getvalue().decode().split() == ["id,prediction", "Ła-1,0", "Ła-2,1"]


@pytest.mark.parametrize(("terminal", "written"), [(True, "a\\x1b[31m"), (False, "a\x1b[31m")])
def test_control_codes_are_written_out_for_a_terminal_alone(terminal, written):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    write_csv(stream, ["a\x1b[31m"], [["a\x1b[31m"]])
    assert stream.getvalue().split() == [written] * 2


def test_a_usage_error_shows_no_control_code(cli):
    run = cli("solve", "a.csv", "--unlabelled", "b\x1b]0;title.csv")
    assert run.code == 2 and "b\\x1b]0;title.csv" in run.err
