"""Every method on the same instances, in one process: python -m benchmarks.solvers [FOLDER]

Without a folder of instance files it generates its own. A time in brackets means no proof by then.
"""

import argparse
import importlib.util
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import erm01
from erm01.problem.options import RiskOptions
from erm01.problem.terms import risk_terms
from erm01_solvers.arrays import Floats
from erm01_solvers.linear.milp.big_m import big_m_model
from erm01_solvers.linear.milp.model import Request
from erm01_solvers.linear.milp.worker import borrowed
from erm01_solvers.search.control import Control

from .common import gaussians, timed, warm_up

GENERATED = [(50, 2), (500, 3), (200, 4), (200, 7), (150, 10), (150, 15), (200, 25)]
PEER_REACH = 3e9  # the peer takes about n^d steps, and cannot be stopped


@dataclass(frozen=True)
class Case:
    name: str
    X: Floats
    s: Any
    propensity: Any


@dataclass(frozen=True)
class Outcome:
    risk: float
    proved: bool


def cases(folder: Path | None) -> Iterator[Case]:
    if folder is None:
        for rows, columns in GENERATED:
            yield Case("gaussians", *gaussians(rows, columns), 1)
        return
    for path in sorted(folder.glob("*.csv")):
        instance = erm01.read_instance(path)
        yield Case(path.stem, instance.X, instance.s, instance.propensity)


def by_erm01(solver: str, case: Case, limit: float) -> Outcome:
    result = erm01.solve(case.X, case.s, propensity=case.propensity, solver=solver, time_limit=limit)
    return Outcome(result.risk, result.status == "optimal")


def by_big_m(case: Case, limit: float) -> Outcome:
    """Proved means that SCIP closed its own model. The risk is that of its hyperplane."""
    terms = risk_terms(case.s, RiskOptions(propensity=case.propensity))
    model, centre, spread = big_m_model(case.X, terms.cost, margin=1e-4)
    with borrowed("ortools") as worker:
        answer = worker.call("run", Request(model, "scip", limit), Control())
    if answer.values is None:
        return Outcome(np.inf, False)
    *coef, intercept = answer.values[: case.X.shape[1] + 1]
    risk = terms.risk((case.X - centre) / spread @ coef + intercept > 0)
    return Outcome(risk, answer.bound >= model.cost @ answer.values - 1e-6)


def by_data_depth(case: Case, limit: float) -> Outcome | None:
    """The least number of errors is the halfspace depth of the origin. It knows no weights."""
    from depth.model.multivariate import halfspace

    rows, columns = case.X.shape
    if np.any(case.propensity != 1) or float(rows) ** columns > PEER_REACH:
        return None
    signed = np.where(np.asarray(case.s) == 1, 1.0, -1.0)[:, None] * np.c_[case.X, np.ones(rows)]
    return Outcome(float(halfspace(np.zeros((1, columns + 1)), signed, exact=True, method="plane")[0]), True)


def row(case: Case, methods: list[str], limit: float) -> list[str]:
    runs = []
    for method in methods:
        call = partial(
            {"big-m": by_big_m, "data-depth": by_data_depth}.get(method, partial(by_erm01, method)),
            case,
            limit,
        )
        outcome, seconds = timed(call)
        runs.append(
            (outcome, timed(call, repeats=5 if seconds > 0.01 else 101)[1] if seconds < 0.2 else seconds)
        )
    least = min((outcome.risk for outcome, _ in runs if outcome), default=np.nan)
    cells = [case.name, "{} x {}".format(*case.X.shape), f"{least:.5f}"]
    for outcome, seconds in runs:
        if outcome is None:
            cells.append("-")
        elif outcome.proved:
            cells.append(f"{seconds:.3g}" + " WRONG" * (outcome.risk > least + 1e-6))
        else:
            cells.append(f"({seconds:.0f})")
    return cells


def main() -> None:
    peer = ["data-depth"] if importlib.util.find_spec("depth") else []
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--methods", nargs="+", default=["auto", "bnb", "milp", "big-m", *peer])
    parser.add_argument("--time-limit", type=float, default=10)
    options = parser.parse_args()
    warm_up(*(method for method in options.methods if method not in ("big-m", "data-depth")), "milp")
    if "data-depth" in options.methods:
        by_data_depth(Case("", *gaussians(20, 2), 1), 0)
    print("| Instance | Size | Least risk |", " | ".join(options.methods), "|")
    print("|---" * (3 + len(options.methods)) + "|")
    for case in cases(options.folder):
        print("|", " | ".join(row(case, options.methods, options.time_limit)), "|", flush=True)


if __name__ == "__main__":
    main()
