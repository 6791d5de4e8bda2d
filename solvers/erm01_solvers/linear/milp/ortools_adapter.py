"""Run a model on OR-Tools: SCIP or CP-SAT, or its relaxation on GLOP."""

from typing import Any

import numpy as np
from ortools.linear_solver.python import model_builder_helper as helper
from scipy.sparse import csr_matrix

from .model import Reply, Request
from .vetted import VETTED


def check(solver: str) -> None:
    """All three come with OR-Tools."""


def run(request: Request) -> Reply:
    return {"glop": _run_glop, "scip": _run_scip, "cp-sat": _run_cp_sat}[request.solver](request)


def _run_glop(request: Request) -> Reply:
    solver = _solved(_built(request), request, "use_dual_simplex: true")
    if solver.status() != helper.SolveStatus.OPTIMAL:
        return Reply()
    return Reply(np.array(solver.variable_values()), duals=np.array(solver.dual_values()))


def _run_scip(request: Request) -> Reply:
    built = _built(request)
    for j in np.flatnonzero(request.model.integer).tolist():
        built.set_var_integrality(j, True)
    for j, value in enumerate([] if request.hint is None else request.hint.tolist()):
        built.add_hint(j, value)
    settings = VETTED["scip"].settings(request.seconds, request.threads)
    solver = _solved(built, request, "".join(f"{name} = {value}\n" for name, value in settings.items()))
    if solver.status() not in (helper.SolveStatus.OPTIMAL, helper.SolveStatus.FEASIBLE):
        return Reply()
    return Reply(
        np.array(solver.variable_values()), solver.best_objective_bound(), None, "scip", solver.status().name
    )


def _built(request: Request) -> Any:
    model = request.model
    built: Any = helper.ModelBuilderHelper()
    matrix = csr_matrix((model.entries, model.columns, model.starts), (len(model.at_least), len(model.cost)))
    unlimited = np.full(len(model.at_least), np.inf)
    built.fill_model_from_sparse_data(model.lower, model.upper, model.cost, model.at_least, unlimited, matrix)
    return built


def _solved(built: Any, request: Request, parameters: str) -> Any:
    solver = helper.ModelSolverHelper(request.solver)
    solver.set_solver_specific_parameters(parameters)
    solver.set_time_limit_in_seconds(request.seconds)
    solver.solve(built)
    if solver.status() == helper.SolveStatus.MODEL_INVALID:
        raise ValueError(f"{request.solver} refused the model: {solver.status_string()}")
    return solver


def _run_cp_sat(request: Request) -> Reply:
    """Takes whole costs and entries only."""
    from ortools.sat.python import cp_model

    model, built = request.model, cp_model.CpModel()
    x = [
        built.new_int_var(int(low), int(high), "") for low, high in zip(model.lower, model.upper, strict=True)
    ]
    for r, least in enumerate(model.at_least.tolist()):
        columns, entries = model.row(r)
        built.add(
            cp_model.LinearExpr.weighted_sum([x[j] for j in columns], [int(a) for a in entries]) >= int(least)
        )
    built.minimize(cp_model.LinearExpr.weighted_sum(x, [int(c) for c in model.cost]))
    for variable, value in zip(x, [] if request.hint is None else request.hint, strict=False):
        built.add_hint(variable, int(value))
    solver = cp_model.CpSolver()
    for name, setting in VETTED["cp-sat"].settings(request.seconds, request.threads).items():
        setattr(solver.parameters, name, setting)
    solver.parameters.max_deterministic_time = request.work_limit
    status = solver.solve(built)
    out_of_work = status != cp_model.OPTIMAL and solver.deterministic_time >= request.work_limit
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return Reply(out_of_work=out_of_work)
    values = np.array([solver.value(variable) for variable in x], float)
    return Reply(values, solver.best_objective_bound, None, "cp-sat", status.name, out_of_work)
