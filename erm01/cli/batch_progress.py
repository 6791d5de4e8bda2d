"""A batch as every command runs it: progress, warnings and errors on stderr, and an exit code."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..batch import BatchOptions, Outcome, Record, Task, run_batch
from .consensus import STATUS as CONSENSUS
from .console import ExitCode, complain, note, warn

if TYPE_CHECKING:
    from ..result import Progress


@dataclass
class BatchReport:
    records: list[Record] = field(default_factory=list)  # in the tasks' order; after Ctrl-C, not all of them
    resumed: int = 0
    unstored: int = 0
    interrupted: bool = False

    @property
    def exit_code(self) -> ExitCode:
        """A record without a status counts as proved. So does a consensus with no note on its search."""
        unsettled = (record for record in self.records if record.get("status") != CONSENSUS or record["note"])
        statuses = {record.get("status", "optimal") for record in unsettled}
        if self.interrupted:
            return ExitCode.INTERRUPTED
        if "error" in statuses or self.unstored:
            return ExitCode.FAILED
        return ExitCode.PROVED if statuses <= {"optimal"} else ExitCode.UNPROVED


class LiveLine:
    """One line on a terminal's stderr: the batch's bar, and the bounds of a solve in this process."""

    def __init__(self, total: int) -> None:
        self._bar: Any = _progress_bar(total) if sys.stderr.isatty() else None
        self._said_compiling = False

    def __enter__(self) -> None:
        if self._bar:
            self._bar.start()

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def advance(self) -> None:
        self._update(advance=1, description="")

    def show(self, progress: "Progress") -> None:
        if not progress.compiling:
            self._update(description=_in_words(progress))
        elif not self._said_compiling:
            self._said_compiling = True
            note("Compiling the solver. This happens once, and does not count against the time limit.")

    def _update(self, **changes: Any) -> None:
        if self._bar:
            self._bar.update(self._bar.task_ids[0], **changes)


def run_with_progress(
    tasks: Sequence[Task],
    options: BatchOptions,
    on_record: Callable[[Record], None] | None = None,
    line: LiveLine | None = None,
) -> BatchReport:
    """Run the batch; Ctrl-C ends it early. `on_record` sees the records in the tasks' order."""
    line = line or LiveLine(len(tasks))
    report = BatchReport()
    early: dict[int, Record] = {}

    def release(index: int) -> None:
        report.records.append(early.pop(index))
        if on_record:
            on_record(report.records[-1])

    def receive(outcome: Outcome) -> None:
        early[outcome.index] = outcome.record
        report.resumed += outcome.resumed
        report.unstored += outcome.store_error is not None
        _tell_of_trouble(outcome)
        line.advance()
        while len(report.records) in early:
            release(len(report.records))

    report.interrupted = True
    with suppress(KeyboardInterrupt), line:
        run_batch(tasks, options, receive)
        report.interrupted = False
    for index in sorted(early):
        release(index)
    _tell_of_resuming(report, len(tasks), options)
    return report


def _tell_of_trouble(outcome: Outcome) -> None:
    name = outcome.record["instance"]
    for message in outcome.record["warnings"]:
        warn(f"{name}: {message}")
    if outcome.record.get("status") == "error":
        complain(f"{name}: {outcome.record['error']}")
    if outcome.store_error:
        complain(f"{name}: The result was not stored. {outcome.store_error}")


def _tell_of_resuming(report: BatchReport, total: int, options: BatchOptions) -> None:
    if report.resumed:
        note(f"{report.resumed} of {total} were already finished in {options.out}.")
    if report.interrupted:
        note("Interrupted." + (" Run the same command again to resume." if options.out else ""))


def _in_words(progress: "Progress") -> str:
    bounds = f"risk {progress.risk:.6g}, lower bound {progress.lower_bound:.6g}"
    if progress.subsets_done is None:
        return bounds
    return f"{bounds}, {progress.subsets_done:.1%} of the column subsets settled"


def _progress_bar(total: int) -> Any:
    from rich import progress
    from rich.console import Console

    counter = (progress.BarColumn(), progress.MofNCompleteColumn()) if total > 1 else ()
    bar = progress.Progress(
        progress.SpinnerColumn("line"),
        *counter,
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # a pipe must still get its JSON
    )
    bar.add_task("", total=total)
    return bar
