"""Time `erm01 solve` on many small files, and the reader on long ones.

python benchmarks/batch.py [--instances 200] [--jobs 2]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np
import pyarrow.csv

import erm01


def write_instance(path: Path, seed: int, rows: int) -> None:
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 2))
    propensity = rng.uniform(0.4, 0.9, rows)
    s = (X.sum(axis=1) + rng.normal(size=rows) > 0) & (rng.random(rows) < propensity)
    table = np.column_stack([X, s, propensity])
    np.savetxt(path, table, fmt="%.17g", delimiter=",", header="a,b,s,propensity", comments="")


def timed_solve(*arguments: object) -> tuple[float, float]:
    """The command's wall time, and the time that its solves report."""
    command = [sys.executable, "-m", "erm01", "solve", "--format", "json", *map(str, arguments)]
    began = time.perf_counter()
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - began, sum(json.loads(line)["seconds"] for line in output.splitlines())


def time_batches(folder: Path, instances: int, jobs: int) -> None:
    files = [folder / f"{seed}.csv" for seed in range(instances)]
    for seed, file in enumerate(files):
        write_instance(file, seed, rows=100)
    timed_solve(files[0])  # fills the compilation cache
    stored = ("--jobs", jobs, "--out", folder / "results")
    runs = {"--jobs 1": (), f"--jobs {jobs}": ("--jobs", jobs), f"--jobs {jobs} --out": stored}
    for name, flags in runs.items():
        wall, solving = timed_solve(*files, *flags)
        print(f"{instances} files, {name}: {wall:.2f} s, with {solving:.2f} s of solves in all")
    print(f"{instances} files, resumed: {timed_solve(*files, *stored)[0]:.2f} s")


def time_reader(path: Path) -> None:
    """The least of five readings each, taken in turn."""
    for rows in (100_000, 1_000_000):
        write_instance(path, 0, rows)
        readers = partial(erm01.read_instance, path), partial(pyarrow.csv.read_csv, path)
        ours, arrows = np.min([[timeit(reader, number=1) for reader in readers] for _ in range(5)], axis=0)
        size = f"{rows:,} rows, {path.stat().st_size / 1e6:.0f} MB"
        print(f"reading {size}: {ours:.3f} s, {ours / arrows:.1f} times pyarrow.csv.read_csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--instances", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        time_batches(Path(folder), options.instances, options.jobs)
        time_reader(Path(folder) / "long.csv")


if __name__ == "__main__":
    main()
