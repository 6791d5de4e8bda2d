"""The lookahead and the lemmas without outliers: what they prove, and the work that they save."""

import numpy as np
import pytest

from awkward import overlapping, table
from erm01_solvers.linear.boxes import explore as kernel
from erm01_solvers.linear.boxes.layout import lay_out
from erm01_solvers.linear.boxes.lemma_pool import NO_LEMMAS
from erm01_solvers.linear.boxes.records import BOUNDING
from erm01_solvers.linear.geometry.rows import signed_rows
from vertices import least_cost


def bounded(rows, target, **settings):
    """The bound, the work, and the lemmas' slots."""
    geometry, call = lay_out(rows).geometry, kernel.new_call(1e-10)
    for name, value in {"cutoff": target, "mode": BOUNDING, "budget": 10**9, **settings}.items():
        call[name] = value
    count, rank = geometry[0].shape
    members, spare = np.arange(count, dtype=np.int32), np.empty(0, np.float32)
    slots = kernel.explore(geometry, members, kernel.faces(rank, count), NO_LEMMAS, call, spare)[2]
    return call["cutoff"][0], call["work"][0], slots


WEIGHTS = {
    "whole": lambda rng, count: rng.integers(1, 4, count),
    "just below whole": lambda rng, count: rng.integers(1, 4, count) * (1 - 1e-6),
    "far apart": lambda rng, count: 10 ** rng.uniform(-4, 4, count),
    "tiny": lambda rng, count: 1e-200 * rng.uniform(1, 2, count),
    "huge": lambda rng, count: 1e200 * rng.uniform(1, 2, count),
}


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("seed", range(4))
def test_a_target_just_above_the_optimum_is_not_proved(weights, seed):
    X, s = overlapping(45, 3, seed)
    cost = (1.0 - 2 * s) * WEIGHTS[weights](np.random.default_rng(seed), len(s))
    X, unit = np.round(100 * X), np.abs(cost).mean()
    rows = signed_rows(X, cost)
    right = unit * least_cost(X, cost / unit) - rows.perfect_cost
    assert bounded(rows, right * (1 + 5e-7))[0] == pytest.approx(right, rel=1e-7, abs=0)


def test_the_lookahead_saves_most_of_the_work():
    X, s = overlapping(2000, 4)
    rows = signed_rows(X, 1.0 - 2 * s)
    bound, work, _ = bounded(rows, len(s))
    plain_bound, plain_work, _ = bounded(rows, len(s), lookahead_levels=0)
    assert bound == pytest.approx(plain_bound) and work < plain_work / 2


def test_a_lemma_leaves_out_the_few_rows_that_are_off_its_flat():
    X, s = overlapping(150, 3)
    rare = np.zeros((150, 2))
    rare[:2, 0] = rare[2:4, 1] = 1
    rows = signed_rows(np.c_[X, rare], 1.0 - 2 * s)
    sizes = [slot["rows"] for slot in bounded(rows, len(s))[2]]
    assert max(sizes) == 146


@pytest.mark.parametrize("kind", ["sparse", "groups", "lines"])
@pytest.mark.parametrize("seed", range(6))
def test_no_row_counts_both_in_a_lemma_and_in_the_lookahead(kind, seed):
    X, cost = table(kind, seed, 60, 3)
    rows = signed_rows(X, cost).nonzero_weight()
    right = least_cost(X, cost) - rows.perfect_cost
    assert bounded(rows, right + 0.01, lemma_rows=0, leaf_rows=6)[0] <= right + 1e-9
