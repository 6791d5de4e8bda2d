import errno
import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

from awkward import overlapping
from erm01.solving.proofs import writing
from erm01.solving.proofs.writing import write_proof


@pytest.fixture(autouse=True)
def _files(cli):
    for seed, name in enumerate(["a.csv", "b.csv"]):
        X, s = overlapping(60, 3, seed)
        pd.DataFrame(X, columns=["dose", "age", "mass"]).assign(s=s * 1, propensity=0.9).to_csv(
            name, index=False
        )


def printed_command(text):
    return shlex.split(text.partition("To check the proof, run: erm01 ")[2])


def test_a_solve_and_its_check(cli):
    solved = cli("solve", "a.csv", "--proof", "a.proof", "--max-features", 2, "--signs", "age=+")
    assert solved.code == 0 and "a.proof (lower bound shown: " in solved.out
    checked = cli(*printed_command(solved.out))
    assert checked.code == 0 and "the classifier is optimal" in checked.out and "'age' >= 0" in checked.out
    check = "verify", "a.proof", "a.csv", "--max-features", 2, "--signs", "age=+"
    (record,) = cli(*check, "--format", "json").records
    assert (record["optimal"], record["max_features"], record["signs"]) == (True, 2, {"age": 1})
    assert record["rule"] in solved.out and record["rule"] in cli(*check, "--format", "csv").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.proof", "b.csv"], "step 1 (the claim)"),
        (["a.proof", "a.csv", "--miss-cost", 2], "risk options that it was made for"),
        (["a.proof", "a.csv", "--exclude", "age"], "for 3 columns, and these rows have 2"),
        (["a.proof", "a.csv", "--max-features", 2], "leave out --max-features"),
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


def test_a_tree_under_a_budget_and_the_limit_on_its_check(cli):
    solved = cli("solve", "a.csv", "--family=tree", "--max-depth=3", "--budget=30%", "--proof=p")
    checked = cli(*printed_command(solved.out))
    assert checked.code == 0 and "\n  if " in checked.out and "\nThe exact statement: " in checked.out
    late = cli(*printed_command(solved.out), "--time-limit=0")
    assert (late.code, late.out) == (1, "") and "longer --time-limit" in late.err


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
    assert [
        cli("verify", record["proof"], record["instance"], "--family=stump").code for record in again
    ] == [0, 0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["b.csv", "--proof", "p"], "--proofs and --out"),
        (["--proofs"], "needs --out"),
        (["--proofs", "--out", "out", "--proof", "p"], "give one of them"),
        (["--proof", "a.csv"], "also an input"),
        (["--proof", "p", "--save", "p"], "name two files"),
        (["--proof", "p", "--consensus"], "no proof"),
    ],
)
def test_wrong_usage(cli, flags, message):
    run = cli("solve", "a.csv", *flags)
    assert run.code == 2 and message in run.err


def test_the_printed_command_carries_every_flag_that_the_check_needs(cli):
    Path("a.csv").rename("my rows.csv")
    flags = "--exclude=mass", "--missing=-9999", "--miss-cost=2", "--prior=0.6", "--encode", "--family=stump"
    solved = cli("solve", "my rows.csv", *flags, "--proof=a.proof", "--time-limit=30", "--format=json")
    assert len(solved.records) == 1 and cli(*printed_command(solved.err)).code == 0


@pytest.mark.parametrize(
    ("narrower", "cure"),
    [
        ("--signs=dose=-,age=-", "give --signs dose=-,age=-"),
        ("--max-features=2", "give --max-features 2"),
        ("--family=stump", "give --family stump"),
    ],
)
def test_a_proof_for_fewer_classifiers_fails_and_names_the_flags_to_add(cli, narrower, cure):
    cli("solve", "a.csv", narrower, "--proof", "a.proof")
    run = cli("verify", "a.proof", "a.csv")
    assert (run.code, run.out) == (1, "") and cure in run.err
    assert cli("verify", "a.proof", "a.csv", *cure.split()[1:]).code == 0


def cut_short(*arguments):
    arguments[-1].interrupted = True
    return write_proof(*arguments)


def test_a_proof_that_ctrl_c_cut_short_is_written_again(cli, monkeypatch):
    batch = ["solve", "a.csv", "--out", "out", "--proofs", "--format", "json"]
    with monkeypatch.context() as patch:
        patch.setattr(writing, "write_proof", cut_short)
        (first,) = cli(*batch).records
    assert "shows only" in first["note"] and cli("verify", first["proof"], "a.csv").code == 3
    assert cli(*batch).records[0]["note"] is None and cli("verify", first["proof"], "a.csv").code == 0


def test_a_weaker_proof_replaces_only_one_of_another_problem(cli, monkeypatch):
    cli("solve", "a.csv", "--proof", "p")
    whole = Path("p").read_bytes()
    monkeypatch.setattr(writing, "write_proof", cut_short)
    (again,) = cli("solve", "a.csv", "--proof", "p", "--format", "json").records
    assert Path("p").read_bytes() == whole and again["certified_bound"] == pytest.approx(again["risk"])
    cli("solve", "b.csv", "--proof", "p")
    assert cli("verify", "p", "b.csv").code == 3


@pytest.mark.parametrize(
    ("error", "code"),
    [(OSError(errno.ENOSPC, "No space left"), 1), (MemoryError(), 1), (KeyboardInterrupt(), 130)],
)
def test_the_result_is_safe_before_a_proof_whose_loss_is_a_failure(cli, monkeypatch, error, code):
    def fail(*_):
        safe.extend([Path("model.json").exists(), len(list(Path("out").glob("*.json")))])
        raise error

    safe = []
    monkeypatch.setattr(writing, "write_proof", fail)
    run = cli("solve", "a.csv", "--proof", "a.proof", "--save", "model.json", "--out", "out")
    assert safe == [True, 2] and run.code == code and not Path("a.proof").exists()
    assert "optimal" in run.out and "written" in run.err and "To check" not in run.out
