"""One search on a LocalCluster of one and of two workers: python -m benchmarks.cluster [boxes] [subsets]

To project the speed-up for more, the search is dealt out to that many workers whose time is only counted.
The figures include the page faults that Dask's low MALLOC_TRIM_THRESHOLD_ costs its workers.
"""

import argparse
import heapq
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import patch

import dask
import numpy as np
import psutil
from distributed import LocalCluster

import erm01
from erm01.solving.cluster.search import PARTS_PER_THREAD, DaskCluster
from erm01_solvers.linear.driver import best_hyperplane
from erm01_solvers.search.cluster import LONGEST_BATCH, Batch, WorkOn
from erm01_solvers.search.control import Control

from .common import gaussians, warm_up

CASES = {"boxes": (1900, 7, None), "subsets": (200, 38, 4)}
PROJECTED = (16, 128)
IDLE_SECONDS = 2


@dataclass
class Run:
    seconds: float = 0.0
    risk: float = 0.0
    parts: list[int] = field(default_factory=list)  # the work of each
    dask_seconds: float = 0.0  # of CPU, in the client and the scheduler, beyond what they use when idle
    disturbance: float = 0.0  # the cores that other programs used meanwhile


def measured(name: str, address: str, time_limit: float | None = None, idle_share: float = 0) -> Run:
    (rows, columns, size), run, plain_submit = CASES[name], Run(), DaskCluster.submit

    def submit(
        self: DaskCluster, shared: Any, batch: Batch, budget: int, merge: Callable[[Batch], None]
    ) -> None:
        def noting(left: Batch) -> None:
            run.parts.append(left.work)
            merge(left)

        began = time.thread_time()
        plain_submit(self, shared, batch, budget, noting)
        run.dask_seconds += time.thread_time() - began

    X, y = gaussians(rows, columns)
    with patch.object(DaskCluster, "submit", submit):
        before, others = other_threads_time(), other_programs_time()
        result = erm01.solve(
            X, y, propensity=1, max_features=size, time_limit=time_limit, threads=1, scheduler=address
        )
    assert time_limit or result.status == "optimal"
    run.dask_seconds += other_threads_time() - before - idle_share * result.seconds
    run.seconds, run.risk = result.seconds, result.risk
    run.disturbance = (other_programs_time() - others) / result.seconds
    return run


def other_threads_time() -> float:
    return time.process_time() - time.thread_time()


def other_programs_time() -> float:
    machine, ours = psutil.cpu_times(), [psutil.Process(), *psutil.Process().children(recursive=True)]
    busy = sum(getattr(machine, kind, 0) for kind in ("user", "nice", "system", "steal"))
    return busy - sum(sum(process.cpu_times()[:2]) for process in ours)


def on_local_cluster(names: list[str], workers: int) -> list[Run]:
    with (
        dask.config.set({f"distributed.{node}.http.routes": [] for node in ("scheduler", "worker")}),
        LocalCluster(
            host="127.0.0.1",
            n_workers=workers,
            threads_per_worker=1,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
    ):
        for name in names:  # so that every worker has loaded the kernels
            measured(name, cluster.scheduler_address, time_limit=1)
        before = other_threads_time()
        time.sleep(IDLE_SECONDS)
        idle_share = (other_threads_time() - before) / IDLE_SECONDS
        return [measured(name, cluster.scheduler_address, None, idle_share) for name in names]


class Projection:
    """A cluster with its own clock. Each part really runs, here, and is charged to the first free worker.

    The coordinator is charged its own CPU time, and Dask's measured time for each part.
    """

    def __init__(self, threads: int, seconds_per_work: float, dask_seconds: float) -> None:
        self.threads, self._seconds_per_work, self._dask_seconds = threads, seconds_per_work, dask_seconds
        self.work = self.parts = 0
        self._offset, self._free_at = -time.thread_time(), [0.0] * threads
        self._pending: deque[tuple[float, Batch, Callable[[Batch], None]]] = deque()

    @property
    def now(self) -> float:
        return time.thread_time() + self._offset

    @property
    def has_capacity(self) -> bool:
        return len(self._pending) < PARTS_PER_THREAD * self.threads

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def share(self, work_on: WorkOn) -> WorkOn:
        return work_on

    def submit(self, shared: WorkOn, batch: Batch, budget: int, merge: Callable[[Batch], None]) -> None:
        sent = self.now + self._dask_seconds
        left = shared(batch, budget, Control())
        self._offset += sent - self.now
        back = max(heapq.heappop(self._free_at), sent) + left.work * self._seconds_per_work
        heapq.heappush(self._free_at, back)
        self._pending.append((back, left, merge))

    def merge_oldest(self) -> None:
        back, left, merge = self._pending.popleft()
        self._offset += max(back - self.now, 0)
        self.work, self.parts = self.work + left.work, self.parts + 1
        merge(left)


def report(name: str, one: Run, two: Run) -> None:
    assert one.risk == two.risk
    per_work, per_part = one.seconds / sum(one.parts), two.dask_seconds / len(two.parts)
    print(f"{name} {CASES[name]}: {one.seconds:.1f} s on one worker, {two.seconds:.1f} s on two")
    print(
        f"  speed-up {one.seconds / two.seconds:.2f}, on {sum(two.parts) / sum(one.parts):.2f} times the work"
    )
    print(
        f"  {len(two.parts)} parts of {np.mean(two.parts) * per_work:.2f} s, at {1000 * per_part:.1f} ms each"
    )
    print(f"  other programs used {one.disturbance:.2f} and {two.disturbance:.2f} cores meanwhile")
    print(
        f"  the longest parts would keep {LONGEST_BATCH * per_work / per_part:.0f} workers busy", flush=True
    )


def project(name: str, one: Run, two: Run, workers: int) -> None:
    per_work, per_part = one.seconds / sum(one.parts), two.dask_seconds / len(two.parts)
    (rows, columns, size), control = CASES[name], Control()
    X, y = gaussians(rows, columns)
    cluster = control.cluster = Projection(workers, per_work, per_part)
    best_hyperplane(X, np.where(y, -1.0, 1.0), control, "auto", size)
    print(
        f"  projected for {workers} workers: speed-up {one.seconds / cluster.now:.1f}, "
        f"in {cluster.parts} parts, on {cluster.work / sum(one.parts):.2f} times the work; "
        f"Dask takes {cluster.parts * per_part / cluster.now:.0%} of the time",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(CASES))
    names = parser.parse_args().names
    warm_up("auto")
    for name, one, two in zip(names, on_local_cluster(names, 1), on_local_cluster(names, 2), strict=True):
        report(name, one, two)
        for workers in PROJECTED:
            project(name, one, two, workers)


if __name__ == "__main__":
    main()
