"""The chosen size in docs/internals/accuracy.md: python -m benchmarks.sizes [FOLDER] [--budget B]

FOLDER is as for benchmarks.consensus. Under a budget, the error is 1 - recall, and no propensity is given.
"""

import argparse
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import erm01

from .consensus import LABELLINGS, sample, tables_in

AUTO_WORK, FIXED_WORK = 60, 0.5  # the first stands for the default time limit, on any machine
FAMILIES: dict[str, tuple[str, tuple[int | None, ...], dict[str, Any]]] = {
    "linear": ("max_features", (1, 2, 3, 4, 5, None), {}),
    "scorecard": ("max_features", (1, 2, 3, 4, 5), {"bins": "auto"}),
    "tree": ("max_depth", (1, 2, 3), {}),
}


def fits(
    table: pd.DataFrame, labelling: str, seed: int, family: str, budget: float | None
) -> Iterator[dict[str, Any]]:
    (X, s, e), new_X, new_y = sample(table, labelling, seed)
    name, sizes, options = FAMILIES[family]
    options = options | {"time_limit": None} | ({"budget": budget} if budget else {"propensity": e})
    for size in ("auto", *sizes):
        limit, began = AUTO_WORK if size == "auto" else FIXED_WORK, time.process_time()
        asked: dict[str, Any] = options | {name: size}
        result = erm01.solve(X, s, family=family, threads=1, work_limit=limit, **asked)
        seconds, called = time.process_time() - began, result.classifier.predict(new_X) > 0
        error = np.mean(called != new_y)
        if budget:  # rows beyond it are dropped at random
            error = 1 - called[new_y].mean() * budget / max(called.mean(), budget)
        yield {
            "asked": size or "all",
            "error": error,
            "size": result.size_choice.size if result.size_choice else min(size or np.inf, X.shape[1]),
            "proved": result.status == "optimal",
            "cpu seconds": seconds,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parents[1] / "instances")
    parser.add_argument("--family", choices=FAMILIES, default="linear")
    parser.add_argument("--budget", type=float)
    parser.add_argument("--labellings", nargs="+", choices=LABELLINGS, default=["0.35"])
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    runs = pd.DataFrame(
        {"table": name, **fit}
        for name, table in tables_in(options.folder).items()
        for labelling in options.labellings
        for seed in range(options.seeds)
        for fit in fits(table, labelling, seed, options.family, options.budget)
    )
    chosen = runs[runs["asked"] == "auto"]
    by_table = runs.pivot_table("error", "table", "asked", sort=False)
    print(
        by_table.join(chosen.groupby("table")[["size", "proved", "cpu seconds"]].mean()).round(3).to_string()
    )
    print(runs.groupby("asked", sort=False).mean(numeric_only=True).round(3).to_string())


if __name__ == "__main__":
    main()
