"""A picture of a sensitivity study."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import InputError
from ..wording import printable


def plot_sensitivity(table: pd.DataFrame, *, title: str = "") -> Figure:
    """Draw what `sensitivity` returned. Save the figure with `.savefig(path)`.

    Miss costs give precision against recall. Other sweeps give the share called positive against the prior.
    """
    if "changed" not in getattr(table, "columns", ()):
        raise InputError("This is not a table of steps; give what sensitivity returned.")
    figure = Figure(figsize=(7, 5), layout="constrained")
    figure.suptitle(printable(title), parse_math=False)
    axes = figure.subplots()
    if "miss_cost" in table:
        _draw_trade_off(axes, table.dropna(subset=["recall", "precision"]).sort_values("miss_cost"))
    else:
        steps = table.sort_values("prior")
        axes.plot(steps["prior"], steps["positive_share"], "o-")
        axes.set(xlabel="prior", ylabel="share called positive")
    axes.grid(color="0.9")
    return figure


def _draw_trade_off(axes: Axes, steps: pd.DataFrame) -> None:
    axes.plot(steps["recall"], steps["precision"], "o-")
    for place, (point, costs) in enumerate(steps.groupby(["recall", "precision"])["miss_cost"]):
        label = ", ".join(f"{cost:g}" for cost in costs)
        offset, side = ((-5, -12), "right") if place % 2 else ((5, 5), "left")  # neighbours may lie close
        axes.annotate(label, point, xytext=offset, textcoords="offset points", ha=side)
    axes.margins(0.1)
    axes.set(
        xlabel="recall", ylabel="precision", title="The best rule at each miss cost, on the training rows"
    )
