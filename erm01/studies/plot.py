"""A picture of a comparison: each method's risks and, for two columns, its boundary."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from erm01_solvers.arrays import Flags, Floats

from ..columns.frames import require_same_order
from ..columns.inputs import as_features, as_labels, require_length
from ..columns.tables import encoded
from ..errors import InputError
from ..families.classifier import Classifier
from ..problem.scorer import called_positive
from ..wording import printable

GRID = 300  # points along each side, where a boundary is not one line
MOST_POINTS = 5000  # of each kind; more only hide one another
COLOURS = {
    "exact-linear": "black",
    "consensus": "goldenrod",
    "logistic": "tab:blue",
    "hinge": "tab:cyan",
    "double-hinge": "tab:green",
    "squared": "tab:purple",
    "sigmoid": "tab:pink",
    "naive": "tab:brown",
    "elkan-noto": "tab:olive",
    "exact-stump": "dimgrey",
    "impurity-stump": "tab:red",
}


def plot_comparison(
    table: pd.DataFrame, X: Any = None, s: Any = None, *, title: str = "", pos_label: Any = None
) -> Figure:
    """Draw what `compare` returned. Given its X of two columns and s, draw the rows and every boundary too.

    Save the figure with `.savefig(path)`.
    """
    if (X is None) != (s is None):
        raise InputError("To draw the rows, give both X and s.")
    require_same_order(X=X, s=s)
    if X is not None and (encoding := table["classifier"].iloc[0].encoding):
        X = encoded(X, encoding)
    matrix, names = (None, None) if X is None else as_features(X)
    in_plane = matrix is not None and matrix.shape[1] == 2
    height = max(5.5 if in_plane else 3.0, 1.6 + 0.3 * len(table))
    figure = Figure(figsize=(15 if in_plane else 7, height), layout="constrained")
    figure.suptitle(printable(title), parse_math=False)
    if matrix is not None and in_plane:
        labelled = as_labels(s, "s", pos_label)
        require_length(len(labelled), len(matrix), "s", "X")
        risks, plane = figure.subplots(1, 2, width_ratios=[1, 1.25])
        _draw_rows(plane, matrix, labelled, names or ("x0", "x1"))
        _draw_boundaries(plane, table)
    else:
        risks = figure.subplots()
    _draw_risks(risks, table)
    return figure


def _draw_risks(axes: Axes, table: pd.DataFrame) -> None:
    places = np.arange(len(table))
    marks = [
        axes.vlines(
            table["lower_bound"].astype(float),
            places - 0.5,
            places + 0.5,
            "black",
            lw=1,
            label="family's lower bound",
        ),
        axes.scatter(table["train_risk"], places - 0.2, color="black", s=22, label="training risk"),
        axes.errorbar(
            table["heldout_risk"],
            places,
            xerr=table["heldout_se"],
            fmt="s",
            markersize=5,
            color="tab:blue",
            label="held-out risk ± standard error",
        ),
    ]
    truth, unit = ("true_risk", "mean cost") if "true_risk" in table else ("true_error", "0-1 risk")
    if table[truth].notna().any():
        label = f"held-out {truth.replace('_', ' ')}"
        marks.append(
            axes.scatter(table[truth], places + 0.2, color="tab:orange", marker="D", s=22, label=label)
        )
    for place in places[::2]:
        axes.axhspan(place - 0.5, place + 0.5, color="0.95", zorder=0)
    axes.set_yticks(places, list(map(printable, table["method"])), parse_math=False)
    axes.set(ylim=(len(table) - 0.5, -0.5), xlabel=f"{unit} (less is better)")
    axes.legend(handles=marks, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)


def _draw_rows(axes: Axes, X: Floats, labelled: Flags, names: tuple[str, ...]) -> None:
    for rows, label, colour, size in (
        (~labelled, "unlabelled", "0.7", 18),
        (labelled, "labelled", "tab:orange", 30),
    ):
        shown = np.random.default_rng(0).permutation(X[rows])[:MOST_POINTS]
        label += f" ({len(shown):,} of {rows.sum():,})" if len(shown) < rows.sum() else ""
        axes.scatter(shown[:, 0], shown[:, 1], s=size, color=colour, linewidths=0, label=label)
    axes.set_xlabel(printable(names[0]), parse_math=False)
    axes.set_ylabel(printable(names[1]), parse_math=False)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())  # the boundaries must not widen the view


def _draw_boundaries(axes: Axes, table: pd.DataFrame) -> None:
    spare = cycle(colormaps["Dark2"](range(8)))
    for method, classifier in zip(table["method"], table["classifier"], strict=True):
        if classifier is None:  # a record holds none for the user's own estimator
            continue
        boundary = _traced_boundary if classifier.direction is None else _visible_boundary
        ends, exact = boundary(classifier, axes.get_xlim(), axes.get_ylim()), method.startswith("exact")
        axes.plot(
            *ends.T,
            color=COLOURS.get(method.removeprefix("nn-")) or next(spare),
            linestyle="--" if method.startswith("nn-") else "-",
            linewidth=2.8 if exact else 1.3,
            zorder=2 if exact else 3,
            label=printable(method if len(ends) else f"{method} (none in view)"),
        )
    legend = axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)


def _traced_boundary(classifier: Classifier, xlim: tuple[float, float], ylim: tuple[float, float]) -> Floats:
    """Points along it, with a row of NaN after each piece."""
    x, y = np.meshgrid(np.linspace(*xlim, GRID), np.linspace(*ylim, GRID))
    called = called_positive(classifier, np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    pieces = (
        Figure().subplots().contour(x, y, called, [0.5]).allsegs[0] if called.any() > called.all() else []
    )
    return np.vstack([np.empty((0, 2)), *(np.vstack([piece, [np.nan, np.nan]]) for piece in pieces)])


def _visible_boundary(classifier: Classifier, xlim: tuple[float, float], ylim: tuple[float, float]) -> Floats:
    """Where the boundary crosses the frame: two points, or none."""
    corners = np.array([(xlim[0], ylim[0]), (xlim[1], ylim[0]), (xlim[1], ylim[1]), (xlim[0], ylim[1])])
    scores = classifier.decision_function(corners)
    following = np.roll(np.arange(4), -1)
    start = np.flatnonzero((scores > 0) != (scores[following] > 0))
    end = following[start]
    along = scores[start] / (scores[start] - scores[end])
    return corners[start] + along[:, None] * (corners[end] - corners[start])
