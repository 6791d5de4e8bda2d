"""The generated data and the timer that the solver benchmarks share."""

import time
import warnings
from collections.abc import Callable
from typing import TypeVar

import numpy as np

import erm01
from erm01.solving.cores import available_cores
from erm01_solvers import warmup
from erm01_solvers.arrays import Flags, Floats
from erm01_solvers.search.control import Control

Outcome = TypeVar("Outcome")


def gaussians(rows: int, columns: int, seed: int = 0, distance: float = 2.0) -> tuple[Floats, Flags]:
    """Two unit Gaussians, fully labelled. At the default distance the best hyperplane errs on 16%."""
    random = np.random.default_rng(seed)
    y = random.uniform(size=rows) < 0.5
    return random.normal(size=(rows, columns)) + np.outer(y, np.full(columns, distance / columns**0.5)), y


def with_few_labels(y: Flags, propensity: float, seed: int = 0) -> Flags:
    return y & (np.random.default_rng([seed, 1]).uniform(size=len(y)) < propensity)


def timed(call: Callable[[], Outcome], repeats: int = 1) -> tuple[Outcome, float]:
    """The outcome, and the median seconds."""
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        outcome = call()
        seconds.append(time.perf_counter() - began)
    return outcome, float(np.median(seconds))


def warm_up(*solvers: str) -> None:
    """Load the kernels and start the back ends, so that no measurement pays for either."""
    warnings.simplefilter("ignore", erm01.PUWarning)
    warmup.warm_up(Control(threads=available_cores()))
    for solver in solvers:
        erm01.solve(*gaussians(30, 3, distance=0.5), propensity=1, solver=solver, max_features=2)
        if solver.startswith("milp"):
            erm01.solve(*gaussians(30, 3), propensity=1, solver=solver, family="stump")
