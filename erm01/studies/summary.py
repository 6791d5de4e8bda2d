"""Comparisons on several data sets, summed up for each method."""

from collections.abc import Iterable, Mapping

import pandas as pd

from ..errors import InputError

TIE_DIGITS = 12  # equal risks differ by the rounding of their sums


def summarise_comparisons(tables: Iterable[pd.DataFrame] | Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One row for each method of the tables that `compare` returned, in the order of `mean_rank`.

    Returns:
        `method`; the number of `instances` that have it; its `mean_rank` there by held-out risk, where 1 is
        best and ties share their ranks; its `mean_heldout_risk`; its `mean_difference` and `worst_difference`
        from the best method; and the number of instances in which it was `best`, ties included, and
        `clearly_worse`, by its interval.
    """
    listed: list[pd.DataFrame] = list(tables.values() if isinstance(tables, Mapping) else tables)
    if not listed or not all({"method", "heldout_risk"} <= set(getattr(t, "columns", ())) for t in listed):
        raise InputError("Give a list of the tables that compare returned.")
    summary = (
        pd.concat(map(_standing, listed))
        .groupby("method", sort=False, as_index=False)
        .agg(
            instances=("rank", "size"),
            mean_rank=("rank", "mean"),
            mean_heldout_risk=("risk", "mean"),
            mean_difference=("difference", "mean"),
            worst_difference=("difference", "max"),
            best=("best", "sum"),
            clearly_worse=("clearly_worse", "sum"),
        )
    )
    if any(pd.isna(table["difference_low"]).all() for table in listed):
        summary = summary.drop(columns="clearly_worse")
    return summary.sort_values(["mean_rank", "mean_difference"], kind="stable", ignore_index=True)


def _standing(table: pd.DataFrame) -> pd.DataFrame:
    risk = table["heldout_risk"]
    difference = (risk - risk.min()).round(TIE_DIGITS)
    return pd.DataFrame(
        {
            "method": table["method"],
            "risk": risk,
            "rank": difference.rank(),
            "difference": difference,
            "best": difference == 0,
            "clearly_worse": table["difference_low"].astype(float) > 0,
        }
    )
