"""Time to a proof against the number of rows: python -m benchmarks.reach [--plot FILE]

Prints the largest sizes that were proved in a second and within the time limit, with all labels and half.
"""

import argparse
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

import erm01

from .common import gaussians, timed, warm_up, with_few_labels

SIZES = [step * 10**power for power in range(1, 7) for step in (1, 2, 5)][2:]
PROPENSITIES = {"all labels": 1.0, "PU labels": 0.5}
GROWTH = 2  # each size takes at least this many times as long as the one before


def curve(columns: int, propensity: float, limit: float) -> dict[int, float]:
    seconds: dict[int, float] = {}
    for rows in SIZES:
        X, y = gaussians(rows, columns)
        solve = partial(
            erm01.solve, X, with_few_labels(y, propensity), propensity=propensity, time_limit=limit
        )
        result, taken = timed(solve)
        if result.status != "optimal":
            break
        seconds[rows] = timed(solve, repeats=3)[1] if taken < 0.1 else taken
        if taken * GROWTH > limit:
            break
    return seconds


def plot(curves: dict[tuple[int, str], dict[int, float]], path: Path) -> None:
    figure = Figure(figsize=(9, 4), layout="constrained")
    panels = dict(zip(PROPENSITIES, figure.subplots(1, 2, sharex=True, sharey=True), strict=True))
    for (columns, labels), seconds in curves.items():
        axes = panels[labels]
        axes.loglog(list(seconds), list(seconds.values()), marker="o", markersize=3, label=f"d = {columns}")
        axes.set(xlabel="rows", title=labels)
        axes.grid(visible=True, alpha=0.3)
    figure.axes[0].set(ylabel="seconds to a proof")
    figure.axes[1].legend()
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--columns", type=int, nargs="+", default=[2, 3, 4, 5, 6, 7, 8])
    parser.add_argument("--time-limit", type=float, default=10)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    warm_up("auto")
    limits, curves = (1, options.time_limit), {}
    print(
        "| Columns |",
        " | ".join(f"{labels}, {limit:g} s" for labels in PROPENSITIES for limit in limits),
        "|",
    )
    print("|---" * 5 + "|")
    for columns in options.columns:
        cells = []
        for labels, propensity in PROPENSITIES.items():
            seconds = curves[columns, labels] = curve(columns, propensity, options.time_limit)
            reached = [
                max((rows for rows in seconds if seconds[rows] <= limit), default=0) for limit in limits
            ]
            cells += [f"{rows:,} ({seconds[rows]:.2g} s)" if rows else "-" for rows in reached]
        print(f"| {columns} |", " | ".join(cells), "|", flush=True)
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
