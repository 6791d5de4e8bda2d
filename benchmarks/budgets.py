"""Proofs under a budget, beside a threshold on logistic regression: python -m benchmarks.budgets

One row in ten is positive, and half of those are labelled. The budget is 5% of the rows.
"""

import argparse
from functools import partial
from typing import Any

import numpy as np
from sklearn.preprocessing import scale

import erm01

from .common import timed, warm_up, with_few_labels
from .tables import PROPENSITY, Make, continuous, mixed

BUDGET, PRIOR = 0.05, 0.1
CASES: list[tuple[Make, int, int, dict[str, Any]]] = [
    (continuous, 100_000, 2, {}),
    (continuous, 5000, 3, {}),
    (continuous, 1000, 4, {}),
    (mixed, 5000, 30, {"max_features": 3}),
    (mixed, 5000, 30, {"family": "tree"}),
    (mixed, 5000, 30, {"family": "scorecard", "bins": 4, "max_features": 3}),
]


def line(make: Make, rows: int, columns: int, options: dict[str, Any], time_limit: float) -> list[str]:
    rng = np.random.default_rng(0)
    X = make(rng, rows, columns)
    score = 3 * scale(scale(X) @ 0.8 ** np.arange(columns)) + rng.logistic(size=rows)
    s = with_few_labels(score > np.quantile(score, 1 - PRIOR), PROPENSITY)
    result, seconds = timed(partial(erm01.solve, X, s, budget=BUDGET, time_limit=time_limit, **options))
    logistic = erm01.SurrogatePUClassifier(budget=BUDGET, C=1).fit(X, s).score(X, s)
    return [
        make.__name__,
        f"{rows:,} x {columns}",
        ", ".join(f"{name}={value}" for name, value in options.items()),
        f"{seconds:.2g}" if result.status == "optimal" else f"no proof; at most {1 - result.lower_bound:.3f}",
        f"{1 - result.risk:.3f}",
        f"{logistic:.3f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=15)
    time_limit = parser.parse_args().time_limit
    warm_up()
    print("| Columns | Size | Options | Seconds | Recall | Logistic, on all columns |\n" + "|---" * 6 + "|")
    for case in CASES:
        print("|", " | ".join(line(*case, time_limit)), "|", flush=True)


if __name__ == "__main__":
    main()
