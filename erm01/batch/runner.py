"""Skip what is finished, run the rest, and store each record as it arrives."""

import hashlib
import json
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..disk.source import Source, read_source
from ..disk.writing import atomic_writer
from ..errors import InputError
from . import ctrl_c
from .job import Answer, Deliver, Job, describe, error_record
from .store import Entry, Store
from .task import BatchOptions, Outcome, Record, Task

UNFINISHED = ("error", "interrupted")


def run_batch(
    tasks: Sequence[Task],
    options: BatchOptions | None = None,
    on_outcome: Callable[[Outcome], None] | None = None,
) -> list[Record]:
    """One record for each task, in order. `on_outcome` sees each as soon as it is known and stored.

    Ctrl-C raises KeyboardInterrupt, after `on_outcome` has seen what the running tasks had found.
    """
    from erm01_solvers.runtime.control import available_cores  # here, so that help does not load it

    options = options or BatchOptions()
    ledger = _Ledger(tasks, None if options.out is None else Store(options.out), on_outcome)
    if options.scheduler:
        from .cluster import run_on_cluster

        run_on_cluster(ledger.jobs(), ledger.deliver, options.scheduler, options.threads or 1)
    elif runs_here(options, len(tasks)):
        _run_here(ledger.jobs(), ledger.deliver, options.threads or available_cores())
    else:
        from .processes import run_in_processes

        run_in_processes(ledger.jobs(), ledger.deliver, *share_cores(options, len(tasks), available_cores()))
    return [ledger.records[index] for index in range(len(tasks))]


def runs_here(options: BatchOptions, tasks: int) -> bool:
    """Whether the tasks run in this process, and so can show their own progress."""
    return not options.scheduler and min(options.jobs, tasks) <= 1


def share_cores(options: BatchOptions, tasks: int, cores: int) -> tuple[int, int]:
    """The number of workers, and the threads of each."""
    workers = max(1, min(options.jobs, tasks, cores // (options.threads or 1)))
    return workers, options.threads or cores // workers


def _run_here(jobs: Iterator[Job], deliver: Deliver, threads: int) -> None:
    with ctrl_c.overheard() as ctrl_c_came:
        for job in jobs:
            answer = job.run(threads)
            deliver(job.index, answer)
            if ctrl_c_came() or answer.record.get("status") == "interrupted":
                raise KeyboardInterrupt


def _is_confirmed(task: Task, source: Source | None, record: Record) -> bool:
    if not (task.confirms and source):
        return True
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the record has them
        try:
            return task.confirms(record, source)
        except Exception:  # a damaged record can fail in any way, and running it again tells of other errors
            return False


def _written_proof(path: Path, proof: bytes) -> Record:
    with atomic_writer(path) as stream:
        stream.buffer.write(proof)
    return {"proof": str(path), "proof_sha256": hashlib.sha256(proof).hexdigest()}


def _holds_proof(path: Path, record: Record) -> bool:
    if record.get("proof_interrupted"):
        return False
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == record.get("proof_sha256")
    except OSError:
        return False


def _discard(checkpoint: Path) -> None:
    if checkpoint.exists():
        from ..parts.checkpoint_file import discard_checkpoint

        discard_checkpoint(checkpoint)


class _Ledger:
    def __init__(
        self, tasks: Sequence[Task], store: Store | None, on_outcome: Callable[[Outcome], None] | None
    ) -> None:
        self.records: dict[int, Record] = {}
        self._tasks = tasks
        self._store = store
        self._on_outcome = on_outcome
        self._entries: dict[int, Entry] = {}
        self._checkpoints: dict[int, str] = {}

    def jobs(self) -> Iterator[Job]:
        """The unfinished tasks. A file is read only when a worker is free for it."""
        for index, task in enumerate(self._tasks):
            try:
                source = None if task.path is None else read_source(task.path)
            except (InputError, OSError, MemoryError) as error:
                self.deliver(index, Answer(error_record(describe(error))))
                continue
            if self._store:
                content = source.sha256 if source else None
                self._entries[index] = Entry(task.name, json.loads(json.dumps(dict(task.options))), content)
                stored = self._store.find(self._entries[index], partial(_is_confirmed, task, source))
                if stored and task.proof and not _holds_proof(self._proof_path(index), stored.record):
                    stored = None
                if stored and (not task.goes_on or stored.record.get("status") == "optimal"):
                    self.deliver(index, stored, resumed=True)
                    continue
                if task.checkpoint_options is not None:
                    search = Entry(task.name, dict(task.checkpoint_options), content)
                    self._checkpoints[index] = str(self._store.checkpoint_path(search))
            work = partial(task.work, source) if source else task.work
            yield Job(index, work, checkpoint=self._checkpoints.get(index))

    def deliver(self, index: int, answer: Answer, resumed: bool = False) -> None:
        name = {"instance": self._tasks[index].name}
        record = self.records[index] = name | answer.record | name
        store_error = None
        try:
            with ctrl_c.postponed():
                if answer.proof is not None:
                    record |= _written_proof(self._proof_path(index), answer.proof)
                elif "proof" in record:  # the folder may have moved
                    record["proof"] = str(self._proof_path(index))
                if self._store and record.get("status") not in UNFINISHED:
                    self._store.save(self._entries[index], replace(answer, record=record))
            if index in self._checkpoints and record.get("status") == "optimal":
                _discard(Path(self._checkpoints[index]))
        except OSError as error:
            store_error = describe(error)
        if self._on_outcome:
            self._on_outcome(Outcome(index, record, resumed, store_error))

    def _proof_path(self, index: int) -> Path:
        if isinstance(named := self._tasks[index].proof, Path):
            return named
        assert self._store
        return self._store.proof_path(self._entries[index])
