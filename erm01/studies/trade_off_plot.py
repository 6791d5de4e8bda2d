"""A picture of the trade-off."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..errors import InputError
from ..wording import printable


def plot_trade_off(table: pd.DataFrame, *, title: str = "") -> Figure:
    """Draw the recall of what `trade_off` returned against its workload. Save it with `.savefig(path)`."""
    if not {"recall", "positive_share", "prior_low"} <= set(getattr(table, "columns", ())):
        raise InputError("This is not a table of rules; give what trade_off returned.")
    figure = Figure(figsize=(7, 5), layout="constrained")
    figure.suptitle(printable(title), parse_math=False)
    axes, unproved = figure.subplots(), table[table["status"] != "optimal"]
    axes.plot(table["positive_share"], table["recall"], "o-", markersize=4, label="training rows")
    if len(unproved):
        axes.plot(
            unproved["positive_share"], unproved["recall"], "o", color="C0", mfc="white", label="not proved"
        )
    if "heldout_recall" in table:
        held_out = table["heldout_positive_share"], table["heldout_recall"]
        axes.plot(*held_out, "s--", color="C1", markersize=4, label="held-out rows")
    most = table["positive_share"].max()
    axes.plot([0, most], [0, most], color="0.7", linewidth=1, label="rows picked at random")
    axes.set(xlabel="workload: the share of rows called positive", ylabel="recall")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.grid(color="0.9")
    axes.legend(frameon=False)
    return figure
