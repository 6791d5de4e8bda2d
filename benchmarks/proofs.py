"""The size of a proof, and the seconds to write and check it: python -m benchmarks.proofs [FILE[@K]...]

`@K` sets `max_features`, or a tree's `max_depth`. A file without propensities is fully labelled.
With no file, tables are generated, for every family and objective.
"""

import argparse
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import erm01
from erm01_solvers.arrays import Floats

from .common import gaussians, timed, warm_up
from .tables import PROPENSITY, Make, binary, continuous, labels, mixed, sparse

Case = tuple[str, Floats, np.ndarray, dict[str, Any]]

TREE, CARD = {"family": "tree"}, {"family": "scorecard"}
CASES: list[tuple[Make, int, int, dict[str, Any]]] = [
    (continuous, 1_000_000, 2, {}),
    (continuous, 5000, 4, {}),
    (sparse, 1000, 5, {}),
    (binary, 10_000, 30, {"max_features": 4}),
    (continuous, 5000, 3, {"objective": "f1"}),
    (continuous, 5000, 3, {"budget": 0.05}),
    (continuous, 1000, 4, {"min_recall": 0.8}),
    (mixed, 5000, 30, {"max_features": 3, "include": [0], "budget": 0.05}),
    (mixed, 300, 20, {"max_features": 3}),
    (continuous, 10_000, 10, TREE),
    (binary, 10_000, 100, TREE | {"max_depth": 3}),
    (continuous, 200, 4, TREE | {"max_depth": 4}),
    (mixed, 5000, 30, TREE | {"min_recall": 0.8}),
    (binary, 10_000, 30, CARD),
    (continuous, 1000, 6, CARD),
    (continuous, 5000, 10, CARD | {"bins": "auto"}),
    (mixed, 5000, 30, CARD | {"bins": 4, "max_features": 3, "budget": 0.05}),
]


def generated() -> Iterator[Case]:
    for make, rows, columns, options in CASES:
        X = make(rng := np.random.default_rng(0), rows, columns)
        yield make.__name__, X, labels(X, rng), {"propensity": PROPENSITY} | options


def from_file(name: str, family: str) -> Case:
    path, _, size = name.partition("@")
    rows = erm01.read_instance(path)
    options = {"propensity": 1 if rows.propensity is None else rows.propensity, "family": family}
    if size:
        options["max_depth" if family == "tree" else "max_features"] = int(size)
    return Path(path).stem, rows.X, rows.s, options


def line(case: Case, proof: Path) -> str:
    name, X, s, options = case
    solve = partial(erm01.solve, X, s, **options)
    plain, proving = timed(solve)[1], timed(partial(solve, proof=proof))[1]
    verified, checking = timed(partial(erm01.verify, proof, X, s, **options))
    figures = " | ".join(f"{value:.2g}" for value in (plain, proving, checking, proof.stat().st_size / 1e6))
    chosen = ", ".join(f"{key}={value}" for key, value in options.items() if key != "propensity")
    name += "" if verified.optimal else " (a bound only)"
    return f"| {name} | {len(X):,} x {X.shape[1]} | {chosen} | {figures} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--family", default="linear", help="for the files")
    given = parser.parse_args()
    warm_up("auto")
    print("| Table | Size | Options | Solve | With a proof | Check | MB |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        proof = Path(folder, "run.proof")
        erm01.solve(*(small := gaussians(40, 13, distance=0.1)), propensity=1, proof=proof)
        erm01.verify(proof, *small, propensity=1)
        for case in (from_file(name, given.family) for name in given.files) if given.files else generated():
            print(line(case, proof), flush=True)
            proof.unlink()


if __name__ == "__main__":
    main()
