"""Proofs on binary, one-hot, sparse and wide tables: python -m benchmarks.tables [--threads 1 2] [NAME...]

Half of the positives are labelled. `--scaled` standardises the columns first, which must change no risk.
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.preprocessing import scale

import erm01
from erm01_solvers.arrays import Floats

from .common import timed, warm_up, with_few_labels

PROPENSITY = 0.5


def continuous(rng: np.random.Generator, rows: int, columns: int) -> Floats:
    return rng.normal(size=(rows, columns))


def binary(rng: np.random.Generator, rows: int, columns: int) -> Floats:
    return (rng.uniform(size=(rows, columns)) < rng.uniform(0.05, 0.5, columns)).astype(np.float64)


def sparse(rng: np.random.Generator, rows: int, columns: int) -> Floats:
    """Amounts, of which three quarters are 0."""
    return rng.exponential(40, (rows, columns)).round(2) * (rng.uniform(size=(rows, columns)) < 0.25)


def mixed(rng: np.random.Generator, rows: int, columns: int) -> Floats:
    """Of every five columns, one is a measurement, and three one-hot a category. The last is a flag."""
    parts = [
        np.c_[continuous(rng, rows, 1).round(2), np.eye(3)[rng.integers(0, 3, rows)], binary(rng, rows, 1)]
        for _ in range(columns // 5)
    ]
    return np.hstack(parts)


def groups(rng: np.random.Generator, rows: int, columns: int) -> Floats:
    """A flag, measurements, and their products with it."""
    flag, measured = rng.integers(0, 2, (rows, 1)), continuous(rng, rows, columns // 2)
    return np.hstack([flag, measured, flag * measured])


Make = Callable[[np.random.Generator, int, int], Floats]
CASES: list[tuple[Make, int, int, int | None]] = [
    (groups, 5000, 7, None),
    (sparse, 1000, 5, None),
    (binary, 1000, 8, None),
    (binary, 10_000, 30, 5),
    (sparse, 5000, 30, 3),
    (continuous, 200, 20, 4),
    (mixed, 5000, 100, 3),
    (mixed, 5000, 40, 4),
    (mixed, 1000, 25, 5),
]


def labels(X: Floats, rng: np.random.Generator) -> np.ndarray:
    """From a logistic model in which a few columns matter most."""
    score = scale(
        scale(X) @ (rng.permutation(0.8 ** np.arange(X.shape[1])) * rng.choice([-1, 1], X.shape[1]))
    )
    return with_few_labels(3 * score > rng.logistic(size=len(X)), PROPENSITY)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=[make.__name__ for make, *_ in CASES])
    parser.add_argument("--threads", type=int, nargs="+", default=[2])
    parser.add_argument("--time-limit", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scaled", action="store_true")
    options = parser.parse_args()
    warm_up("auto")
    print(
        "| Table | Size | `max_features` | Risk |", " | ".join(f"{n} thread(s)" for n in options.threads), "|"
    )
    print("|---" * (4 + len(options.threads)) + "|")
    for make, rows, columns, size in (case for case in CASES if case[0].__name__ in options.kinds):
        rng = np.random.default_rng(options.seed)
        s = labels(X := make(rng, rows, columns), rng)
        solve = partial(
            erm01.solve, scale(X) if options.scaled else X, s, propensity=PROPENSITY, max_features=size
        )
        runs = [timed(partial(solve, time_limit=options.time_limit, threads=n)) for n in options.threads]
        cells = (
            f"{seconds:.2g}" if result.status == "optimal" else f"({seconds:.0f})" for result, seconds in runs
        )
        described = f"| {make.__name__} | {rows:,} x {columns} | {size or ''} | {runs[-1][0].risk:.4f} |"
        print(described, " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
