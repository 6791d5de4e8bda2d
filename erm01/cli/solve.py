"""`erm01 solve`."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ..batch import BatchOptions, Record, Task
from ..batch.runner import runs_here
from ..disk.writing import write_json
from ..families.search_options import SearchOptions
from ..files.options import ReadOptions
from ..files.paths import expand_paths
from ..options import RiskOptions
from ..proofs.options import check_has_proofs
from .batch_progress import LiveLine, run_with_progress
from .consensus import Averaging, write_shares
from .options import CostColumn, Format, OutputFormat, Paths, check_sampling, with_cost, wrong_usage
from .solve_outputs import check_outputs
from .solve_record import confirms_solve, solve_record
from .solve_report import print_csv, print_details, print_summary, print_totals
from .stored_options import stored_options

_proof = partial(typer.Option, rich_help_panel="Proof")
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
    proof: Annotated[
        Path | None, _proof(metavar="FILE", help="Write a proof, for erm01 verify to check.")
    ] = None,
    proofs: Annotated[bool, _proof("--proofs", help="Write one beside each result in --out.")] = False,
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

    Exit codes: 0 all proved, 1 some failed, 2 wrong usage, 3 some unproved, 130 interrupted.
    """
    reading = with_cost(reading, risk, cost)
    check_sampling(risk)
    averaging = _averaging(consensus, seed, shares, search)
    files = expand_paths(paths)
    outputs = {"save": save, "shares": shares, "checkpoint": checkpoint, "proof": proof}
    check_outputs(outputs, files, reading)
    if proof or proofs:
        _check_proofs(proof, proofs, consensus, search, batch)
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
        solve_record,
        reading=reading,
        risk=risk,
        search=search,
        averaging=averaging,
        proving=bool(proof or proofs),
        on_progress=on_progress,
    )
    if averaging:
        options["consensus"] = vars(averaging)
    if proof or proofs:
        options["proof"] = True
    # Neither was ever stored without a checksum.
    confirms = None if averaging or proof or proofs else partial(confirms_solve, reading=reading, risk=risk)
    kept: dict[str, Any] = {"goes_on": True} if checkpoint else {"checkpoint_options": unlimited}
    tasks = [Task(file, work, options, file, confirms, proof=proof or proofs, **kept) for file in files]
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


def _check_proofs(
    proof: Path | None, proofs: bool, consensus: bool, search: SearchOptions, batch: BatchOptions
) -> None:
    if proof and proofs:
        raise typer.BadParameter("--proof names a file, and --proofs puts it in --out; give one of them.")
    if proofs and not batch.out:
        raise typer.BadParameter("--proofs needs --out DIR; for one instance, --proof FILE will do.")
    if consensus:
        raise typer.BadParameter("A consensus is not optimal, so it has no proof; leave out --consensus.")
    with wrong_usage():
        check_has_proofs(search, "proofs" if proofs else "proof")


def _print_json(record: Record) -> None:
    print(json.dumps(record), flush=True)
