import errno
import json
from pathlib import Path

import pandas as pd
import pytest

from awkward import overlapping
from erm01.solving.proofs.writing import with_proof


@pytest.fixture(autouse=True)
def _files(cli):
    for seed, name in enumerate(["a.csv", "b.csv"]):
        X, s = overlapping(60, 3, seed)
        pd.DataFrame(X, columns=["dose", "age", "mass"]).assign(s=s * 1, propensity=0.9).to_csv(
            name, index=False
        )


def test_a_solve_and_its_check(cli):
    solved = cli("solve", "a.csv", "--proof", "a.proof", "--max-features", 2, "--signs", "age=+")
    assert solved.code == 0 and "a.proof (shows a lower bound of" in solved.out
    checked = cli("verify", "a.proof", "a.csv")
    assert checked.code == 0 and "the classifier is optimal" in checked.out and "'age' >= 0" in checked.out
    (record,) = cli("verify", "a.proof", "a.csv", "--format", "json", "--max-features", 2).records
    assert (record["optimal"], record["max_features"], record["signs"]) == (True, 2, {"age": 1})
    assert (
        record["rule"] in solved.out
        and record["rule"] in cli("verify", "a.proof", "a.csv", "--format", "csv").out
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.proof", "b.csv"], "step 1 (the claim)"),
        (["a.proof", "a.csv", "--miss-cost", 2], "risk options that it was made for"),
        (["a.proof", "a.csv", "--exclude", "age"], "for 3 columns, and these rows have 2"),
        (["a.proof", "a.csv", "--max-features", 2], "not for the --max-features"),
        (["a.csv", "a.csv"], "not an erm01 proof"),
        (["absent.proof", "a.csv"], "cannot be read"),
    ],
)
def test_a_failure_is_named(cli, arguments, message):
    cli("solve", "a.csv", "--proof", "a.proof")
    run = cli("verify", *arguments)
    assert (run.code, run.out) == (1, "") and message in run.err


def test_a_bound_alone_exits_as_unproved(cli):
    assert cli("solve", "a.csv", "--proof", "a.proof", "--work-limit", 0).code == 3
    assert cli("verify", "a.proof", "a.csv").code == 3


def test_costs(cli):
    flags = ["a.csv", "--cost", "mass", "--features", "dose,age"]
    assert cli("solve", *flags, "--proof", "a.proof").code == cli("verify", "a.proof", *flags).code == 0


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_batch_keeps_its_proofs_beside_its_results(cli, jobs):
    batch = [
        "solve",
        "a.csv",
        "b.csv",
        "--out",
        "out",
        "--family",
        "stump",
        "--jobs",
        jobs,
        "--format",
        "json",
    ]
    assert "proof" not in cli(*batch).records[0]
    first = sorted(cli(*batch, "--proofs").records, key=lambda record: record["instance"])
    for record in first:
        assert json.loads(Path(record["proof"]).with_suffix(".json").read_text())["result"] == record
    Path(first[0]["proof"]).write_text("damaged")
    again = cli(*batch, "--proofs").records
    assert first[1] in again and first[0] not in again
    assert [cli("verify", record["proof"], record["instance"]).code for record in again] == [0, 0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["b.csv", "--proof", "p"], "--proofs with --out"),
        (["--proofs"], "needs --out"),
        (["--proofs", "--out", "out", "--proof", "p"], "give one of them"),
        (["--proof", "a.csv"], "also an input"),
        (["--proof", "p", "--save", "p"], "name two files"),
        (["--proof", "p", "--consensus"], "no proof"),
        (["--proof", "p", "--family", "tree"], "no proofs"),
    ],
)
def test_wrong_usage(cli, flags, message):
    run = cli("solve", "a.csv", *flags)
    assert run.code == 2 and message in run.err


def test_a_proof_that_ctrl_c_cut_short_is_written_again(cli, monkeypatch):
    def interrupted(result, problem, search, file, control):
        control.interrupted = True
        return with_proof(result, problem, search, file, control)

    batch = ["solve", "a.csv", "--out", "out", "--proofs", "--format", "json"]
    with monkeypatch.context() as patch:
        patch.setattr("erm01.solving.proofs.writing.with_proof", interrupted)
        (first,) = cli(*batch).records
    assert "shows only" in first["note"] and cli("verify", first["proof"], "a.csv").code == 3
    assert cli(*batch).records[0]["note"] is None and cli("verify", first["proof"], "a.csv").code == 0


def test_a_full_disk_does_not_cost_the_result(cli, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("erm01.solving.proofs.writing.write_proof", full)
    run = cli("solve", "a.csv", "--proof", "a.proof", "--save", "model.json")
    assert "No proof was written: No space" in run.err and "optimal" in run.out
    assert Path("model.json").exists() and not Path("a.proof").exists()
