"""A claim must be true as it reads. Each table here has a better rule just outside what was checked."""

import numpy as np
import pandas as pd
import pytest

import erm01
from proof_fields import proof_of

TREE, CARD, RISK, BUDGET = 2, 3, 0, 2
NEGATIVE_LEAF, STEPS = -1, 1


@pytest.fixture
def verified(tmp_path):
    def verify(fields, X, s, **options):
        (tmp_path / "p").write_bytes(proof_of(fields))
        return erm01.verify(tmp_path / "p", X, s, **options)

    return verify


@pytest.fixture
def solved(tmp_path):
    def solve(X, s, **options):
        erm01.solve(X, s, proof=tmp_path / "p", threads=1, **options)
        return erm01.verify(tmp_path / "p", X, s, **options)

    return solve


def says(verification, words):
    return words in verification.plain_claim and words in verification.exact_claim


def no_card_beats_a_constant(bins):
    none = [0, 0]
    return [
        2,
        CARD,
        RISK,
        0.0,
        2,
        5,
        [1, 0],
        none,
        bins,
        none,
        np.empty(0),
        none,
        none,
        0.5,
        [0.5, 0.5],
        STEPS,
    ]


def test_bins_keep_the_clearance_where_a_constant_column_is_included(verified):
    """`x0 + x1 > 4e20 + 0.5` makes no error, at a clearance that counts only on exact columns."""
    s = np.array([0, 0, 1, 1])
    options = {"family": "scorecard", "propensity": 1, "include": [0], "bins": 3}
    with pytest.raises(erm01.ProofError, match="a card does better"):
        verified(no_card_beats_a_constant(3), np.c_[np.full(4, 4e15), s], s, **options)
    found = verified(no_card_beats_a_constant(3), np.c_[np.full(4, 4e20), s], s, **options)
    assert "about 12 digits" in found.plain_claim and "of clearance above 1e-12" in found.exact_claim


def test_bins_that_no_option_gives_are_the_proofs_fault(verified):
    with pytest.raises(erm01.ProofError, match="out of range"):
        options = {"family": "scorecard", "propensity": 1, "include": [0]}
        verified(no_card_beats_a_constant(1001), np.ones((2, 2)), [0, 1], **options)


def test_the_exact_claim_lists_every_cut(solved):
    X, s = np.arange(4.0)[:, None] + np.zeros(25), [0, 0, 1, 1]
    found = solved(X, s, family="scorecard", propensity=1, bins=2, max_features=1)
    assert found.exact_claim.count(" > 1") == 25 and "that the exact statement lists" in found.plain_claim


def test_the_claim_says_what_became_of_categories_and_gaps(solved):
    """`job is a or b` makes no error, and nor does `age > 45, or missing`."""
    table = pd.DataFrame({"job": list("abcd") * 3, "age": [None, 50, 20, 30, 60, 50, 40, 40, 60, 50, 40, 40]})
    s, options = [1, 1, 0, 0] * 3, {"propensity": 1, "encode": True}
    tree = {"family": "tree", "max_depth": 1}
    jobs, ages = (solved(table[[name]], s, **tree, **options) for name in table)
    assert jobs.risk > 0 and says(jobs, "yes/no column of its own") and "missing" not in jobs.claim
    assert says(ages, "A missing number counts as its column's median") and "category" not in ages.claim
    for name in table:
        card = solved(table, s, family="scorecard", max_features=1, include=[name], **options)
        assert says(card, "missing or rare do not count as using it") == (name == "age")


@pytest.mark.parametrize(
    ("weights", "words"),
    [
        ({"propensity": [0.4, 1, 1, 1, 1, 1]}, "1 / propensity"),
        ({"sample_weight": [3, 1, 1, 1, 1, 1]}, "sample weights"),
    ],
)
def test_the_plain_claim_says_where_rows_are_weighted(weights, words, solved):
    X, s = np.arange(6.0)[:, None], [1, 0, 0, 0, 1, 1]
    options = {"family": "tree", "max_depth": 1, "budget": 0.4}
    assert says(solved(X, s, **options, **weights), words)
    assert words not in solved(X, s, **options, propensity=0.5).claim


def test_the_exact_claim_owns_to_the_leeway_in_the_limit(verified):
    """Its tree calls a third of the rows positive."""
    budget, tree = 0.3333333333, [1, 0, 0.5, NEGATIVE_LEAF, -2]
    fields = [1, TREE, BUDGET, budget, *tree, [0.0, 0.0], 0]
    found = verified(fields, [[0], [0], [1]], [0, 0, 1], family="tree", max_depth=1, budget=budget)
    assert "keeps to the limit within 1e-10" in found.exact_claim


def test_the_signs_hold_the_stumps_too(solved):
    found = solved([[0.0], [1.0]], [1, 0], propensity=1, signs={0: 1})
    assert found.risk == 0.5 and "No stump within the signs, and" in found.exact_claim
