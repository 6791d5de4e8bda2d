"""Small generated instances, and the command line in a process of its own."""

import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np

ERM01 = (sys.executable, "-m", "erm01")


def write_instance(path, seed=0, rows=40, columns=2, signal=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    y = signal * X.sum(axis=1) + 0.5 * rng.normal(size=rows) > 0
    propensity = rng.uniform(0.7, 0.9, rows)
    s = y & (rng.random(rows) < propensity)
    header = ",".join([*(f"x{j}" for j in range(columns)), "s", "propensity", "y"])
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(
        path, np.column_stack([X, s, propensity, y]), fmt="%.17g", delimiter=",", header=header, comments=""
    )
    return X, s, propensity, y


def start(*command, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen(list(map(str, command)), start_new_session=True, **options)


@contextmanager
def running(*arguments, program=ERM01, **options):
    with start(*program, *arguments, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the awaited state never came"
        time.sleep(0.02)


def without_time(records):
    return [{name: value for name, value in record.items() if name != "seconds"} for record in records]
