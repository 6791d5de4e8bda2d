"""`erm01 rates`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ...disk.outputs import write_figure
from ...errors import InputError
from ..batches import run_with_progress
from ..console import ExitCode, note
from ..flags.checks import check_paths, wrong_usage
from ..flags.shared import Jobs, OutputFormat, Scheduler, TimeLimit
from ..flags.theory import BayesFamily, DistributionName, LabellingName, Seed, Separation, Steepness
from ..render import Format

_grid = partial(typer.Option, metavar="A,B", rich_help_panel="Grid")
_batch = partial(typer.Option, rich_help_panel="Batch")


def rates(
    *,
    distribution: DistributionName = "massart",
    family: BayesFamily = "linear",
    labelling: LabellingName = "constant",
    n: Annotated[str, _grid("--n", help="The rows of a sample.")] = "250,500,1000,2000,4000,8000",
    propensity: Annotated[str, _grid(help="The least propensity e_m.")] = "0.5",
    margin: Annotated[
        str | None, _grid(help="Massart's h. Default: 0.8. For assouad it is at least h', the default there.")
    ] = None,
    d: Annotated[str, _grid("--d", help="The number of features.")] = "2,3",
    separation: Separation = None,
    steepness: Steepness = 2.0,
    method: Annotated[
        str, _grid(help="sar (true propensities), scar (class prior), naive (unlabelled as negative).")
    ] = "sar",
    repeats: Annotated[int, _grid(metavar="N", help="Samples for each cell.")] = 200,
    seed: Seed = 0,
    output: OutputFormat = Format.TABLE,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw a .png, .svg or .pdf.")] = None,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="AXIS", help="Plot against n, propensity, margin or d. Default: the first to vary."
        ),
    ] = None,
    time_limit: TimeLimit = 60,
    jobs: Jobs = 1,
    out: Annotated[
        Path | None, _batch(metavar="DIR", help="Store the tables and the figure here, and resume from it.")
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Measure how the excess risk falls with n, the propensity, the margin and d, beside the theory.

    Exit codes: 0 all proved, 1 some failed, 2 wrong usage, 3 some unproved, 130 interrupted.
    """
    import pandas as pd

    from ...theory.design import grid
    from ...theory.experiment import Experiment, batch_options
    from ...theory.results import figure_axis
    from ..reports.rates import print_rates

    with wrong_usage():
        cells = grid(
            distribution,
            family=family,
            labelling=labelling,
            steepness=steepness,
            separation=separation,
            n=_listed("--n", n, int),
            propensity=_listed("--propensity", propensity, float),
            margin=None if margin is None else _listed("--margin", margin, float),
            d=_listed("--d", d, int),
        )
        experiment = Experiment(cells, _listed("--method", method, str.strip), repeats, seed, time_limit)
        batch = batch_options(jobs, out, scheduler)
        figure_axis(pd.DataFrame(cells), against)
    check_paths([], [], batch.out, plot=plot)
    report = run_with_progress(experiment.tasks(), batch)
    if report.interrupted:
        raise typer.Exit(report.exit_code)
    result = experiment.collect(report.records)
    print_rates(result, output)
    if out:
        result.save(out, against)
        note(f"Wrote rates.csv, slopes.csv, runs.csv and rates.png in {out}.")
    if plot:
        write_figure(plot, result.figure(against))
    if not (out or plot) and output == Format.TABLE:
        note("Add --out DIR to keep the tables and the figure.")
    unproved = report.exit_code == ExitCode.PROVED and result.table["unproved"].any()
    raise typer.Exit(ExitCode.UNPROVED if unproved else report.exit_code)


def _listed(flag: str, text: str, parse: Callable[[str], Any]) -> list[Any]:
    try:
        return [parse(part) for part in text.split(",")]
    except ValueError:
        kind = "whole numbers" if parse is int else "numbers"
        raise InputError(f"{flag} is {text!r}; give {kind} with commas between them.") from None
