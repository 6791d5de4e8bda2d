"""The result of `erm01 rates`."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...theory.results import Rates, plain_rows
from ..render import Block, Format, Table, print_blocks, print_rows

HEADINGS = {"propensity": "e_m", "margin": "h", "vc": "V"}


def print_rates(result: Rates, output: Format) -> None:
    if output == Format.TABLE:
        print_blocks(_page(result.table, result.slopes))
    else:
        print_rows(Table(list(result.table.columns), plain_rows(result.table)), output)


def _page(table: pd.DataFrame, slopes: pd.DataFrame) -> Iterator[Block]:
    axes = ["method", "n", "propensity", "margin", "d"]
    varying = [name for name in axes if table[name].nunique() > 1]
    first = table.iloc[0]
    fixed = [f"{HEADINGS.get(name, name)} = {_shown(first[name])}" for name in axes if name not in varying]
    yield ", ".join([first["distribution"], first["family"], f"{first['labelling']} labelling", *fixed])
    if first["distribution"] == "assouad":
        yield "Each row is the family's worst member, at the larger of h and h'."
    yield from ("", _cells(table, varying), "")
    if len(slopes):
        yield from (_slopes(slopes, varying), "")
    yield "Theorem 1's constant is unknown, so its rate is no numeric guarantee."
    yield "The lower bound is on the worst distribution, so another may lie below it."


def _cells(table: pd.DataFrame, varying: list[str]) -> Table:
    places = [*varying, "vc"]
    counts = ["unproved", "failed"] if table["failed"].any() else ["unproved"]
    header = [*_headings(places), "excess risk", "95% interval", "Theorem 1", "lower bound", *counts]
    return Table(
        header,
        (
            [
                *(_shown(row[name]) for name in places),
                *_estimate(row, "excess_risk", ".3g"),
                *(_shown(row[name], ".3g") for name in ("upper_rate", "minimax_lower_bound")),
                *(_shown(row[name]) for name in counts),
            ]
            for _, row in table.iterrows()
        ),
    )


def _slopes(slopes: pd.DataFrame, varying: list[str]) -> Table:
    if (slopes["cells"] > 2).any():  # slopes through two cells would crowd out the better ones
        slopes = slopes[slopes["cells"] > 2]
    places = [name for name in varying if slopes[name].notna().any()]
    header = ["against", *_headings(places), "log-log slope", "95% interval", "Theorem 1", "lower bound"]
    return Table(
        header,
        (
            [
                *_headings([row["against"]]),
                *(_shown(row[name]) for name in places),
                *_estimate(row, "slope", "z.2f"),
                *(_shown(row[name], "z.2f") for name in ("upper_rate_slope", "minimax_lower_bound_slope")),
            ]
            for _, row in slopes.iterrows()
        ),
    )


def _headings(names: list[str]) -> list[str]:
    return [HEADINGS.get(name, name) for name in names]


def _estimate(row: pd.Series, name: str, digits: str) -> list[str]:
    interval = "-" if pd.isna(row["high"]) else f"{row['low']:{digits}} to {row['high']:{digits}}"
    return [_shown(row[name], digits), interval]


def _shown(value: Any, digits: str = "g") -> str:
    if pd.isna(value):
        return "-"
    return format(value, digits) if isinstance(value, float) else str(value)
