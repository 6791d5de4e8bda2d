"""From single solves to each cell's mean excess risk, beside the theory's values."""

from math import nan
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaincinv, stdtrit

from .bounds import has_enough_rows, minimax_lower_bound, upper_rate
from .design import Cell

MISS = 0.05  # intervals are at 95%


def describe(cell: Cell, method: str) -> dict[str, Any]:
    names = ("distribution", "family", "labelling", "n", "propensity", "margin", "d", "vc")
    return {"method": method} | {name: getattr(cell, name) for name in names}


def summarise(cell: Cell, method: str, runs: pd.DataFrame) -> dict[str, Any]:
    """One row of the table. Only proved solves enter the mean."""
    proved = runs["status"] == "optimal"
    failed = runs["status"] == "error"
    counts = {"proved": proved.sum(), "unproved": (~proved & ~failed).sum(), "failed": failed.sum()}
    return describe(cell, method) | _worst_mean(runs[proved], cell.members) | counts | _theory(cell)


def _worst_mean(proved: pd.DataFrame, members: int) -> dict[str, float]:
    """The largest of the members' means. Their intervals hold all at once, so the largest ends bound it."""
    if proved.empty:
        return dict.fromkeys(("excess_risk", "low", "high", "standard_error"), nan)
    each = proved.groupby("member")["excess_risk"].agg(["mean", "sem", "count", "max"])
    level = 1 - MISS / 2 / members
    reach = stdtrit(each["count"] - 1, level) * each["sem"]
    high = np.maximum(each["mean"] + reach, _gamma_limit(each, level))
    return {
        "excess_risk": each["mean"].max(),
        "low": np.maximum((each["mean"] - reach).max(), 0),
        "high": high.max(skipna=False),
        "standard_error": each["sem"].iloc[each["mean"].argmax()],
    }


def _gamma_limit(each: pd.DataFrame, level: float) -> pd.Series:
    """Fay and Feuer's upper limit. Large excess risks are rare, so Student's alone is often too low."""
    unseen = each["max"] / each["count"]
    mean, variance = each["mean"] + unseen, each["sem"] ** 2 + unseen**2
    return (gammaincinv(mean**2 / variance, level) * variance / mean).fillna(0)


def _theory(cell: Cell) -> dict[str, float]:
    setting: dict[str, Any] = {"vc": cell.vc, "margin": cell.margin, "propensity": cell.propensity}
    bounded = has_enough_rows(cell.n, cell.vc, cell.propensity)
    return {
        "critical_margin": cell.critical_margin,
        "upper_rate": upper_rate(cell.n, **setting),
        "minimax_lower_bound": minimax_lower_bound(cell.n, **setting) if bounded else nan,
    }
