"""The bound of a stopped run: python -m benchmarks.stopped [NAME...]

Each table is solved to the end, and again with a share of that time as its limit. A cell is the share of the
gap that the stopped run has closed, from the trivial bound, which calls every row rightly, to the optimum.
Times are CPU seconds of one thread.
"""

import argparse
import time
from functools import partial
from typing import Any

import numpy as np

import erm01

from .common import warm_up
from .tables import PROPENSITY, Make, binary, continuous, labels, mixed

CASES: dict[str, tuple[Make, int, int, dict[str, Any]]] = {
    "hyperplane": (continuous, 3000, 7, {}),
    "columns": (mixed, 2000, 40, {"max_features": 4}),
    "wide-tree": (continuous, 10_000, 300, {"family": "tree", "max_depth": 2}),
    "tree": (continuous, 6000, 10, {"family": "tree", "max_depth": 3}),
    "deep-tree": (mixed, 1500, 20, {"family": "tree", "max_depth": 4}),
    "binary-tree": (binary, 10_000, 100, {"family": "tree", "max_depth": 4}),
    "card": (continuous, 1000, 12, {"family": "scorecard"}),
    "binary-card": (binary, 10_000, 50, {"family": "scorecard"}),
    "binned-card": (continuous, 3000, 16, {"family": "scorecard", "bins": 8}),
}


def measured(name: str, shares: list[float], time_limit: float) -> str:
    make, rows, columns, options = CASES[name]
    rng = np.random.default_rng(0)
    s = labels(X := make(rng, rows, columns), rng)
    solve = partial(erm01.solve, X, s, propensity=PROPENSITY, threads=1, **options)
    full, trivial = solve(time_limit=time_limit), np.mean(s - s / PROPENSITY)
    cells = [name, f"{make.__name__}, {rows:,} x {columns}"]
    if full.status != "optimal":
        return f"| {' | '.join(cells)} | no proof |{' |' * len(shares)}"
    bounds = (solve(time_limit=share * full.seconds).lower_bound for share in shares)
    cells += [
        f"{full.seconds:.1f}",
        *(f"{max(bound - trivial, 0) / (full.risk - trivial):.0%}" for bound in bounds),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(CASES))
    parser.add_argument("--shares", type=float, nargs="+", default=[0.25])
    parser.add_argument("--time-limit", type=float, default=30)
    options = parser.parse_args()
    warm_up()
    time.perf_counter = time.process_time  # so that other work on the machine changes no figure
    print(
        "| Search | Table | Seconds |", " | ".join(f"Closed at {share:.0%}" for share in options.shares), "|"
    )
    print("|---" * (3 + len(options.shares)) + "|")
    for name in options.names:
        print(measured(name, options.shares, options.time_limit), flush=True)


if __name__ == "__main__":
    main()
