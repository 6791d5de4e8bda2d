"""Real processes, stopped part-way."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

import erm01
from cli_support import running, wait_until, without_time, write_instance

pty = pytest.importorskip("pty")
HARD = {"rows": 400, "columns": 8, "signal": 0}
ENDLESS = ("--time-limit", "inf", "--solver", "bnb", "--format", "json")


def stored(folder):
    return [path for path in folder.glob("*.json") if not path.name.endswith(".model.json")]


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize(("stop", "jobs"), [(signal.SIGKILL, 1), (signal.SIGKILL, 2), (signal.SIGINT, 2)])
def test_a_stopped_batch_resumes_to_the_results_of_an_unbroken_one(cli, tmp_path, stop, jobs):
    for seed in range(9):
        write_instance(tmp_path / "data" / f"{seed}.csv", seed)
    command = "solve", "data", "--family", "stump", "--format", "json", "--out", "results"
    # Reading a pipe that nobody writes holds the batch part-way.
    sixth = tmp_path / "data" / "5.csv"
    content = sixth.read_bytes()
    sixth.unlink()
    os.mkfifo(sixth)
    with running(*command, "--jobs", jobs) as process:
        wait_until(lambda: len(stored(tmp_path / "results")) >= 4)
        children = psutil.Process(process.pid).children()
        os.killpg(process.pid, stop)
        _, errors = process.communicate(timeout=120)
    wait_until(lambda: all(map(has_ended, children)))
    assert process.returncode == (130 if stop == signal.SIGINT else -stop)
    assert "Traceback" not in errors
    sixth.unlink()
    sixth.write_bytes(content)
    finished = len(stored(tmp_path / "results"))
    resumed = cli(*command)
    assert f"{finished} of 9 were already finished" in resumed.err and finished < 9
    assert without_time(resumed.records) == without_time(cli(*command[:-2]).records)


def test_a_terminal_shows_the_bounds_and_ctrl_c_gives_the_best_so_far(tmp_path):
    X, s, propensity, _ = write_instance(tmp_path / "hard.csv", **HARD)
    screen, terminal = pty.openpty()
    options = {"stderr": terminal, "cwd": tmp_path, "env": os.environ | {"TERM": "xterm"}}
    with running(
        "solve", "hard.csv", *ENDLESS, "--save", "model.json", "--out", "results", **options
    ) as process:
        os.close(terminal)
        wait_until(lambda: b"lower bound" in os.read(screen, 2**16))
        process.send_signal(signal.SIGINT)
        record = json.loads(process.communicate(timeout=120)[0])
    os.close(screen)
    assert (process.returncode, record["status"], stored(tmp_path / "results")) == (130, "interrupted", [])
    predictions = erm01.load_model(tmp_path / "model.json").predict(X)
    assert record["lower_bound"] < record["risk"] == erm01.sar_risk(predictions, s, propensity=propensity)


def test_the_program_does_not_wait_for_abandoned_work():
    script = """
import threading
from erm01.cli import program
from erm01_solvers.search.control import LONG_TASK
threading.Thread(target=threading.Event().wait, name=LONG_TASK).start()
program()
"""
    run = subprocess.run([sys.executable, "-c", script, "--version"], capture_output=True, timeout=60)
    assert (run.returncode, run.stdout.split()[-1].decode()) == (0, erm01.__version__)
