"""`erm01 trade-off`."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...batch import BatchOptions, Task
from ...batch.runner import runs_here
from ...disk.outputs import write_figure, write_json
from ...disk.source import Source
from ...errors import InputError
from ...files.options import ReadOptions
from ...files.paths import expand_paths
from ...files.records import Record, record_of, study_fields
from ...problem.options import RiskOptions
from ...solving.options import AutoCheckpoint, SearchOptions
from ..batches import run_and_render, sharing_cluster
from ..console import note
from ..flags.checks import check_paths, read_test_file, wrong_usage
from ..flags.given import stored_options
from ..flags.groups import Without
from ..flags.shared import OBJECTIVE_FLAGS, Checkpoint, OutputFormat, Paths
from ..flags.typed import typed_share
from ..live_line import LiveLine
from ..render import Format, rule_lines
from ..reports.trade_off import TRADE_OFF

if TYPE_CHECKING:
    from ...solving.controls import OnProgress

_choice = partial(typer.Option, rich_help_panel="Choosing a rule")


def trade_off(
    paths: Paths,
    *,
    output: OutputFormat = Format.TABLE,
    test: Annotated[
        str | None, typer.Option(metavar="FILE", help="Held-out rows, to try each rule on.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw recall against workload, as .png, .svg or .pdf.")
    ] = None,
    save: Annotated[Path | None, _choice(metavar="MODEL.json", help="Save the chosen rule.")] = None,
    rule: Annotated[int | None, _choice(metavar="N", min=0, help="Choose the rule with this number.")] = None,
    budget: Annotated[
        str | None, _choice(metavar="SHARE", help="Choose the rule of most recall within this workload.")
    ] = None,
    min_recall: Annotated[
        str | None, _choice(metavar="SHARE", help="Choose the rule of least workload with this recall.")
    ] = None,
    checkpoint: Checkpoint = None,
    reading: ReadOptions,
    risk: Annotated[RiskOptions, Without("miss_cost", *OBJECTIVE_FLAGS)],
    search: SearchOptions,
    batch: BatchOptions,
) -> None:
    """List every rule that is best for some propensity, prior or miss cost, by recall and workload.

    It needs no propensity. The limits are for all of a file's rules together.

    Exit codes: 0 all proved, 1 some failed, 2 wrong usage, 3 some unproved, 130 interrupted.
    """
    files = expand_paths(paths)
    inputs = [*reading.other_files, *filter(None, [test])]
    check_paths(files, inputs, batch.out, save=save, plot=plot, checkpoint=checkpoint)
    with wrong_usage():
        search.require_one_size()
        choice = _Choice(rule, typed_share("budget", budget), typed_share("min_recall", min_recall))
        if sum(value is not None for value in vars(choice).values()) != (save is not None):
            raise InputError(
                "To save a rule, give --save and exactly one of --rule, --budget and --min-recall."
            )
    held_out = None if test is None else read_test_file(test, [*files, *reading.other_files])
    options = stored_options("trade-off", reading, risk, search, test_sha256=held_out and held_out.sha256)
    unlimited = stored_options("trade-off", reading, risk, replace(search, time_limit=None, work_limit=None))
    search, batch = sharing_cluster(replace(search, checkpoint=checkpoint), batch, len(files))
    line = LiveLine(len(files))
    work = partial(
        _record,
        reading=reading,
        risk=risk,
        search=search,
        test=held_out,
        on_progress=line.show if runs_here(batch, len(files)) else None,
    )
    kept: dict[str, Any] = {"goes_on": True} if checkpoint else {"checkpoint_options": unlimited}
    tasks = [Task(file, work, options, file, **kept) for file in files]
    report = run_and_render(
        tasks, batch, TRADE_OFF, output, partial(choice.save, save) if save else None, line
    )
    if plot and report.finished:
        _draw(report.finished[0], plot)
    raise typer.Exit(report.exit_code)


def _record(
    source: Source,
    *,
    reading: ReadOptions,
    risk: RiskOptions,
    search: SearchOptions,
    test: Source | None,
    on_progress: "OnProgress",
    threads: int,
    checkpoint: str | None = None,
) -> Record:
    from ...files.reading import load_problem, load_test_rows
    from ...solving.estimating import allowance_to_estimate
    from ...studies.held_out import separate_rows
    from ...studies.trade_off import NO_LIMIT, trade_off_table

    risk = replace(risk, budget=NO_LIMIT)
    allowance = allowance_to_estimate(search.time_limit, on_progress)
    instance, problem = load_problem(source, reading, risk, allowance=allowance)
    held_out = None
    if test:
        given = replace(risk, propensity=instance.propensity)
        held_out = separate_rows(load_test_rows(test, instance, reading, risk), problem, given).problem
    search = replace(
        search, threads=threads, checkpoint=AutoCheckpoint(checkpoint) if checkpoint else search.checkpoint
    )
    record = record_of(
        instance, problem, **study_fields(trade_off_table(problem, search, held_out, on_progress), "rules")
    )
    del record["budget"]
    return record


@dataclass(frozen=True)
class _Choice:
    number: int | None
    budget: float | None
    min_recall: float | None

    def save(self, path: Path, record: Record) -> None:
        rules = list(enumerate(record["rules"]))
        if self.budget is not None:
            rules = [pair for pair in rules if pair[1]["positive_share"] <= self.budget + 1e-12][::-1]
        elif self.min_recall is not None:
            rules = [pair for pair in rules if pair[1]["recall"] >= self.min_recall - 1e-12]
        elif not (rules := rules[self.number :]):
            raise InputError(
                f"--rule is {self.number}, but the last rule is number {len(record['rules']) - 1}."
            )
        number, chosen = rules[0]
        write_json(path, chosen["classifier"])
        for line in rule_lines(f"Saved rule {number} as {path}:", chosen["rule"]):
            note(line)
        if self.number is None:
            note("erm01 solve with the same limit may find a rule that comes closer to it.")


def _draw(record: Record, path: Path) -> None:
    import pandas as pd

    from ...studies.trade_off_plot import plot_trade_off

    write_figure(path, plot_trade_off(pd.DataFrame(record["rules"]), title=record["instance"]))
