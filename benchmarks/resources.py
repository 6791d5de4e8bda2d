"""Threads, memory, stumps, column subsets, stopping and start-up: python -m benchmarks.resources [NAME...]"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import combinations
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer

import erm01

from .common import gaussians, timed, warm_up

ROOT = Path(__file__).parent.parent
SMALL_SOLVE = [sys.executable, "-m", "erm01", "solve", str(ROOT / "instances" / "iris_virginica.csv")]
PEAK_MEMORY = """
import sys, erm01
from benchmarks.common import gaussians
rows, columns, limit = map(int, sys.argv[1:])
result = erm01.solve(*gaussians(rows, columns), propensity=1, time_limit=limit)
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(f"{rows:,} x {columns}, {result.status} after {result.seconds:.0f} s: peak {int(peak) / 1000:.0f} MB")
"""


def threads() -> None:
    """Two separate one-thread solves at once show the most that the machine's second core can give."""
    with ProcessPoolExecutor(2, get_context("spawn"), warm_up, ("bnb",)) as pool:
        for rows, columns in [(50_000, 4), (5000, 5), (700, 7)]:
            seconds = partial(_seconds_to_prove, rows, columns)
            rounds = [(seconds(1), seconds(2), np.mean(list(pool.map(seconds, [1, 1])))) for _ in range(7)]
            one, two, apart = np.median(np.array(rounds), axis=0)
            print(
                f"{rows} x {columns}: {one:.2f} s on one thread, {two:.2f} s on two: {one / two:.2f} times;",
                f"two processes: {2 * one / apart:.2f} times",
            )


def _seconds_to_prove(rows: int, columns: int, threads: int) -> float:
    return erm01.solve(*gaussians(rows, columns), propensity=1, threads=threads).seconds


def memory() -> None:
    """Linux only."""
    for case in [(1_000_000, 2, 60), (2000, 8, 10), (2000, 8, 40)]:
        subprocess.run([sys.executable, "-c", PEAK_MEMORY, *map(str, case)], check=True, cwd=ROOT)


def stump() -> None:
    X, s = gaussians(1_000_000, 20)
    sorting = timed(lambda: np.argsort(X, axis=0), repeats=3)[1]
    for count in (1, 2):
        seconds = timed(partial(erm01.solve, X, s, propensity=1, family="stump", threads=count), repeats=3)[1]
        print(
            f"{count} thread(s): {seconds:.2f} s, {seconds / sorting:.2f} times np.argsort's {sorting:.2f} s"
        )


def subsets() -> None:
    X, y = load_breast_cancer(return_X_y=True)
    together, seconds = timed(lambda: erm01.solve(X, y, propensity=1, max_features=3))
    risks, one_by_one = timed(
        lambda: [erm01.solve(X[:, columns], y, propensity=1).risk for columns in combinations(range(30), 3)]
    )
    print(f"max_features=3: risk {together.risk:.6f}, {together.status}, {seconds:.1f} s")
    print(f"one by one: risk {min(risks):.6f}, {one_by_one:.1f} s, {one_by_one / seconds:.1f} times as long")


def stopping() -> None:
    for rows, columns in [
        (1000, 8),
        (1_000_000, 5),
        (20_000, 50),
        (2000, 500),
        (200_000, 100),
        (20_000_000, 2),
    ]:
        solve = partial(erm01.solve, *gaussians(rows, columns), propensity=1, time_limit=2)
        late = {solver: timed(partial(solve, solver=solver))[1] - 2 for solver in ("bnb", "milp")}
        print(
            f"{rows} x {columns}, past a limit of 2 s:", ", ".join(f"{k} {v:.2f} s" for k, v in late.items())
        )


def start_up() -> None:
    run = partial(subprocess.run, check=True, capture_output=True)
    commands = SMALL_SOLVE, [sys.executable, "-c", "import numba, pandas"]
    solving, importing = np.median([[timed(partial(run, each))[1] for each in commands] for _ in range(9)], 0)
    print(f"solve {solving:.2f} s, imports {importing:.2f} s: {solving / importing:.2f} times")
    with tempfile.TemporaryDirectory() as empty:
        first = timed(partial(run, SMALL_SOLVE, env=os.environ | {"NUMBA_CACHE_DIR": empty}))[1]
    print(f"from an empty cache: {first:.1f} s")


def main() -> None:
    benchmarks = {each.__name__: each for each in (threads, memory, stump, subsets, stopping, start_up)}
    warm_up("bnb", "milp")
    for name in sys.argv[1:] or benchmarks:
        print(f"== {name}", flush=True)
        benchmarks[name]()


if __name__ == "__main__":
    main()
