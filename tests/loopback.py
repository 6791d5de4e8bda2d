"""A real Dask cluster, on this machine."""

from contextlib import contextmanager

import dask
from distributed import LocalCluster

# A worker is forked with its libraries loaded, and spends no time on profiling itself.
THRIFTY = {
    "distributed.worker.multiprocessing-method": "forkserver",
    "distributed.worker.profile.enabled": False,
}


@contextmanager
def local_cluster(workers, threads=1):
    # No HTTP route is served, and every port is on loopback.
    settings = {f"distributed.{node}.http.routes": [] for node in ("scheduler", "worker")}
    with (
        dask.config.set(settings | THRIFTY | {"distributed.scheduler.allowed-failures": 1}),
        LocalCluster(
            host="127.0.0.1",
            n_workers=workers,
            threads_per_worker=threads,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
    ):
        yield cluster


def executing(client):
    """The number of tasks that hold a thread, even if they were cancelled."""
    return sum(client.run(lambda dask_worker: len(dask_worker.active_threads)).values())
