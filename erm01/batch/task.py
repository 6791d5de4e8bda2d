"""What goes into a batch, and what comes out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..checks import check_count
from ..disk.source import Source
from ..files.records import Record


class BeforeProof(NamedTuple):
    """What work returns where a proof is to follow. The record is safe before that starts."""

    record: Record
    prove: Callable[..., Record]  # takes the path of the `proof`, and returns the fields that it changes


@dataclass(frozen=True)
class Task:
    name: str
    work: Callable[..., Record | BeforeProof]
    options: Mapping[str, Any]  # as JSON: all that decides the record, apart from the file's content
    path: str | None = None
    # Its options but for the limits, if its work takes the path of a `checkpoint` to keep in the store.
    checkpoint_options: Mapping[str, Any] | None = None
    goes_on: bool = False  # from a checkpoint of its own, so that only a proved result is final
    # Where its proof goes: in this file, or if True beside the stored result.
    proof: Path | bool = False
    unlabelled: Source | None = None  # the file that its work reads beside its own


@dataclass(frozen=True, kw_only=True)
class BatchOptions:
    jobs: int = 1
    threads: int | None = None  # for each task; by default its share of the cores
    out: str | Path | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        check_count("jobs", self.jobs)
        if self.threads is not None:
            check_count("threads", self.threads)


@dataclass(frozen=True)
class Outcome:
    index: int  # of the task
    record: Record
    resumed: bool = False
    is_final: bool = True  # False while its proof is still to come
    failure: str | None = None  # to store the record, or to write its proof
