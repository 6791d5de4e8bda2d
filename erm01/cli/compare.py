"""`erm01 compare`."""

import os
import warnings
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..batch import BatchOptions, Record, Task
from ..disk.source import STANDARD_INPUT, Source, read_source
from ..disk.writing import write_json
from ..errors import PUWarning
from ..files.options import ReadOptions
from ..files.paths import expand_paths
from ..options import RiskOptions
from ..wording import printable
from .compare_estimators import imported_estimators
from .compare_record import COMPARISON, compare_record
from .compare_report import print_summary
from .console import note, rule_lines, warn
from .options import (
    FAMILY_NAMES,
    Bins,
    Format,
    MaxDepth,
    MaxPoints,
    OutputFormat,
    Paths,
    SignsFlag,
    Solver,
    TimeLimit,
    WorkLimit,
    check_destination,
    check_plot,
    read_flags_file,
    wrong_usage,
)
from .recount import stored_classifier
from .signs import typed_signs
from .stored_options import stored_options

if TYPE_CHECKING:
    from ..studies.plan import Plan

_comparison = partial(typer.Option, rich_help_panel="Comparison")


def compare(
    paths: Paths,
    *,
    output: OutputFormat = Format.TABLE,
    summary: Annotated[
        bool, typer.Option("--summary", help="Print only the summary over the files, in any format.")
    ] = False,
    save: Annotated[
        Path | None, typer.Option(metavar="MODEL.json", help="Save the rule of least held-out risk.")
    ] = None,
    save_method: Annotated[
        str | None, typer.Option(metavar="NAME", help="Save this method's instead.")
    ] = None,
    methods: Annotated[
        list[str] | None,
        _comparison(metavar="A,B", help="Such as logistic,hinge or default,greedy-tree."),
    ] = None,
    consensus: Annotated[bool, _comparison("--consensus", help="Add it to the methods.")] = False,
    estimator: Annotated[
        list[str] | None,
        _comparison(metavar="NAME=MODULE:OBJECT", help="Import a scikit-learn classifier, and add it."),
    ] = None,
    family: Annotated[str | None, _comparison(metavar=FAMILY_NAMES, help="Keep to one family.")] = None,
    test: Annotated[
        str | None, _comparison(metavar="FILE", help="Held-out rows, in place of cross-validation.")
    ] = None,
    folds: Annotated[int, _comparison(metavar="K", min=2, help="For cross-validation.")] = 5,
    repeats: Annotated[int, _comparison(metavar="N", min=1, help="Shuffle the folds N times.")] = 1,
    seed: Annotated[int, _comparison(metavar="N", min=0, max=2**32 - 1, help="Of the first shuffle.")] = 0,
    plot: Annotated[Path | None, _comparison(metavar="FILE", help="Draw it, as .png, .svg or .pdf.")] = None,
    max_features: Annotated[
        list[str] | None,
        typer.Option(metavar="K,K", rich_help_panel="Search", help="Use at most K columns; as in 2,3,all."),
    ] = None,
    signs: SignsFlag = None,
    max_depth: MaxDepth = None,
    max_points: MaxPoints = None,
    bins: Bins = None,
    solver: Solver = "auto",
    time_limit: TimeLimit = 60,
    work_limit: WorkLimit = None,
    reading: ReadOptions,
    risk: RiskOptions,
    batch: BatchOptions,
) -> None:
    """Set the exact minimiser against surrogate losses and other rivals, on each file.

    Exit codes: 0 all proved, 1 some failed, 2 wrong usage, 3 some unproved, 130 interrupted.
    """
    from ..studies.held_out import check_repeats
    from ..studies.plan import DEFAULT, planned
    from ..studies.rivals import CONSENSUS

    files, names = expand_paths(paths), _entries(methods) or None
    if consensus:
        names = [*(names or [DEFAULT]), CONSENSUS]
    inputs = [*reading.other_files, *filter(None, [test])]
    with wrong_usage():
        limits: dict[str, Any] = {"max_features": _sizes(max_features), "signs": typed_signs(signs)}
        limits |= {"max_depth": max_depth, "max_points": max_points, "bins": bins, "work_limit": work_limit}
        search = {"family": family, "solver": solver, "time_limit": time_limit, "seed": seed}
        own = imported_estimators(estimator or [])
        plan = planned(names, {name: o.estimator for name, o in own.items()}, risk.sampling, search | limits)
        check_repeats(repeats, test)
    if plot:
        check_plot(plot, files, inputs)
    if save or save_method:
        _check_save(save, save_method, plan, files, inputs)
    held_out = None if test is None else _read_test(test, [*files, *reading.other_files])
    work = partial(
        compare_record, reading=reading, risk=risk, plan=plan, test=held_out, folds=folds, repeats=repeats
    )
    checked = plan.contests[0].search
    later = limits | {
        "work_limit": checked.work_limit,
        "repeats": repeats if repeats > 1 else None,
        "estimators": [[name, o.sha256] for name, o in own.items()] or None,
    }
    options = stored_options(
        "compare",
        reading,
        risk,
        methods=names,
        **search | {"time_limit": checked.time_limit},
        folds=folds,
        test_sha256=held_out and held_out.sha256,
        **{name: value for name, value in later.items() if value is not None},  # so earlier keys stand
    )
    confirms = partial(COMPARISON.confirms, reading=reading, risk=risk)
    tasks = [Task(file, work, options, path=file, confirms=confirms) for file in files]
    keep = partial(_save, path=save, method=save_method) if save else None
    report = COMPARISON.run(tasks, batch, None if summary else output, keep)
    finished = [record for record in report.records if record["status"] != "error"]
    if finished and (summary or (output == Format.TABLE and len(files) > 1)):
        print_summary(finished, output)
    if finished and plot:
        _draw(finished[0], plot, reading, risk)
    raise typer.Exit(report.exit_code)


def _entries(lists: list[str] | None) -> list[str]:
    return [entry.strip() for listed in lists or () for entry in listed.split(",")]


def _sizes(lists: list[str] | None) -> Any:
    """What is no number is left for the plan to refuse."""
    sizes = [None if k == "all" else int(k) if k.isdecimal() else k for k in _entries(lists)]
    return sizes or None


def _check_save(
    save: Path | None, method: str | None, plan: "Plan", files: list[str], inputs: list[str]
) -> None:
    """Before the fits, which may be long."""
    from ..studies.own_estimators import is_one_rule

    if save is None:
        raise typer.BadParameter("--save-method needs --save, which names the file.")
    if len(files) > 1:
        raise typer.BadParameter("--save takes one instance; with --out DIR, saving each later fits nothing.")
    check_destination(save, "--save", [*files, *inputs])
    rules = [
        name for name in plan.methods if name not in plan.estimators or is_one_rule(plan.estimators[name])
    ]
    if method is not None and method not in rules:
        raise typer.BadParameter(f"--save-method is {method!r}; choose one of the rules {', '.join(rules)}.")


def _save(record: Record, path: Path, method: str | None) -> None:
    rules = [row for row in record["methods"] if row["classifier"] and method in (None, row["method"])]
    row = min(rules, key=lambda row: row["heldout_risk"])
    write_json(path, row["classifier"])
    for line in rule_lines(
        f"Saved {row['method']}, fitted on all the training rows, as {path}:", row["rule"]
    ):
        note(line)


def _read_test(test: str, files: list[str]) -> Source:
    if test == STANDARD_INPUT and STANDARD_INPUT in files:
        raise typer.BadParameter("Standard input cannot be both an instance and --test; put one in a file.")
    return read_flags_file(test, "--test")


def _draw(record: Record, path: Path, reading: ReadOptions, risk: RiskOptions) -> None:
    """From the record, which may be a stored one."""
    import pandas as pd

    from ..studies.plot import plot_comparison

    table = pd.DataFrame(record["methods"])
    table["classifier"] = [row["classifier"] and stored_classifier(row) for row in record["methods"]]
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
