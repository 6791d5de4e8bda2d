"""`erm01 sensitivity`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..batch import BatchOptions, Record, Task
from ..disk.source import Source
from ..families.search_options import SearchOptions
from ..files.options import ReadOptions
from ..files.paths import expand_paths
from ..options import RiskOptions
from ..wording import printable
from .estimation import estimate_record
from .options import Format, OutputFormat, Paths, check_plot, check_sampling, wrong_usage
from .stored_options import stored_options
from .studies import Study

if TYPE_CHECKING:
    from ..classifiers import Classifier
    from ..problem import Problem
    from ..studies.sweep import Sweep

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
    risk: RiskOptions,
    reading: ReadOptions,
    search: SearchOptions,
    batch: BatchOptions,
) -> None:
    """Show how the optimal rule moves over a range of priors, propensities or miss costs.

    Exit codes: 0 all proved, 1 some failed, 2 wrong usage, 3 some unproved, 130 interrupted.
    """
    from ..studies.sweep import planned_sweep

    always_stored = {
        "propensities": _numbers(propensities, "--propensities", most=1),
        "priors": _numbers(priors, "--priors", most=1),
    }
    others = {
        "propensity_scales": _numbers(propensity_scales, "--propensity-scales"),
        "miss_costs": _numbers(miss_costs, "--miss-costs"),
    }
    with wrong_usage():
        sweep = planned_sweep(always_stored | others, risk)
    check_sampling(sweep.start(risk))
    files = expand_paths(paths)
    if plot:
        check_plot(plot, files, reading.other_files)
    work = partial(_sweep_record, reading=reading, risk=sweep.start(risk), search=search, sweep=sweep)
    given = {name: values for name, values in others.items() if values}
    options = stored_options("sensitivity", reading, risk, search, **always_stored, **given)
    confirms = partial(SWEEP.confirms, reading=reading, risk=sweep.start(risk))
    report = SWEEP.run(
        [Task(file, work, options, path=file, confirms=confirms) for file in files], batch, output
    )
    if plot and report.records and report.records[0]["status"] != "error":
        _draw(report.records[0], plot)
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
    threads: int,
) -> Record:
    from ..files.instance import problem_of
    from ..files.reading import load_instance
    from ..studies.sensitivity import sweep_table

    instance = load_instance(source, reading, risk)
    start = problem_of(instance, risk)
    table = sweep_table(start, replace(search, threads=threads), sweep)
    return SWEEP.record(table, instance, start, estimated_propensity=estimate_record(start.estimate))


def _draw(record: Record, path: Path) -> None:
    """From the record, which may be a stored one."""
    import pandas as pd

    from ..studies.sweep_plot import plot_sensitivity

    plot_sensitivity(pd.DataFrame(record["steps"]), title=printable(record["instance"])).savefig(
        path, dpi=120
    )


def _recount(step: Record, classifier: "Classifier", counted: "Problem") -> Record:
    if step["propensity"] is None:
        problem = counted.under(propensity=None, prior=step["prior"], sampling="case-control")
    elif 0 < step["prior"] <= 1:  # in a single sample, a prior and the propensity it implies give one risk
        problem = counted.under(propensity=None, prior=step["prior"])
    else:
        problem = counted.under(propensity=step["propensity"])
    return {"risk": problem.risk_of(classifier)}


def _remarks(record: Record) -> Iterator[str]:
    yield "changed is the share of rows called otherwise than one step before."
    if "recall" in record["steps"][0]:
        yield "Recall and precision are estimated on the training rows, so they are optimistic."
    if estimate := record.get("estimated_propensity"):  # a result stored by version 0.1.0 has no such field
        yield estimate["note"]


SWEEP = Study(
    rows_key="steps",
    table_fields=(
        *("propensity", "propensity_scale", "prior", "miss_cost", "recall", "precision"),
        *("risk", "status", "positive_share", "changed", "rule"),
    ),
    csv_fields=("propensity", "prior", "risk", "lower_bound", "status", "positive_share", "changed", "rule"),
    optional_csv_fields=("propensity_scale", "miss_cost", "recall", "precision", "estimated_propensity"),
    remarks=_remarks,
    recount=_recount,
)
