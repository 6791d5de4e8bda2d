"""`erm01 sensitivity`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..batch import BatchOptions, Record, Task
from ..disk.source import Source
from ..families.search_options import SearchOptions
from ..files.options import ReadOptions
from ..files.paths import expand_paths
from ..options import RiskOptions
from .groups import Without
from .options import Format, OutputFormat, Paths
from .stored_options import stored_options
from .studies import Study

if TYPE_CHECKING:
    from ..classifiers import Classifier
    from ..problem import Problem

_risk = partial(typer.Option, rich_help_panel="Risk")


def sensitivity(
    paths: Paths,
    *,
    output: OutputFormat = Format.TABLE,
    propensities: Annotated[
        str | None, _risk(metavar="A,B", help="Constant propensities. Default: 0.1 to 1, where possible.")
    ] = None,
    priors: Annotated[str | None, _risk(metavar="A,B", help="Shares of positives, in their place.")] = None,
    risk: Annotated[RiskOptions, Without("propensity", "propensity_features", "prior")],
    reading: ReadOptions,
    search: SearchOptions,
    batch: BatchOptions,
) -> None:
    """Show how the optimal rule moves over a range of priors or constant propensities.

    Exit codes: 0 all proved, 1 some failed, 2 wrong usage, 3 some unproved, 130 interrupted.
    """
    _check_usage(propensities, priors, risk.sampling)
    steps: dict[str, Any] = {
        "propensities": _shares(propensities, "--propensities"),
        "priors": _shares(priors, "--priors"),
    }
    work = partial(_sweep_record, reading=reading, risk=risk, search=search, **steps)
    options = stored_options("sensitivity", reading, risk, search, **steps)
    confirms = partial(_confirms, reading=reading, risk=risk)
    tasks = [Task(file, work, options, path=file, confirms=confirms) for file in expand_paths(paths)]
    raise typer.Exit(SWEEP.run(tasks, batch, output).exit_code)


def _check_usage(propensities: str | None, priors: str | None, sampling: str) -> None:
    if propensities is not None and priors is not None:
        raise typer.BadParameter("Both --propensities and --priors were given; give only one.")
    if sampling == "case-control" and propensities is not None:
        raise typer.BadParameter("Case-control sampling has no propensity; give --priors in its place.")


def _shares(listed: str | None, flag: str) -> list[float] | None:
    if listed is None:
        return None
    try:
        shares = [float(part) for part in listed.split(",")]
    except ValueError:
        shares = []
    if not shares or not all(0 < share <= 1 for share in shares):
        raise typer.BadParameter(f"{flag} is {listed!r}; use numbers in (0, 1], such as 0.2,0.4,0.6.")
    return shares


def _sweep_record(
    source: Source,
    *,
    reading: ReadOptions,
    risk: RiskOptions,
    search: SearchOptions,
    propensities: list[float] | None,
    priors: list[float] | None,
    threads: int,
) -> Record:
    from ..files.instance import problem_of
    from ..files.reading import load_instance
    from ..studies.sensitivity import as_counted, sweep_table

    instance = load_instance(source, reading, as_counted(risk))
    counted = problem_of(instance, as_counted(risk))
    table = sweep_table(counted, replace(search, threads=threads), propensities, priors, risk.sampling)
    return SWEEP.record(table, instance, counted)


def _confirms(record: Record, source: Source, *, reading: ReadOptions, risk: RiskOptions) -> bool:
    from ..studies.sensitivity import as_counted

    return SWEEP.confirms(record, source, reading=reading, risk=as_counted(risk))


def _recount(step: Record, classifier: "Classifier", counted: "Problem") -> Record:
    if step["propensity"] is None:
        problem = counted.under(propensity=None, prior=step["prior"], sampling="case-control")
    elif 0 < step["prior"] <= 1:  # in a single sample, a prior and the propensity it implies give one risk
        problem = counted.under(propensity=None, prior=step["prior"])
    else:
        problem = counted.under(propensity=step["propensity"])
    return {"risk": problem.risk_of(classifier)}


def _remarks(_: Record) -> Iterator[str]:
    yield "changed is the share of rows called otherwise than one step before."


SWEEP = Study(
    rows_key="steps",
    table_fields=("propensity", "prior", "risk", "status", "positive_share", "changed", "rule"),
    csv_fields=("propensity", "prior", "risk", "lower_bound", "status", "positive_share", "changed", "rule"),
    remarks=_remarks,
    recount=_recount,
)
