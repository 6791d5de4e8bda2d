"""Which tasks are finished and which are still to run. Each record is stored as it arrives."""

import hashlib
import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..disk.source import read_source
from ..errors import InputError
from ..files.records import Record, is_settled
from . import ctrl_c
from .job import Answer, Job, describe, error_record
from .store import Entry, Store
from .task import Outcome, Task

UNFINISHED = ("error", "interrupted", "out_of_memory")


class Ledger(Iterator[Job]):
    """Gives the jobs to run. After the last it may give more, since a solve can be followed by its proof."""

    def __init__(
        self, tasks: Sequence[Task], out: str | Path | None, on_outcome: Callable[[Outcome], None] | None
    ) -> None:
        self.records: dict[int, Record] = {}
        self._tasks, self._on_outcome = tasks, on_outcome or (lambda _: None)
        self._store = None if out is None else Store(out)
        self._entries: dict[int, Entry] = {}
        self._checkpoints: dict[int, Path] = {}
        self._before_proof: dict[int, Answer] = {}
        self._proof_jobs: deque[Job] = deque()
        self._first_jobs = filter(None, map(self._first_job, range(len(tasks))))

    def __next__(self) -> Job:
        return self._proof_jobs.popleft() if self._proof_jobs else next(self._first_jobs)

    def deliver(self, index: int, answer: Answer) -> None:
        with ctrl_c.postponed():
            if index in self._before_proof:
                self._deliver_proof(index, answer)
                return
            failure = self._keep(index, answer)
            if answer.prove:
                self._before_proof[index] = replace(answer, prove=None)
                self._proof_jobs.append(
                    Job(index, answer.prove, files={"proof": str(self._proof_path(index))})
                )
        self._on_outcome(Outcome(index, self.records[index], is_final=not answer.prove, failure=failure))

    def give_up_proofs(self) -> None:
        for index in list(self._before_proof):
            self._deliver_proof(index, Answer(error_record("Ctrl-C came before the proof was written.")))

    def _first_job(self, index: int) -> Job | None:
        """None for a task that needs no work. A file is read only when a worker is free for it."""
        task = self._tasks[index]
        try:
            source = None if task.path is None else read_source(task.path)
        except (InputError, OSError, MemoryError) as error:
            self.deliver(index, Answer(error_record(describe(error))))
            return None
        files = {}
        if self._store:
            content = source.sha256 if source else None
            entry = self._entries[index] = Entry(
                task.name, json.loads(json.dumps(dict(task.options))), content
            )
            stored = self._store.find(entry, source, task.unlabelled)
            if stored and self._is_final(index, stored.record):
                moved = {"proof": str(self._proof_path(index))} if task.proof else {}
                failure = self._keep(index, replace(stored, record=stored.record | moved), is_new=False)
                self._on_outcome(Outcome(index, self.records[index], resumed=True, failure=failure))
                return None
            if task.checkpoint_options is not None:
                search = Entry(task.name, json.loads(json.dumps(dict(task.checkpoint_options))), content)
                self._checkpoints[index] = self._store.checkpoint_path(search)
                files = {"checkpoint": str(self._checkpoints[index])}
        return Job(index, partial(task.work, source) if source else task.work, files=files)

    def _is_final(self, index: int, stored: Record) -> bool:
        task = self._tasks[index]
        if task.goes_on and not is_settled(stored):
            return False
        if not task.proof:
            return True
        digest = _file_digest(self._proof_path(index))
        return (
            digest is not None and digest == stored.get("proof_sha256") and "proof_interrupted" not in stored
        )

    def _deliver_proof(self, index: int, proved: Answer) -> None:
        solved, path = self._before_proof.pop(index), self._proof_path(index)
        told = {"warnings": solved.record["warnings"] + proved.record["warnings"]}
        if failure := proved.record.get("error"):
            self.records[index] |= {"certified_bound": None, "proof_error": failure} | told
        else:
            written = {"proof": str(path), "proof_sha256": _file_digest(path)}
            failure = self._keep(
                index, replace(solved, record=solved.record | proved.record | written | told)
            )
        self._on_outcome(Outcome(index, self.records[index], failure=failure))

    def _keep(self, index: int, answer: Answer, is_new: bool = True) -> str | None:
        """Returns why the record could not be stored, if it could not."""
        name = {"instance": self._tasks[index].name}
        record = self.records[index] = name | answer.record | name
        if not self._store or record.get("status") in UNFINISHED:
            return None
        try:
            if is_new or answer.record["instance"] != record["instance"]:
                self._store.save(self._entries[index], replace(answer, record=record))
        except OSError as error:
            return f"The result was not stored. {describe(error)}"
        if index in self._checkpoints and is_settled(record) and self._checkpoints[index].exists():
            from ..solving.checkpoint_file import discard_checkpoint

            discard_checkpoint(self._checkpoints[index])
        return None

    def _proof_path(self, index: int) -> Path:
        if isinstance(named := self._tasks[index].proof, Path):
            return named
        assert self._store
        return self._store.proof_path(self._entries[index])


def _file_digest(path: Path) -> str | None:
    try:
        if path.is_file():
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass
    return None
