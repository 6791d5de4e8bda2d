"""Run jobs on a Dask cluster. Each carries its file's bytes, so the workers need no shared disk."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..errors import InputError, PUWarning
from ..files.limits import MAX_BYTES
from .job import Answer, Deliver, Job, describe, error_record

try:
    import dask
    import distributed
except ImportError:
    raise InputError("--scheduler needs Dask; install it with: pip install 'dask[distributed]'") from None

CONNECT_SECONDS = 10
POLL_SECONDS = 1
WORKERS_DIED = "Every Dask worker that ran it died, perhaps for lack of memory; see the workers' logs."


def run_on_cluster(jobs: Iterator[Job], deliver: Deliver, address: str, threads: int) -> None:
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}); check the address.") from None
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": MAX_BYTES}):
        if not client.nthreads():
            warnings.warn(
                f"Waiting for a worker; start one with: dask worker {address}", PUWarning, stacklevel=2
            )
        # Dask blames every task that a dying worker held, so each suspect gets another run alone.
        for suspect in _run_all(client, jobs, deliver, threads):
            if _run_all(client, iter([suspect]), deliver, threads):
                deliver(suspect.index, Answer(error_record(WORKERS_DIED)))


def _run_all(client: Any, jobs: Iterator[Job], deliver: Deliver, threads: int) -> list[Job]:
    """Deliver the answers, and return the jobs that Dask gave up on because their workers died."""
    running: dict[Any, Job] = {}
    suspects = []

    def collect() -> None:
        for future in _finished(list(running)):
            job = running.pop(future)
            try:
                answer = future.result()
            except distributed.KilledWorker:
                suspects.append(job)
                continue
            except Exception as error:
                answer = Answer(error_record(f"The cluster could not run it. {describe(error)}"))
            deliver(job.index, answer)

    for job in jobs:
        while len(running) >= _slots(client, threads):
            collect()
        running[client.submit(Job.run, job, threads, pure=False)] = job
    while running:
        collect()
    return suspects


def _slots(client: Any, threads: int) -> int:
    """Asked afresh, since workers come and go."""
    try:
        return max(1, sum(max(1, count // threads) for count in client.nthreads().values()))
    except Exception as error:  # Dask has several kinds for a lost connection
        raise ConnectionError(0, f"The Dask scheduler was lost ({error}); run the command again") from None


def _finished(futures: list[Any]) -> list[Any]:
    with suppress(TimeoutError, distributed.CancelledError):
        distributed.wait(futures, timeout=POLL_SECONDS, return_when="FIRST_COMPLETED")
    return [future for future in futures if future.done()]
