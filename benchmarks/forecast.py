"""The forecasts in docs/internals/accuracy.md: python -m benchmarks.forecast [NAME...]

Each cell is the forecast of the time left over the time that really was, at that share of the solve.
Times are CPU seconds of one thread.
"""

import argparse
import time
from typing import Any

import numpy as np

import erm01

from .tables import PROPENSITY, Make, continuous, labels, mixed

SHARES = 0.25, 0.5, 0.75
RISK, BUDGET = {"propensity": PROPENSITY}, {"budget": 0.1}
CASES: dict[str, tuple[Make, int, int, dict[str, Any]]] = {
    "boxes": (continuous, 1200, 6, RISK),
    "wide": (continuous, 250, 8, RISK),
    "long": (continuous, 25_000, 4, RISK),
    "subsets": (mixed, 2000, 30, RISK | {"max_features": 4}),
    "few-subsets": (continuous, 500, 20, RISK | {"max_features": 4}),
    "cones": (continuous, 650, 5, BUDGET),
    "cone-subsets": (continuous, 1500, 16, BUDGET | {"max_features": 3}),
    "tree": (continuous, 8000, 10, RISK | {"family": "tree", "max_depth": 3}),
    "card": (continuous, 1000, 10, RISK | {"family": "scorecard"}),
}


def measured(name: str, work_limit: float) -> str:
    make, rows, columns, options = CASES[name]
    rng, reports = np.random.default_rng(0), list[erm01.Progress]()
    s = labels(X := make(rng, rows, columns), rng)
    result = erm01.solve(
        X, s, threads=1, time_limit=None, work_limit=work_limit, on_progress=reports.append, **options
    )
    seen = [report for report in reports if not report.compiling]
    cells = []
    for share in SHARES:
        report = min(seen, key=lambda report: abs(report.seconds - share * result.seconds))
        left = report.seconds_left
        cells.append("none" if left is None else f"{left / (result.seconds - report.seconds):.2g}")
    seconds = f"{result.seconds:.1f}" + "+" * (result.status != "optimal")
    return f"| {name} | {rows:,} x {columns} | {seconds} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(CASES))
    parser.add_argument("--work-limit", type=float, default=30)
    options = parser.parse_args()
    time.perf_counter = time.process_time  # so that other work on the machine changes no figure
    print("| Search | Size | Seconds |", " | ".join(f"At {share:.0%}" for share in SHARES), "|")
    print("|---" * (3 + len(SHARES)) + "|")
    for name in options.names:
        print(measured(name, options.work_limit), flush=True)


if __name__ == "__main__":
    main()
