"""Solve, write a proof, and check it."""

import errno
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import erm01
from awkward import KINDS, TABLES, draw, overlapping, table
from brute_force import linear_risk, stump_risk
from erm01_solvers.linear.boxes import pool
from erm01_solvers.linear.boxes.explore import SETTINGS
from erm01_solvers.linear.proofs import boxes
from vertices import least_cost

pytestmark = pytest.mark.filterwarnings("ignore::erm01.PUWarning")
TOP = Path(__file__).parents[3]


@pytest.fixture
def proof(tmp_path):
    return tmp_path / "run.proof"


def assert_proved(result, verified, risk=None):
    assert result.status == "optimal" and result.note is None and verified.optimal
    assert verified.risk == pytest.approx(result.risk if risk is None else risk, abs=1e-9)
    assert result.certified_bound - 1e-12 <= verified.lower_bound <= verified.risk


@pytest.mark.parametrize("kind", KINDS)
def test_awkward_rows_verify_at_the_exact_optimum(kind, proof):
    for seed, (family, oracle) in enumerate([("linear", linear_risk)] * 3 + [("stump", stump_risk)]):
        case = draw(kind, seed, rows=10)
        result = erm01.solve(case.X, case.s, propensity=case.propensity, family=family, proof=proof)
        right = oracle(case.plain if family == "linear" else case.X, case.s, case.propensity)
        verified = erm01.verify(proof, case.X, case.s, propensity=case.propensity, family=family)
        assert_proved(result, verified, right)


REGIMES = {
    "usual": {},
    "conflicts": {"conflict_rows": [1 << 30] * 17, "block_rows": 16},
    "lemmas": {"lemma_rows": 0, "lemma_slots": 2, "leaf_rows": 7},
    "short tasks": {"BUDGET": 2000, "INLINE_LEMMA_ROWS": 8, "ONE_TASK_ROWS": 10},
    "few listed rows": {"BUDGET": 2000, "LISTED_ROWS": 0, "LISTED_COPIES": 1},
}


@pytest.mark.parametrize("regime", REGIMES)
@pytest.mark.parametrize("kind", TABLES)
def test_tied_scaled_and_dependent_columns(kind, regime, proof, monkeypatch):
    for name, value in REGIMES[regime].items():
        monkeypatch.setitem(SETTINGS, name, value) if name in SETTINGS else monkeypatch.setattr(
            pool if name.startswith("LISTED") else boxes, name, value
        )
    for seed, (shape, size) in enumerate([((80, 2), None), ((30, 3), None), ((18, 4), None), ((24, 5), 3)]):
        X, cost = table(kind, seed, *shape)
        X = np.c_[X, 3 * X[:, 0] - X[:, 1]] if seed == 1 else X
        signs = np.array([1, -1, 0, 0, 0][: X.shape[1]]) * (seed > 1)
        scaled, held = (X - X.mean(axis=0)) / 1.7, {j: sign for j, sign in enumerate(signs) if sign}
        result = erm01.solve_costs(scaled, cost, max_features=size, signs=held, threads=2, proof=proof)
        assert_proved(
            result,
            erm01.verify(proof, scaled, cost=cost, max_features=size, signs=held),
            least_cost(X, cost, size, signs) / len(X),
        )


@pytest.mark.parametrize(("kind", "shape"), [("binary", (80, 9)), ("continuous", (50, 14))])
def test_many_columns_are_proved_by_circuits(kind, shape, proof):
    X, cost = table(kind, 3, *shape)
    cost[::4] *= -1
    result = erm01.solve_costs(X, cost, proof=proof)
    assert result.risk > np.minimum(cost, 0).mean()
    assert_proved(result, erm01.verify(proof, X, cost=cost))


X, S = overlapping(60, 2)
WEIGHT = np.arange(60) % 4 * 0.7


@pytest.mark.parametrize(
    "risk",
    [
        {"propensity": np.where(S, 0.3 + WEIGHT / 4, np.nan), "miss_cost": 1e4},
        {"propensity": 0.9, "miss_cost": 0.3, "sample_weight": WEIGHT * 1e200},
        {"prior": 0.6, "sample_weight": WEIGHT},
        {"prior": 0.3, "sampling": "case-control", "miss_cost": 2},
        {"propensity": "auto"},
    ],
)
def test_every_risk_option(risk, proof):
    result = erm01.solve(X, S, proof=proof, **risk)
    verified = erm01.verify(proof, X, S, **risk)
    assert_proved(result, verified)
    assert ("for the values used" in verified.claim) == (result.estimated_propensity is not None)
    with pytest.raises(erm01.ProofError, match="give the rows and the risk options that it was made for"):
        erm01.verify(proof, X, S, propensity=1)


@pytest.mark.parametrize(
    "options", [{"solver": "milp"}, {"solver": "milp", "family": "stump"}, {"max_features": 1}]
)
def test_whichever_solver_found_it_and_in_any_order_of_the_rows(options, proof):
    result = erm01.solve(X, S, propensity=1, proof=proof, **options)
    family = {name: value for name, value in options.items() if name != "solver"}
    assert_proved(result, erm01.verify(proof, X[::-1], S[::-1], propensity=1, **family))


def test_an_estimator_on_a_raw_table(proof):
    frame = pd.DataFrame({"dose": np.where(WEIGHT, X[:, 0], np.nan), "site": np.where(X[:, 1] > 0, "a", "b")})
    options = {"propensity": 0.8, "encode": True, "max_features": 2, "signs": {"dose": 1}}
    model = erm01.ExactPUClassifier(proof=proof, **options).fit(frame, S)
    assert_proved(model.result_, verified := erm01.verify(proof, frame, S, **options))
    assert verified.classifier == model.classifier_ == pickle.loads(pickle.dumps(verified)).classifier
    assert "at most 2 of the columns" in verified.claim and "'dose' >= 0" in verified.claim
    for name, other in {"max_features": 3, "signs": {}, "family": "stump"}.items():
        with pytest.raises(erm01.ProofError, match=f"other classifiers.*(give|leave out|and) {name}"):
            erm01.verify(proof, frame, S, **options | {name: other})


@pytest.mark.parametrize(("shape", "size"), [((2000, 6), None), ((300, 20), None), ((200, 60), 6)])
def test_a_stopped_run_certifies_what_it_can(shape, size, proof, monkeypatch):
    monkeypatch.setattr("erm01.solving.proofs.writing.LEAST_SECONDS", 0.5)
    X, s = overlapping(*shape, distance=0.5)
    result = erm01.solve(X, s, propensity=1, max_features=size, work_limit=0.3, proof=proof)
    verified = erm01.verify(proof, X, s, propensity=1, max_features=size)
    assert result.status == "work_limit" and not verified.optimal and "does not show" in verified.claim
    assert result.certified_bound - 1e-12 <= verified.lower_bound < result.risk
    assert ("shows only" in result.note) == (result.certified_bound < result.lower_bound - 1e-9)


def test_where_none_can_be_made_the_result_says_so(proof):
    wide = np.r_[X * 1e-100, [[1e100, 0]]], np.r_[S, 1]
    with pytest.warns(erm01.PUWarning, match="shows only"):
        result = erm01.solve(*wide, propensity=1, proof=proof)
    verified = erm01.verify(proof, *wide, propensity=1)
    assert result.status == "optimal" and "shows only" in result.note and not verified.optimal
    assert verified.lower_bound == result.certified_bound


def test_a_full_disk_costs_neither_the_result_nor_an_earlier_proof(proof, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    proof.write_text("earlier")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(erm01.ProofNotWrittenError, match="No space left") as failure:
        erm01.solve(X, S, propensity=1, proof=proof)
    result = pickle.loads(pickle.dumps(failure.value)).result
    assert (result.status, result.certified_bound, proof.read_text()) == ("optimal", None, "earlier")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"proof": True}, "use the path of a file"),
        ({"proof": "absent/run.proof"}, "a folder that you can write to"),
        ({"proof": "a", "checkpoint": "./a"}, "name two files"),
    ],
)
def test_refusals_come_before_the_solve(options, message, proof, monkeypatch):
    monkeypatch.setattr("erm01.solving.api.solve_and_warn", None)
    with pytest.raises(erm01.InputError, match=message):
        erm01.solve(X, S, propensity=1, **{"proof": proof} | options)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"s": S, "propensity": 1}, "cannot be read"),
        ({"propensity": 1}, "Give the labels"),
        ({"cost": 1 - 2 * S, "propensity": WEIGHT}, "leave propensity out"),
    ],
)
def test_bad_arguments_to_verify(arguments, message, proof):
    with pytest.raises(erm01.InputError, match=message):
        erm01.verify(proof, X, **arguments)


def test_a_proof_of_version_1_verifies_without_the_solvers():
    script = (
        "import sys, erm01; rows = erm01.read_instance('tests/stored/proof-1/rows.csv');"
        "claim = {'propensity': 0.8, 'max_features': 4, 'signs': {2: 1}};"
        "assert erm01.verify('tests/stored/proof-1/run.proof', rows.X, rows.s, **claim).optimal;"
        "assert not {'numba', 'erm01_solvers.linear.proofs', 'erm01_solvers.linear'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=TOP, check=False).returncode == 0


STORED = json.loads((TOP / "tests/stored/proof-3/options.json").read_text())


@pytest.mark.parametrize("name", STORED)
def test_a_stored_proof_of_version_3(name):
    rows = erm01.read_instance(TOP / "tests/stored/proof-3/rows.csv")
    verified = erm01.verify(TOP / f"tests/stored/proof-3/{name}.proof", rows.X, rows.s, **STORED[name])
    assert verified.optimal and verified.risk > 0


def test_a_proof_for_stumps_is_not_one_for_more_columns(proof):
    erm01.solve(X, S, propensity=1, family="stump", proof=proof)
    with pytest.raises(erm01.ProofError, match="give family='stump'"):
        erm01.verify(proof, X, S, propensity=1, max_features=2)


def test_a_row_that_is_forbidden_by_its_cost_blurs_no_other(proof):
    cost = np.where(X[:, 0] > 1, 1e12, 0.7 - 1.9 * S)
    assert_proved(erm01.solve_costs(X, cost, proof=proof), erm01.verify(proof, X, cost=cost))
