"""Exact trees: python -m benchmarks.trees [FILE.csv...] [--depths 2 3 4] [--threads 1 2]

A file has a header, and its last column is the class. Where they are installed, pystreed runs beside erm01
on a binary table, and pycontree on any other.
Without files, the tables are generated, and half of their positives are labelled.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

import erm01
from erm01_solvers.arrays import Floats, Indices

from .common import Outcome, timed, warm_up
from .tables import PROPENSITY, Make, binary, continuous, labels, mixed, sparse

PEERS = {"pystreed": "STreeDClassifier", "pycontree": "ConTree"}


def one_hot(rng: np.random.Generator, rows: int, columns: int) -> Floats:
    """Ten categories to each column of the raw table."""
    return np.hstack([np.eye(10)[rng.integers(0, 10, rows)] for _ in range(columns // 10)])


CASES: list[tuple[Make, int, int]] = [
    (continuous, 1000, 6),
    (continuous, 10_000, 10),
    (continuous, 1_000_000, 10),
    (continuous, 1000, 100),
    (sparse, 5000, 30),
    (mixed, 5000, 100),
    (binary, 10_000, 100),
    (one_hot, 10_000, 300),
]


def steadily_timed(call: Callable[[], Outcome]) -> tuple[Outcome, float]:
    """A quick call gets the median of several."""
    outcome, seconds = timed(call)
    return timed(call, 15 if seconds < 0.05 else 3) if seconds < 0.5 else (outcome, seconds)


def file_lines(path: Path, options: argparse.Namespace) -> Iterator[list[str]]:
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    X, y = table[:, :-1].copy(), table[:, -1].astype(int)
    solve = partial(erm01.solve, X, y, propensity=1, family="tree", time_limit=options.time_limit)
    peer = "pystreed" if np.isin(X, (0, 1)).all() else "pycontree"
    for depth in options.depths:
        runs = [steadily_timed(partial(solve, max_depth=depth, threads=count)) for count in options.threads]
        cells = [path.stem, f"{len(X):,} x {X.shape[1]}", str(depth), f"{runs[-1][0].risk * len(X):,.0f}"]
        cells += [_seconds(*run) for run in runs]
        yield cells + (_by_peer(peer, X, y, depth, options.time_limit) if find_spec(peer) else [""] * 3)


def _by_peer(name: str, X: Floats, y: Indices, depth: int, time_limit: float) -> list[str]:
    """Each fit has a new model, since one may remember its last."""
    make = getattr(import_module(name), PEERS[name])
    rows = X.astype(int) if name == "pystreed" else X

    def fitted() -> Any:
        (model := make(max_depth=depth, time_limit=time_limit)).fit(rows, y)
        return model

    model, seconds = steadily_timed(fitted)
    return [name, f"{(model.predict(rows) != y).sum():,}", f"{seconds:.2g}"]


def generated_line(make: Make, rows: int, columns: int, options: argparse.Namespace) -> list[str]:
    rng = np.random.default_rng(0)
    s = labels(X := make(rng, rows, columns), rng)
    solve = partial(erm01.solve, X, s, propensity=PROPENSITY, family="tree", time_limit=options.time_limit)
    runs = (
        timed(partial(solve, max_depth=depth, threads=count))
        for depth in options.depths
        for count in options.threads
    )
    return [make.__name__, f"{rows:,} x {columns}", *(_seconds(*run) for run in runs)]


def _seconds(result: erm01.Result, seconds: float) -> str:
    stop = f"({result.risk:.3f}, bound {result.lower_bound:.3f})"
    return f"{seconds:.2g}" if result.status == "optimal" else stop


def _print(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--depths", type=int, nargs="+", default=[2, 3, 4])
    parser.add_argument("--threads", type=int, nargs="+", default=[2])
    parser.add_argument("--time-limit", type=float, default=60)
    options = parser.parse_args()
    warm_up()
    erm01.solve([[0], [1]], [0, 1], propensity=1, family="tree")
    counts = [f"{count} thread(s)" for count in options.threads]
    if options.files:
        header = ["Table", "Size", "Depth", "Errors", *counts, "Peer", "Its errors", "Its seconds"]
        lines = (line for path in options.files for line in file_lines(path, options))
    else:
        header = [
            "Table",
            "Size",
            *(f"Depth {depth}, {count}" for depth in options.depths for count in counts),
        ]
        lines = (generated_line(*case, options) for case in CASES)
    _print(header)
    _print(["---"] * len(header))
    for line in lines:
        _print(line)


if __name__ == "__main__":
    main()
