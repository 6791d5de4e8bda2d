"""The searches with their heuristics off: a good first incumbent would hide a wrong pruning rule."""

from collections import Counter
from functools import cache

import numpy as np
import pytest

from awkward import KINDS, TABLES, draw, overlapping, table
from brute_force import linear_risk, sar_costs
from erm01_solvers.linear import blocks, methods
from erm01_solvers.linear.boxes import anytime, circuits, lemma_pool, search
from erm01_solvers.linear.boxes.explore import SETTINGS, explore, faces, new_call
from erm01_solvers.linear.boxes.layout import lay_out
from erm01_solvers.linear.boxes.records import BOUNDING
from erm01_solvers.linear.driver import best_hyperplane
from erm01_solvers.linear.geometry.incumbent import Incumbent
from erm01_solvers.linear.geometry.rows import signed_rows
from erm01_solvers.search.control import Control
from erm01_solvers.search.pipeline import Pipeline
from vertices import least_cost

SHAPES = [(150, 2), (50, 3), (26, 4), (19, 5), (17, 6)]


@cache
def solved_table(kind, seed, shape):
    """The rows, and their least loss."""
    X, cost = table(kind, seed, *shape)
    rows = signed_rows(X, cost)
    return rows.nonzero_weight(), least_cost(X, cost) - rows.perfect_cost


def counting(monkeypatch, owner, *names):
    calls = Counter()
    for name in names:
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, f=original: calls.update([f.__name__]) or f(*given))
    return calls


def assert_bare_search_is_right(X, cost, right, solver="bnb", threads=1):
    solution = best_hyperplane(X, cost, Control(60, threads), solver, None, heuristics=False)
    assert cost[X @ solution.classifier[:-1] + solution.classifier[-1] > 0].sum() == pytest.approx(
        right, abs=1e-9
    )
    assert right - 1e-9 * len(X) <= solution.bound <= right + 1e-10


@cache
def awkward_costs(kind, seed):
    case = draw(kind, seed)
    constant, costs = sar_costs(case.s, case.propensity)
    return (
        case.X,
        np.array(costs, float),
        linear_risk(case.plain, case.s, case.propensity) * len(costs) - float(constant),
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("solver", ["bnb", "milp"])
def test_awkward_rows(kind, solver):
    for seed in range(3, 9):
        assert_bare_search_is_right(*awkward_costs(kind, seed), solver)


@pytest.mark.usefixtures("regime")
def test_awkward_rows_on_every_path():
    for kind in KINDS:
        assert_bare_search_is_right(*awkward_costs(kind, 3))


@pytest.mark.usefixtures("regime")
@pytest.mark.parametrize("kind", TABLES)
def test_boxes_find_an_optimum_that_only_just_beats_the_ceiling(kind):
    """Here every bound is as tight as it gets."""
    for shape in SHAPES:
        for seed in range(3):
            rows, right = solved_table(kind, seed, shape)
            best = Incumbent(rows, right + 1e-6)
            with Pipeline(1 + seed % 2) as pipeline:
                list((prover := anytime.AnytimeSearch(rows, best, Control(60), pipeline)).steps())
            assert best.loss == pytest.approx(right, abs=1e-9)
            assert prover.bound >= best.cutoff


@pytest.mark.usefixtures("regime")
@pytest.mark.parametrize("kind", TABLES)
def test_the_kernel_alone_never_bounds_above_the_optimum(kind):
    """As for a lemma or the screen, where no recount follows."""
    for shape in SHAPES:
        for seed in range(3):
            rows, right = solved_table(kind, seed, shape)
            layout, call = lay_out(rows), new_call(1e-10)
            call["cutoff"], call["mode"], call["budget"] = right + 1e-6, BOUNDING, 20_000_000
            starts, members = faces(layout.view.frame.rank, len(rows)), np.arange(len(rows), dtype=np.int32)
            explore(layout.geometry, members, starts, lemma_pool.NO_LEMMAS, call, np.empty(0, np.float32))
            assert call["cutoff"][0] <= right + 1e-12


@pytest.mark.usefixtures("regime")
@pytest.mark.parametrize("kind", ["continuous", "sparse"])
def test_the_bound_is_valid_at_every_step(kind):
    rows, right = solved_table(kind, 2, SHAPES[1])
    best = Incumbent(rows, rows.weight.sum())
    prover = anytime.AnytimeSearch(rows, best, Control(60), Pipeline(1))
    assert all(min(prover.bound, best.cutoff) <= right for _ in prover.steps())
    assert best.loss == pytest.approx(right)


def test_rising_targets_lift_the_bound_before_the_end(monkeypatch):
    monkeypatch.setattr(anytime, "HEAD_START", 0)
    X, s = overlapping(400, 5, distance=2)
    rows = signed_rows(X, np.where(s, -1.5, 1.0))
    best = Incumbent(rows, rows.weight.sum())
    prover = anytime.AnytimeSearch(rows, best, Control(), Pipeline(1))
    bounds = [min(prover.bound, best.loss) for _ in prover.steps()]
    assert bounds == sorted(bounds)
    assert 0.3 * best.loss < bounds[-len(bounds) // 4] < best.loss


def test_flats_too_large_for_the_kernel_are_solved_on_their_own(monkeypatch):
    monkeypatch.setitem(SETTINGS, "lemma_budget", -(1 << 40))
    calls = counting(monkeypatch, search.BoxSearch, "_search_within")
    for seed in range(3):
        X, cost = table("lines", seed, 150, 2)
        assert_bare_search_is_right(X, cost, least_cost(X, cost), threads=2)
    assert calls["_search_within"]


def test_lemmas_hold_on_their_own_rows(monkeypatch):
    monkeypatch.setitem(SETTINGS, "lemma_rows", 0)
    checked = 0
    for kind in ("sparse", "mixed", "lines"):
        for seed in range(4):
            rows, right = solved_table(kind, seed, SHAPES[1])
            best = Incumbent(rows, right + 1e-6)
            list((prover := search.BoxSearch(layout := lay_out(rows), best, Control(), Pipeline(1))).steps())
            starts, members, values, _ = prover.lemmas.listed
            for own, value in zip(np.split(members, starts[1:]), values, strict=False):
                part = layout.rows.take(own)
                X, cost = part.z[:, :-1] * part.z[:, -1:], -part.z[:, -1] * part.weight
                assert value <= least_cost(X, cost) - part.perfect_cost + 1e-12
                checked += 1
    assert checked > 10


def test_lemmas_spare_most_of_the_work_on_sparse_rows(monkeypatch):
    rows = signed_rows(*table("sparse", 2, 400, 3)).nonzero_weight()
    calls = counting(monkeypatch, search.BoxSearch, "_solve_hard_part")
    list((prover := search.BoxSearch(lay_out(rows), Incumbent(rows, 1e9), Control(), Pipeline(1))).steps())
    assert len(prover.lemmas.listed[2]) and calls["_solve_hard_part"] < 10 and prover.work < 100_000_000


@pytest.mark.parametrize("words", [1, 1024])
@pytest.mark.parametrize("kind", TABLES)
def test_branching_on_circuits(kind, words, monkeypatch):
    """With one word, circuits are forgotten as new ones come."""
    monkeypatch.setattr(circuits, "MOST_WORDS", words)
    for shape in SHAPES[2:]:
        for seed in range(3):
            rows, right = solved_table(kind, seed, shape)
            best = Incumbent(rows, right + 1e-6)
            prover = methods._circuits(rows, best, Control())
            assert all(prover.bound <= right + 1e-12 for _ in prover.steps())
            assert (best.loss, prover.bound) == pytest.approx((right, right), abs=1e-8)


@pytest.mark.parametrize("seed", range(6))
def test_groups_are_solved_one_by_one_also_after_a_scaler(seed):
    X, cost = table("groups", seed, 120, 5)
    right = sum(least_cost(X[X[:, 0] == group, 1:3], cost[X[:, 0] == group]) for group in (0, 1))
    scaled = (X - X.mean(axis=0)) / X.std(axis=0)
    assert len(blocks.find_blocks(signed_rows(scaled, cost).nonzero_weight())) == 2
    assert_bare_search_is_right(scaled, cost, right)


@pytest.mark.parametrize("seed", range(6))
def test_blocks_that_are_not_independent_do_no_harm(seed, monkeypatch):
    monkeypatch.setattr(methods, "find_blocks", lambda rows: np.array_split(np.arange(len(rows)), 2))
    X, cost = table("continuous", seed, 26, 4)
    assert_bare_search_is_right(X, cost, least_cost(X, cost))
