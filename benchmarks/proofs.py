"""The size of a proof, and the seconds to write and check it: python -m benchmarks.proofs [FILE[@K]...]

`@K` sets `max_features`. A file without propensities is fully labelled. With no file, tables are generated.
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
from .tables import PROPENSITY, binary, groups, labels, mixed, sparse

Case = tuple[str, Floats, np.ndarray, Any, int | None]


def generated() -> Iterator[Case]:
    for shape in [(1_000_000, 2), (100_000, 3), (5000, 4), (200, 7)]:
        yield "gaussian", *gaussians(*shape), 1, None
    for make, rows, columns, size in [
        (groups, 5000, 7, None),
        (sparse, 1000, 5, None),
        (binary, 10_000, 30, 4),
        (mixed, 5000, 25, 3),
    ]:
        X = make(rng := np.random.default_rng(0), rows, columns)
        yield make.__name__, X, labels(X, rng), PROPENSITY, size


def from_file(name: str) -> Case:
    path, _, size = name.partition("@")
    rows = erm01.read_instance(path)
    return (
        Path(path).stem,
        rows.X,
        rows.s,
        1 if rows.propensity is None else rows.propensity,
        int(size) if size else None,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    files = parser.parse_args().files
    warm_up("auto")
    print("| Table | Size | `max_features` | Solve | With a proof | Check | MB |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        proof = Path(folder, "run.proof")
        erm01.solve(*(small := gaussians(40, 13, distance=0.1)), propensity=1, proof=proof)
        erm01.verify(proof, *small, propensity=1)
        for name, X, s, propensity, size in map(from_file, files) if files else generated():
            solve = partial(erm01.solve, X, s, propensity=propensity, max_features=size)
            plain, proving = timed(solve)[1], timed(partial(solve, proof=proof))[1]
            verified, checking = timed(
                partial(erm01.verify, proof, X, s, propensity=propensity, max_features=size)
            )
            figures = " | ".join(
                f"{value:.2g}" for value in (plain, proving, checking, proof.stat().st_size / 1e6)
            )
            name += "" if verified.optimal else " (a bound only)"
            print(f"| {name} | {len(X):,} x {X.shape[1]} | {size or ''} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
