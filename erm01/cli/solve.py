"""`erm01 solve`."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..batch import BatchOptions, Record, Task
from ..batch.runner import runs_here
from ..disk.writing import write_json
from ..families.search_options import SearchOptions
from ..files.options import ReadOptions
from ..files.paths import expand_paths
from ..options import RiskOptions
from .batch_progress import LiveLine, run_with_progress
from .consensus import Averaging, write_shares
from .options import CostColumn, Format, OutputFormat, Paths, check_destination, check_sampling, with_cost
from .solve_record import confirms_solve, solve_record
from .solve_report import print_csv, print_details, print_summary, print_totals
from .stored_options import stored_options

_consensus = partial(typer.Option, rich_help_panel="Consensus")


def solve(
    paths: Paths,
    *,
    output: OutputFormat = Format.TABLE,
    save: Annotated[Path | None, typer.Option(metavar="MODEL.json", help="Save the classifier.")] = None,
    cost: CostColumn = None,
    checkpoint: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Save the search here, and go on from it next time.",
            rich_help_panel="Search",
        ),
    ] = None,
    consensus: Annotated[
        bool, _consensus("--consensus", help="Average the near-optimal hyperplanes: better on new rows.")
    ] = False,
    seed: Annotated[int | None, _consensus(metavar="N", min=0, help="Draws them. Default: 0.")] = None,
    shares: Annotated[
        Path | None, _consensus(metavar="FILE.csv", help="Write the share that call each row positive.")
    ] = None,
    reading: ReadOptions,
    risk: RiskOptions,
    search: SearchOptions,
    batch: BatchOptions,
) -> None:
    """Find the classifier of least risk for each file, and prove it.

    Exit codes: 0 all proved, 1 some failed, 2 wrong usage, 3 some unproved or a consensus, 130 interrupted.
    """
    reading = with_cost(reading, risk, cost)
    check_sampling(risk)
    averaging = _averaging(consensus, seed, shares, search)
    files = expand_paths(paths)
    if save:
        _check_save(save, files, reading)
    if shares:
        _check_shares(shares, save, files, reading)
    if checkpoint:
        _check_checkpoint(checkpoint, files, reading, save=save, shares=shares)
    options = stored_options("solve", reading, risk, search)
    unlimited = stored_options("solve", reading, risk, replace(search, time_limit=None, work_limit=None))
    search = replace(search, checkpoint=checkpoint)
    if batch.scheduler and len(files) == 1 and search.has_parts:
        search, batch = replace(search, scheduler=batch.scheduler), replace(batch, scheduler=None)
    if batch.scheduler and checkpoint:
        raise typer.BadParameter(
            "A stump or a MILP runs whole on one worker, where --checkpoint cannot follow; use --out DIR."
        )
    line = LiveLine(len(files))
    on_progress = line.show if runs_here(batch, len(files)) else None
    work = partial(
        solve_record, reading=reading, risk=risk, search=search, averaging=averaging, on_progress=on_progress
    )
    if averaging:
        options["consensus"] = vars(averaging)
    # A consensus was never stored without a checksum.
    confirms = None if averaging else partial(confirms_solve, reading=reading, risk=risk)
    resuming = (None, True) if checkpoint else (unlimited, False)
    tasks = [Task(file, work, options, file, confirms, *resuming) for file in files]
    report = run_with_progress(tasks, batch, _print_json if output == Format.JSON else None, line)
    try:
        _print_report(report.records, len(files), output)
    finally:  # a closed pipe must not cost the model
        if save and report.records and (model := report.records[0].get("classifier")):
            write_json(save, model)
        if shares and report.records and (values := report.records[0].get("positive_shares")):
            write_shares(shares, values)
    raise typer.Exit(report.exit_code)


def _averaging(
    consensus: bool, seed: int | None, shares: Path | None, search: SearchOptions
) -> Averaging | None:
    if not consensus:
        if seed is not None or shares:
            flag = "--shares" if shares else "--seed"
            raise typer.BadParameter(f"{flag} needs --consensus; add that, or leave it out.")
        return None
    if search.family != "linear":
        raise typer.BadParameter(f"--consensus averages hyperplanes; leave out --family {search.family}.")
    return Averaging(seed or 0, shares is not None)


def _print_report(records: list[Record], total: int, output: Format) -> None:
    if output == Format.CSV:
        print_csv(records)
    elif output == Format.TABLE and total > 1:
        print_summary(records)
    elif output == Format.TABLE and records:
        print_details(records[0])
    if total > 1:
        print_totals(records, total)


def _check_save(save: Path, files: list[str], reading: ReadOptions) -> None:
    """Before the search, which may be long."""
    if len(files) > 1:
        raise typer.BadParameter("--save takes one instance; --out DIR stores a model for each of several.")
    check_destination(save, "--save", [*files, *reading.other_files])


def _check_shares(shares: Path, save: Path | None, files: list[str], reading: ReadOptions) -> None:
    if len(files) > 1:
        raise typer.BadParameter("--shares takes one instance; run it for each file.")
    if save and shares.resolve() == save.resolve():
        raise typer.BadParameter(f"--shares and --save are both {shares}; name two files.")
    if reading.drop_missing:
        raise typer.BadParameter(
            "--shares writes a line for every row, and --drop-missing leaves some out; use --encode for gaps."
        )
    check_destination(shares, "--shares", [*files, *reading.other_files])


def _check_checkpoint(
    checkpoint: Path, files: list[str], reading: ReadOptions, **outputs: Path | None
) -> None:
    if len(files) > 1:
        raise typer.BadParameter("--checkpoint takes one instance; --out DIR keeps one for each of several.")
    for name, path in outputs.items():
        if path and path.resolve() == checkpoint.resolve():
            raise typer.BadParameter(f"--checkpoint and --{name} are both {path}; name two files.")
    check_destination(checkpoint, "--checkpoint", [*files, *reading.other_files])


def _print_json(record: Record) -> None:
    print(json.dumps(record), flush=True)
