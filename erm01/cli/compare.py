"""`erm01 compare`."""

import hashlib
import math
import os
import warnings
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ..batch import BatchOptions, Record, Task
from ..errors import InputError, PUWarning
from ..files.options import ReadOptions, RiskOptions
from ..files.paths import expand_paths
from ..files.source import STANDARD_INPUT, Source, read_source
from .compare_record import COMPARISON, compare_record
from .console import printable, warn
from .estimation import PropensityFeatures, check_propensity_features
from .options import Format, OutputFormat, Paths, check_destination

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_comparison = partial(typer.Option, rich_help_panel="Comparison")
_search = partial(typer.Option, rich_help_panel="Search")


def compare(
    paths: Paths,
    *,
    output: OutputFormat = Format.TABLE,
    methods: Annotated[
        list[str] | None, _comparison(metavar="A,B", help="Such as logistic,nn-sigmoid. Default: all.")
    ] = None,
    family: Annotated[str | None, _comparison(metavar="linear|stump", help="Default: both.")] = None,
    test: Annotated[
        str | None, _comparison(metavar="FILE", help="Held-out rows, in place of cross-validation.")
    ] = None,
    folds: Annotated[int, _comparison(metavar="K", min=2, help="For cross-validation.")] = 5,
    seed: Annotated[int, _comparison(metavar="N", min=0, max=2**32 - 1, help="Shuffles the folds.")] = 0,
    plot: Annotated[Path | None, _comparison(metavar="FILE", help="Draw it, as .png, .svg or .pdf.")] = None,
    solver: Annotated[str, _search(metavar="NAME", help="For the exact methods, as in solve.")] = "auto",
    time_limit: Annotated[float, _search(metavar="SECONDS", help="For each exact fit; inf for none.")] = 60,
    reading: ReadOptions,
    risk: RiskOptions,
    propensity_features: PropensityFeatures = None,
    batch: BatchOptions,
) -> None:
    """Set the exact minimiser against surrogate losses and other rivals, on each file.

    Exit codes: 0 all proved, 1 some failed, 2 wrong usage, 3 some unproved, 130 interrupted.
    """
    files = expand_paths(paths)
    names = [name.strip() for listed in methods for name in listed.split(",")] if methods else None
    limit = None if time_limit == math.inf else float(time_limit)
    settings: dict[str, Any] = {"methods": names, "family": family, "solver": solver, "time_limit": limit}
    _check_settings(settings, risk)
    check_propensity_features(propensity_features, risk)
    if plot:
        _check_plot(plot, files, test)
    held_out = None if test is None else _read_test(test, files)
    settings |= {"folds": folds, "seed": seed, "propensity_features": propensity_features}
    work = partial(compare_record, reading=reading, risk=risk, test=held_out, **settings)
    options = {"command": "compare", **asdict(reading), **asdict(risk), **settings}
    options["test_sha256"] = held_out and hashlib.sha256(held_out.data).hexdigest()
    report = COMPARISON.run([Task(file, work, options, path=file) for file in files], batch, output)
    if plot and report.records and report.records[0]["status"] != "error":
        _draw(report.records[0], plot, reading, risk)
    raise typer.Exit(report.exit_code)


def _check_settings(settings: dict[str, Any], risk: RiskOptions) -> None:
    from ..comparison.plan import planned

    try:
        planned(**settings, sampling=risk.sampling, threads=None)
    except InputError as error:
        raise typer.BadParameter(str(error)) from None


def _check_plot(plot: Path, files: list[str], test: str | None) -> None:
    if len(files) > 1:
        raise typer.BadParameter(
            "--plot takes one instance; with --out DIR, drawing each later solves nothing."
        )
    if plot.suffix.lower() not in PLOT_SUFFIXES:
        raise typer.BadParameter(f"--plot is {plot}; end the name in .png, .svg or .pdf.")
    check_destination(plot, "--plot", [*files, *filter(None, [test])])


def _read_test(test: str, files: list[str]) -> Source:
    if test == STANDARD_INPUT and STANDARD_INPUT in files:
        raise typer.BadParameter("Standard input cannot be both an instance and --test; put one in a file.")
    try:
        return read_source(test)
    except InputError as error:
        raise typer.BadParameter(f"--test is {test}: {error}") from None


def _draw(record: Record, path: Path, reading: ReadOptions, risk: RiskOptions) -> None:
    """From the record, which may be a stored one."""
    import pandas as pd

    from ..comparison.plot import plot_comparison
    from ..model_file import model_from_document

    table = pd.DataFrame(record["methods"])
    table["classifier"] = table["classifier"].map(model_from_document)
    rows = _rows_to_draw(record["instance"], reading, risk) if len(record["features"]) == 2 else ()
    plot_comparison(table, *rows, title=printable(record["instance"])).savefig(path, dpi=120)


def _rows_to_draw(file: str, reading: ReadOptions, risk: RiskOptions) -> tuple[Any, ...]:
    from ..files.reading import load_instance

    if file == STANDARD_INPUT or not os.path.isfile(file):
        warn("A pipe cannot be read again, so the plot shows no rows or boundaries; give a file for those.")
        return ()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PUWarning)  # told at the first reading
        instance = load_instance(read_source(file), reading, risk)
    return instance.named_X, instance.s
