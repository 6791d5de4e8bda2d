import errno
import hashlib
import json
import os
import signal
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import erm01
from batch_work import content, die, squares, whereabouts
from erm01.batch import BatchOptions, Task, run_batch
from erm01.batch.job import Job
from erm01.batch.runner import share_cores
from erm01.solving.cores import available_cores
from erm01_solvers.search.control import Control


def resumed(tasks, out):
    outcomes = []
    run_batch(tasks, BatchOptions(out=out), outcomes.append)
    return [outcome.resumed for outcome in outcomes]


@pytest.mark.parametrize("jobs", [1, 2])
def test_records_come_in_order_with_their_own_warnings_and_errors(jobs):
    assert run_batch(squares([3, -1, 2]), BatchOptions(jobs=jobs)) == [
        {"instance": "task 3", "status": "optimal", "square": 9, "warnings": ["3 is odd."]},
        {"instance": "task -1", "status": "error", "error": "Negative.", "warnings": []},
        {"instance": "task 2", "status": "optimal", "square": 4, "warnings": []},
    ]


def test_a_dying_worker_costs_one_task():
    records = run_batch([Task("fatal", die, {}), *squares(range(6))], BatchOptions(jobs=2))
    assert "worker process died" in records[0]["error"]
    assert records[1:] == run_batch(squares(range(6)))


def test_workers_are_reused_and_share_the_cores(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "99")
    records = run_batch([Task(str(number), whereabouts, {}) for number in range(8)], BatchOptions(jobs=2))
    pids = {record["pid"] for record in records}
    assert len(pids) <= 2 and os.getpid() not in pids
    assert len(pids) * records[0]["threads"] <= available_cores()
    assert records[0]["blas"] == str(records[0]["threads"])


@pytest.mark.parametrize(
    ("jobs", "threads", "tasks", "shares"),
    [(3, None, 99, (3, 2)), (64, None, 99, (8, 1)), (8, None, 2, (2, 4)), (8, 4, 99, (2, 4))],
)
def test_eight_cores_are_never_oversubscribed(jobs, threads, tasks, shares):
    assert share_cores(BatchOptions(jobs=jobs, threads=threads), tasks, 8) == shares


def test_only_the_same_content_and_options_resume(tmp_path):
    path, out = tmp_path / "a.txt", tmp_path / "out"
    task = partial(Task, "a", content, path=str(path))
    path.write_text("one")
    assert resumed([task({"k": (1,)})], out) == [False]
    stored = json.loads(next(out.iterdir()).read_text())
    assert stored["input_sha256"] == hashlib.sha256(b"one").hexdigest()
    assert (stored["options"], stored["versions"]["erm01"]) == ({"k": [1]}, erm01.__version__)
    assert resumed([task({"k": (1,)}), task({"k": (2,)})], out) == [True, False]
    moved = Task("moved/b", content, {"k": (1,)}, str(path))
    assert resumed([moved], out) == [True]
    assert run_batch([moved], BatchOptions(out=out))[0]["instance"] == "moved/b"
    path.write_text("two")
    assert run_batch([task({"k": (1,)})], BatchOptions(out=out))[0]["text"] == "two"


@pytest.mark.parametrize("damage", [lambda text: text[: len(text) // 2], lambda _: "", lambda _: "[]"])
def test_errors_and_damaged_results_are_run_again(tmp_path, damage):
    tasks = squares([2, 4, -1])
    first = run_batch(tasks, BatchOptions(out=tmp_path))
    path = next(tmp_path.glob("task_4-*"))
    path.write_text(damage(path.read_text()))
    assert resumed(tasks, tmp_path) == [True, False, False]
    assert run_batch(tasks, BatchOptions(out=tmp_path)) == first


def test_no_changed_character_of_a_result_goes_unnoticed(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    run_batch(tasks := squares([2]), BatchOptions(out=tmp_path))
    (path,) = tmp_path.iterdir()
    text = path.read_text()
    for place in (place for place, character in enumerate(text) if character.isalnum()):
        path.write_text(text[:place] + ("2" if text[place] == "1" else "1") + text[place + 1 :])
        assert resumed(tasks, tmp_path) == [False]


def test_a_full_disk_loses_no_result(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    run_batch(squares([2]), BatchOptions(out=tmp_path))
    outcomes = []
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        records = run_batch(squares([2, 4]), BatchOptions(out=tmp_path), outcomes.append)
    assert [record["square"] for record in records] == [4, 16]
    assert outcomes[0].failure is None and "No space left" in outcomes[1].failure
    assert len(list(tmp_path.iterdir())) == 1
    assert resumed(squares([2, 4]), tmp_path) == [True, False]


def test_ctrl_c_ends_the_batch_even_where_the_solver_takes_it_and_finishes(tmp_path):
    def finishes(*, threads):
        with Control().catching_ctrl_c():
            signal.raise_signal(signal.SIGINT)
        return {"status": "optimal"}

    tasks = [Task("first", finishes, {}), *squares([2])]
    with pytest.raises(KeyboardInterrupt):
        run_batch(tasks, BatchOptions(out=tmp_path))
    assert resumed(tasks, tmp_path) == [True, False]


def test_tasks_on_threads_keep_their_own_warnings():
    together = threading.Barrier(2)

    def work(name, *, threads):
        together.wait(60)
        warnings.warn(name, erm01.PUWarning, stacklevel=1)
        together.wait(60)
        return {}

    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(lambda name: Job(0, partial(work, name)).run(1), "ab")
    assert [answer.record["warnings"] for answer in answers] == [["a"], ["b"]]


def test_a_cpu_quota_limits_the_default_threads_and_the_jobs(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # loky takes this as it takes a container's quota
    monkeypatch.setattr("erm01.solving.cores._once_a_second", lambda count, _: count())

    def threads_given(*, threads):
        return {"status": "optimal", "threads": threads, "pid": os.getpid()}

    tasks = [Task(name, threads_given, {}) for name in "abc"]
    for options in (BatchOptions(), BatchOptions(jobs=2)):
        records = run_batch(tasks, options)
        assert {(record["threads"], record["pid"]) for record in records} == {(1, records[0]["pid"])}
