"""The consensus in docs/internals/accuracy.md: python -m benchmarks.consensus [FOLDER] [--max-features K]

FOLDER holds CSV files of numbers, each with its true class, 0 or 1, in a column y. The default is instances/.
`--speed` times the averaging.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import rankdata

import erm01
from erm01_solvers.arrays import Flags, Floats

from .common import gaussians, timed, with_few_labels

TRAINING_SHARE, MOST_TRAINING_ROWS, MOST_TEST_ROWS = 0.7, 2000, 20_000
LABELLINGS: dict[str, Callable[[Floats], Floats]] = {
    "0.2 to 0.9, by the first column": lambda X: 0.2 + 0.7 * rankdata(X[:, 0]) / len(X),
    "0.8 to 0.3, by the last column": lambda X: 0.8 - 0.5 * rankdata(X[:, -1]) / len(X),
    "0.35": lambda X: np.full(len(X), 0.35),
    "1": lambda X: np.ones(len(X)),
}
SIZES = (500, 5), (2000, 30), (2000, 200), (20_000, 10), (1_000_000, 10)


def tables_in(folder: Path) -> dict[str, pd.DataFrame]:
    tables = {path.stem: pd.read_csv(path) for path in sorted(folder.glob("*.csv"))}
    tables = {name: table for name, table in tables.items() if "y" in table}
    if not tables:
        raise SystemExit(f"{folder} has no CSV file with a column y.")
    return tables


def sample(
    table: pd.DataFrame, labelling: str, seed: int
) -> tuple[tuple[Floats, Flags, Floats], Floats, Flags]:
    """The training rows with their labels and propensities, and then the test rows and their classes."""
    X = table.drop(columns=["y", "s", "propensity"], errors="ignore").to_numpy(float)
    y, e = table["y"].to_numpy() == 1, LABELLINGS[labelling](X)
    rng = np.random.default_rng([seed, 2])
    s, count = y & (rng.random(len(y)) < e), min(int(TRAINING_SHARE * len(y)), MOST_TRAINING_ROWS)
    train, test = np.split(rng.permutation(len(y))[: count + MOST_TEST_ROWS], [count])
    return (X[train], s[train], e[train]), X[test], y[test]


def errors(table: pd.DataFrame, labelling: str, seed: int, max_features: int | None) -> dict[str, float]:
    rows, X, y = sample(table, labelling, seed)
    result = (
        erm01.ConsensusPUClassifier(max_features=max_features, work_limit=0.5, threads=1).fit(*rows).result_
    )
    rules = {"exact": result.exact.classifier, "consensus": result.classifier}
    if not max_features:
        rules["logistic"] = erm01.SurrogatePUClassifier().fit(*rows).classifier_
    return {name: float(np.mean(rule.predict(X) != y)) for name, rule in rules.items()}


def accuracy(folder: Path, seeds: int, max_features: int | None) -> Iterator[str]:
    tables = tables_in(folder)
    runs = pd.DataFrame(
        {"propensity": labelling, "table": name, **errors(table, labelling, seed, max_features)}
        for labelling in LABELLINGS
        for name, table in tables.items()
        for seed in range(seeds)
    )
    for key in ("propensity", "table"):
        yield runs.groupby(key, sort=False).mean(numeric_only=True).round(3).to_string()
    yield runs.mean(numeric_only=True).round(3).to_string()


def speed() -> Iterator[str]:
    """Without the exact search."""
    model = erm01.ConsensusPUClassifier(propensity=0.5, time_limit=0)
    model.fit(*gaussians(50, 2))
    for rows, columns in SIZES:
        X, y = gaussians(rows, columns)
        s = with_few_labels(y, 0.5)
        _, fit = timed(lambda: model.fit(X, s))  # noqa: B023
        _, shares = timed(lambda: model.positive_share(X))  # noqa: B023
        yield f"{rows:,} x {columns}: fit {fit:.2g} s, shares {shares:.2g} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parents[1] / "instances")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--max-features", type=int)
    parser.add_argument("--speed", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for text in speed() if options.speed else accuracy(options.folder, options.seeds, options.max_features):
        print(text, flush=True)


if __name__ == "__main__":
    main()
