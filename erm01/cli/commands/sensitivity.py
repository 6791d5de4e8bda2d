"""`erm01 sensitivity`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...batch.runner import runs_here
from ...batch.task import BatchOptions, Task
from ...disk.outputs import write_figure
from ...disk.source import Source
from ...files.options import ReadOptions
from ...files.paths import expand_paths
from ...files.records import Record, record_of, study_fields
from ...problem.options import RiskOptions
from ...solving.options import SearchOptions
from ..batches import run_and_render
from ..flags.checks import check_paths, check_sampling, wrong_usage
from ..flags.given import stored_options
from ..flags.groups import Without
from ..flags.shared import OutputFormat, Paths
from ..live_line import LiveLine
from ..render import Format
from ..reports.sensitivity import SENSITIVITY

if TYPE_CHECKING:
    from ...solving.controls import OnProgress
    from ...studies.sweep import Sweep

_sweep = partial(typer.Option, rich_help_panel="Sweep")


def sensitivity(
    paths: Paths,
    *,
    output: OutputFormat = Format.TABLE,
    propensities: Annotated[
        str | None, _sweep(metavar="A,B", help="Constant propensities. Default: 0.1 to 1, where possible.")
    ] = None,
    priors: Annotated[str | None, _sweep(metavar="A,B", help="Shares of positives, in their place.")] = None,
    propensity_scales: Annotated[
        str | None, _sweep(metavar="A,B", help="Factors for every row's propensity, given or estimated.")
    ] = None,
    miss_costs: Annotated[
        str | None,
        _sweep(metavar="A,B", help="Costs of a missed positive, to trade recall against precision."),
    ] = None,
    plot: Annotated[Path | None, _sweep(metavar="FILE", help="Draw it, as .png, .svg or .pdf.")] = None,
    risk: Annotated[RiskOptions, Without("budget", "min_recall")],
    reading: ReadOptions,
    search: SearchOptions,
    batch: BatchOptions,
) -> None:
    """Show how the optimal rule moves over a range of priors, propensities or miss costs.

    Exit codes: 0 all proved, 1 some failed, 2 wrong usage, 3 some unproved, 130 interrupted.
    """
    from ...studies.sweep import planned_sweep

    lists = {
        "propensities": _numbers(propensities, "--propensities", most=1),
        "priors": _numbers(priors, "--priors", most=1),
        "propensity_scales": _numbers(propensity_scales, "--propensity-scales"),
        "miss_costs": _numbers(miss_costs, "--miss-costs"),
    }
    with wrong_usage():
        sweep = planned_sweep(lists, risk)
    check_sampling(sweep.start(risk))
    files = expand_paths(paths)
    check_paths(files, reading.other_files, batch.out, plot=plot)
    line = LiveLine(len(files))
    on_progress = line.show if runs_here(batch, len(files)) else None
    work = partial(
        _sweep_record,
        reading=reading,
        risk=sweep.start(risk),
        search=search,
        sweep=sweep,
        on_progress=on_progress,
    )
    options = stored_options("sensitivity", reading, risk, search, **lists)
    report = run_and_render(
        [Task(file, work, options, file, unlabelled=reading.unlabelled) for file in files],
        batch,
        SENSITIVITY,
        output,
        line=line,
    )
    if plot and report.finished:
        _draw(report.finished[0], plot)
    raise typer.Exit(report.exit_code)


def _numbers(listed: str | None, flag: str, most: float | None = None) -> list[float] | None:
    if listed is None:
        return None
    try:
        numbers = [float(part) for part in listed.split(",")]
    except ValueError:
        numbers = []
    if not numbers or not all(0 < number <= (most or number) for number in numbers):
        wanted = f"in (0, {most}], such as 0.2,0.4,0.6" if most else "above 0, such as 0.5,1,2"
        raise typer.BadParameter(f"{flag} is {listed!r}; use numbers {wanted}.")
    return numbers


def _sweep_record(
    source: Source,
    *,
    reading: ReadOptions,
    risk: RiskOptions,
    search: SearchOptions,
    sweep: "Sweep",
    on_progress: "OnProgress",
    threads: int,
) -> Record:
    from ...files.reading import load_problem
    from ...solving.estimating import allowance_to_estimate
    from ...studies.sensitivity import sweep_table

    allowance = allowance_to_estimate(search.time_limit, on_progress)
    instance, start = load_problem(source, reading, risk, allowance=allowance)
    table = sweep_table(start, replace(search, threads=threads), sweep)
    return record_of(
        instance, start, **study_fields(table, "steps"), implied_prior=None
    )  # each step has its own


def _draw(record: Record, path: Path) -> None:
    """From the record, which may be a stored one."""
    import pandas as pd

    from ...studies.sweep_plot import plot_sensitivity

    write_figure(path, plot_sensitivity(pd.DataFrame(record["steps"]), title=record["instance"]))
