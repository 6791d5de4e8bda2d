"""Time to a proof against the number of rows: python -m benchmarks.reach [--plot FILE]

Prints the largest sizes that were proved in a second and in a minute.
"""

import argparse
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

import erm01

from .common import gaussians, timed, warm_up

SIZES = [step * 10**power for power in range(1, 7) for step in (1, 2, 5)][2:]
GROWTH = 2  # each size takes at least this many times as long as the one before


def curve(columns: int, limit: float) -> dict[int, float]:
    seconds: dict[int, float] = {}
    for rows in SIZES:
        solve = partial(erm01.solve, *gaussians(rows, columns), propensity=1, time_limit=limit)
        result, taken = timed(solve)
        if result.status != "optimal":
            break
        seconds[rows] = timed(solve, repeats=3)[1] if taken < 0.3 else taken
        if taken * GROWTH > limit:
            break
    return seconds


def plot(curves: dict[int, dict[int, float]], path: Path) -> None:
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    for columns, seconds in curves.items():
        axes.loglog(list(seconds), list(seconds.values()), marker="o", markersize=3, label=f"d = {columns}")
    axes.set(xlabel="rows", ylabel="seconds to a proof")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--columns", type=int, nargs="+", default=[2, 3, 4, 5, 6, 7, 8])
    parser.add_argument("--time-limit", type=float, default=60)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    warm_up("auto")
    print("| Columns | Rows in a second | Rows in a minute |\n|---|---|---|")
    curves = {}
    for columns in options.columns:
        seconds = curves[columns] = curve(columns, options.time_limit)
        reached = [max((rows for rows in seconds if seconds[rows] <= limit), default=0) for limit in (1, 60)]
        cells = (f"{rows:,} ({seconds[rows]:.2g} s)" if rows else "-" for rows in reached)
        print(f"| {columns} |", " | ".join(cells), "|", flush=True)
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
