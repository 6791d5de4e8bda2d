"""The gains curve, with its interval and the rule's place on it."""

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ..gains import Gains
from .sheet import GREY, INK, NEGATIVE, PAPER, POSITIVE, RULED

CURVE = "#24598f"


def draw_gains(axes: Axes, gains: Gains, workload: float, recall: float) -> None:
    (curve,) = axes.plot(gains.workload, gains.recall, color=CURVE, linewidth=2, clip_on=False)
    band = axes.fill_between(gains.workload, gains.low, gains.high, color=CURVE, alpha=0.16, linewidth=0)
    (random,) = axes.plot([0, 1], [0, 1], color=NEGATIVE, linewidth=1, linestyle="--")
    axes.plot([workload, workload, 0], [0, recall, recall], color=POSITIVE, linewidth=0.8, linestyle=":")
    (rule,) = axes.plot(workload, recall, "o", color=POSITIVE, markersize=8, mec="white", clip_on=False)
    names = "this rule", "highest scores first", "95% interval", "rows picked at random"
    axes.legend([rule, curve, band, random], names, loc="lower right", frameon=False, fontsize=8.5)
    axes.set(xlim=(0, 1), ylim=(0, 1), axisbelow=True)
    axes.set_xlabel("Share of the rows reviewed", color=INK, size=9)
    axes.set_ylabel("Share of the positives caught", color=INK, size=9)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.tick_params(color=RULED, labelcolor=GREY, labelsize=8)
    axes.grid(color=PAPER)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(RULED)
