"""Log-log slopes of the mean excess risk along each axis of the grid."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from .summary import MISS

# The theory sees d only through the VC dimension, so that is the axis.
SLOPE_AXES = ("n", "propensity", "margin", "vc")
COLUMNS = [
    *("method", "against", "n", "propensity", "margin", "d", "cells"),
    *("slope", "low", "high", "upper_rate_slope", "minimax_lower_bound_slope"),
]


def fit_slopes(table: pd.DataFrame) -> pd.DataFrame:
    """One row for each line of the grid. The column of the axis that varies is empty."""
    # Where some solves are missing, the rest are the easy samples, and their mean may be biased.
    usable = table[(table["unproved"] + table["failed"] == 0) & (table["excess_risk"] > 0)]
    rows = [
        fixed | {"against": axis} | _fit(line, axis)
        for axis in SLOPE_AXES
        for fixed, line in lines(usable[usable[axis] > 0], axis)
        if line[axis].nunique() > 1
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"n": "Int64", "d": "Int64"})


def lines(table: pd.DataFrame, axis: str) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """The groups of cells that differ only along the axis, each with the values that it holds fixed."""
    others = ["method", *(name for name in (*SLOPE_AXES, "d") if name != axis)]
    if axis == "vc":
        others.remove("d")
    for values, line in table.groupby(others, sort=False):
        yield dict(zip(others, values, strict=True)), line


def _fit(line: pd.DataFrame, axis: str) -> dict[str, Any]:
    """Least squares. The cells are independent, so their sampling errors add up to the slope's."""
    x = np.log(line[axis].to_numpy(dtype=float))
    weights = (x - x.mean()) / ((x - x.mean()) ** 2).sum()
    slope, upper, lower = weights @ np.log(
        line[["excess_risk", "upper_rate", "minimax_lower_bound"]].to_numpy()
    )
    error = np.linalg.norm(weights * line["standard_error"] / line["excess_risk"])
    reach = stdtrit(line["proved"].min() - 1, 1 - MISS / 2) * error
    return {
        "cells": len(line),
        "slope": slope,
        "low": slope - reach,
        "high": slope + reach,
        "upper_rate_slope": upper,
        "minimax_lower_bound_slope": lower,
    }
