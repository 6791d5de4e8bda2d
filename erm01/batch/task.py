"""What goes into a batch, and what comes out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..checks import check_count
from ..disk.source import Source

Record = dict[str, Any]


@dataclass(frozen=True)
class Task:
    name: str
    work: Callable[..., Record]
    options: Mapping[str, Any]  # as JSON: all that decides the record, apart from the file's content
    path: str | None = None
    # For a record that was stored without a checksum: whether it fits the file. To raise is to say no.
    confirms: Callable[[Record, Source], bool] | None = None
    # Its options but for the limits, if its work takes the path of a `checkpoint` to keep in the store.
    checkpoint_options: Mapping[str, Any] | None = None
    goes_on: bool = False  # from a checkpoint of its own, so that only a proved result is final
    # Where the bytes under its record's "proof" go: in this file, or if True beside the stored result.
    proof: Path | bool = False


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
    store_error: str | None = None
