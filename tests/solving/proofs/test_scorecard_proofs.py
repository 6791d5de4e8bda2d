"""Proofs for scorecards, against every card of a tiny family."""

import io
from itertools import combinations, product

import numpy as np
import pytest

import erm01
from card_tables import KINDS
from erm01.families.registry import family_named
from erm01.families.scorecard.classifier import Scorecard, items_of
from erm01.solving.proofs.objective import checkers_objective
from erm01_checker import ProofError
from erm01_checker.claim import check
from erm01_checker.fields import Fields
from erm01_checker.rules import Losses, Target
from erm01_checker.scorecard import boxes, sets
from erm01_checker.scorecard.rules import Cards
from erm01_solvers.search.control import Control
from proof_checks import (
    OBJECTIVES,
    altered,
    assert_no_mutant_passes,
    assert_verifies_at,
    least_risk,
    problem_of,
    proof_for,
    verdict_on,
    with_uneven_weights,
)
from proof_fields import RULES, fields_of, proof_of

pytestmark = pytest.mark.filterwarnings("ignore:Whole points cannot balance")

SIZE, MAX_POINTS, INCLUDED, COLUMN_SIGNS, BINS, COUNTS, CUTS, SIGNS, POINTS, THRESHOLD, STATED = range(
    RULES, RULES + 11
)


def every_card(W, size, max_points, signs, groups=()):
    """The rows that each calls positive. W is whole, and a card uses an item of each group."""
    calls = [np.zeros((1, len(W)), bool), np.ones((1, len(W)), bool)]
    for items in (own for count in range(size) for own in combinations(range(W.shape[1]), count + 1)):
        if all(set(items) & set(group) for group in groups):
            ranges = [
                [p for p in range(-max_points, max_points + 1) if p and p * signs[j] >= 0] for j in items
            ]
            totals = np.array(list(product(*ranges))) @ W[:, items].T
            calls.append((totals[:, None, :] > totals[:, :, None]).reshape(-1, len(W)))
    return np.vstack(calls)


def cards_of(X, size, max_points, signs, included=()):
    """The checker's family on these columns as they stand."""
    none = np.zeros(X.shape[1], int)
    groups = np.zeros(X.shape[1], int)
    for number, group in enumerate(included, 1):
        groups[group] = number
    statement = [size, max_points, groups, signs, 0, none, np.empty(0), signs, none, 0.5]
    return Cards(read(*statement), X)


def read(*fields):
    own = Fields(io.BytesIO(proof_of(fields)), 1000)
    own.start()
    return own


def passes(question, *arguments):
    try:
        question(*arguments)
    except ProofError as error:
        assert "a card does better" in str(error)
        return False
    return True


def assert_exact(X, W, rng, size, max_points, signs, included=()):
    """Both questions pass at the optimum, and fail one tick beyond it."""
    calls = every_card(W, size, max_points, signs, included)
    ranks = np.array([np.unique(column, return_inverse=True)[1] for column in X.T]).T
    calls = np.vstack([calls, every_card(ranks, 1, 1, signs, included)])  # one item is exact
    cards, most = cards_of(X, size, max_points, signs, included), rng.choice([4, 2**52])
    cost = rng.integers(1 - most, most, len(X))
    loss = int((calls @ cost).min() - cost.clip(max=0).sum())
    assert passes(cards.least_loss, read(), Losses(cost, 2**52, loss))
    assert not passes(cards.least_loss, read(), Losses(cost, 2**52, loss + 1))
    gain, load = rng.integers(1, most, (2, len(X))) * (rng.random((2, len(X))) < [[0.5], [0.8]])
    gain[0], price = gain[0] + 1, rng.choice([0, 0.5, 1.3, 1e6])
    limit = int(load @ calls[rng.integers(len(calls))])
    best = int((calls @ gain)[calls @ load <= limit].max())
    assert not passes(cards.rule_out, read(price), Target(gain, load, best, limit))
    assert best == gain.sum() or passes(cards.rule_out, read(price), Target(gain, load, best + 1, limit))


def check_the_checker(kind, seed, monkeypatch):
    rng = np.random.default_rng([seed, list(KINDS).index(kind)])
    if seed % 2:  # so that small tables take the paths of large ones
        for module, name in (sets, "MOST_PAIRS"), (sets, "BLOCK"), (boxes, "BATCH"), (boxes, "SMALL_BATCH"):
            monkeypatch.setattr(module, name, int(rng.integers(1, 60)))
    W, X = KINDS[kind](
        rng, (rng.integers(4, 25), columns := int(rng.integers(2, 7 if kind == "binary" else 5)))
    )
    size, signs = int(rng.integers(1, min(columns, 4) + 1)), rng.integers(-1, 2, columns) * (seed % 3 == 0)
    count = min(size, max(seed % 4 - 1, 0))
    included = np.array_split(rng.permutation(columns)[: count + rng.integers(2)], count) if count else ()
    assert_exact(X, W, rng, size, 2 if size > 3 else 3, signs, included)


@pytest.mark.parametrize("kind", KINDS)
def test_the_checker_passes_the_optimum_and_nothing_above_it(kind, monkeypatch):
    for seed in range({"binary": 24, "tiny": 1}.get(kind, 4)):
        check_the_checker(kind, seed, monkeypatch)
        monkeypatch.undo()


@pytest.mark.parametrize("offset", [1.7e9, 1.7e15, 2.0**53 - 1e13])
def test_whole_numbers_are_exact_however_long(offset):
    rng = np.random.default_rng(0)
    for _ in range(5):
        start = int(offset) + rng.integers(0, 10**12, 6).repeat(2)
        W = np.c_[start, start + rng.integers(0, 4, 12), rng.integers(0, 2, 12)]
        assert_exact(W.astype(float), W, rng, 3, 2, np.zeros(3, int))


def test_a_long_column_hides_no_card_that_also_uses_real_numbers():
    rng = np.random.default_rng(1)
    for _ in range(5):
        start = 10**15 + rng.integers(0, 10**13, 12)
        W = np.c_[7 * start, 7 * (start + rng.integers(0, 3, 12)), rng.integers(1, 7, 12)]
        X = np.c_[W[:, :2] // 7, W[:, 2] / 7]
        assert_exact(X, W, rng, 3, 2, np.zeros(3, int))


def test_short_decimals_beside_large_numbers_need_no_clearance(tmp_path):
    """The card `a + b` parts these rows at a clearance of 2.5e-15, so no proof may rule it out."""
    X, s = np.array([[0, 1e-6], [1e8, 0], [1e8, 1e-6], [2e8, 0]]), np.array([0, 0, 1, 1])
    result = erm01.solve(X, s, family="scorecard", propensity=1, proof=tmp_path / "p")
    assert (result.status, result.risk) == ("unproved", 0.25)
    assert result.certified_bound == pytest.approx(0, abs=1e-9)
    rng = np.random.default_rng(0)
    for _ in range(5):
        W = rng.integers(0, 3, (12, 3)) * [10**14, 1, 10**14]
        assert_exact(W / 10**6, W, rng, 3, 2, np.zeros(3, int))


def labelled_table(seed, rows=18):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.integers(0, 9, (rows, 2)), rng.integers(0, 2, (rows, 2))].astype(float)
    return X, X @ [0.3, -0.2, 1, -1] + rng.normal(size=rows) > 0.8


def calls_of(X, s, risk, **options):
    """Of every card that `solve` would search."""
    problem = problem_of(X, s, **risk)
    cards = family_named("scorecard", **options).settled(problem, Control())
    features = np.array([item.feature for item in items_of(cards.items.cuts)])
    groups = [np.flatnonzero(features == j) for j in options.get("include", ())]
    return every_card(cards.items.X.astype(int), cards.size, cards.max_points, cards.items.signs, groups)


FAMILIES = {
    "raw": {},
    "one item": {"max_features": 1},
    "bins": {"bins": 3},
    "auto": {"bins": "auto"},
    "signs": {"signs": {0: -1, 2: 1}},
    "include": {"include": [1, 3]},
    "all at once": {"bins": 3, "signs": {1: 1}, "include": [1]},
}


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("family", FAMILIES)
def test_every_kind_verifies_at_the_optimum(family, objective, tmp_path):
    options = {"max_features": 3, "max_points": 2} | FAMILIES[family]
    X, s = labelled_table(seed := list(FAMILIES).index(family) + list(OBJECTIVES).index(objective))
    risk = with_uneven_weights(OBJECTIVES[objective], s) if seed % 2 else OBJECTIVES[objective]
    optimum = least_risk(calls_of(X, s, risk, **options), s, **risk)
    assert_verifies_at(optimum, tmp_path / "p", X, s, family="scorecard", **options, **risk)


@pytest.mark.parametrize(("bins", "objective"), [(None, "risk"), (3, "f1"), (3, "budget"), (None, "floor")])
def test_no_mutant_certifies_more_than_the_optimum(bins, objective):
    (X, s), risk = labelled_table(2, 14), OBJECTIVES[objective]
    options, problem = {"max_features": 2, "max_points": 2, "bins": bins}, problem_of(X, s, **risk)
    optimum = least_risk(calls_of(X, s, risk, **options), s, **risk)
    poor = Scorecard(np.zeros(4, int), -0.5 if objective == "floor" else 0.5)
    proof = proof_for(poor, optimum, X, s=s, risk=risk, family="scorecard", **options)
    assert_no_mutant_passes(optimum, proof, problem, POINTS, STATED, fuzzed=30)


@pytest.mark.parametrize("bins", [None, "auto"])
def test_no_altered_statement_passes_for_the_family_that_was_asked(bins):
    """Fewer cards would have a higher optimum. So each mutant also states a bound that is too high."""
    (X, s), risk = labelled_table(2, 14), {"propensity": 0.7}
    options = {"max_features": 2, "max_points": 2, "bins": bins, "signs": {0: 1}}
    optimum, problem = least_risk(calls_of(X, s, risk, **options), s, **risk), problem_of(X, s, **risk)
    poor, asked = Scorecard(np.zeros(4, int), 0.5), family_named("scorecard", **options).proofs(problem)
    fields = fields_of(proof_for(poor, optimum, X, s=s, risk=risk, family="scorecard", **options))
    fields[STATED][1] += 1e-6
    verdicts = [verdict_on(own, problem) for own in altered(proof_of(fields), SIZE, np.random.default_rng(0))]
    too_high = [verdict for verdict in verdicts if verdict and verdict.lower_bound > optimum + 1e-13]
    assert too_high and not any(asked.covers(verdict.rules) for verdict in too_high)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({POINTS: [1, 1, 1, 0, 0, 0]}, "too many items"),
        ({POINTS: [3, 0, 0, 0, 0, 0]}, "out of range"),
        ({POINTS: [-1, 0, 0, 0, 0, 0]}, "breaks a sign"),
        ({SIGNS: [0] * 6}, "lacks its column's sign"),
        ({POINTS: [1, 0, 0, 0, 0, 0], INCLUDED: [0, 1, 0, 0]}, "lacks an included column"),
        ({CUTS: [2.1, 2.2, 2.0, 5.0]}, "a cut parts no further rows"),
        ({CUTS: [2.0, 99.0, 2.0, 5.0]}, "a cut parts no further rows"),
        ({COUNTS: [10**6, 0, 0, 0]}, "out of range"),
    ],
)
def test_a_card_outside_the_family_and_needless_items_are_refused(changes, message):
    (X, s), risk = labelled_table(2, 14), {"propensity": 0.7}
    options = {"max_features": 2, "max_points": 2, "bins": 3, "signs": {0: 1}}
    fields = fields_of(
        proof_for(Scorecard([0] * 4, 0.5), 1, X, s=s, risk=risk, family="scorecard", **options)
    )
    forged = proof_of([changes.get(place, own) for place, own in enumerate(fields)])
    with pytest.raises(ProofError, match=message):
        check(io.BytesIO(forged), X, checkers_objective(problem_of(X, s, **risk).terms))


def test_a_proof_of_other_cards_names_their_options(tmp_path):
    X, s = labelled_table(0)
    common = {"propensity": 1, "family": "scorecard"}
    erm01.solve(X, s, bins=3, max_features=2, max_points=3, proof=tmp_path / "p", **common)
    with pytest.raises(ProofError, match="give max_features=2 and max_points=3 and bins=3"):
        erm01.verify(tmp_path / "p", X, s, **common)
    with pytest.raises(ProofError, match="give family='scorecard'"):
        erm01.verify(tmp_path / "p", X, s, propensity=1)
    with pytest.raises(ProofError, match="other items or signs"):
        erm01.verify(tmp_path / "p", X * [1.01, 1, 1, 1], s, bins=3, max_features=2, max_points=3, **common)


def test_the_claim_says_which_cards_it_covers(tmp_path):
    X, s = labelled_table(0)
    options = {"propensity": 1, "family": "scorecard", "max_features": 2, "signs": {0: 1}}
    claims = []
    for bins in (3, None):
        erm01.solve(X, s, bins=bins, proof=tmp_path / "p", **options)
        claims.append(erm01.verify(tmp_path / "p", X, s, bins=bins, **options))
    binned, raw = claims
    for claim in binned.plain_claim, binned.exact_claim:
        assert "No scorecard on at most 2 of the 6 items listed here, with whole points from -5 to 5" in claim
        assert f"> {binned.classifier.cuts[0][0]:g} (+)" in claim
    assert "clearance" not in raw.plain_claim + binned.claim and "clearance above 1e-12" in raw.exact_claim


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_stopped_solve_certifies_what_the_checker_can_confirm(objective, tmp_path, monkeypatch):
    monkeypatch.setattr("erm01.solving.proofs.writing.LEAST_SECONDS", 0.1)
    rng = np.random.default_rng(0)
    X, s = rng.integers(0, 5, (200, 40)).astype(float).repeat(2, axis=0), rng.random(400) < 0.4
    options = {"family": "scorecard", "max_features": 8} | OBJECTIVES[objective]
    result = erm01.solve(X, s, time_limit=0.1, threads=1, proof=tmp_path / "p", **options)
    verified = erm01.verify(tmp_path / "p", X, s, time_limit=60, **options)
    assert result.status == "time_limit" and not verified.optimal
    assert verified.lower_bound == pytest.approx(result.certified_bound, abs=1e-9)
    assert verified.lower_bound <= result.risk


def test_the_check_obeys_its_time_limit(tmp_path):
    rng = np.random.default_rng(0)
    X, s, risk = rng.normal(size=(400, 40)), rng.random(400) < 0.4, {"propensity": 1}
    fields = fields_of(proof_for(Scorecard([0] * 40, 0.5), -1, X, s=s, risk=risk, family="scorecard"))
    fields[STATED][1], fields[-1] = 0.25, 1  # true, and slow to show
    (tmp_path / "p").write_bytes(proof_of(fields))
    with pytest.raises(TimeoutError):
        erm01.verify(tmp_path / "p", X, s, family="scorecard", time_limit=0.2, **risk)
