"""No back end's word is taken on trust."""

import shutil

import numpy as np
import pulp
import pytest

import erm01
from awkward import overlapping
from erm01_solvers.linear.milp import backend, worker
from erm01_solvers.linear.milp.backend import Backend, common_step
from erm01_solvers.linear.milp.cover import CoverSearch
from erm01_solvers.linear.milp.model import Model, Reply
from erm01_solvers.linear.milp.vetted import VETTED
from erm01_solvers.search.control import Control
from vertices import least_risk


def triangle(costs):
    """Cover the three pairs of three rows."""
    columns = np.array([0, 1, 1, 2, 0, 2])
    return Model.binary(np.array(costs, float), np.full(3, 2), columns, np.ones(6), np.ones(3))


@pytest.mark.parametrize("solver", ["scip", "cp-sat"])
def test_near_ties_leave_the_bound_valid_and_tight(solver):
    answer = Backend(solver).solve(triangle([1 + 2e-7, 1 + 1e-7, 1 + 3e-7]), 3.0, Control())
    assert answer.values.tolist() == [1, 1, 0]
    assert 2 + 3e-7 - 1e-9 < answer.bound <= 2 + 3e-7


def said(values, bound, engine="scip", status="OPTIMAL"):
    return Reply(None if values is None else np.array(values, float), bound, None, engine, status)


@pytest.mark.parametrize(
    "claim",
    [
        said([1, 0, 0], 1.0),
        said([1, 1, 0], 5.0),
        said(None, 2.0),
        said([1, 1, 0], 2.0, "PULP_CBC_CMD", "Stopped"),
        said([1, 1, 0], 2.0, "HiGHS", "GapLimit"),
        said([1, 1, 0], 2.0, "CPLEX_PY", "Optimal"),
    ],
)
def test_a_claim_that_fails_its_check_gives_no_bound(claim, monkeypatch):
    monkeypatch.setattr(backend, "_ask", lambda *_: claim)
    assert Backend("scip").solve(triangle([1, 1, 1]), 3.0, Control()).bound == -np.inf


def test_a_back_end_that_calls_a_poor_stump_optimal_is_not_believed(monkeypatch):
    monkeypatch.setattr(backend, "_ask", lambda _, model, *__: said(np.zeros(len(model.cost)), 0.0))
    X, s = overlapping(30, 2)
    result = erm01.solve(X, s, propensity=1, family="stump", solver="milp")
    assert (result.status, result.lower_bound) == ("unproved", 0)


def test_cbc_within_a_gap_of_zero_has_finished(monkeypatch):
    monkeypatch.setattr(backend, "_ask", lambda *_: said([1, 1, 0], 2.0, "COIN_CMD", "GapLimit"))
    assert Backend("cbc").solve(triangle([1, 1, 1]), 3.0, Control()).bound == pytest.approx(2)


@pytest.mark.parametrize("family", ["linear", "stump"])
def test_an_unvetted_back_end_supplies_the_classifier_but_no_proof(family, monkeypatch):
    monkeypatch.delitem(VETTED, "scip")
    monkeypatch.setattr(CoverSearch, "_tighten", lambda _: iter(()))
    X, s = overlapping(24, 2)
    X = (100 * X).round()
    result = erm01.solve(X, s, propensity=1, family=family, solver="milp:scip")
    assert result.risk == pytest.approx(least_risk(X, s, 1, 1 if family == "stump" else None))
    assert (result.status, result.lower_bound) == ("unproved", 0)
    assert "scip is not one that erm01 has vetted" in result.note


def test_glpks_word_is_not_taken_beyond_its_tolerance(monkeypatch):
    """It calls a cover optimal that is dearer than the best by less than 1e-7 of its cost."""
    monkeypatch.setattr(
        backend, "_ask", lambda _, model, *__: said([1, 0, 1], model.cost @ [1, 0, 1], "GLPK_CMD", "Optimal")
    )
    glpk = Backend("glpk")
    assert 1.99 < glpk.solve(triangle([1, 1, 1 + 1e-7]), 3.0, Control()).bound <= 2
    assert "too coarse" in glpk.obstacle


@pytest.mark.skipif(not shutil.which("glpsol"), reason="no GLPK")
def test_glpk_proves_whole_costs(monkeypatch):
    monkeypatch.setattr(CoverSearch, "_tighten", lambda _: iter(()))
    X, s = overlapping(24, 2)
    result = erm01.solve(X := (100 * X).round(), s, propensity=1, solver="milp:glpk")
    assert (result.status, result.risk) == ("optimal", pytest.approx(least_risk(X, s)))


def test_the_threads_reach_pulp(monkeypatch):
    requests = []
    monkeypatch.setattr(
        worker.Worker, "call", lambda _, __, request, ___: requests.append(request) or Reply()
    )
    Backend("highs").solve(triangle([1, 1, 1]), 3.0, Control(threads=3))
    assert [request.threads for request in requests] == [3]
    assert VETTED["HiGHS"].settings(1.0, 3)["threads"] == VETTED["GUROBI"].settings(1.0, 3)["Threads"] == 3


@pytest.mark.skipif(pulp.__version__ >= "4" and not shutil.which("cbc"), reason="PuLP 4 bundles no CBC")
def test_cbc_runs_where_the_temporary_folder_has_a_space(tmp_path, monkeypatch):
    (tmp_path / "my files").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "my files"))
    monkeypatch.setattr(worker, "_idle", {})
    assert Backend("cbc").solve(triangle([1, 2, 3]), 6.0, Control()).bound == pytest.approx(3)
    worker._stop_idle_workers()


@pytest.mark.parametrize(
    ("costs", "step"), [([2, 4, -6], 2), ([1, 7 / 3], 1 / 3), ([1, 1 + 1e-7], 0), ([1, 1e9], 0), ([0, 0], 1)]
)
def test_common_step(costs, step):
    assert common_step(np.array(costs, float)) == pytest.approx(step)


@pytest.mark.parametrize("family", ["linear", "stump"])
@pytest.mark.parametrize(
    ("name", "cure"), [("milp:xpress", "pip install gurobipy"), ("milp:best", "Use scip")]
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


@pytest.mark.parametrize(
    ("solver", "columns", "second"), [("auto", 9, "milp:cp-sat"), ("auto", 12, "bnb"), ("bnb", 12, "bnb")]
)
def test_a_trial_hands_over_where_few_rows_are_lost(solver, columns, second, monkeypatch):
    """Three positives each lie midway between two negatives, and the other rows are separable."""
    monkeypatch.setattr("erm01_solvers.linear.methods.TRIAL_WORK", 0)
    monkeypatch.setattr(CoverSearch, "_tighten", lambda _: iter([None]))
    monkeypatch.setattr("erm01_solvers.linear.methods.BLOCK_COLUMNS", ())
    X = np.random.default_rng(0).integers(-9, 10, (60, columns)) * 2.0
    X[:, 0] += np.where(X[:, 0] > 0, 20, -20)
    X = X[np.argsort(X[:, 0])]
    X, s = np.r_[X, (X[0:6:2] + X[1:6:2]) / 2], np.r_[X[:, 0] > 0, [True] * 3]
    result = erm01.solve(X, s, propensity=1, solver=solver)
    assert (result.solver, result.status, result.risk) == (second, "optimal", 3 / 63)
