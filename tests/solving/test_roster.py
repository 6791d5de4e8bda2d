"""Clusters with workers that lack erm01, or have another version."""

import asyncio
import os
from contextlib import contextmanager
from functools import cache

import pytest
from distributed import Client, Nanny

import erm01
from awkward import overlapping
from batch_work import squares
from cli_support import wait_until, write_instance
from erm01.batch import BatchOptions, run_batch
from erm01.solving.cluster import roster
from erm01.solving.cluster.connection import connected
from erm01.solving.cluster.search import DaskCluster
from long_searches import SEARCHES, solve, unbroken
from loopback import local_cluster

pytestmark = pytest.mark.filterwarnings("ignore:Most of this search")
NO_ERM01 = """
import sys
def dask_setup(worker):
    for name in [name for name in sys.modules if name.startswith("erm01")] + ["erm01", "erm01_solvers"]:
        sys.modules[name] = None
"""
OTHER_VERSION = "import erm01\nerm01.__version__ = '0.0.1'\n"


@pytest.fixture(scope="module")
def client():
    """Of a cluster whose two workers cannot be used."""
    with (
        local_cluster(0) as cluster,
        Client(cluster) as client,
        joining(client, preload=[NO_ERM01]) as lacking,
        joining(client, preload=[OTHER_VERSION]) as other,
    ):
        client.unusable = [lacking.worker_address, other.worker_address]
        yield client


@pytest.fixture(autouse=True)
def the_unusable_live_and_get_no_task(client, monkeypatch):
    monkeypatch.setattr(roster, "RECOUNT_SECONDS", 0.05)
    yield
    assert [tasks_sent(client, address) for address in client.unusable] == [0, 0]


@contextmanager
def joining(client, **options):
    async def started():
        return await Nanny(
            client.scheduler.address,
            host="127.0.0.1",
            nthreads=1,
            dashboard=False,
            dashboard_address="127.0.0.1:0",
            **options,
        )

    nanny = client.sync(started)
    try:
        yield nanny
    finally:
        client.sync(nanny.close)


def tasks_sent(client, address):
    def count(dask_worker):
        return sum(type(event).__name__ == "ComputeTaskEvent" for event in dask_worker.state.stimulus_log)

    return client.run(count, workers=[address])[address]


@pytest.mark.parametrize("files", [1, 2], ids=["one search", "a batch"])
def test_without_a_usable_worker_the_command_says_what_each_has(client, cli, tmp_path, files):
    for seed in range(files):
        write_instance(tmp_path / "data" / f"{seed}.csv", seed)
    run = cli("solve", *tmp_path.glob("data/*"), "--scheduler", client.scheduler.address)
    lacking, other = client.unusable
    said = " ".join((run.out + run.err).split())
    assert run.code and f"{lacking} has no erm01." in said and f"{other} has erm01 0.0.1." in said


def test_a_scheduler_of_another_version_is_refused(client, monkeypatch):
    monkeypatch.setattr(erm01, "__version__", "0.0.2")  # the scheduler runs in this process
    with pytest.raises(erm01.InputError, match=r"scheduler has erm01 0\.0\.2"):
        run_batch(squares([1]), BatchOptions(scheduler=client.scheduler.address))


def test_a_batch_runs_on_the_usable_worker_and_ends_once_that_has_left(client, monkeypatch):
    monkeypatch.setattr(roster, "RESTART_SECONDS", 0)
    options = BatchOptions(scheduler=client.scheduler.address)
    with joining(client) as nanny, pytest.warns(erm01.PUWarning, match="get no work"):
        assert run_batch(squares(range(6)), options) == run_batch(squares(range(6)))
        assert tasks_sent(client, nanny.worker_address) == 6
        first, *others = run_batch(squares(range(3)), options, lambda _: client.sync(nanny.close))
    assert first["status"] == "optimal"
    assert [record["error"].startswith("No Dask worker can be used") for record in others] == [True] * 2


def test_a_search_goes_on_here_once_the_usable_worker_has_left(client, monkeypatch):
    monkeypatch.setattr(roster, "RESTART_SECONDS", 0)
    merge_oldest = DaskCluster.merge_oldest
    with joining(client) as nanny, pytest.warns(erm01.PUWarning) as told:

        def merge_and_leave(spread):
            merge_oldest(spread)
            client.retire_workers([nanny.worker_address], close_workers=False)  # which hands its data on
            client.sync(nanny.close)

        monkeypatch.setattr(DaskCluster, "merge_oldest", merge_and_leave)
        shape, options = SEARCHES["tree"]
        result = solve(*overlapping(*shape), **options, scheduler=client.scheduler.address)
    assert (result.status, result.risk) == ("optimal", unbroken("tree")[0].risk)
    assert any("no erm01" in str(each.message) and "on this machine." in str(each.message) for each in told)


@pytest.mark.filterwarnings("ignore:Some Dask workers")
def test_a_worker_that_restarts_at_its_address_is_checked_again(client):
    """It comes back without erm01 while a task waits, and a late worker then takes the task."""
    with joining(client) as first, connected(client.scheduler.address) as connection:
        address = first.worker_address
        assert list(connection.roster.usable) == [address]
        client.sync(first.close)
        with joining(client, preload=[NO_ERM01], worker_port=int(address.rsplit(":", 1)[1])):
            future = connection.submit(os.getpid)
            wait_until(lambda: not connection.roster.recount())
            with joining(client) as late:
                wait_until(lambda: connection.roster.recount() and future.done())
                assert (future.result(), list(connection.roster.usable)) == (late.pid, [late.worker_address])
            assert tasks_sent(client, address) == 0


@pytest.mark.filterwarnings("ignore:Some Dask workers")
def test_a_result_that_is_lost_with_the_only_worker_is_made_again_by_the_next(client, monkeypatch):
    gather, restart = Client._gather, cache(lambda: asyncio.ensure_future(nanny.restart()))

    async def restart_and_gather(*arguments, **options):
        await asyncio.shield(restart())
        return await gather(*arguments, **options)

    with joining(client) as nanny:
        first = nanny.pid
        monkeypatch.setattr(Client, "_gather", restart_and_gather)
        records = run_batch(squares([3]), BatchOptions(scheduler=client.scheduler.address))
        assert records[0]["square"] == 9 and nanny.pid != first


def test_the_wait_for_a_first_worker_ends(monkeypatch):
    monkeypatch.setattr(roster, "EMPTY_SECONDS", 0)
    with local_cluster(0) as cluster, pytest.warns(erm01.PUWarning, match="Waiting up to"):
        (record,) = run_batch(squares([1]), BatchOptions(scheduler=cluster.scheduler_address))
    assert "No usable Dask worker answered" in record["error"]
