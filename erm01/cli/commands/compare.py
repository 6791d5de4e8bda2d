"""`erm01 compare`."""

import os
import warnings
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...batch.runner import runs_here
from ...batch.task import BatchOptions, Task
from ...disk.outputs import write_figure, write_json
from ...disk.source import STANDARD_INPUT, read_source
from ...errors import PUWarning
from ...files.options import ReadOptions
from ...files.paths import expand_paths
from ...files.records import Record
from ...problem.options import RiskOptions
from ..batches import run_and_render
from ..console import note, warn
from ..flags.checks import check_paths, read_test_file, wrong_usage
from ..flags.given import stored_options
from ..flags.shared import (
    FAMILY_NAMES,
    Bins,
    Include,
    MaxDepth,
    MaxPoints,
    OutputFormat,
    Paths,
    SignsFlag,
    Solver,
    TimeLimit,
    WorkLimit,
)
from ..flags.typed import typed_count, typed_signs
from ..live_line import LiveLine
from ..render import Format, rule_lines
from ..reports.compare import COMPARISON, print_summary
from .compare_estimators import imported_estimators
from .compare_record import compare_record

if TYPE_CHECKING:
    from ...studies.plan import Plan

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
        str | None, typer.Option(metavar="NAME", help="Save this method's rule instead.")
    ] = None,
    methods: Annotated[
        list[str] | None,
        _comparison(metavar="A,B", help="The methods, such as logistic,hinge or default,greedy-tree."),
    ] = None,
    consensus: Annotated[bool, _comparison("--consensus", help="Add the consensus to the methods.")] = False,
    estimator: Annotated[
        list[str] | None,
        _comparison(metavar="NAME=MODULE:OBJECT", help="Add a scikit-learn classifier, fitted for PU data."),
    ] = None,
    family: Annotated[str | None, _comparison(metavar=FAMILY_NAMES, help="Keep to one family.")] = None,
    test: Annotated[
        str | None, _comparison(metavar="FILE", help="Held-out rows, in place of cross-validation.")
    ] = None,
    folds: Annotated[int, _comparison(metavar="K", min=2, help="The number of cross-validation folds.")] = 5,
    repeats: Annotated[int, _comparison(metavar="N", min=1, help="Shuffle the folds N times.")] = 1,
    seed: Annotated[
        int, _comparison(metavar="N", min=0, max=2**32 - 1, help="The seed of the first shuffle.")
    ] = 0,
    plot: Annotated[Path | None, _comparison(metavar="FILE", help="Draw it, as .png, .svg or .pdf.")] = None,
    max_features: Annotated[
        list[str] | None,
        typer.Option(
            metavar="K,K", rich_help_panel="Search", help="Use at most K columns; as in 2,auto,all."
        ),
    ] = None,
    include: Include = None,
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
    from ...studies.held_out import check_repeats
    from ...studies.plan import DEFAULT, Limits, planned
    from ...studies.rivals import CONSENSUS

    files, names = expand_paths(paths), _entries(methods) or None
    if consensus:
        names = [*(names or [DEFAULT]), CONSENSUS]
    inputs = [*reading.other_files, *filter(None, [test])]
    sizes = _sizes(max_features)
    with wrong_usage():
        imported = imported_estimators(estimator or [])
        estimators = {name: one.estimator for name, one in imported.items()}
        own = {
            "include": include,
            "signs": typed_signs(signs),
            "max_depth": max_depth,
            "max_points": max_points,
            "bins": typed_count(bins),
        }
        plan = planned(
            names, estimators, risk.sampling, family, sizes, own, Limits(solver, time_limit, work_limit), seed
        )
        check_repeats(repeats, test)
        for contest in plan.contests:
            contest.search.check_beside(risk)
    check_paths(files, inputs, batch.out, save=save, plot=plot)
    _check_save_method(save, save_method, plan)
    held_out = None if test is None else read_test_file(test, [*files, *reading.other_files])
    line = LiveLine(len(files))
    on_progress = line.show if runs_here(batch, len(files)) else None
    work = partial(
        compare_record,
        reading=reading,
        risk=risk,
        plan=plan,
        test=held_out,
        folds=folds,
        repeats=repeats,
        on_progress=on_progress,
    )
    options = stored_options(
        "compare",
        reading,
        risk,
        **{name: value for contest in plan.contests for name, value in contest.search.family.options.items()}
        | {"max_features": sizes},
        methods=names,
        family=family,
        solver=solver,
        work_limit=plan.contests[0].search.work_limit,
        seed=seed,
        folds=folds,
        repeats=repeats if repeats > 1 else None,
        test_sha256=held_out and held_out.sha256,
        estimators=[[name, one.sha256] for name, one in imported.items()] or None,
    )
    options["time_limit"] = plan.contests[0].search.time_limit
    tasks = [Task(file, work, options, file, unlabelled=reading.unlabelled) for file in files]
    keep = partial(_save, path=save, method=save_method) if save else None
    report = run_and_render(tasks, batch, None if summary else COMPARISON, output, keep, line)
    if report.finished and (summary or (output == Format.TABLE and len(files) > 1)):
        print_summary(report.finished, output)
    if report.finished and plot:
        _draw(report.finished[0], plot, reading, risk)
    raise typer.Exit(report.exit_code)


def _entries(lists: list[str] | None) -> list[str]:
    return [entry.strip() for listed in lists or () for entry in listed.split(",")]


def _sizes(lists: list[str] | None) -> Any:
    """What is no number is left for the plan to refuse."""
    sizes = [None if k == "all" else int(k) if k.isdecimal() else k for k in _entries(lists)]
    return sizes or None


def _check_save_method(save: Path | None, method: str | None, plan: "Plan") -> None:
    """Before the fits, which may be long."""
    from ...studies.own_estimators import is_one_rule

    if method and not save:
        raise typer.BadParameter("--save-method needs --save, which names the file.")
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


def _draw(record: Record, path: Path, reading: ReadOptions, risk: RiskOptions) -> None:
    """From the record, which may be a stored one."""
    import pandas as pd

    from ...files.models import model_from_document
    from ...studies.plot import plot_comparison

    table = pd.DataFrame(record["methods"])
    table["classifier"] = [
        row["classifier"] and model_from_document(row["classifier"]) for row in record["methods"]
    ]
    rows = _rows_to_draw(record["instance"], reading, risk) if len(record["features"]) == 2 else ()
    write_figure(path, plot_comparison(table, *rows, title=record["instance"]))


def _rows_to_draw(file: str, reading: ReadOptions, risk: RiskOptions) -> tuple[Any, ...]:
    from ...columns.inputs import NamedMatrix
    from ...files.reading import load_instance

    if file == STANDARD_INPUT or not os.path.isfile(file):
        warn("A pipe cannot be read again, so the plot shows no rows or boundaries; give a file for those.")
        return ()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PUWarning)  # told at the first reading
        instance = load_instance(read_source(file), reading, risk)
    kept = slice(None) if instance.sample_weight is None else instance.sample_weight > 0
    return NamedMatrix(instance.X[kept], instance.features), instance.s[kept]
