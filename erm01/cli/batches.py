"""A batch as every command runs it: its records on stdout, its progress on stderr, and an exit code."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import typer

from ..batch import BatchOptions, Outcome, Task, run_batch
from ..batch.job import describe
from ..errors import InputError
from ..files.records import Record, is_settled
from ..solving.options import SearchOptions
from .console import ExitCode, complain, note, warn
from .live_line import LiveLine
from .render import Format, View


@dataclass
class BatchReport:
    records: list[Record] = field(default_factory=list)  # in the tasks' order; after Ctrl-C, not all of them
    resumed: int = 0
    unwritten: int = 0  # the outputs that were asked for, and could not be written
    interrupted: bool = False

    @property
    def finished(self) -> list[Record]:
        return [record for record in self.records if record.get("status") != "error"]

    @property
    def exit_code(self) -> ExitCode:
        if self.interrupted:
            return ExitCode.INTERRUPTED
        if self.unwritten or len(self.finished) < len(self.records):
            return ExitCode.FAILED
        return ExitCode.PROVED if all(map(is_settled, self.records)) else ExitCode.UNPROVED


def sharing_cluster(
    search: SearchOptions, batch: BatchOptions, files: int
) -> tuple[SearchOptions, BatchOptions]:
    """A cluster shares the search of one file, and the files of a batch."""
    if batch.scheduler and files == 1 and search.has_parts:
        search, batch = replace(search, scheduler=batch.scheduler), replace(batch, scheduler=None)
    if batch.scheduler and search.checkpoint:
        raise typer.BadParameter(
            "A stump or a MILP runs whole on one worker, where --checkpoint cannot follow; use --out DIR."
        )
    return search, batch


def run_and_render(
    tasks: Sequence[Task],
    options: BatchOptions,
    view: View | None,
    output: Format,
    save: Callable[[Record], None] | None = None,
    line: LiveLine | None = None,
) -> BatchReport:
    report = run_with_progress(
        tasks, options, partial(view.show, output=output) if view else None, save, line
    )
    if view:
        view.finish(report.records, output)
    if len(tasks) > 1:
        _tell_of_totals(report.records, len(tasks))
    return report


def run_with_progress(
    tasks: Sequence[Task],
    options: BatchOptions,
    on_record: Callable[[Record], None] | None = None,
    save: Callable[[Record], None] | None = None,
    line: LiveLine | None = None,
) -> BatchReport:
    """Run the batch; Ctrl-C ends it early. `on_record` sees the records in the tasks' order.

    `save` sees each result first, so that neither its proof nor a closed pipe can cost it.
    """
    line = line or LiveLine(len(tasks))
    report = BatchReport()
    early: dict[int, Record] = {}
    saved: set[int] = set()

    def release(index: int) -> None:
        report.records.append(early.pop(index))
        if on_record:
            on_record(report.records[-1])

    def fail(record: Record, message: str) -> None:
        report.unwritten += 1
        complain(f"{record['instance']}: {message}")

    def receive(outcome: Outcome) -> None:
        record = outcome.record
        if save and outcome.index not in saved and record["status"] != "error":
            saved.add(outcome.index)
            try:
                save(record)
            except (OSError, InputError) as error:
                fail(record, f"The result was not saved. {describe(error)}")
        if outcome.failure:
            fail(record, outcome.failure)
        if outcome.is_final:
            early[outcome.index] = record
            report.resumed += outcome.resumed
            _tell_of_trouble(record)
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


def _tell_of_trouble(record: Record) -> None:
    for message in record["warnings"]:
        warn(f"{record['instance']}: {message}")
    if record.get("status") == "error":
        complain(f"{record['instance']}: {record['error']}")


def _tell_of_totals(records: list[Record], total: int) -> None:
    counts = Counter(record["status"] for record in records)
    unproved = len(records) - counts["optimal"] - counts["error"] - counts["consensus"]
    not_run = f", {total - len(records)} not run" if total > len(records) else ""
    done = f"{counts['consensus']} averaged" if counts["consensus"] else f"{counts['optimal']} proved"
    note(f"{total} instances: {done}, {unproved} unproved, {counts['error']} failed{not_run}.")


def _tell_of_resuming(report: BatchReport, total: int, options: BatchOptions) -> None:
    if report.resumed:
        note(f"{report.resumed} of {total} were already finished in {options.out}.")
    if report.interrupted:
        note("Interrupted." + (" Run the same command again to resume." if options.out else ""))
