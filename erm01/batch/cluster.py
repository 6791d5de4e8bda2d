"""Run jobs on a Dask cluster. Each carries its file's bytes, so the workers need no shared disk."""

import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from ..disk.writing import atomic_writer
from ..parts.connection import DISCONNECTED, Connection, connected, distributed
from ..parts.roster import NoWorkers
from ..parts.worker import heed
from .job import Answer, Deliver, Job, describe, error_record

GRACE_SECONDS = 5  # after Ctrl-C, for running solves to hand in their best classifier
POLL_SECONDS = 1
SCHEDULER_LOST = "The Dask scheduler went away or dropped the task; run the command again."
WORKERS_DIED = "Every Dask worker that ran it died, perhaps for lack of memory; see the workers' logs."


def run_on_cluster(jobs: Iterator[Job], deliver: Deliver, address: str, threads: int) -> None:
    with connected(address) as connection, connection.client.as_current():
        _Session(connection, deliver, threads).run(jobs)


def _run(job: Job, threads: int, session: str, checkpoint: bytes | None) -> bytes | None:
    """On a worker: the answer and the checkpoint, or None for a job that Ctrl-C cut off.

    They are pickled, since a worker that retires may hand its data to one that lacks erm01.
    """
    from ..solving import ON_START

    def start(control: Any) -> None:
        heed(session, control)
        if control.interrupted:
            raise KeyboardInterrupt

    token = ON_START.set(start)
    try:
        if not job.checkpoint:
            return pickle.dumps((job.run(threads), None))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, Path(job.checkpoint).name)
            if checkpoint is not None:
                path.write_bytes(checkpoint)
            answer = replace(job, checkpoint=str(path)).run(threads)
            saved = path.read_bytes() if path.exists() else None
        return pickle.dumps((answer, saved.decode() if saved and saved != checkpoint else None))
    except KeyboardInterrupt:
        return None
    finally:
        ON_START.reset(token)


class _ClusterLost(Exception):
    """Its message is the error of each unfinished job."""


class _Session:
    def __init__(self, connection: Connection, deliver: Deliver, threads: int) -> None:
        self._connection = connection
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
        except _ClusterLost as lost:
            for job in chain(self._running.values(), self._suspects, jobs):
                self._deliver(job.index, Answer(error_record(str(lost))))
        except KeyboardInterrupt:
            self._stop()
            raise

    def _stop(self) -> None:
        self._connection.stop_searches()
        with suppress(TimeoutError, distributed.CancelledError):
            distributed.wait(list(self._running), timeout=GRACE_SECONDS)
        for future, job in self._running.items():
            if future.status == "finished" and (outcome := future.result()):
                self._deliver(job.index, _kept(job, outcome))

    def _submit(self, job: Job) -> None:
        try:
            path = job.checkpoint and Path(job.checkpoint)
            checkpoint = path.read_bytes() if path and path.is_file() else None
            arguments = job, self._threads, self._connection.session, checkpoint
            self._running[self._connection.submit(_run, *arguments)] = job
        except Exception as error:
            self._deliver(job.index, _failure(error))

    def _is_idle(self) -> bool:
        return not self._running

    def _has_room(self) -> bool:
        workers = self._connection.roster.usable.values()
        return len(self._running) < max(1, sum(max(1, threads // self._threads) for threads in workers))

    def _recount(self) -> None:
        try:
            self._connection.roster.recount()
        except NoWorkers as error:
            raise _ClusterLost(str(error)) from None
        except Exception:  # Dask has several kinds for a lost connection
            raise _ClusterLost(SCHEDULER_LOST) from None

    def _collect_until(self, done: Callable[[], bool], alone: bool = False) -> None:
        while not done():
            for future in _finished(list(self._running)):
                job = self._running.pop(future)
                try:
                    answer = _kept(job, future.result())
                except Exception as error:
                    if isinstance(error, distributed.KilledWorker) and not alone:
                        self._suspects.append(job)
                        continue
                    answer = _failure(error)
                self._deliver(job.index, answer)
            self._recount()


def _kept(job: Job, outcome: bytes) -> Answer:
    answer, checkpoint = pickle.loads(outcome)
    if job.checkpoint and checkpoint:
        try:
            with atomic_writer(job.checkpoint) as stream:
                stream.write(checkpoint)
        except OSError as error:
            answer.record["warnings"].append(f"The checkpoint was not saved. {describe(error)}")
    return answer


def _failure(error: Exception) -> Answer:
    if isinstance(error, distributed.KilledWorker):
        return Answer(error_record(WORKERS_DIED))
    if isinstance(error, DISCONNECTED):
        return Answer(error_record(SCHEDULER_LOST))
    return Answer(error_record(f"The cluster could not run it. {describe(error)}"))


def _finished(futures: list[Any]) -> list[Any]:
    with suppress(TimeoutError, distributed.CancelledError):
        distributed.wait(futures, timeout=POLL_SECONDS, return_when="FIRST_COMPLETED")
    return [future for future in futures if future.done()]
