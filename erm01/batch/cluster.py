"""Run jobs on a Dask cluster. Each carries its file's bytes, so the workers need no shared disk."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from ..disk.limits import MAX_BYTES
from ..errors import InputError, PUWarning
from ..wording import option
from .job import Answer, Deliver, Job, describe, error_record

try:
    import dask
    import distributed
except ImportError:
    raise InputError(
        f"{option('scheduler')} needs Dask; install it with: pip install 'dask[distributed]'"
    ) from None

CONNECT_SECONDS = 10
POLL_SECONDS = 1
SCHEDULER_LOST = "The Dask scheduler went away or dropped the task; run the command again."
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
        _Session(client, deliver, threads).run(jobs)


class _SchedulerLost(Exception):
    pass


class _Session:
    def __init__(self, client: Any, deliver: Deliver, threads: int) -> None:
        self._client = client
        self._deliver = deliver
        self._threads = threads
        self._running: dict[Any, Job] = {}
        self._suspects: list[Job] = []

    def run(self, jobs: Iterator[Job]) -> None:
        try:
            for job in jobs:
                self._submit(job)
                self._collect_until(self._has_room)
            self._collect_until(self._is_idle)
            # Dask blames every task that a dying worker held, so each suspect gets another run alone.
            while self._suspects:
                self._submit(self._suspects.pop())
                self._collect_until(self._is_idle, alone=True)
        except _SchedulerLost:
            for job in chain(self._running.values(), self._suspects, jobs):
                self._deliver(job.index, Answer(error_record(SCHEDULER_LOST)))

    def _submit(self, job: Job) -> None:
        try:
            self._running[self._client.submit(Job.run, job, self._threads, pure=False)] = job
        except Exception as error:
            self._deliver(job.index, _failure(error))

    def _is_idle(self) -> bool:
        return not self._running

    def _has_room(self) -> bool:
        """Asked afresh, since workers come and go."""
        try:
            workers = self._client.nthreads().values()
        except Exception:  # Dask has several kinds for a lost connection
            raise _SchedulerLost from None
        return len(self._running) < max(1, sum(max(1, threads // self._threads) for threads in workers))

    def _collect_until(self, done: Callable[[], bool], alone: bool = False) -> None:
        while not done():
            for future in _finished(list(self._running)):
                job = self._running.pop(future)
                try:
                    answer = future.result()
                except Exception as error:
                    if isinstance(error, distributed.KilledWorker) and not alone:
                        self._suspects.append(job)
                        continue
                    answer = _failure(error)
                self._deliver(job.index, answer)


def _failure(error: Exception) -> Answer:
    if isinstance(error, distributed.KilledWorker):
        return Answer(error_record(WORKERS_DIED))
    if isinstance(error, distributed.CancelledError):
        return Answer(error_record(SCHEDULER_LOST))
    return Answer(error_record(f"The cluster could not run it; is erm01 on every node? {describe(error)}"))


def _finished(futures: list[Any]) -> list[Any]:
    with suppress(TimeoutError, distributed.CancelledError):
        distributed.wait(futures, timeout=POLL_SECONDS, return_when="FIRST_COMPLETED")
    return [future for future in futures if future.done()]
