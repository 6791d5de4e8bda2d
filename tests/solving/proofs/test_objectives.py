"""The core's part in F1, budgets and floors, on stumps, whose rules can all be listed."""

from math import inf

import numpy as np
import pytest

import erm01
from awkward import overlapping
from erm01.families.linear.proofs import StumpProofs
from proof_checks import (
    OBJECTIVES,
    altered,
    assert_verifies_at,
    least_risk,
    problem_of,
    proof_for,
    verdict_on,
    with_uneven_weights,
)
from proof_fields import RULES, fields_of, proof_of

pytestmark = pytest.mark.filterwarnings("ignore::erm01.PUWarning")
X, S = overlapping(30, 2, distance=1)
STATED = RULES + 3


@pytest.fixture
def proof(tmp_path):
    return tmp_path / "run.proof"


def stumps(X):
    above = np.array([column >= value for column in X.T for value in np.unique(column)])
    return np.r_[above, ~above]


def constant(name):
    return erm01.Stump(0, -inf, name == "floor", 2)


@pytest.mark.parametrize("name", OBJECTIVES)
def test_every_objective_verifies_at_the_optimum(name, proof):
    for options in (OBJECTIVES[name], with_uneven_weights(OBJECTIVES[name], S)):
        assert_verifies_at(least_risk(stumps(X), S, **options), proof, X, S, family="stump", **options)


@pytest.mark.parametrize("objective", [{"budget": 0.2}, {"min_recall": 1}, {"objective": "f1"}])
@pytest.mark.parametrize("sampling", ["single", "case-control"])
def test_a_prior_and_either_sampling(objective, sampling, proof):
    options = objective | {"prior": 0.6, "sampling": sampling, "family": "stump"}
    assert_verifies_at(erm01.solve(X, S, **options).risk, proof, X, S, **options)


def test_a_budget_that_floats_put_just_below_a_whole_row_covers_that_row(proof):
    rows, s = np.arange(100.0)[:, None], np.arange(100) < 50
    assert 0.29 * 100 < 29
    assert_verifies_at(1 - 29 / 50, proof, rows, s, family="stump", budget=0.29)


@pytest.mark.parametrize("name", ["f1", "budget", "floor"])
def test_no_level_or_price_shows_more_than_the_optimum(name, monkeypatch):
    """Without the family's steps for a target, the writer falls back on the hull's price."""
    monkeypatch.setattr(StumpProofs, "prove_target", lambda *_: None)
    rng, options = np.random.default_rng(0), OBJECTIVES[name]
    optimum, problem = least_risk(stumps(X), S, **options), problem_of(X, S, **options)
    genuine = proof_for(constant(name), optimum, X, s=S, risk=options, family="stump")
    assert 0.8 * optimum < verdict_on(genuine, problem).lower_bound <= optimum
    fields, own = fields_of(genuine), STATED + (1 if name == "f1" else 2)
    assert fields[own].dtype == float
    fields[STATED][1] = optimum + 1e-8
    for scale in np.r_[rng.uniform(0, 2, 40), 10.0 ** np.arange(-60, 61, 10)]:
        for place in range(len(fields[own])):
            scaled = fields[own] * np.where(np.arange(len(fields[own])) == place, scale, 1)
            assert verdict_on(proof_of([*fields[:own], scaled, *fields[own + 1 :]]), problem) is None
    for mutant in (*altered(genuine, 2, rng), *altered(proof_of(fields), STATED + 1, rng, fuzzed=30)):
        verdict = verdict_on(mutant, problem)
        assert verdict is None or verdict.rules.signs.any() or verdict.lower_bound <= optimum


@pytest.mark.parametrize(
    ("name", "message"), [("budget", "breaks the budget"), ("floor", "short of the floor")]
)
def test_a_rule_beyond_the_limit_is_refused(name, message, proof):
    erm01.solve(X, S, family="stump", proof=proof, **OBJECTIVES[name])
    fields = fields_of(proof.read_bytes())
    fields[STATED - 1 : STATED + 1] = np.array([0, 0, 1.0 if name == "budget" else -1.0]), np.zeros(2)
    proof.write_bytes(proof_of(fields))
    with pytest.raises(erm01.ProofError, match=message):
        erm01.verify(proof, X, S, family="stump", **OBJECTIVES[name])


@pytest.mark.parametrize("other", [{"budget": 0.31}, {"min_recall": 0.3}, {"objective": "f1"}, {}])
def test_a_proof_for_another_objective_names_its_own(other, proof):
    erm01.solve(X, S, family="stump", budget=0.3, proof=proof)
    with pytest.raises(erm01.ProofError, match=r"it is for a budget of 0\.3, and not for"):
        erm01.verify(proof, X, S, family="stump", propensity=1, **other)


@pytest.mark.parametrize("family", ["linear", "stump", "tree", "scorecard"])
@pytest.mark.parametrize(
    ("name", "plain", "exact"),
    [
        ("risk", "has a lower risk", "unbiased 0-1 risk"),
        ("f1", "has a higher F1 score", "The risk is 1 - F1"),
        ("budget", "has a higher recall", "both a workload of at most 30% and a risk below"),
        ("floor", "has a lower workload", "both a recall of at least 70% and a risk below"),
    ],
)
def test_the_claim_is_plain_and_then_exact(family, name, plain, exact, proof):
    erm01.solve(X, S, family=family, proof=proof, **OBJECTIVES[name])
    verified = erm01.verify(proof, X, S, family=family, **OBJECTIVES[name])
    assert plain in verified.plain_claim and "clearance" not in verified.plain_claim
    assert exact in verified.exact_claim and verified.claim.endswith(verified.exact_claim)


def test_a_bound_alone_is_rounded_away_from_the_claim(proof):
    options = OBJECTIVES["budget"]
    proof.write_bytes(proof_for(constant("budget"), 0.2, X, s=S, risk={"budget": 0.3}, family="stump"))
    verified = erm01.verify(proof, X, S, family="stump", **options)
    most = float(verified.plain_claim.partition("a recall above ")[2].partition("%")[0]) / 100
    assert "does not show" in verified.plain_claim and 0 <= most - (1 - verified.lower_bound) < 1e-4
