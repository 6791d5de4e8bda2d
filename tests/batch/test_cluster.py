import os
import signal
import threading
from functools import partial

import pytest

from batch_work import die, hang_once, squares
from cli_support import wait_until, without_time, write_instance
from erm01 import InputError
from erm01.batch import BatchOptions, Task, run_batch
from erm01.solving.cluster.roster import Roster
from loopback import local_cluster


@pytest.fixture(scope="module")
def address():
    with local_cluster(2) as cluster:
        yield cluster.scheduler_address


def test_the_cluster_solves_files_that_it_cannot_see(address, cli, tmp_path):
    # The paths are relative, and the workers started in another folder.
    for seed in range(4):
        write_instance(tmp_path / "data" / f"{seed}.csv", seed)
    command = "solve", "data", "--family", "stump", "--format", "json"
    remote = cli(*command, "--scheduler", address, "--out", "results")
    assert remote.code == 0
    assert without_time(remote.records) == without_time(cli(*command).records)
    assert cli(*command, "--out", "results").records == remote.records


def test_a_killed_workers_task_is_run_again(address, tmp_path):
    marker = tmp_path / "pid"

    def kill_worker():
        wait_until(marker.exists)
        os.kill(int(marker.read_text()), signal.SIGKILL)

    killer = threading.Thread(target=kill_worker)
    killer.start()
    tasks = [Task("victim", partial(hang_once, str(marker)), {}), *squares(range(6))]
    records = run_batch(tasks, BatchOptions(scheduler=address))
    killer.join()
    assert records[0]["status"] == "optimal"
    assert records[1:] == run_batch(squares(range(6)))


def test_a_task_that_kills_every_worker_is_one_error(address):
    records = run_batch([Task("fatal", die, {}), *squares(range(4))], BatchOptions(scheduler=address))
    assert "worker that ran it died" in records[0]["error"]
    assert records[1:] == run_batch(squares(range(4)))


def test_a_lost_scheduler_leaves_an_error_row_for_each_unfinished_task(address, monkeypatch):
    def unreachable(_):
        raise OSError("Timed out")

    def lose_scheduler(_):
        monkeypatch.setattr(Roster, "recount", unreachable)

    records = run_batch(squares(range(8)), BatchOptions(scheduler=address), lose_scheduler)
    assert len(records) == 8 and any(record["status"] == "optimal" for record in records)
    assert "scheduler went away" in records[-1]["error"]


def test_a_malformed_address_is_refused():
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        run_batch(squares([1]), BatchOptions(scheduler="tcp://127.0.0.1:port"))
