"""The log-log figure of an experiment."""

from typing import Any, Literal

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from .slopes import fit_slopes, lines

AXIS_LABELS = {
    "n": "rows n",
    "propensity": "least propensity e_m",
    "margin": "margin h",
    "vc": "VC dimension V",
}
SYMBOLS = {"n": "n", "propensity": "e_m", "margin": "h", "d": "d"}
THEORY: dict[str, tuple[Literal["--", ":"], str]] = {
    "upper_rate": ("--", "Theorem 1's rate (its constant is unknown)"),
    "minimax_lower_bound": (":", "minimax lower bound (for the worst case)"),
}
MARKERS = "os^Dv<>"


def draw(table: pd.DataFrame, axis: str) -> Figure:
    """A figure made without pyplot, so that it needs no display and changes no global state."""
    shown = table[table[axis] > 0]
    groups = list(lines(shown, axis))
    varying = [name for name in groups[0][0] if shown[name].nunique() > 1]
    figure = Figure(figsize=(7, 4.6 + 0.1 * len(groups)), layout="constrained")
    axes = figure.subplots()
    handles = []
    for index, (fixed, line) in enumerate(groups):
        style: dict[str, Any] = {"color": f"C{index % 10}", "marker": MARKERS[index % len(MARKERS)]}
        _draw_measured(axes, line, axis, style)
        if fixed["method"] == shown["method"].iloc[0]:  # the theory is the same for every method
            _draw_theory(axes, line, axis, "0.4" if varying == ["method"] else style["color"])
        handles.append(Line2D([], [], label=_line_label(fixed, varying, line, axis), **style))
    _frame(axes, shown, axis, {name: value for name, value in groups[0][0].items() if name not in varying})
    figure.legend(
        handles=handles + _key(shown), loc="outside lower center", ncols=2, frameon=False, fontsize=9
    )
    return figure


def _draw_measured(axes: Axes, line: pd.DataFrame, axis: str, style: dict[str, Any]) -> None:
    seen = line[line["excess_risk"] > 0]
    x, mean = seen[axis], seen["excess_risk"]
    axes.errorbar(x, mean, yerr=[mean - seen["low"], seen["high"] - mean], markersize=4, capsize=2, **style)
    partial = _incomplete(seen)
    axes.plot(x[partial], mean[partial], "x", color="black", markersize=11)


def _draw_theory(axes: Axes, line: pd.DataFrame, axis: str, colour: str) -> None:
    for column, (dashes, _) in THEORY.items():
        marker = "_" if line[column].count() == 1 else ""
        axes.plot(line[axis], line[column], linestyle=dashes, marker=marker, color=colour, linewidth=1.1)


def _frame(axes: Axes, shown: pd.DataFrame, axis: str, fixed: dict[str, Any]) -> None:
    first = shown.iloc[0]
    setting = [first["distribution"], first["family"], f"{first['labelling']} labelling"]
    setting += [_named(name, value) for name, value in fixed.items() if name != "vc"]
    worst = "worst " if first["distribution"] == "assouad" else ""
    if worst:
        setting.append("drawn at max(h, h')")
    axes.set(
        xscale="log", yscale="log", xlabel=AXIS_LABELS[axis], ylabel=f"{worst}mean excess risk, 95% interval"
    )
    axes.set_title(", ".join(setting), fontsize=10, wrap=True)
    ticks = sorted(shown[axis].unique())
    ticks = ticks[:: -(-len(ticks) // 10)]
    axes.set_xticks(ticks, [_number(tick) for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(alpha=0.25)


def _line_label(fixed: dict[str, Any], varying: list[str], line: pd.DataFrame, axis: str) -> str:
    name = ", ".join(_named(key, fixed[key]) for key in varying if key != "vc") or "measured"
    slopes = fit_slopes(line).query("against == @axis")["slope"]
    return f"{name}: slope {round(slopes.iloc[0], 2) + 0.0:.2f}" if len(slopes) else name


def _key(shown: pd.DataFrame) -> list[Line2D]:
    key = [Line2D([], [], color="0.4", linestyle=dashes, label=label) for dashes, label in THEORY.values()]
    if _incomplete(shown).any():
        left_out = (shown["unproved"] + shown["failed"]).sum()
        label = f"leaves out unproved or failed solves ({left_out} in all)"
        key.append(Line2D([], [], color="black", marker="x", linestyle="", label=label))
    if zeros := (shown["excess_risk"] == 0).sum():
        key.append(Line2D([], [], linestyle="", label=f"not drawn: cells of mean 0 ({zeros})"))
    return key


def _incomplete(cells: pd.DataFrame) -> pd.Series:
    return cells["unproved"] + cells["failed"] > 0


def _named(name: str, value: Any) -> str:
    return value if name == "method" else f"{SYMBOLS[name]} = {_number(value)}"


def _number(value: float) -> str:
    return f"{int(value):,}" if value == int(value) else f"{value:g}"
