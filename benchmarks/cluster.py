"""One search on a LocalCluster of one and of two workers: python -m benchmarks.cluster [boxes] [subsets]

It also projects the speed-up for more workers, from the sizes of the parts and the time that each takes here.
"""

import argparse
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import patch

import dask
import numpy as np
from distributed import LocalCluster

import erm01
from erm01.parts.cluster import DaskCluster
from erm01_solvers.bnb.search import BoxSearch
from erm01_solvers.subsets.search import SubsetSearch

from .common import gaussians, warm_up

CASES = {"boxes": (1900, 7, None), "subsets": (200, 36, 4)}
PROJECTED = (16, 128)


@dataclass
class Run:
    seconds: float = 0.0
    risk: float = 0.0
    parts: list[tuple[float, int]] = field(default_factory=list)  # when each was merged, and its work
    first_sent: float = np.inf
    coordinating: float = 0.0  # CPU seconds of dealing and merging, the Dask client and the scheduler

    @property
    def work(self) -> int:
        return sum(work for _, work in self.parts)


def measured(name: str, address: str, time_limit: float | None = None) -> Run:
    rows, columns, max_features = CASES[name]
    run, depth = Run(), []

    def on_the_meter(method: Callable[..., None]) -> Callable[..., None]:
        def metered(*arguments: Any) -> None:
            depth.append(time.thread_time())
            method(*arguments)
            began = depth.pop()
            run.coordinating += 0 if depth else time.thread_time() - began

        return metered

    def submit(self: DaskCluster, shared: Any, part: Any, budget: int, merge: Callable[[Any], None]) -> None:
        def noting(left: Any) -> None:
            run.parts.append((self._control.elapsed, left["done"]))
            merge(left)

        run.first_sent = min(run.first_sent, self._control.elapsed)
        plain_submit(self, shared, part, budget, noting)

    plain_submit = DaskCluster.submit
    with ExitStack() as patches:
        patches.enter_context(patch.object(DaskCluster, "submit", submit))
        for owner, method in (BoxSearch, "_deal"), (SubsetSearch, "_deal"), (DaskCluster, "merge_oldest"):
            patches.enter_context(patch.object(owner, method, on_the_meter(getattr(owner, method))))
        other_threads = time.process_time() - time.thread_time()
        X, y = gaussians(rows, columns)
        result = erm01.solve(
            X, y, propensity=1, max_features=max_features, time_limit=time_limit, threads=1, scheduler=address
        )
        run.coordinating += time.process_time() - time.thread_time() - other_threads
    assert time_limit or result.status == "optimal"
    run.seconds, run.risk = result.seconds, result.risk
    return run


def projection(one: Run, two: Run, workers: int, longer: float) -> float:
    """Of a search so many times `longer`: the start, the slower of working and coordinating, and one part.

    Parts grow with the time so far, so they are taken to be as large as they were in a run that short.
    """
    working = longer * (one.seconds - one.first_sent)
    early = [work for when, work in two.parts if when <= two.parts[0][0] + working / workers]
    part = float(np.mean(early)) * (one.seconds - one.first_sent) / one.work
    coordinating = working / part * two.coordinating / len(two.parts)
    return (one.first_sent + working) / (two.first_sent + max(working / workers, coordinating) + part)


def report(name: str, one: Run, two: Run) -> None:
    assert one.risk == two.risk
    mean = two.work / len(two.parts) * (one.seconds - one.first_sent) / one.work
    print(f"{name} {CASES[name]}: {one.seconds:.1f} s on one worker, {two.seconds:.1f} s on two")
    print(f"  speed-up {one.seconds / two.seconds:.2f}, with {two.work / one.work:.2f} times the work")
    print(f"  {len(two.parts)} parts of {mean:.2f} s on average, the first after {two.first_sent:.2f} s")
    print(f"  {1000 * two.coordinating / len(two.parts):.1f} ms of coordinating for each")
    for workers in PROJECTED:
        same, hour = (projection(one, two, workers, longer) for longer in (1, 3600 / one.seconds))
        print(f"  projected for {workers} workers: {same:.0f}, and {hour:.0f} on a search of an hour")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(CASES))
    names, runs = parser.parse_args().names, []
    warm_up("auto")
    dask.config.set({f"distributed.{node}.http.routes": [] for node in ("scheduler", "worker")})
    for workers in (1, 2):
        with LocalCluster(
            host="127.0.0.1",
            n_workers=workers,
            threads_per_worker=1,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster:
            for name in names:  # so that every worker has loaded the kernels
                measured(name, cluster.scheduler_address, time_limit=1)
            runs.append([measured(name, cluster.scheduler_address) for name in names])
    for name, one, two in zip(names, *runs, strict=True):
        report(name, one, two)


if __name__ == "__main__":
    main()
