import errno
import json
import os
import shutil
import signal
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import erm01
from awkward import overlapping
from cli_support import running, wait_until, write_instance
from erm01.solving import checkpoint
from erm01.solving.checkpoint_file import locked, read_checkpoint, write_checkpoint
from long_searches import SEARCHES, STORED, solve, unbroken

SAVING_OFTEN = (
    sys.executable,
    "-c",
    "from erm01 import cli; import erm01.solving.checkpoint as c; c.SHORTEST_PAUSE = 0.05; cli.program()",
)
X, S = overlapping(300, 6)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.checkpoint"


@pytest.fixture
def begun(path):
    return solve(X, S, work_limit=0.02, checkpoint=path)


@pytest.mark.parametrize("name", SEARCHES)
def test_runs_of_a_quarter_of_the_work_end_within_six(name, path):
    (shape, options), (whole, work) = SEARCHES[name], unbroken(name)
    again = partial(solve, *overlapping(*shape), checkpoint=path, **options)
    runs = [again(work_limit=work / 4, threads=1 + run % 2) for run in range(6)]
    assert [run.status for run in runs[:2]] == ["work_limit"] * 2 and "goes on from here" in runs[0].note
    assert (runs[-1].status, runs[-1].risk) == ("optimal", whole.risk)
    assert [run.lower_bound for run in runs] == sorted(run.lower_bound for run in runs)
    assert [run.risk for run in runs] == sorted((run.risk for run in runs), reverse=True)
    finished = again(time_limit=0)
    assert (finished.status, finished.classifier) == ("optimal", runs[-1].classifier)


def test_a_run_with_no_time_loses_nothing(begun, path):
    before = path.read_bytes()
    after = solve(X, S, time_limit=0, checkpoint=path)
    assert (after.status, after.risk, after.lower_bound) == ("time_limit", begun.risk, begun.lower_bound)
    assert json.loads(path.read_bytes())["search"] == json.loads(before)["search"]


def test_the_other_ways_in_take_it(tmp_path):
    raw = [[value, "ab"[row % 2]] for row, value in enumerate(X[:, 0])]
    calls = [
        lambda **limit: erm01.solve_costs(X[:, :2], 0.5 - S, **limit),
        lambda **limit: erm01.solve(X, S, prior=0.6, family="stump", **limit),
        lambda **limit: erm01.ExactPUClassifier(propensity=1, encode=True, **limit).fit(raw, S).result_,
    ]
    for number, call in enumerate(calls):
        first, second = (call(checkpoint=tmp_path / str(number), time_limit=limit) for limit in (None, 0))
        assert (second.status, second.risk, second.classifier) == ("optimal", first.risk, first.classifier)


@pytest.mark.usefixtures("begun")
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": np.nextafter(X, 9)}, "other data"),
        ({"propensity": 0.9}, "other options for the risk"),
        ({"miss_cost": 2}, "other options for the risk"),
        ({"max_features": 2}, "other options, without max_features"),
        ({"signs": {0: 1}}, "without signs"),
        ({"family": "stump"}, "with family='linear'"),
    ],
)
def test_one_of_another_search_is_refused_and_left(path, change, message):
    before = path.read_bytes()
    with pytest.raises(erm01.InputError, match=f"run.checkpoint .*{message}"):
        solve(**{"X": X, "s": S} | change, checkpoint=path)
    assert path.read_bytes() == before


@pytest.mark.usefixtures("begun")
def test_a_damaged_one_is_refused_and_left(path):
    good = path.read_bytes()
    flipped = [
        good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in range(0, len(good), len(good) // 40)
    ]
    raised = good.replace(b'"bound": -', b'"bound": ')
    newer = good.replace(b'"version": 2', b'"version": 3')
    for damaged in [b"", good[: len(good) // 2], b"[]", b"[" * 100_000, raised, newer, *flipped]:
        path.write_bytes(damaged)
        with pytest.raises(erm01.InputError, match=r"run\.checkpoint .*left as it is"):
            solve(X, S, checkpoint=path)
        assert path.read_bytes() == damaged


@pytest.mark.parametrize("name", ["", ".", "no/such/folder", 3, True, os.devnull, "x" * 5000])
def test_a_path_that_cannot_serve_is_refused_before_the_search(name):
    with pytest.raises(erm01.InputError, match="checkpoint"):
        solve(X, S, checkpoint=name)


@pytest.mark.usefixtures("begun")
def test_a_full_disk_keeps_the_last_good_one(path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    monkeypatch.setattr(checkpoint, "SHORTEST_PAUSE", 0)
    with pytest.warns(erm01.PUWarning, match="not saved: No space") as told:
        assert solve(X, S, work_limit=0.02, checkpoint=path).status == "work_limit"
    assert len(told) == 1 and path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_a_killed_search_reaches_the_unbroken_result(cli, tmp_path):
    write_instance(tmp_path / "hard.csv", rows=220, columns=7, signal=0.3)
    command, path = ("solve", "hard.csv", "--format", "json", "--threads", 1), tmp_path / "run.checkpoint"
    for stop in (signal.SIGKILL, signal.SIGTERM):
        before = path.exists() and path.read_bytes()
        with running(*command, "--checkpoint", path, cwd=tmp_path, program=SAVING_OFTEN) as process:
            wait_until(lambda: path.exists() and path.read_bytes() != before)  # noqa: B023
            process.send_signal(stop)
            assert process.wait(120) == -stop
        assert (json.loads(path.read_bytes())["result"] is None) == (stop == signal.SIGKILL)
        (glimpse,) = cli(*command, "--checkpoint", shutil.copy(path, "copy"), "--time-limit", 0).records
        assert glimpse["risk"] < cli(*command, "--time-limit", 0).records[0]["risk"]
    (resumed,), (whole,) = cli(*command, "--checkpoint", path).records, cli(*command).records
    assert (resumed["status"], resumed["risk"]) == ("optimal", whole["risk"])


def test_a_longer_limit_goes_on_in_a_folder_of_results(cli, tmp_path):
    write_instance(tmp_path / "data" / "hard.csv", rows=500, columns=6, signal=0.3)
    write_instance(tmp_path / "data" / "easy.csv")
    command, kept = ("solve", "data", "--format", "json", "--out", "results"), "results/*.checkpoint"
    _, first = cli(*command, "--work-limit", 0.05).records
    assert [path.name[:8] for path in tmp_path.glob(kept)] == ["hard.csv"]
    (tmp_path / "data" / "hard.csv").rename(tmp_path / "data" / "moved.csv")
    (tmp_path / "data" / "easy.csv").unlink()
    (second,) = cli(*command, "--time-limit", 0).records
    assert (second["risk"], second["lower_bound"]) == (first["risk"], first["lower_bound"])
    (path,) = tmp_path.glob(kept)
    good = path.read_bytes()
    path.write_bytes(good[:-9])
    assert "is damaged" in cli(*command, "--work-limit", 0.01).err and path.read_bytes() == good[:-9]
    path.write_bytes(good)
    assert cli(*command).code == 0 and not list(tmp_path.glob(kept))


def test_it_is_no_part_of_a_results_key_and_makes_only_a_proof_final(cli, tmp_path):
    write_instance(tmp_path / "a.csv", rows=500, columns=6, signal=0.3)
    command = "solve", "a.csv", "--out", "results", "--work-limit", 0.03, "--threads", 1
    assert cli(*command).code == 3
    assert any(cli(*command, "--checkpoint", "run").code == 0 for _ in range(30))
    assert (again := cli(*command)).code == 0 and "already finished" in again.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("b.csv --checkpoint run", "takes one file"),
        ("--checkpoint a.csv", "also an input"),
        ("--checkpoint run --save run", "name two files"),
        ("--checkpoint run --family stump --scheduler tcp://127.0.0.1:port", "runs whole on one worker"),
    ],
)
def test_wrong_usage(cli, tmp_path, flags, message):
    write_instance(tmp_path / "a.csv")
    run = cli("solve", "a.csv", *flags.split())
    assert run.code == 2 and message in run.err


@pytest.mark.parametrize(
    ("name", "version"),
    [(name, 2) for name in SEARCHES] + [(name, 1) for name in SEARCHES if name != "deep-tree"],
)
def test_stored_samples_are_taken_up(name, version, path):
    """Each was stopped after four fifths of its work."""
    (shape, options), (whole, work) = SEARCHES[name], unbroken(name)
    shutil.copy(STORED.with_name(f"checkpoints-{version}") / f"{name}.checkpoint", path)
    result = solve(*overlapping(*shape), checkpoint=path, work_limit=work / 2, **options)
    assert (result.status, result.risk) == ("optimal", whole.risk)


@pytest.mark.parametrize(
    ("family", "defaults"), [("tree", {"max_depth": 2}), ("scorecard", {"max_features": 5, "max_points": 5})]
)
def test_a_default_that_is_spelled_out_is_the_same_search(path, family, defaults):
    again = partial(solve, X[:40, :2], S[:40], family=family, checkpoint=path)
    assert again().classifier == again(time_limit=0, **defaults).classifier
    contents = read_checkpoint(path)
    write_checkpoint(path, replace(contents, options=contents.options | defaults))
    assert again(time_limit=0).status == "optimal"


@pytest.mark.usefixtures("begun")
def test_one_that_is_in_use_is_refused_and_left(path):
    before = path.read_bytes()
    (link := path.with_name("link")).symlink_to(path)
    with locked(path), pytest.raises(erm01.InputError, match="in use by another run"):
        solve(X, S, checkpoint=link)
    assert path.read_bytes() == before and set(path.parent.iterdir()) == {path, link}


def test_a_consensus_leaves_none_in_a_folder_of_results(cli, tmp_path):
    write_instance(tmp_path / "a.csv", rows=100, columns=4, signal=0.3)
    command = "solve", "a.csv", "--consensus", "--out", "results"
    assert cli(*command, "--time-limit", 0).code == 3 and list(tmp_path.glob("results/*.checkpoint"))
    assert cli(*command).code == 0 and {path.suffix for path in tmp_path.glob("results/*")} == {".json"}
