"""The checker's own search of the trees, against a list of them all."""

import io

import numpy as np
import pytest

import erm01
from awkward import overlapping
from erm01.families.tree.classifier import Tree
from erm01.families.tree.nodes import Leaf, Split
from erm01_checker import ProofError
from erm01_checker.fields import Fields
from erm01_checker.rules import Losses, Target
from erm01_checker.trees.rules import Trees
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
from proof_fields import RULES, fields_of, proof_of

pytestmark = pytest.mark.filterwarnings("ignore::erm01.PUWarning")


def all_trees(X, depth):
    """What each calls positive, on at most 16 rows."""
    bits, everybody = 1 << np.arange(len(X)), 2 ** len(X) - 1
    cuts, calls = (
        {int(bits @ (column > value)) for column in X.T for value in column},
        np.array([0, everybody]),
    )
    for _ in range(depth):
        joined = [np.unique(calls & cut)[:, None] | np.unique(calls & (everybody - cut)) for cut in cuts]
        calls = np.unique(np.concatenate(joined, axis=None))
    return calls[:, None] & bits > 0


def rows(seed, count=14):
    """With ties, equal rows, a sparse column or a constant one, in turn."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, 2))
    X = [X, X.round(), np.c_[X[:, 0], X[:, 1].clip(min=0.3)], np.c_[X[:, 0], X[:, 0] * 0], X * 1e300][
        seed % 5
    ]
    return X, rng.permutation(count) < rng.integers(count // 3, count // 2 + 1)


@pytest.mark.parametrize("name", OBJECTIVES)
@pytest.mark.parametrize("depth", [1, 2, 3])
def test_tiny_tables_verify_at_the_optimum(depth, name, tmp_path):
    for seed in range(5):
        X, s = rows(seed)
        options = with_uneven_weights(OBJECTIVES[name], s) if (seed + depth) % 2 else OBJECTIVES[name]
        optimum = least_risk(all_trees(X, depth), s, **options)
        assert_verifies_at(optimum, tmp_path / "p", X, s, family="tree", max_depth=depth, **options)


def checker_of(X, depth):
    fields = Fields(io.BytesIO(proof_of([depth, -1])), 0)
    fields.start()
    return Trees(fields, X), fields


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_the_search_accepts_the_optimum_and_not_one_tick_more(depth, monkeypatch):
    monkeypatch.setattr("erm01_checker.trees.table.SPARSE", 0.5)
    for seed in range({3: 2, 4: 1}.get(depth, 10)):
        monkeypatch.setattr("erm01_checker.trees.table.SPARSE_FROM", 1000 if depth > 2 or seed < 5 else 0)
        rng, (X, s) = np.random.default_rng(seed), rows(seed, count := 16 if depth < 4 else 11)
        calls, (trees, fields), unit = all_trees(X, depth), checker_of(X, depth), 2 ** (46 * (seed % 2))
        cost = rng.integers(0, 9, count) * (1 - 2 * s) * unit
        least = int((calls @ cost).min() - cost.clip(max=0).sum())
        assert trees.least_loss(fields, Losses(cost, 2**52 - 1, least)) == least
        with pytest.raises(ProofError, match="another tree"):
            trees.least_loss(fields, Losses(cost, 2**52 - 1, least + 1))
        gain, load = rng.integers(1, 9, count) * s * unit * 128, rng.integers(0, 5, count) * unit * 128
        for most_load in rng.integers(0, load.sum() // 2, 3).tolist():
            most_gain = int((calls @ gain)[calls @ load <= most_load].max())
            if most_gain < gain.sum():
                trees.rule_out(fields, Target(gain, load, most_gain + 1, most_load))
            with pytest.raises(ProofError, match="another tree"):
                trees.rule_out(fields, Target(gain, load, most_gain, most_load))


@pytest.mark.parametrize("name", OBJECTIVES)
def test_on_more_rows_it_finds_the_solvers_tree_and_none_better(name):
    X, s = overlapping(36, 2, distance=0.7)
    options, family = with_uneven_weights(OBJECTIVES[name], s), {"family": "tree", "max_depth": 3}
    best, poor = erm01.solve(X, s, **options, **family), Tree(Leaf(1 if name == "floor" else -1), 2)
    for bound, holds in ((best.risk, True), (best.risk + 1e-7, False)):
        proof = proof_for(poor, bound, X, s=s, risk=options, **family)
        assert (verdict_on(proof, problem_of(X, s, **options)) is not None) == holds


@pytest.mark.parametrize("name", OBJECTIVES)
def test_no_mutant_shows_more_than_the_optimum(name):
    (X, s), options = rows(0), OBJECTIVES[name]
    optimum, leaf = least_risk(all_trees(X, 2), s, **options), Leaf(1 if name == "floor" else -1)
    proof = proof_for(Tree(Split(0, 9.0, leaf, Leaf(1)), 2), optimum, X, s=s, risk=options, family="tree")
    assert_no_mutant_passes(optimum, proof, problem_of(X, s, **options), RULES + 1, RULES + 5, fuzzed=40)


def test_a_tree_deeper_than_its_family_is_refused(tmp_path):
    X, s = overlapping(60, 2)
    erm01.solve(X, s, propensity=1, family="tree", proof=(path := tmp_path / "p"))
    with pytest.raises(erm01.ProofError, match="leave out max_depth"):
        erm01.verify(path, X, s, propensity=1, family="tree", max_depth=3)
    fields = fields_of(path.read_bytes())
    path.write_bytes(proof_of([*fields[:RULES], 1, *fields[RULES + 1 :]]))
    with pytest.raises(erm01.ProofError, match="too deep"):
        erm01.verify(path, X, s, propensity=1, family="tree", max_depth=1)


def test_rows_that_cancel_leave_nothing_to_search():
    trees, fields = checker_of(np.zeros((2, 1)), 3)
    assert trees.least_loss(fields, Losses(np.array([5, -5]), 5, 5)) == 5
