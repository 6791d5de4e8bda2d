"""`erm01 compare`."""

import os
import warnings
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ..batch import BatchOptions, Record, Task
from ..disk.source import STANDARD_INPUT, Source, read_source
from ..errors import PUWarning
from ..files.options import ReadOptions
from ..files.paths import expand_paths
from ..options import RiskOptions
from ..wording import printable
from .compare_record import COMPARISON, compare_record
from .console import warn
from .options import (
    FAMILY_NAMES,
    Format,
    OutputFormat,
    Paths,
    Solver,
    TimeLimit,
    check_plot,
    read_flags_file,
    wrong_usage,
)
from .stored_options import stored_options

_comparison = partial(typer.Option, rich_help_panel="Comparison")


def compare(
    paths: Paths,
    *,
    output: OutputFormat = Format.TABLE,
    methods: Annotated[
        list[str] | None, _comparison(metavar="A,B", help="Such as logistic,nn-sigmoid. Default: all.")
    ] = None,
    family: Annotated[str | None, _comparison(metavar=FAMILY_NAMES, help="Default: all.")] = None,
    test: Annotated[
        str | None, _comparison(metavar="FILE", help="Held-out rows, in place of cross-validation.")
    ] = None,
    folds: Annotated[int, _comparison(metavar="K", min=2, help="For cross-validation.")] = 5,
    seed: Annotated[int, _comparison(metavar="N", min=0, max=2**32 - 1, help="Shuffles the folds.")] = 0,
    plot: Annotated[Path | None, _comparison(metavar="FILE", help="Draw it, as .png, .svg or .pdf.")] = None,
    solver: Solver = "auto",
    time_limit: TimeLimit = 60,
    reading: ReadOptions,
    risk: RiskOptions,
    batch: BatchOptions,
) -> None:
    """Set the exact minimiser against surrogate losses and other rivals, on each file.

    Exit codes: 0 all proved, 1 some failed, 2 wrong usage, 3 some unproved, 130 interrupted.
    """
    from ..studies.plan import planned

    files = expand_paths(paths)
    names = [name.strip() for listed in methods for name in listed.split(",")] if methods else None
    with wrong_usage():
        contests = planned(names, risk.sampling, locals())
    if plot:
        check_plot(plot, files, [*reading.other_files, *filter(None, [test])])
    held_out = None if test is None else _read_test(test, [*files, *reading.other_files])
    work = partial(
        compare_record, reading=reading, risk=risk, contests=contests, test=held_out, folds=folds, seed=seed
    )
    options = stored_options(
        "compare",
        reading,
        risk,
        methods=names,
        family=family,
        solver=solver,
        time_limit=contests[0].search.time_limit,
        folds=folds,
        seed=seed,
        test_sha256=held_out and held_out.sha256,
    )
    confirms = partial(COMPARISON.confirms, reading=reading, risk=risk)
    report = COMPARISON.run(
        [Task(file, work, options, path=file, confirms=confirms) for file in files], batch, output
    )
    if plot and report.records and report.records[0]["status"] != "error":
        _draw(report.records[0], plot, reading, risk)
    raise typer.Exit(report.exit_code)


def _read_test(test: str, files: list[str]) -> Source:
    if test == STANDARD_INPUT and STANDARD_INPUT in files:
        raise typer.BadParameter("Standard input cannot be both an instance and --test; put one in a file.")
    return read_flags_file(test, "--test")


def _draw(record: Record, path: Path, reading: ReadOptions, risk: RiskOptions) -> None:
    """From the record, which may be a stored one."""
    import pandas as pd

    from ..model_file import model_from_document
    from ..studies.plot import plot_comparison

    table = pd.DataFrame(record["methods"])
    table["classifier"] = table["classifier"].map(model_from_document)
    rows = _rows_to_draw(record["instance"], reading, risk) if len(record["features"]) == 2 else ()
    plot_comparison(table, *rows, title=printable(record["instance"])).savefig(path, dpi=120)


def _rows_to_draw(file: str, reading: ReadOptions, risk: RiskOptions) -> tuple[Any, ...]:
    from ..files.reading import load_instance
    from ..inputs import NamedMatrix

    if file == STANDARD_INPUT or not os.path.isfile(file):
        warn("A pipe cannot be read again, so the plot shows no rows or boundaries; give a file for those.")
        return ()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PUWarning)  # told at the first reading
        instance = load_instance(read_source(file), reading, risk)
    kept = slice(None) if instance.sample_weight is None else instance.sample_weight > 0
    return NamedMatrix(instance.X[kept], instance.features), instance.s[kept]
