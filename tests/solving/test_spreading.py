import json
import os
import signal
from concurrent.futures import Future
from functools import cache

import pytest
from distributed import Client

import erm01
from awkward import overlapping
from cli_support import running, wait_until, write_instance
from erm01.solving.cluster import search as dask_cluster
from erm01.solving.cluster import worker
from erm01.solving.cluster.search import DaskCluster
from erm01_solvers.search import cluster as dealing
from long_searches import SEARCHES as STORED_SEARCHES
from long_searches import solve
from loopback import executing, local_cluster

pytestmark = pytest.mark.filterwarnings("ignore:Most of this search", "error:The Dask scheduler")
SEARCHES = {  # long enough for a dozen parts
    **STORED_SEARCHES,
    "boxes": ((600, 6), {"signs": {0: -1, 1: 1}}),
    "subsets": ((200, 13), {"max_features": 4}),
}


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as cluster:
        yield cluster


@pytest.fixture
def merged(monkeypatch):
    """The count of parts so far, which are short ones; and by that count, what is then to happen."""
    monkeypatch.setattr(dealing, "SHORTEST_BATCH", 5_000_000)
    merge_oldest, events = DaskCluster.merge_oldest, {"count": 0}

    def counting(self):
        events["count"] += 1
        events.get(events["count"], lambda _: None)(self)
        merge_oldest(self)

    monkeypatch.setattr(DaskCluster, "merge_oldest", counting)
    return events


@cache
def least_risk(name):
    shape, options = SEARCHES[name]
    return solve(*overlapping(*shape), threads=1, **options).risk


def assert_as_on_one_machine(name, **more):
    shape, options = SEARCHES[name]
    spread = solve(*overlapping(*shape), **options, **more)
    assert (spread.status, spread.risk) == ("optimal", least_risk(name))


@pytest.mark.parametrize("name", SEARCHES)
def test_workers_share_a_search_and_go_on_from_a_checkpoint(cluster, merged, name, tmp_path):
    shape, options = SEARCHES[name]
    more = {"scheduler": cluster.scheduler_address, "checkpoint": tmp_path / "run"}
    merged[6] = lambda spread: setattr(spread._control, "interrupted", True)
    assert solve(*overlapping(*shape), **options, **more).status == "interrupted"
    assert_as_on_one_machine(name, **more)
    assert merged["count"] > 10


def test_the_hull_takes_its_turns_while_parts_are_on_the_workers(cluster, merged):
    X, s = overlapping(300, 5)
    spread, alone = (
        erm01.solve(X, s, budget=0.35, family="tree", max_depth=3, threads=1, scheduler=address)
        for address in (cluster.scheduler_address, None)
    )
    assert (spread.status, spread.risk) == ("optimal", alone.risk) and merged["count"]


def test_runs_repeat(cluster, merged):
    first, second = (
        solve(*overlapping(300, 6), scheduler=cluster.scheduler_address, work_limit=0.1) for _ in "12"
    )
    assert (first.classifier, first.lower_bound) == (second.classifier, second.lower_bound) and merged[
        "count"
    ]


def test_an_overdue_part_holds_up_no_other(cluster, merged, monkeypatch):
    monkeypatch.setattr(dask_cluster, "PATIENCE_SECONDS", 0)
    held, real = Future(), []

    def hold(spread):
        real.append(spread._pending[0].future)
        object.__setattr__(spread._pending[0], "future", held)

    merged[5], merged[9] = hold, lambda _: held.set_result(real[0].result())
    assert_as_on_one_machine("subsets", scheduler=cluster.scheduler_address)
    assert held.done()


def test_without_its_scheduler_the_search_goes_on_here(cluster, merged):
    merged[4] = lambda spread: spread._client.close()
    with pytest.warns(erm01.PUWarning, match="went on on this machine"):
        assert_as_on_one_machine("boxes", scheduler=cluster.scheduler_address)


@pytest.mark.parametrize("name", SEARCHES)
def test_parts_that_ran_here_leave_the_checkpoint_whole(cluster, merged, name, tmp_path):
    shape, options = SEARCHES[name]
    merged[2] = lambda spread: spread._client.close()
    merged[6] = lambda spread: setattr(spread._control, "interrupted", True)
    with pytest.warns(erm01.PUWarning, match="went on on this machine"):
        stopped = solve(
            *overlapping(*shape), **options, scheduler=cluster.scheduler_address, checkpoint=tmp_path / "run"
        )
    assert stopped.status == "interrupted"
    assert_as_on_one_machine(name, checkpoint=tmp_path / "run")


def test_every_worker_gets_parts(cluster, merged):
    def parts_run(dask_worker):
        return {
            event.key
            for event in dask_worker.state.stimulus_log
            if "-part-" in str(getattr(event, "key", ""))
        }

    with Client(cluster) as client:
        before = client.run(parts_run)
        assert_as_on_one_machine("subsets", scheduler=cluster.scheduler_address)
        assert all(keys - before[address] for address, keys in client.run(parts_run).items())


def test_ctrl_c_stops_the_parts_of_a_command(cluster, tmp_path):
    write_instance(tmp_path / "a.csv", rows=400, columns=8, signal=0)
    flags = "--time-limit", "inf", "--format", "json", "--scheduler", cluster.scheduler_address
    with (
        Client(cluster) as client,
        running("solve", tmp_path / "a.csv", *flags, "--out", tmp_path) as process,
    ):
        wait_until(lambda: list(tmp_path.glob("*.checkpoint")) and executing(client) == 2)
        process.send_signal(signal.SIGINT)
        out, errors = process.communicate(timeout=120)
        wait_until(lambda: not executing(client))
    assert (process.returncode, json.loads(out)["status"]) == (
        130,
        "interrupted",
    ) and "Traceback" not in errors


def test_the_checkpoints_of_a_batch_travel_with_its_files(cluster, cli, tmp_path):
    for seed in range(2):
        write_instance(tmp_path / "data" / f"{seed}.csv", seed, rows=500, columns=6, signal=0.3)
    command = (
        "solve",
        "data",
        "--format",
        "json",
        "--scheduler",
        cluster.scheduler_address,
        "--out",
        "results",
    )
    first = cli(*command, "--work-limit", 0.05).records
    assert len(list(tmp_path.glob("results/*.checkpoint"))) == 2
    again = cli(*command, "--time-limit", 0).records
    assert [(record["risk"], record["lower_bound"]) for record in again] == [
        (record["risk"], record["lower_bound"]) for record in first
    ]


def test_ctrl_c_stops_the_solves_of_a_batch_and_reports_them(cluster, tmp_path):
    for seed in range(2):
        write_instance(tmp_path / f"{seed}.csv", seed, rows=400, columns=8, signal=0)

    def is_searching():
        return any(control.time_limit == 1234 for control in list(worker._sessions))

    flags = "--time-limit", 1234, "--format", "json", "--scheduler", cluster.scheduler_address
    with Client(cluster) as client, running("solve", tmp_path, *flags) as process:
        wait_until(lambda: all(client.run(is_searching).values()))
        process.send_signal(signal.SIGINT)
        records = map(json.loads, process.communicate(timeout=120)[0].splitlines())
        wait_until(lambda: not executing(client))
    assert process.returncode == 130
    assert [record["status"] for record in records] == ["interrupted"] * 2


def test_workers_may_all_die_and_others_join(cluster, merged):
    with Client(cluster) as client:
        before = client.run(os.getpid)
        merged[5] = lambda _: [os.kill(pid, signal.SIGKILL) for pid in before.values()]
        assert_as_on_one_machine("boxes", scheduler=cluster.scheduler_address)
        assert merged["count"] > 5 and not client.run(os.getpid).keys() & before.keys()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"family": "stump"}, "family='stump' has no parts"),
        ({"solver": "milp"}, "solver='milp' has no parts"),
        ({"scheduler": 8786}, "address, as text"),
        ({}, "No Dask scheduler answers"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(erm01.InputError, match=message):
        solve(*overlapping(20, 2), **{"scheduler": "tcp://127.0.0.1:port"} | options)
