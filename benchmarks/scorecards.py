"""Scorecards on generated tables, or on fully labelled files: python -m benchmarks.scorecards [FILE...]"""

import argparse
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import erm01
from erm01_solvers.arrays import Floats

from .common import gaussians, timed
from .tables import PROPENSITY, Make, binary, continuous, labels


def ordinal(rng: np.random.Generator, rows: int, columns: int) -> Floats:
    return rng.integers(1, 6, (rows, columns)).astype(np.float64)


CASES: list[tuple[Make, int, int, dict[str, int]]] = [
    (binary, 10_000, 30, {}),
    (ordinal, 1000, 8, {}),
    (continuous, 1000, 8, {}),
    (continuous, 1000, 15, {}),
    (continuous, 20_000, 5, {}),
    (continuous, 1000, 30, {"max_features": 3}),
    (continuous, 1000, 3, {"max_points": 100}),
    (continuous, 5000, 10, {"bins": 4}),
    (continuous, 5000, 10, {"bins": 10}),
]


def tables(files: list[Path], bins: int | None) -> Iterator[tuple[str, Any, Any, float, dict[str, int]]]:
    for path in files:
        instance = erm01.read_instance(path, label="y")
        yield path.stem, instance.X, instance.s, 1, {"bins": bins} if bins else {}
    for make, rows, columns, options in () if files else CASES:
        X = make(rng := np.random.default_rng(0), rows, columns)
        yield make.__name__, X, labels(X, rng), PROPENSITY, options


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="with the class in a column y")
    parser.add_argument("--bins", type=int, help="for the files")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--time-limit", type=float, default=60)
    given = parser.parse_args()
    warnings.simplefilter("ignore", erm01.PUWarning)
    solve = partial(erm01.solve, family="scorecard", threads=given.threads, time_limit=given.time_limit)
    solve(*gaussians(30, 3), propensity=1)  # loads the kernels
    print("| Table | Size | Options | Risk times rows | Seconds |\n|---|---|---|---|---|")
    for name, X, s, propensity, options in tables(given.files, given.bins):
        result, seconds = timed(partial(solve, X, s, propensity=propensity, **options))
        (rows, columns), taken = np.shape(X), f"{seconds:.2g}" if result.status == "optimal" else "no proof"
        chosen = ", ".join(f"`{key}={value}`" for key, value in options.items())
        print(
            f"| {name} | {rows:,} x {columns} | {chosen} | {result.risk * rows:,.0f} | {taken} |", flush=True
        )


if __name__ == "__main__":
    main()
