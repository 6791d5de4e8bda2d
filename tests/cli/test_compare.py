import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import erm01
from erm01.cli.app import app_with
from pu_samples import draw, with_labels

QUICK = ("--methods", "squared,impurity-stump", "--folds", "2")
FIGURES = ["train_risk", "gap", "heldout_risk", "heldout_se", "true_error"]


def table_of(seed=0, names=("size", "age")):
    X, s, e, y = draw(columns=len(names), seed=seed)
    return pd.DataFrame(X, columns=list(names)).assign(s=s, propensity=e, y=y)


def run(*arguments, **options):
    return CliRunner().invoke(app_with(["compare"]), ["compare", *arguments], **options)


def record_of(*arguments):
    done = run(*arguments, "--format", "json")
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def figures(record):
    return pd.DataFrame(record["methods"])[FIGURES].to_numpy()


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table_of().to_csv("a.csv", index=False)
    return table_of()


def test_every_format_holds_the_librarys_figures(rows):
    options = {"propensity": rows["propensity"], "truth": rows["y"], "folds": 2}
    expected = erm01.compare(
        rows[["size", "age"]], rows["s"], methods=["squared", "impurity-stump"], **options
    )
    record = record_of("a.csv", *QUICK)
    assert (record["status"], record["features"], record["folds"]) == ("optimal", ["size", "age"], 2)
    assert figures(record) == pytest.approx(expected[FIGURES].to_numpy())
    flat = pd.read_csv(io.StringIO(run("a.csv", *QUICK, "--format", "csv").stdout))
    assert flat[FIGURES].to_numpy() == pytest.approx(expected[FIGURES].to_numpy())
    lines = [line.split()[:6] for line in run("a.csv", *QUICK).stdout.splitlines()]
    for _, row in expected.iterrows():
        assert [row["method"], *(f"{row[name]:.4f}" for name in FIGURES)] in lines


def test_a_test_file_is_encoded_as_the_training_file_was():
    kinds = {"train": ["a", "b", "c"], "test": ["b", "c", "d"]}
    for name, levels in kinds.items():
        rows = pd.DataFrame({"kind": levels * 10, "size": 1.0})
        rows = rows.assign(s=(rows["kind"] == "b").astype(int), y=rows["kind"].isin(["b", "d"]).astype(int))
        (rows if name == "train" else rows.iloc[:, ::-1].rename(columns=str.upper)).to_csv(
            f"{name}.csv", index=False
        )
    record = record_of(
        "train.csv", "--test", "test.csv", "--one-hot", "kind", "--propensity", "1", "--family", "stump"
    )
    exact = record["methods"][0]
    assert (record["folds"], exact["heldout_risk"], exact["true_error"]) == (None, 0, pytest.approx(1 / 3))
    assert any("'d', a category that the model has not seen" in message for message in record["warnings"])


def test_it_resumes_until_the_test_file_changes():
    arguments = ("a.csv", *QUICK, "--test", "b.csv", "--out", "results")
    table_of(1).to_csv("b.csv", index=False)
    first = record_of(*arguments)
    again = run(*arguments, "--format", "json", "--plot", "drawn.svg")
    assert json.loads(again.stdout) == first and "already finished" in again.stderr
    assert "labelled" in Path("drawn.svg").read_text(encoding="utf-8")
    table_of(2).to_csv("b.csv", index=False)
    assert figures(record_of(*arguments)) != pytest.approx(figures(first))


def test_on_a_cluster():
    distributed = pytest.importorskip("distributed")
    table_of(1).to_csv("b.csv", index=False)
    arguments = ("a.csv", *QUICK, "--test", "b.csv")
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        remote = record_of(*arguments, "--scheduler", cluster.scheduler_address)
    assert figures(remote) == pytest.approx(figures(record_of(*arguments, "--threads", "1")))


def test_the_search_options_and_repeats_reach_the_library(rows):
    flags = "--max-features", "1,all", "--signs", "size=-", "--repeats", "2", "--work-limit", "9"
    record = record_of("a.csv", *QUICK, *flags)
    options = {"max_features": [1, None], "signs": {"size": -1}, "repeats": 2, "folds": 2}
    expected = erm01.compare(
        rows[["size", "age"]],
        rows["s"],
        propensity=rows["propensity"],
        methods=QUICK[1].split(","),
        **options,
    )
    assert record["repeats"] == 2
    for name in ("method", "heldout_risk", "heldout_recall", "difference_high", "chosen", "proved"):
        assert [row[name] for row in record["methods"]] == expected[name].tolist()
    assert [row["max_features"] for row in record["methods"]] == [1, 1, None, None, None, None]
    flat = pd.read_csv(io.StringIO(run("a.csv", *QUICK, *flags, "--format", "csv").stdout))
    assert flat["chosen"].map(json.loads).tolist() == expected["chosen"].tolist()


def test_only_an_exact_minimisers_line_reads_optimal():
    lines = run("a.csv", *QUICK, "--consensus").stdout.splitlines()
    assert any(line.startswith("consensus ") for line in lines)
    assert {line.split()[0] for line in lines if "optimal" in line} == {"exact-linear", "exact-stump"}
    assert {row["status"] for row in record_of("a.csv", *QUICK)["methods"]} == {"optimal"}


def test_it_saves_the_best_method_or_a_named_one():
    methods = record_of("a.csv", *QUICK, "--out", "results", "--save", "best.json")["methods"]
    best = min(methods, key=lambda row: row["heldout_risk"])
    assert json.loads(Path("best.json").read_text()) == best["classifier"]
    named = run("a.csv", *QUICK, "--out", "results", "--save", "m.json", "--save-method", "impurity-stump")
    assert "already finished" in named.stderr and "Saved impurity-stump" in named.stderr
    assert json.loads(Path("m.json").read_text()) == methods[-1]["classifier"] != best["classifier"]


def test_a_batch_ends_in_a_summary():
    table_of(1).to_csv("b.csv", index=False)
    arguments = ("a.csv", "b.csv", "absent.csv", "--family", "stump")
    *records, _ = map(json.loads, run(*arguments, "--format", "json").stdout.splitlines())
    expected = erm01.summarise_comparisons([pd.DataFrame(record["methods"]) for record in records])
    flat = pd.read_csv(io.StringIO(run(*arguments, "--summary", "--format", "csv").stdout))
    pd.testing.assert_frame_equal(flat, expected)
    lines = run(*arguments, "--summary", "--format", "json").stdout.splitlines()
    assert list(map(json.loads, lines)) == expected.to_dict("records")
    assert run(*arguments).stdout.endswith(run(*arguments, "--summary").stdout)


OWN_MODULE = """from sklearn.base import BaseEstimator
class Above(BaseEstimator):
    def fit(self, X, y): return self
    def predict(self, X): return X["size"] > {}
"""


def test_workers_survive_a_bad_file_and_run_an_estimator_from_here_until_it_changes(rows, monkeypatch):
    def assert_is_above(record, threshold):
        own = record["methods"][-1]
        assert (own["method"], own["classifier"], own["status"]) == ("mine", None, None)
        assert own["true_error"] == pytest.approx(np.mean((rows["size"] > threshold) != rows["y"]))

    X, s = with_labels(1)
    pd.DataFrame(X).add_prefix("x").assign(s=s, propensity=0.5).to_csv("lone.csv", index=False)
    Path("rules.py").write_text(OWN_MODULE.format(1))
    flags = "--family", "stump", "--estimator", "mine=rules:Above", "--out", "results", "--format", "json"
    command = [sys.executable, "-P", "-B", "-m", "erm01", "compare", ".", *flags, "--jobs", "2"]
    done = subprocess.run(command, capture_output=True, text=True)
    good, bad = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, bad["status"]) == (1, "error")
    assert "at least two labelled rows" in done.stderr and "Traceback" not in done.stderr
    assert figures(good)[:-1] == pytest.approx(figures(record_of("a.csv", "--family", "stump")))
    assert_is_above(good, 1)

    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for threshold, resumed in [(1, True), (2.5, False)]:
        Path("rules.py").write_text(OWN_MODULE.format(threshold))
        again = run("a.csv", *flags)
        del sys.modules["rules"]
        assert_is_above(json.loads(again.stdout), threshold)
        assert ("already finished" in again.stderr) == resumed


def test_an_unproved_search_exits_with_3():
    table_of(names="abcdefgh").to_csv("wide.csv", index=False)
    done = run("wide.csv", *QUICK, "--time-limit", "0")
    assert done.exit_code == 3
    assert "(time_limit; lower bound: " in done.stdout


def test_users_text_stays_text():
    table_of(names=("=SUM(A1)[/b]", r"$\broken{$")).to_csv("=odd.csv", index=False)
    arguments = ("=odd.csv", "--family", "stump")
    assert "=SUM(A1)[/b]" in run(*arguments, "--plot", "odd.png").stdout
    assert Path("odd.png").exists()
    cells = np.ravel(list(csv.reader(io.StringIO(run(*arguments, "--format", "csv").stdout))))
    assert "'=odd.csv" in cells and not any(cell.startswith("=") for cell in cells)


def test_a_plot_from_standard_input_says_what_it_lacks():
    done = run("-", "--family", "stump", "--plot", "piped.png", input=Path("a.csv").read_bytes())
    assert done.exit_code == 0 and Path("piped.png").exists()
    assert "no rows or boundaries" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--methods", "svm"], "'svm'"),
        (["--family", "forest"], "'forest'"),
        (["--max-features", "2,few"], "'few'"),
        (["--signs", "size"], "--signs is"),
        (["--bins", "4"], "takes --bins"),
        (["--repeats", "2", "--test", "a.csv"], "--repeats shuffles"),
        (["--save", "a.csv"], "also an input"),
        (["b.csv", "--save", "m.json"], "one file"),
        (["--save-method", "hinge"], "needs --save"),
        (["--save", "m.json", "--save-method", "svm"], "'svm'"),
        (["--save", "m.json", "--save-method", "svm", "--estimator", "svm=sklearn.svm:SVC"], "'svm'"),
        (["--estimator", "absent:forest"], "absent:forest could not"),
        (["--estimator", "math:pi"], "not an estimator"),
        (["--estimator", "sklearn.svm:SVC"] * 2, "Two estimators"),
        (["--folds", "1"], "folds"),
        (["--time-limit", "-1"], "--time-limit is"),
        (["--plot", "picture.txt"], "picture.txt"),
        (["b.csv", "--plot", "picture.png"], "one file"),
        (["--test", "absent.csv"], "absent.csv"),
        (["--propensity-features", "age"], "needs"),
    ],
)
def test_wrong_usage(arguments, message):
    done = run("a.csv", *arguments)
    assert done.exit_code == 2 and message in done.stderr
