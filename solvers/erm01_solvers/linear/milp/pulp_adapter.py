"""Run a model on any solver that PuLP 3 or 4 finds."""

import inspect
import math
from typing import Any

import numpy as np
import pulp

from ...solution import SolverUnavailableError
from .model import Reply, Request
from .vetted import VETTED

CBC_NAMES = ("PULP_CBC_CMD", "COIN_CMD")
NOT_FOR_INTEGERS = ("GLOP", "CLARABEL")


def check(solver: str) -> None:
    _solver_class(solver)


def run(request: Request) -> Reply:
    model, problem = request.model, pulp.LpProblem("erm01", pulp.LpMinimize)
    x = [
        problem.add_variable(f"x{j}", low, high, "Integer" if whole else "Continuous")
        for j, (low, high, whole) in enumerate(
            zip(model.lower.tolist(), model.upper.tolist(), model.integer, strict=True)
        )
    ]
    problem += pulp.lpSum(cost * variable for cost, variable in zip(model.cost.tolist(), x, strict=True))
    for r, least in enumerate(model.at_least.tolist()):
        problem += pulp.lpSum(entry * x[j] for j, entry in zip(*model.row(r), strict=True)) >= least
    kind = _solver_class(request.solver)
    solver = kind(msg=False, **_settings(kind, max(request.seconds, 0.01), request.threads))
    solver.tmpDir = ""  # the working folder, since PuLP cuts CBC's command line at any space in a path
    outcome = problem.solve(solver)
    if isinstance(outcome, int):  # PuLP 3 calls a time-out optimal; only sol_status tells
        status, found = "Optimal" if problem.sol_status == 1 else "Stopped", problem.sol_status in (1, 2)
    else:
        status, found = outcome.status.name, outcome.has_solution
    if not found:
        return Reply()
    values = np.array([variable.value() or 0.0 for variable in x])
    return Reply(values, float(model.cost @ values), None, kind.name, status)


def _settings(kind: Any, seconds: float, threads: int) -> dict[str, Any]:
    if kind.name in VETTED:
        return VETTED[kind.name].settings(seconds, threads)
    wanted = {"timeLimit": math.ceil(seconds), "threads": threads, "gapRel": 0, "gapAbs": 0}
    return {
        name: value for name, value in wanted.items() if name in inspect.signature(kind.__init__).parameters
    }


def _solver_class(solver: str) -> Any:
    wanted = (
        CBC_NAMES if solver == "cbc" else (solver.upper(), f"{solver.upper()}_CMD", f"{solver.upper()}_PY")
    )
    known = {name.upper(): name for name in pulp.listSolvers() if name not in NOT_FOR_INTEGERS}
    for name in wanted:
        if name in known and (found := pulp.getSolver(known[name], msg=False)).available():
            return type(found)
    if solver == "cbc":
        raise SolverUnavailableError("CBC is not installed. Install it with: pip install 'pulp[cbc]'")
    if any(name in known for name in wanted):
        raise SolverUnavailableError(
            f"PuLP cannot find {solver}. Install it with its Python package (such as pip install gurobipy, "
            "or highspy), or put its program on PATH."
        )
    raise SolverUnavailableError(
        f"There is no MILP back end named {solver!r}. Use scip, cp-sat, cbc, or one of PuLP's: "
        f"{', '.join(sorted(known)).lower()}."
    )
