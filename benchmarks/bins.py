"""The true error of cards on held-out rows, by their bins: python -m benchmarks.bins FILE...

Each file is fully labelled, with the class in a column y. Half of the training positives keep their label.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import numpy as np

import erm01

PROPENSITY, MOST_ROWS, WORK_LIMIT = 0.5, 2000, 0.1
METHODS: dict[str, dict[str, Any]] = {
    "Stump": {"family": "stump"},
    "`bins=4`": {"family": "scorecard", "bins": 4},
    "`bins=10`": {"family": "scorecard", "bins": 10},
    '`bins="auto"`': {"family": "scorecard", "bins": "auto"},
}


def errors(X: np.ndarray, y: np.ndarray, seed: int) -> list[float]:
    rng = np.random.default_rng(seed)
    train, test = np.split(rng.permutation(len(y)), [min(int(0.7 * len(y)), MOST_ROWS)])
    s = y[train] * (rng.random(len(train)) < PROPENSITY)
    results = (
        erm01.solve(X[train], s, propensity=PROPENSITY, threads=1, work_limit=WORK_LIMIT, **options)
        for options in METHODS.values()
    )
    return [float(np.mean(result.classifier.predict(X[test]) != y[test])) for result in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--splits", type=int, default=12)
    given, rows = parser.parse_args(), []
    warnings.simplefilter("ignore", erm01.PUWarning)
    print("| Table |", " | ".join(METHODS), "|\n" + "|---" * (1 + len(METHODS)) + "|")
    for path in given.files:
        instance = erm01.read_instance(path, label="y")
        X, y = np.asarray(instance.X), np.asarray(instance.s)
        rows.append(np.mean([errors(X, y, seed) for seed in range(given.splits)], axis=0))
        print(f"| {path.stem} |", " | ".join(f"{error:.3f}" for error in rows[-1]), "|", flush=True)
    print("| Mean |", " | ".join(f"{error:.3f}" for error in np.mean(rows, axis=0)), "|")


if __name__ == "__main__":
    main()
