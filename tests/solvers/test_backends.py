"""No back end's word is taken on trust."""

import numpy as np
import pytest

import erm01
from awkward import overlapping
from erm01_solvers.milp import backend, worker
from erm01_solvers.milp.backend import Backend, common_step
from erm01_solvers.milp.model import Model, Reply
from erm01_solvers.runtime.control import Control


def triangle(costs):
    """Cover the three pairs of three rows."""
    columns = np.array([0, 1, 1, 2, 0, 2])
    return Model.binary(np.array(costs, float), np.full(3, 2), columns, np.ones(6), np.ones(3))


@pytest.mark.parametrize("solver", ["scip", "cp-sat"])
def test_near_ties_leave_the_bound_valid_and_tight(solver):
    answer = Backend(solver).solve(triangle([1 + 2e-7, 1 + 1e-7, 1 + 3e-7]), 3.0, Control())
    assert answer.values.tolist() == [1, 1, 0]
    assert 2 + 3e-7 - 1e-9 < answer.bound <= 2 + 3e-7


@pytest.mark.parametrize(
    "claim", [Reply(np.array([1.0, 0, 0]), 1.0), Reply(np.array([1.0, 1, 0]), 5.0), Reply(None, 2.0)]
)
def test_a_claim_that_fails_its_check_gives_no_bound(claim, monkeypatch):
    monkeypatch.setattr(backend, "_ask", lambda *_: claim)
    assert Backend("scip").solve(triangle([1, 1, 1]), 3.0, Control()).bound == -np.inf


def test_a_back_end_that_calls_a_poor_stump_optimal_is_not_believed(monkeypatch):
    monkeypatch.setattr(backend, "_ask", lambda _, model, *__: Reply(np.zeros(len(model.cost)), 0.0))
    X, s = overlapping(30, 2)
    result = erm01.solve(X, s, propensity=1, family="stump", solver="milp")
    assert (result.status, result.lower_bound) == ("unproved", 0)


@pytest.mark.parametrize(
    ("costs", "step"), [([2, 4, -6], 2), ([1, 7 / 3], 1 / 3), ([1, 1 + 1e-7], 0), ([1, 1e9], 0), ([0, 0], 1)]
)
def test_common_step(costs, step):
    assert common_step(np.array(costs, float)) == pytest.approx(step)


@pytest.mark.parametrize("family", ["linear", "stump"])
@pytest.mark.parametrize(
    ("name", "cure"), [("milp:gurobi", "pip install gurobipy"), ("milp:best", "Use scip")]
)
def test_a_missing_back_end_says_what_to_do(family, name, cure):
    with pytest.raises(erm01.InputError, match=cure):
        erm01.solve([[0], [1]], [0, 1], propensity=1, family=family, solver=name)


def test_a_worker_that_died_while_idle_is_replaced():
    with worker.borrowed("ortools") as first:
        first.process.kill()
        first.process.wait()
    assert Backend("scip").solve(triangle([1, 2, 3]), 6.0, Control()).bound == pytest.approx(3)


def test_auto_names_the_method_that_gave_the_proof():
    narrow, wide = overlapping(80, 3), overlapping(90, 14, distance=2.2)
    assert erm01.solve(*narrow, propensity=1).solver == "bnb"
    assert erm01.solve(*narrow, propensity=1, family="stump").solver == "sweep"
    result = erm01.solve(*wide, propensity=1)
    assert (result.solver, result.status, result.risk > 0) == ("milp:cp-sat", "optimal", True)


def test_auto_hands_over_after_its_trial(monkeypatch):
    monkeypatch.setattr("erm01_solvers.linear.methods.TRIAL_WORK", 0)
    X, s = overlapping(70, 9, distance=1.8)
    result, by_boxes = erm01.solve(X, s, propensity=1), erm01.solve(X, s, propensity=1, solver="bnb")
    assert (result.solver, result.status, result.risk) == ("milp:cp-sat", "optimal", by_boxes.risk)
