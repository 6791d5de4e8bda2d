"""What the tests of every family's proofs share."""

import gzip
import io

import numpy as np
import pytest

import erm01
from erm01.families.registry import family_named
from erm01.problem.checked import Problem
from erm01.problem.options import RiskOptions
from erm01.solving.proofs.objective import checkers_objective
from erm01.solving.proofs.steps import write_proof
from erm01_checker import ProofError
from erm01_checker.claim import check
from erm01_solvers.search.control import Control
from proof_fields import fields_of, proof_of, uncompressed

OBJECTIVES = {
    "risk": {"propensity": 0.7},
    "f1": {"propensity": 0.8, "objective": "f1"},
    "budget": {"budget": 0.3},
    "floor": {"min_recall": 0.7},
}


def with_uneven_weights(options, s, seed=0):
    """So that neither the gains nor the loads are whole numbers."""
    rng = np.random.default_rng(seed)
    return options | {"propensity": rng.uniform(0.5, 1, len(s)), "sample_weight": rng.uniform(0.5, 2, len(s))}


def least_risk(calls, s, propensity=1, sample_weight=1, budget=None, min_recall=None, objective="risk"):
    """By brute force. `calls` has a row of flags for each rule of a family."""
    calls, weight = np.asarray(calls, bool), np.ones(len(s)) * sample_weight
    positive = weight * s / propensity
    found, called = calls @ positive, calls @ weight
    recall, workload = found / positive.sum(), called / weight.sum()
    if budget:
        return 1 - recall[workload <= budget + 1e-12].max()
    if min_recall:
        return workload[recall >= min_recall - 1e-12].min()
    if objective == "f1":
        return 1 - (2 * found / (positive.sum() + called)).max()
    return (positive.sum() + called - 2 * found).min() / weight.sum()


def assert_verifies_at(optimum, path, X, s, **options):
    """Solves with a proof, and checks it on the rows in another order."""
    result = erm01.solve(X, s, proof=path, threads=1, **options)
    turned = {name: own[::-1] if isinstance(own, np.ndarray) else own for name, own in options.items()}
    verified = erm01.verify(path, X[::-1], s[::-1], **turned)
    assert result.status == "optimal" and "The proof" not in (result.note or "") and verified.optimal
    assert verified.risk == pytest.approx(optimum, abs=1e-9) == result.risk
    assert result.certified_bound - 2e-10 <= verified.lower_bound <= optimum + 1e-13
    assert np.array_equal(verified.classifier.predict(X), result.classifier.predict(X))
    return verified


def problem_of(X, s=None, cost=None, **risk):
    if s is None:
        return Problem.of_costs(X, cost, None, False, None)
    return Problem.checked(X, s, RiskOptions(**risk), False, None)


def proof_for(classifier, bound, X, cost=None, s=None, risk=None, family="linear", **options):
    """The bytes of a proof about any classifier, however poor, that aims at this bound."""
    problem = problem_of(X, s, cost, **risk or {})
    return write_proof(family_named(family, **options).proofs(problem), classifier, bound, Control()).content


def verdict_on(proof, problem):
    """The checker's, for whichever family the proof names. It is None where the proof is refused."""
    try:
        return check(io.BytesIO(proof), problem.X, checkers_objective(problem.terms))
    except ProofError as error:
        assert "The proof fails at" in str(error)
        return None


def mutants(field, rng):
    yield from (field[:-1], np.append(field, field[-1:]), field[::-1], field * 0, -field, field * 2)
    for place in rng.integers(len(field), size=2) if len(field) else ():
        own = np.arange(len(field)) == place
        yield from (field + own, field - own, np.where(own, 0, field), np.where(own, field * 1000, field))
        yield field * (1 + 1e-9 * own) if field.dtype.kind == "f" else np.where(own, 2**62, field)


def altered(proof, first, rng, most_fields=40, fuzzed=100):
    """Mutants of the fields from `first` on, and then random changes to their bytes."""
    fields = fields_of(proof)
    for place in rng.permutation(np.arange(first, len(fields)))[:most_fields]:
        yield proof_of(fields[:place] + fields[place + 1 :])
        yield from (
            proof_of([*fields[:place], own, *fields[place + 1 :]]) for own in mutants(fields[place], rng)
        )
    plain, start = uncompressed(fields), len(uncompressed(fields[:first]))
    for _ in range(fuzzed):
        data, at = bytearray(plain), rng.integers(start, len(plain))
        data[at : at + rng.choice([1, 1, 8])] = rng.bytes(rng.choice([0, 1, 1, 8]))
        yield gzip.compress(data, 1)


def assert_no_mutant_passes(optimum, proof, problem, first, stated, seed=0, **counts):
    """`first` is the first field after those that say what the family is, and `stated` has the bound.

    Each mutant is made twice: of the proof as it is, and with a bound that is just too high. For the
    second to say anything, the proof's classifier must be worse than the optimum.
    """
    rng, fields = np.random.default_rng(seed), fields_of(proof)
    assert verdict_on(proof, problem).lower_bound == pytest.approx(optimum, abs=1e-9)
    fields[stated][1] = optimum + 1e-6
    assert fields[stated][0] > fields[stated][1] and verdict_on(proof_of(fields), problem) is None
    for own in (proof, proof_of(fields)):
        for mutant in altered(own, first, rng, **counts):
            verdict = verdict_on(mutant, problem)
            assert verdict is None or verdict.lower_bound <= optimum + 1e-13
