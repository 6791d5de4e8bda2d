"""The flags that several commands share. See `groups` for how a command takes them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ...batch.task import BatchOptions
from ...columns.missing_options import listed_codes
from ...errors import InputError
from ...families.family import Family
from ...families.registry import DEFAULT_FAMILY, FAMILIES, family_named
from ...files.options import FileOptions, ReadOptions
from ...problem.options import RiskOptions
from ...solving.options import SearchOptions
from ..render import Format
from .checks import read_flags_file
from .typed import typed_count, typed_number, typed_share, typed_signs

_column = partial(typer.Option, rich_help_panel="Columns")
_file = partial(typer.Option, rich_help_panel="File")
_risk = partial(typer.Option, rich_help_panel="Risk")
_search = partial(typer.Option, rich_help_panel="Search")
_batch = partial(typer.Option, rich_help_panel="Batch")


Paths = Annotated[list[str], typer.Argument(help="Files, folders or globs; - is standard input.")]
OneFile = Annotated[str, typer.Argument(help="A table; - is standard input.")]
Lenient = Annotated[
    bool, typer.Option("--lenient", help="Go on despite far more gaps or unseen values than in training.")
]
ModelFile = Annotated[Path, typer.Argument(help="A model saved by solve --save or --out.")]
OutputFormat = Annotated[
    Format, typer.Option("--format", help="A table for people, CSV, or one JSON object a line.")
]
Solver = Annotated[
    str, _search(metavar="NAME", help="auto, bnb (branch and bound), sweep (stumps), milp, or milp:BACKEND.")
]
TimeLimit = Annotated[
    float, _search(metavar="SECONDS", help="Stop each solve after this long; inf for no limit.")
]
WorkLimit = Annotated[
    float | None,
    _search(metavar="UNITS", help="Stop after this much counted work, repeatably. A unit is about a second."),
]
Include = Annotated[
    list[str] | None, _search(metavar="A,B", help="Columns that must be among a rule's --max-features.")
]
SignsFlag = Annotated[
    list[str] | None, _search(metavar="A=+,B=-", help="Hold these coefficients to at least, or at most, 0.")
]
MaxDepth = Annotated[
    Any, _search(metavar="1|2|3|4|auto", parser=typed_count, help="The greatest depth of a tree. Default: 2.")
]
MaxPoints = Annotated[
    int | None, _search(metavar="N", help="The most points for or against a scorecard's item. Default: 5.")
]
Bins = Annotated[
    str | None,
    _search(metavar="auto|N", help="Cut a scorecard's columns into yes/no items; N cuts at quantiles."),
]
Jobs = Annotated[int, _batch(metavar="N", help="Run N at a time, at most one for each core.")]
Scheduler = Annotated[str | None, _batch(metavar="ADDRESS", help="Run on this Dask cluster.")]
CostColumn = Annotated[
    str | None,
    _risk(
        metavar="COLUMN",
        help="What calling each row positive costs, below 0 for a gain. It replaces the label.",
    ),
]
Budget = Annotated[
    str | None,
    _risk(metavar="SHARE", help="Catch the most positives with at most this share of the rows, such as 5%."),
]
MinRecall = Annotated[
    str | None,
    _risk(metavar="SHARE", help="Catch this share of the positives, such as 80%, with the fewest rows."),
]
OBJECTIVE_FLAGS = ("budget", "min_recall", "objective")
Checkpoint = Annotated[
    Path | None, _search(metavar="FILE", help="Save the search here, and go on from it next time.")
]
FAMILY_NAMES = "|".join(FAMILIES)
FamilyName = Annotated[str, _search(metavar=FAMILY_NAMES, help="The classifiers to choose from.")]
MaxFeatures = Annotated[
    Any,
    _search(
        metavar="K|auto", parser=typed_count, help="Use at most K columns; auto chooses K on held-out rows."
    ),
]


def _file_options(
    sheet: Annotated[str | None, _file(metavar="NAME", help="The sheet of a workbook.")] = None,
    decimal: Annotated[
        str | None, _file(metavar=".|,", help="The decimal mark, where it is ambiguous.")
    ] = None,
    encoding: Annotated[
        str | None, _file(metavar="NAME", help="The text encoding, if it is not Unicode or Windows-1252.")
    ] = None,
    no_header: Annotated[
        bool, _file("--no-header", help="The first row is data; name columns by their number.")
    ] = False,
    missing: Annotated[
        list[str] | None,
        _file(
            metavar="[COLUMN=]CODE,CODE", help="Values that stand for a gap, such as -9999 or children=99."
        ),
    ] = None,
    date_order: Annotated[
        str | None, _file(metavar="dmy|mdy|ymd", help="How to read ambiguous dates such as 03/04/2023.")
    ] = None,
) -> FileOptions:
    codes = listed_codes(missing or ())
    return FileOptions(
        sheet=sheet,
        decimal=decimal,
        encoding=encoding,
        no_header=no_header,
        missing=codes,
        date_order=date_order,
    )


def _read_options(
    file_options: FileOptions,
    label: Annotated[
        str, _column(metavar="COLUMN", help="The column that marks the labelled positives.")
    ] = "s",
    positive: Annotated[str | None, _column(metavar="VALUE", help="The label of a positive row.")] = None,
    truth: Annotated[
        str | None, _column(metavar="COLUMN", help="The true class, for evaluation. Default: a two-valued y.")
    ] = None,
    features: Annotated[
        list[str] | None, _column(metavar="A,B", help="The columns that a rule may use. Default: all others.")
    ] = None,
    exclude: Annotated[list[str] | None, _column(metavar="A,B", help="Columns to leave out.")] = None,
    one_hot: Annotated[
        list[str] | None, _column(metavar="A,B", help="Give each category of these columns a feature.")
    ] = None,
    drop_missing: Annotated[bool, _column("--drop-missing", help="Drop rows that lack a feature.")] = False,
    encode: Annotated[
        bool, _column("--encode", help="Encode text and dates, and fill and flag gaps.")
    ] = False,
    unlabelled: Annotated[
        str | None,
        _column(metavar="FILE", help="The unlabelled rows, where the positives have a file of their own."),
    ] = None,
) -> ReadOptions:
    return ReadOptions(
        label=label,
        positive=positive,
        truth=truth,
        features=tuple(features or ()),
        exclude=tuple(exclude or ()),
        one_hot=tuple(one_hot or ()),
        drop_missing=drop_missing,
        encode=encode,
        unlabelled=None if unlabelled is None else read_flags_file(unlabelled, "--unlabelled"),
        file=file_options,
    )


def _risk_options(
    propensity: Annotated[
        str | None,
        _risk(
            metavar="COLUMN|NUMBER",
            help="The chance that a positive is labelled; 1 for fully labelled data. auto estimates it, as "
            "do sar-em and elkan-noto. Default: the column named propensity.",
        ),
    ] = None,
    propensity_features: Annotated[
        list[str] | None,
        _risk(
            metavar="A,B",
            help="For --propensity sar-em, the features that the labelling depends on. Default: all.",
        ),
    ] = None,
    prior: Annotated[
        str | None, _risk(metavar="SHARE", help="The share of positives, in place of a propensity.")
    ] = None,
    sampling: Annotated[
        str, _risk(metavar="single|case-control", help="case-control: the labelled rows were drawn apart.")
    ] = "single",
    sample_weight: Annotated[str | None, _risk(metavar="COLUMN", help="A weight for each row.")] = None,
    miss_cost: Annotated[
        float, _risk(metavar="NUMBER", help="What a missed positive costs, where a false alarm costs 1.")
    ] = 1,
    budget: Budget = None,
    min_recall: MinRecall = None,
    objective: Annotated[
        str, _risk(metavar="risk|f1", help="Aim at the fewest errors, or the highest F1.")
    ] = "risk",
) -> RiskOptions:
    chance = None if propensity is None else _number_or_name(propensity)
    limits = typed_share("budget", budget), typed_share("min_recall", min_recall)
    share = typed_share("prior", prior)
    return RiskOptions(
        chance, propensity_features, share, sampling, sample_weight, miss_cost, None, *limits, objective
    )


def _number_or_name(propensity: str) -> float | str:
    if (number := typed_number(propensity)) is None:
        return propensity
    if not 0 < number <= 1:
        raise InputError(f"--propensity is {propensity}; use a number in (0, 1], or a column's name.")
    return number


def _family(
    family: FamilyName = DEFAULT_FAMILY,
    max_features: MaxFeatures = None,
    include: Include = None,
    signs: SignsFlag = None,
    max_depth: MaxDepth = None,
    max_points: MaxPoints = None,
    bins: Bins = None,
) -> Family:
    return family_named(
        family,
        max_features=max_features,
        include=include,
        signs=typed_signs(signs),
        max_depth=max_depth,
        max_points=max_points,
        bins=typed_count(bins),
    )


def _search_options(
    chosen: Family, solver: Solver = "auto", time_limit: TimeLimit = 60, work_limit: WorkLimit = None
) -> SearchOptions:
    """The threads come from the batch."""
    return SearchOptions(chosen, solver, time_limit, work_limit)


def _batch_options(
    jobs: Jobs = 1,
    threads: Annotated[
        int | None, _batch(metavar="N", help="The threads of each job. Default: its share of the cores.")
    ] = None,
    out: Annotated[
        Path | None, _batch(metavar="DIR", help="Store results here, and resume from them.")
    ] = None,
    scheduler: Scheduler = None,
) -> BatchOptions:
    return BatchOptions(jobs=jobs, threads=threads, out=out, scheduler=scheduler)


GROUPS: dict[type, Callable[..., Any]] = {
    FileOptions: _file_options,
    ReadOptions: _read_options,
    RiskOptions: _risk_options,
    Family: _family,
    SearchOptions: _search_options,
    BatchOptions: _batch_options,
}
