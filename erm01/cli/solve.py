"""`erm01 solve`."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..batch import BatchOptions, Record, Task
from ..batch.runner import runs_here
from ..files.options import ReadOptions, RiskOptions
from ..files.paths import expand_paths
from ..files.writing import atomic_writer
from .batch_progress import LiveLine, run_with_progress
from .options import Format, OutputFormat, Paths, SearchOptions, check_destination
from .solve_record import solve_record
from .solve_report import print_csv, print_details, print_summary, print_totals


def solve(
    paths: Paths,
    *,
    output: OutputFormat = Format.TABLE,
    save: Annotated[Path | None, typer.Option(metavar="MODEL.json", help="Save the classifier.")] = None,
    reading: ReadOptions,
    risk: RiskOptions,
    search: SearchOptions,
    batch: BatchOptions,
) -> None:
    """Find the classifier of least risk for each file, and prove it.

    Exit codes: 0 all proved, 1 some failed, 2 wrong usage, 3 some unproved, 130 interrupted.
    """
    files = expand_paths(paths)
    if save:
        _check_save(save, files)
    line = LiveLine(len(files))
    on_progress = line.show if runs_here(batch, len(files)) else None
    work = partial(solve_record, reading=reading, risk=risk, search=search, on_progress=on_progress)
    options = {"command": "solve", **asdict(reading), **asdict(risk), **asdict(search)}
    tasks = [Task(file, work, options, path=file) for file in files]
    report = run_with_progress(tasks, batch, _print_json if output == Format.JSON else None, line)
    if output == Format.CSV:
        print_csv(report.records)
    elif output == Format.TABLE and report.records:
        print_summary(report.records) if len(files) > 1 else print_details(report.records[0])
    if len(files) > 1:
        print_totals(report.records, len(files))
    if save and report.records and (model := report.records[0].get("classifier")):
        with atomic_writer(save) as stream:
            print(json.dumps(model, indent=2), file=stream)
    raise typer.Exit(report.exit_code)


def _check_save(save: Path, files: list[str]) -> None:
    """Before the search, which may be long."""
    if len(files) > 1:
        raise typer.BadParameter("--save takes one instance; --out DIR stores a model for each of several.")
    check_destination(save, "--save", files)


def _print_json(record: Record) -> None:
    print(json.dumps(record), flush=True)
