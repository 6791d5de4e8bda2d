"""Run jobs on a Dask cluster. Each carries its file's bytes, so the workers need no shared disk."""

import os
import pickle
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from ..disk.outputs import FilePath, write_bytes
from ..errors import InputError, warn
from ..solving.checkpoint_file import locked
from ..solving.cluster.connection import DISCONNECTED, Connection, KilledWorker, connected
from ..solving.cluster.roster import NoWorkers
from ..solving.cluster.worker import register_for_cancellation
from .job import Answer, Deliver, Job, describe, error_record

GRACE_SECONDS = 5  # after Ctrl-C, for running solves to hand in their best classifier
POLL_SECONDS = 1
SCHEDULER_LOST = "The Dask scheduler went away or dropped the task; run the command again."
WORKERS_DIED = "Every Dask worker that ran it died, perhaps for lack of memory; see the workers' logs."


def run_on_cluster(jobs: Iterator[Job], deliver: Deliver, address: str, threads: int) -> None:
    with connected(address) as connection, connection.client.as_current():
        _Session(connection, deliver, threads).run(jobs)


def _run(job: Job, threads: int, session: str, contents: Mapping[str, bytes]) -> bytes | None:
    """On a worker: the answer and the job's files that changed, or None for a job that Ctrl-C cut off.

    They are pickled, since a worker that retires may hand its data to one that lacks erm01.
    """
    from ..solving.controls import ON_START

    def start(control: Any) -> None:
        register_for_cancellation(session, control)
        if control.interrupted:
            raise KeyboardInterrupt

    token = ON_START.set(start)
    try:
        with tempfile.TemporaryDirectory() as folder:
            paths = {name: Path(folder, Path(path).name) for name, path in job.files.items()}
            for name, content in contents.items():
                paths[name].write_bytes(content)
            answer = replace(job, files={name: str(path) for name, path in paths.items()}).run(threads)
            changed = {name: now for name, now in _contents(paths).items() if now != contents.get(name)}
        return pickle.dumps((answer, changed))
    except KeyboardInterrupt:
        return None
    finally:
        ON_START.reset(token)


def _contents(files: Mapping[str, FilePath]) -> dict[str, bytes]:
    return {name: Path(path).read_bytes() for name, path in files.items() if os.path.isfile(path)}


class _ClusterLost(Exception):
    """Its message is the error of each unfinished job."""


class _Session:
    def __init__(self, connection: Connection, deliver: Deliver, threads: int) -> None:
        self._connection = connection
        self._deliver_unlocked = deliver
        self._threads = threads
        self._running: dict[Future[Any], Job] = {}
        self._suspects: list[Job] = []
        self._locks: dict[int, ExitStack] = defaultdict(ExitStack)  # by job, while its checkpoint is away

    def run(self, jobs: Iterator[Job]) -> None:
        try:
            while True:  # a job that ends may give rise to another
                if job := next(jobs, None):
                    self._submit(self._with_lock(job))
                    self._collect_until(self._has_room)
                elif self._running:
                    self._collect()
                elif self._suspects:
                    # Dask blames every task that a dying worker held, so each suspect gets another run alone.
                    self._submit(self._suspects.pop())
                    self._collect_until(self._is_idle, alone=True)
                else:
                    break
        except _ClusterLost as lost:
            for job in chain(self._running.values(), self._suspects, jobs):
                self._deliver(job.index, Answer(error_record(str(lost))))
        except KeyboardInterrupt:
            self._stop()
            raise
        finally:
            for lock in self._locks.values():
                lock.close()

    def _deliver(self, index: int, answer: Answer) -> None:
        self._locks.pop(index, ExitStack()).close()
        self._deliver_unlocked(index, answer)

    def _stop(self) -> None:
        self._connection.stop_searches()
        wait(self._running, GRACE_SECONDS)
        for future, job in self._running.items():
            if (
                future.done()
                and not (future.cancelled() or future.exception())
                and (outcome := future.result())
            ):
                self._deliver(job.index, _kept(job, outcome))

    def _with_lock(self, job: Job) -> Job:
        """A checkpoint that another run holds is left to that run."""
        if "checkpoint" not in job.files:
            return job
        try:
            self._locks[job.index].enter_context(locked(Path(job.files["checkpoint"])))
        except InputError as error:
            warn(f"{error} This search starts afresh, and keeps none.")
            return replace(job, files={})
        return job

    def _submit(self, job: Job) -> None:
        try:
            arguments = job, self._threads, self._connection.session, _contents(job.files)
            self._running[self._connection.start(_run, *arguments)] = job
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
            self._collect(alone)

    def _collect(self, alone: bool = False) -> None:
        wait(self._running, POLL_SECONDS, FIRST_COMPLETED)
        for future in [future for future in self._running if future.done()]:
            job = self._running.pop(future)
            try:
                answer = _kept(job, future.result())
            except Exception as error:
                if isinstance(error, KilledWorker) and not alone:
                    self._suspects.append(job)
                    continue
                answer = _failure(error)
            self._deliver(job.index, answer)
        self._recount()


def _kept(job: Job, outcome: bytes) -> Answer:
    answer, changed = pickle.loads(outcome)
    for name, content in changed.items():
        try:
            write_bytes(job.files[name], content)
        except OSError as error:
            unsaved = f"The {name} was not saved. {describe(error)}"
            if name != "checkpoint":  # which nobody asked for
                return Answer(error_record(unsaved))
            answer.record["warnings"].append(unsaved)
    return answer


def _failure(error: Exception) -> Answer:
    if isinstance(error, KilledWorker):
        return Answer(error_record(WORKERS_DIED))
    if isinstance(error, DISCONNECTED):
        return Answer(error_record(SCHEDULER_LOST))
    return Answer(error_record(f"The cluster could not run it. {describe(error)}"))
