"""Draw the worked example of docs/internals/method.md: python -m benchmarks.worked_example FILE

It halves boxes by the lost weight alone, in plain numpy, on the one face of the cube that holds the optimum.
"""

import sys
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from erm01_solvers.arrays import Floats

X = np.array([[1, 1], [2, -2], [-1, 2], [0, -2], [-1, 1], [-1, 3]], float)
COST = np.array([-3, -3, -3, 1, 1, 1], float)
NAMES = "ABCDEF"
Z, WEIGHT = -np.sign(COST)[:, None] * np.c_[X, np.ones(len(X))], np.abs(COST)
BEST = np.array([1, 0.5, 0.25])


def closed_boxes(centre: Floats, half: Floats, incumbent: float) -> Iterator[tuple[Floats, Floats, float]]:
    lost = WEIGHT[Z @ centre + np.abs(Z) @ half <= 0].sum()
    if lost >= incumbent:
        yield centre, half, lost
        return
    step = np.eye(3)[half.argmax()] * half.max() / 2
    yield from closed_boxes(centre - step, half - step, incumbent)
    yield from closed_boxes(centre + step, half - step, incumbent)


def draw_rows(axes: Axes) -> None:
    axes.scatter(X[:, 0], X[:, 1], s=260, c=np.where(COST < 0, "tab:orange", "lightsteelblue"))
    for name, point in zip(NAMES, X, strict=True):
        axes.annotate(name, point, ha="center", va="center")
    heights = np.array([-2.6, 3.6])
    axes.plot(-BEST[1] * heights - BEST[2], heights, "k")
    axes.set(xlabel="x1", ylabel="x2", xlim=(-2.6, 2.6), ylim=heights, title="The rows, and an optimal rule")


def draw_boxes(axes: Axes) -> None:
    for centre, half, lost in closed_boxes(
        np.array([1.0, 0, 0]), np.array([0.0, 1, 1]), WEIGHT[Z @ BEST <= 0].sum()
    ):
        shade = "0.95" if lost == 1 else "0.84"
        axes.add_patch(Rectangle(tuple(centre[1:] - half[1:]), 2 * half[1], 2 * half[2], fc=shade, ec="k"))
        axes.text(centre[1], centre[2], f"{lost:g}", ha="center", va="center", weight="bold", zorder=5)
    ends = np.array([-1.0, 1.0])
    for name, (x1, x2) in zip(NAMES, X, strict=True):
        colour = "tab:orange" if COST[NAMES.index(name)] < 0 else "tab:blue"
        axes.plot(ends, -x1 - x2 * ends, color=colour, lw=1)
        last = max(a for a in np.linspace(-1, 0.97, 198) if abs(x1 + x2 * a) <= 0.93)
        axes.text(last - 0.04, -x1 - x2 * last, name, color=colour, ha="right", va="center")
    axes.plot(*BEST[1:], "k*", markersize=10)
    axes.set(xlabel="coefficient of x2", ylabel="intercept", xlim=ends, ylim=ends)
    axes.set_title("Closed boxes, with the weight lost in each")


def main() -> None:
    figure = Figure(figsize=(9, 4.4), layout="constrained")
    rows, boxes = figure.subplots(1, 2)
    draw_rows(rows)
    draw_boxes(boxes)
    figure.savefig(sys.argv[1], dpi=110)


if __name__ == "__main__":
    main()
