"""Hyperplanes under a budget or above a recall floor, with no heuristics or hints to hide a wrong rule."""

import shutil
from functools import partial
from itertools import product
from math import gcd

import numpy as np
import pytest

import erm01
from awkward import KINDS, TABLES, draw, overlapping, table
from erm01.solving.checkpoint_file import packed, unpacked
from erm01_solvers.exact_data import TOO_FINE
from erm01_solvers.goals.goal import Goal
from erm01_solvers.linear.cones import run, search
from erm01_solvers.linear.cones.driver import best_hyperplane_for
from erm01_solvers.linear.cones.hints import Hints
from erm01_solvers.search import cluster, distributed
from erm01_solvers.search.control import Control
from erm01_solvers.search.journal import Journal
from goal_oracle import AMOUNTS, amounts, hyperplane_predictions
from long_searches import STORED
from rehearsal import Rehearsal

LIMITS = [(True, 0.2), (True, 0.45), (False, 0.6), (False, 1.0)]


def reach(X, goal, size=None, signs=None, control=None, heuristics=False):
    signs = np.zeros(X.shape[1], int) if signs is None else signs
    reached = best_hyperplane_for(X, goal, control or Control(), size, signs, Hints(), heuristics)
    coef, intercept = reached.classifier[:-1], reached.classifier[-1]
    sums = goal.sums(X @ coef + intercept > 0)
    assert goal.allows(sums) and (coef * signs >= 0).all() and np.count_nonzero(coef) <= (size or len(coef))
    return reached, sums


def assert_best(X, predictions, seed, size=None, signs=None):
    predictions = np.array(list(predictions))
    for turn, (caps_load, share) in enumerate(LIMITS):
        goal = Goal.of(*amounts(AMOUNTS[(seed + turn) % 4], seed, len(X)), caps_load, share)
        gains, loads = predictions @ goal.gain.values, predictions @ goal.load.values
        allowed = loads <= goal.limit if caps_load else gains >= goal.limit
        main, second = (-gains, loads) if caps_load else (loads, -gains)
        tie, other_tie = 3 * np.array([goal.gain.tie, goal.load.tie])[:: 1 if caps_load else -1]
        least = main[allowed].min()
        expected = abs(least), abs(second[allowed & (main <= least + tie)].min())
        reached, sums = reach(X, goal, size, signs)
        assert (np.abs(np.subtract(sums if caps_load else sums[::-1], expected)) <= (tie, other_tie)).all()
        assert 0 <= (reached.bound - expected[0]) * (1 if caps_load else -1) <= tie


@pytest.mark.parametrize("kind", KINDS)
def test_awkward_tables(kind):
    for seed in range(3):
        case = draw(kind, seed, rows=9)
        assert_best(case.X, hyperplane_predictions(case.plain), seed)


@pytest.mark.parametrize("kind", TABLES)
def test_signs_and_subsets(kind):
    for seed, (rows, columns, size) in enumerate([(24, 2, None), (10, 3, None), (14, 4, 2), (7, 4, 3)]):
        X, signs = table(kind, seed, rows, columns)[0], np.random.default_rng(seed).integers(-1, 2, columns)
        assert_best(X, hyperplane_predictions(X, size, signs), seed, size, signs)


def test_enough_points_for_tiles_within_tiles():
    """Between two normals of lines through these points lies their sum, so whole slopes make every split."""
    X = np.random.default_rng(0).integers(0, 17, (400, 2))
    scores = [X @ slope for slope in product(range(-32, 33), repeat=2) if gcd(*slope) == 1]
    packs = np.vstack([np.packbits(own >= np.unique(own)[:, None], axis=1) for own in scores])
    splits = np.unpackbits(np.unique(packs.view("V50")).view(np.uint8).reshape(-1, 50), axis=1)
    assert_best(X / 10, [*splits, 0 * splits[0]], 0)


@pytest.mark.parametrize("seed", range(6))
def test_dependent_columns_with_signs(seed):
    X, rng = table(["ordinal", "sparse"][seed % 2], seed, 9, 2)[0], np.random.default_rng(seed)
    X = np.c_[X, [X.sum(axis=1), X[:, 0] - X[:, 1], 9 - X[:, 0]][seed % 3]]
    assert_best(X, hyperplane_predictions(X, None, signs := rng.integers(-1, 2, 3)), seed, signs=signs)


def test_a_multiple_of_a_column_may_lift_its_sign():
    X = table("continuous", 0, 16, 2)[0]
    X, signs = np.c_[X, -3 * X[:, 0], 2 * X[:, 1]], np.array([1, -1, 1, 0])
    assert_best(X, hyperplane_predictions(X[:, :2]), 0, signs=signs)


@pytest.mark.parametrize("dealt", [False, True])
@pytest.mark.parametrize(("columns", "size"), [(3, None), (6, 2)])
def test_short_runs_and_clusters_lose_no_cone(monkeypatch, dealt, columns, size):
    X, s = overlapping(150, columns)
    goal = Goal.of(s * 1.0, np.ones(len(s)), True, 0.3)
    whole = reach(X, goal, size)[1]
    for name in ("FIRST_BUDGET", "BUDGET_PER_ROW"):
        monkeypatch.setattr(search, name, 0)
    monkeypatch.setattr(cluster, "SHORTEST_BATCH", 300_000)
    monkeypatch.setattr(distributed, "is_worth_a_cluster", lambda _: True)
    state, bounds = None, []
    while whole.gain not in bounds:
        assert len(bounds) < 300
        control = Control(threads=1 + len(bounds) % 2, work_limit=0.002)
        control.journal, control.cluster = Journal(state), Rehearsal() if dealt else None
        reached, sums = reach(X, goal, size, control=control)
        state = unpacked(packed(control.journal.state()))
        bounds.append(reached.bound)
    assert sums == whole and len(bounds) > 1 and min(bounds) == whole.gain


def test_a_stored_checkpoint_goes_on_from_its_cones(tmp_path, monkeypatch):
    """The sample is from this solve, with a `work_limit` of 0.02."""
    solve, resumed = partial(erm01.solve, *overlapping(300, 4), budget=0.2, threads=1), []
    path, resume = (
        shutil.copy(STORED.with_name("checkpoints-1") / "cones.checkpoint", tmp_path),
        search.ConeSearch.resume,
    )
    monkeypatch.setattr(
        search.ConeSearch, "resume", lambda self, state: resumed.extend(state.parts) or resume(self, state)
    )
    result = solve(checkpoint=path)
    assert (result.status, result.risk) == ("optimal", solve().risk)
    assert any(len(part.cones) for part in resumed)


def test_runs_on_threads_repeat():
    X, s = overlapping(300, 3)
    goal = Goal.of(s * 1.0, np.ones(len(s)), True, 0.2)
    first, second = (reach(X, goal, control=Control(threads=2), heuristics=True)[0] for _ in range(2))
    assert np.array_equal(first.classifier, second.classifier) and first.bound == second.bound


def test_needless_columns_are_dropped():
    X = np.random.default_rng(0).normal(size=(60, 5))
    s = X[:, 1] + X[:, 3] > 0.5
    reached, sums = reach(X, Goal.of(s * 1.0, np.ones(60), False, 1), size=4)
    assert sums == (s.sum(), s.sum()) and np.flatnonzero(reached.classifier[:-1]).tolist() == [1, 3]


@pytest.mark.parametrize("size", [None, 8])
def test_a_wide_table_gets_a_good_rule(size):
    X, s = overlapping(600, 20, distance=2)
    goal, signs = Goal.of(s * 1.0, np.ones(len(s)), True, 0.4), np.arange(20) % 2
    reached, sums = reach(X, goal, size, signs, Control(work_limit=0.2), heuristics=True)
    assert sums.gain > s[np.argsort(-X[:, :size].sum(axis=1))[:240]].sum()
    assert (reached.bound, reached.obstacle) == (goal.trivial_bound, None if size else run.TOO_WIDE)


def test_a_hint_is_held_to_the_limit_even_after_a_stop():
    X, s = overlapping(200, 3)
    goal, hints = Goal.of(s * 1.0, np.ones(len(s)), True, 0.1), Hints([np.ones(4)])
    reached = best_hyperplane_for(X, goal, Control(time_limit=0), None, np.zeros(3, int), hints)
    sums = goal.sums(X @ reached.classifier[:-1] + reached.classifier[-1] > 0)
    assert (sums.gain, reached.bound) == (s[np.argsort(-X.sum(axis=1))[:20]].sum(), goal.trivial_bound)


def test_exact_data_is_solved_to_its_last_digit_or_not_proved():
    rng = np.random.default_rng(0)
    start, took = 1_760_000_000 * 10**6 + rng.integers(0, 10**14, 40), rng.integers(1, 6, 40)
    gain, load = amounts("plain", 0, 40)
    goal = Goal.of(1.0 * (took > 3), load, True, 0.5)
    reached, sums = reach(np.c_[start, start + took] * 1.0, goal)
    assert sums == (reached.bound, reached.bound) == (goal.gain.total, goal.gain.total)
    goal = Goal.of(gain, load, True, 0.2)
    reached = reach(np.c_[np.repeat(start[:20], 2) + took, rng.normal(size=40)], goal)[0]
    assert (reached.bound, reached.obstacle) == (goal.trivial_bound, TOO_FINE)
