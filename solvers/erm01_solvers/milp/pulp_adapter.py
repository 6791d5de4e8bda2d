"""Run a model on any solver that PuLP 3 or 4 finds."""

import inspect
from typing import Any

import numpy as np
import pulp

from ..solution import SolverUnavailableError
from .model import Reply, Request

CBC_NAMES = ("PULP_CBC_CMD", "COIN_CMD")
CBC_OPTIONS = ["increment 1e-6", "integerTolerance 1e-9", "dualTolerance 1e-9", "primalTolerance 1e-9"]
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
    outcome = problem.solve(_configured(request))
    if isinstance(outcome, int):  # PuLP 3 calls a time-out optimal; only sol_status tells
        proved, found = problem.sol_status == 1, problem.sol_status in (1, 2)
    else:
        proved, found = outcome.status.name == "Optimal", outcome.has_solution
    if not found:
        return Reply()
    values = np.array([variable.value() or 0.0 for variable in x])
    return Reply(values, float(model.cost @ values) if proved else -np.inf)


def _configured(request: Request) -> Any:
    kind = _solver_class(request.solver)
    settings: dict[str, Any] = {
        "msg": False,
        "timeLimit": max(request.seconds, 0.01),
        "gapRel": 0,
        "gapAbs": 0,
    }
    if kind.name in CBC_NAMES:
        settings["options"] = CBC_OPTIONS
    accepted = inspect.signature(kind.__init__).parameters
    if kind.name.startswith("GLPK"):  # its gap is 0 already, and its limit is in whole seconds
        return kind(msg=False, timeLimit=int(request.seconds) + 1)
    return kind(**{name: value for name, value in settings.items() if name in accepted})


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
