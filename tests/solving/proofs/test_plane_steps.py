"""The hyperplanes' steps for budgets and floors, `include`, supersets and arcs, against brute force."""

import gzip
import io
from functools import cache
from itertools import combinations, count

import numpy as np
import pytest

import erm01
from awkward import KINDS, draw, overlapping, table
from erm01_checker import ProofError
from erm01_checker.claim import check
from erm01_checker.fields import Fields
from erm01_checker.linear import arcs, cones, cuts, faces, targets
from erm01_checker.linear.scope import Scope
from erm01_checker.linear.subsets import ARCS, SEARCH, SWEEP
from erm01_checker.linear.supersets import Cover
from erm01_checker.linear.table import Table
from erm01_checker.objectives import RISK, Objective
from erm01_checker.risk import risk_of_costs
from erm01_checker.rules import Target
from erm01_solvers.linear.proofs import subsets
from goal_oracle import hyperplane_predictions
from proof_checks import (
    OBJECTIVES,
    assert_no_mutant_passes,
    assert_verifies_at,
    least_risk,
    problem_of,
    proof_for,
    verdict_on,
    with_uneven_weights,
)
from proof_fields import FIRST_HEAD, RULES, fields_of, proof_of, uncompressed
from vertices import least_cost

pytestmark = pytest.mark.filterwarnings("ignore::erm01.PUWarning")
STATED = RULES + 4
NONE = np.empty(0, np.int64)


def calls(X, max_features=None, signs=None, include=()):
    held = np.array([(signs or {}).get(j, 0) for j in range(X.shape[1])])
    sets = combinations(range(X.shape[1]), max_features or X.shape[1])
    allowed = (list(own) for own in sets if set(include) <= set(own))
    return list({call for own in allowed for call in hyperplane_predictions(X[:, own], None, held[own])})


def constant(X, positive=False):
    return erm01.LinearClassifier(np.zeros(X.shape[1]), 1.0 if positive else -1.0)


@pytest.mark.parametrize("kind", KINDS)
def test_awkward_rows_verify_at_the_optimum_within_a_limit(kind, tmp_path):
    for seed, name in enumerate(["budget", "floor", "floor"]):
        case = draw(kind, seed, rows=8)
        s = np.r_[1, 0, case.s[2:]]
        options = with_uneven_weights(OBJECTIVES[name], s) if seed == 2 else OBJECTIVES[name]
        assert_verifies_at(least_risk(calls(case.plain), s, **options), tmp_path / "p", case.X, s, **options)


@pytest.mark.parametrize(
    "scope",
    [
        {"signs": {0: -1, 2: 1}},
        {"max_features": 1, "signs": {1: 1}},
        {"max_features": 2},
        {"max_features": 2, "include": [2], "signs": {2: -1}},
        {"max_features": 2, "include": [0, 2]},
        {"max_features": 1, "include": [1]},
        {"include": [1]},
    ],
    ids=str,
)
def test_every_scope_verifies_under_every_objective(scope, tmp_path):
    X, cost = table("mixed", 4, 11, 3)
    s, every = cost < 0, calls(X, **scope)
    for options in OBJECTIVES.values():
        assert_verifies_at(least_risk(every, s, **options), tmp_path / "p", X, s, **options, **scope)


def test_a_proof_with_include_is_not_one_without(tmp_path):
    (X, s), proof = overlapping(30, 3), tmp_path / "p"
    erm01.solve(X, s, budget=0.3, max_features=2, include=[1], proof=proof)
    assert "counting" in erm01.verify(proof, X, s, budget=0.3, max_features=2, include=[1]).claim
    for include in (None, [0]):
        with pytest.raises(erm01.ProofError, match=r"other classifiers.*give include"):
            erm01.verify(proof, X, s, budget=0.3, max_features=2, include=include)


def test_long_columns_are_changed_before_the_cones(tmp_path):
    X, cost = table("continuous", 1, 12, 2)
    s, epochs = cost < 0, 1.7e12 + 1e6 * X[:, :1] + np.c_[np.zeros(12), X[:, 1]]
    assert_verifies_at(least_risk(calls(X), s, budget=0.3), tmp_path / "p", epochs, s, budget=0.3)


def test_beyond_its_trial_the_writer_relies_on_the_cones_or_the_hull(tmp_path, monkeypatch):
    monkeypatch.setattr("erm01_solvers.linear.proofs.targets.TRIED_BATCHES", 0)
    X, s = overlapping(60, 2, seed=3)
    ways, corner = set(), erm01.solve(X, s, propensity=1).classifier.predict(X).mean()
    for budget in (corner, 0.25, 0.4):
        result = erm01.solve(X, s, budget=budget, proof=tmp_path / "p")
        assert result.note is None and erm01.verify(tmp_path / "p", X, s, budget=budget).optimal
        ways.add(fields_of((tmp_path / "p").read_bytes())[STATED + 1][0])
    assert ways == {1, 2}


def reaches(scope, target, relation=None):
    """Whether the checker fails to rule the target out."""
    rows = targets.Rows(scope, target, lambda: None)
    sets, clearance = list(targets.subsets_of(rows, scope)[0]), faces.CLEARANCE
    if relation is not None:
        found = faces.faces(
            rows.z, rows.signs, lambda face, _: relation(rows.z) if len(face) == 4 else 0 * rows.z[:, 0]
        )
        sets, clearance = list(found), min(found.values())
    try:
        targets.search(rows, sets, len(sets), clearance, lambda *_: None)
    except ProofError as error:
        assert "beats its bound" in str(error)
        return True
    return False


@pytest.mark.parametrize("regime", ["usual", "stalled", "one at a time"])
@pytest.mark.parametrize("kind", ["continuous", "ordinal", "sparse", "sum", "difference"])
def test_the_cones_rule_out_just_what_no_hyperplane_reaches(kind, regime, monkeypatch):
    monkeypatch.setattr(cuts, "PATIENCE", 0 if regime == "stalled" else cuts.PATIENCE)
    monkeypatch.setattr(cones, "AT_ONCE", 40 if regime == "one at a time" else cones.AT_ONCE)
    rng, is_dependent = np.random.default_rng([len(kind), len(regime)]), kind in ("sum", "difference")
    X = table("continuous" if is_dependent else kind, len(regime), 10, 3)[0]
    if is_dependent:
        X = np.abs(X)
        X[:, 2] = X[:, 0] + X[:, 1] * (1 if kind == "sum" else -1)
    scale = np.ldexp(1.0, np.frexp(np.abs(X).max(axis=0))[1])
    relation = np.r_[scale * [1, 1 if kind == "sum" else -1, -1], 0]
    signs, gain, load = rng.integers(-1, 2, 3), rng.integers(0, 4, 10), rng.integers(1, 4, 10)
    every = np.array(calls(X, signs=dict(enumerate(signs))))
    for most_load in rng.choice(load.sum(), 3):
        best = (every @ gain)[every @ load <= most_load].max()
        for least_gain in (best, best + 1):
            target = Target(gain, load, least_gain, most_load)
            found = reaches(
                Scope.of(X, signs, 3, NONE), target, (lambda _: relation) if is_dependent else None
            )
            assert found == (least_gain == best)


@pytest.mark.parametrize(("gap", "covered"), [(1e-15, False), (1e-11, True)])
def test_a_cone_or_a_relation_may_not_close_a_gap_that_a_hyperplane_clears(gap, covered):
    """Only the second column parts the middle row from the others."""
    X = np.array([[1, 1], [2, 2 + 2 * gap], [3, 3]])
    target = Target(np.array([0, 1, 0]), np.ones(3, np.int64), 1, 1)
    scope = Scope.of(X, np.zeros(2, np.int64), 2, NONE)
    assert reaches(scope, target) == covered
    rows = targets.Rows(scope, target, lambda: None)
    assert (faces.reduced(rows.z, rows.signs, np.array([1.0, -1, 0]), 1e-12)[1] < 0) == covered


@pytest.mark.parametrize("name", ["budget", "floor"])
@pytest.mark.parametrize("scope", [{}, {"max_features": 2, "include": [1]}, {"family": "stump"}], ids=str)
def test_no_mutant_passes_within_a_limit(name, scope):
    X = table("continuous", 5, 16, 2)[0]
    X, s, risk = np.c_[X, X[:, 0] - X[:, 1]], X[:, 0].argsort().argsort() % 2, OBJECTIVES[name]
    is_stump = "family" in scope
    optimum = least_risk(calls(X, **{"max_features": 1} if is_stump else scope), s, **risk)
    proof = proof_for(constant(X, name == "floor"), optimum, X, s=s, risk=risk, **scope)
    stated = STATED - is_stump
    assert fields_of(proof)[stated + 1] == 1  # the family's own steps
    assert_no_mutant_passes(
        optimum, proof, problem_of(X, s, **risk), stated, stated, most_fields=5, fuzzed=20
    )


def test_arcs_never_show_more_than_the_optimum():
    rng, met = np.random.default_rng(0), 0
    slopes = np.geomspace(1e-3, 1e3, 200)
    for seed in range(40):
        X, cost = table(["mixed", "ordinal", "sparse"][seed % 3], seed // 3 * 3, 14, 2 + seed % 2)
        signs = rng.integers(-1, 2, X.shape[1]) * (seed % 4 > 1)
        own = Table.of(X + 1e9 * (seed % 5 == 0), cost.astype(np.int64), signs, 100)
        optimum = least_cost(X, cost, None, signs) - np.minimum(cost, 0).sum()
        fine = arcs.bound_by_arcs(own, np.c_[np.ones(200), slopes], lambda: None)
        coarse = np.c_[np.ones(5), [1e-3, *rng.choice(slopes, 3), 1e3]] * rng.uniform(0.1, 10, (5, 1))
        assert max(fine, arcs.bound_by_arcs(own, coarse, lambda: None)) <= optimum
        met += fine == optimum > 0
    assert met > 10


@pytest.mark.parametrize("included", [[], [1, 5]])
def test_a_superset_closes_just_its_own_subsets(included):
    scope = Scope.of(np.zeros((1, 9)), np.zeros(9, np.int64), 4, np.array(included, np.int64))
    cover, superset = Cover(scope), np.array([0, 2, 3, 6, 8])
    cover.is_open[cover.numbers(superset)] = False
    assert list(cover.open_subsets()) == [own for own in scope.subsets() if set(own) - {*superset, *included}]


@cache
def with_supersets(kind, include):
    """Two columns tell the class, and the others are noise."""
    X, _ = table(kind, 3, 36, 7)
    if kind == "mixed":
        X[:, 4::2] = X[:, 4::2] > 0
    cost = np.where(X[:, 0] + X[:, 2] + 6 * np.random.default_rng(0).normal(size=36) > 0, -1.0, 1)
    sets = (list(own) for own in combinations(range(7), 2 + len(include)) if set(include) <= set(own))
    optimum = min(least_cost(X[:, own], cost) for own in sets) / len(X)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"LEAST_SUBSETS": 0, "SAMPLED": 1, "SEARCHED_AT_ONCE": 2, "MOST_EXTRA": 1}.items():
            patch.setattr(subsets, name, value)
        proof = proof_for(constant(X), optimum, X, cost, max_features=2 + len(include), include=include)
    return optimum, proof, problem_of(X, cost=cost)


@pytest.mark.parametrize(("kind", "include"), [("mixed", ()), ("mixed", (3,)), ("continuous", ())])
def test_no_mutant_of_supersets_or_arcs_passes(kind, include):
    optimum, proof, problem = with_supersets(kind, include)
    assert fields_of(proof)[STATED + 5] > 0  # the number of supersets
    assert_no_mutant_passes(optimum, proof, problem, STATED, STATED, most_fields=3, fuzzed=10)


CUBE = np.array([[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1, 2)], float)
COST = np.where(CUBE[:, 0] + CUBE[:, 1] == 2, -1.0, 1)  # two columns part the classes
HEAD = [3, 0, 0, 0.0, 2, [0, 0, 0], [0.0, 0, 0, -1], [], [0.0, -1.0], 1, 0, 2, [1, 1, 1]]
ENDS = [1, 1e-3, 1e-3, 1]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([2, [1, 1], SWEEP, [1, 1], SWEEP], "no subset that is still open"),
        ([1, [1], SWEEP], "no subset that is still open"),
        ([1, [1, 2], SWEEP, [SWEEP]], "wrong type or length"),
        ([0, [ARCS] * 3, [0, 0], 1, ENDS], "not on two columns"),
        ([0, [ARCS] * 3, [0, 2], 1, ENDS], "not on two columns"),
        ([0, [ARCS] * 3, [0, 1], 1, [1, 1.0, 1e-3, 1]], "leave out some directions"),
        ([0, [ARCS] * 3, [0, 1], 1, [1, 1e-3, 1, 1.0]], "leave out some directions"),
        ([0, [ARCS] * 3, [0, 1], 2, [1, 1e-3, 0, 0, 1e-3, 1]], "leaves its quadrant"),
    ],
)
def test_a_forged_superset_or_arc_is_refused_by_name(steps, message):
    with pytest.raises(ProofError, match=message):
        check(io.BytesIO(proof_of([*HEAD, *steps])), CUBE, Objective(RISK, risk_of_costs(COST, np.ones(12))))


def test_the_steps_of_those_forgeries_are_otherwise_sound():
    steps = [1, [2, 1], SWEEP, [ARCS, SWEEP], [0, 1], 1, ENDS]
    assert verdict_on(proof_of([*HEAD, *steps]), problem_of(CUBE, cost=COST)).lower_bound == pytest.approx(
        -0.25
    )


LEAF = [1, 0, 0, 1, [], 0, 0]
CHAIN = [1, 0, [-1, *[0, -1] * 700, 0, 0], 1, [], [*range(1, 1402, 2), 1402], [0] * 702]
NEEDLESS = {
    "one lemma": lambda step: [0, 0, [1], 0, *LEAF],
    "lemmas of many names": lambda step: [0, step % 9, [1 + step % 3], 0, *LEAF],
    "deep lemmas": lambda step: [0, 0, [1], 0, *CHAIN],
}


@pytest.mark.parametrize("name", NEEDLESS)
def test_a_small_file_cannot_ask_for_much_work(name, monkeypatch):
    monkeypatch.setattr("erm01_checker.fields.FREE_WORK", 0)
    start = uncompressed(
        [3, 0, 3, [0] * 3, [0.0, 0, 0, -1], [0.0, -1.0], 3, [0] * 3, SEARCH, 1, 0], FIRST_HEAD
    )
    repeated = b"".join(uncompressed(NEEDLESS[name](step), b"") for step in range(9))
    proof, steps = gzip.compress(start + repeated * (1_000_000 // len(repeated))), []
    with pytest.raises(ProofError, match="repeats itself"):
        objective = Objective(RISK, risk_of_costs(COST, np.ones(12)))
        check(io.BytesIO(proof), CUBE, objective, lambda step, _: steps.append(step))
    assert steps[-1] < len(proof) / 3


def test_subsets_of_another_size_are_needless():
    head = [30, 0, 2, [0] * 30, [*[0.0] * 30, -1], [0.0, -1.0], 15]
    with pytest.raises(ProofError, match="do not cover the claim"):
        objective = Objective(RISK, risk_of_costs(COST, np.ones(12)))
        check(io.BytesIO(proof_of(head, FIRST_HEAD)), np.tile(CUBE, 10), objective)


def test_the_cones_keep_to_a_deadline():
    (X, s), watched = overlapping(3000, 9), count()

    def stop(*_):
        if next(watched) > 30:
            raise TimeoutError

    fields = Fields(io.BytesIO(gzip.compress(uncompressed([targets.SUBSETS], b""))), 0, stop)
    target = Target(s.astype(np.int64), np.ones(3000, np.int64), 299, 300)
    with pytest.raises(TimeoutError):
        targets.rule_out_planes(fields, Scope.of(X, np.zeros(9, np.int64), 9, NONE), target)
