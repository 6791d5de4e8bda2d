"""At most k columns: the screen's bounds, the queues, and the result."""

import tracemalloc
from functools import cache, partial
from itertools import combinations

import numpy as np
import pytest

import erm01
from awkward import TABLES, overlapping, table
from erm01_solvers.linear import driver
from erm01_solvers.linear.geometry.rows import signed_rows
from erm01_solvers.linear.subsets import queues, rising_bound, runs, screener, search, settling
from erm01_solvers.linear.subsets.bundles import FIRST, JOINED, Bundles
from erm01_solvers.linear.subsets.cells import MOST_CELLS
from erm01_solvers.linear.subsets.columns import by_columns
from erm01_solvers.linear.subsets.packing import CircuitPacking
from erm01_solvers.linear.subsets.screener import Screener, subset_numbered
from erm01_solvers.search.control import Control
from vertices import least_cost

REGIMES = {
    "usual": {},
    "deferred": {"QUICK_SCREEN_WORK": -(1 << 40), "MOST_DEFERRED": 1, "SHORT_WORK": 0},
    "postponed": {"SUBSET_WORK": -(1 << 40), "SHORT_WORK": 0, "THREAD_WORK": 1, "MOST_POSTPONED": 1},
    "late": {"QUICK_SCREEN_WORK": -(1 << 40), "SHORT_WORK": 0, "LEADING_RATIO": 2, "WORK_BEFORE_HASTE": 0},
    "rising bound": {"HEAD_START": 0, "SHARE": 0.9},
    "bundles": {"WORK_BEFORE_BUNDLES": 0, "TRIAL_SHARE": 1, "HEAD_START": 0, "SHARE": 0.3},
    "few bundled": {"WORK_BEFORE_BUNDLES": 0, "TRIAL_SHARE": 1, "MOST_BUNDLED": 11},
}


@cache
def solved(kind, seed):
    """X, the costs, and the least cost on each three of the columns."""
    X, cost = table(kind, seed, 30, 6)
    return X, cost, {three: least_cost(X[:, three], cost) for three in combinations(range(6), 3)}


def test_subsets_are_numbered_with_the_first_columns_first():
    in_order = sorted(combinations(range(7), 3), key=lambda subset: subset[::-1])
    assert [tuple(subset_numbered(number, 3, 7)) for number in range(35)] == in_order


@pytest.mark.parametrize("kind", TABLES)
def test_the_screen_passes_no_subset_that_beats_the_cutoff(kind):
    tight = []
    for seed in range(3):
        X, cost, optima = solved(kind, seed)
        rows = signed_rows(X * 0.37 - 1.1 * (kind == "binary"), cost).nonzero_weight()
        columns, positions = by_columns(rows, np.arange(0))
        subsets = Screener(columns, 3, 1e-10)
        for number in range(subsets.count):
            right = (
                optima[tuple(sorted(positions[subset_numbered(number, 3, len(positions))]))]
                - rows.perfect_cost
            )
            assert not subsets.screen(subsets.alone(number), right + 1e-6, right + 1e-6, 10**7).passed
            assert subsets.screen(subsets.alone(number), right + 3, -np.inf, 10**7).bound <= right + 1e-12
            tight.append(subsets.screen(subsets.alone(number), right - 1e-6, right - 1e-6, 10**7).passed)
    assert np.mean(tight) > 0.8


@pytest.mark.parametrize("kind", ["binary", "lines", "mixed"])
def test_cells_alone_rule_out_subsets(kind):
    """Where the cells hold a quarter more than is asked, each subset costs far less than a search of it."""
    X, cost = table(kind, 1, 3000, 4)
    rows = signed_rows(X, cost).nonzero_weight()
    cells = np.unique(
        X[:, [1, 3] if kind == "mixed" else slice(kind == "lines", 4)], axis=0, return_inverse=True
    )[1]
    best = driver.best_hyperplane(X, cost, Control(), "bnb", None).bound - rows.perfect_cost
    subsets = Screener(by_columns(rows, np.arange(0))[0], 4, 1e-10)
    run = subsets.screen(subsets.alone(0), 0.7 * best, 0.7 * best, 10**7)
    assert (
        run.passed
        and cells.max() < MOST_CELLS
        and run.work < 60_000 + (300 if kind == "mixed" else 5) * len(rows)
    )


@pytest.mark.parametrize("seed", range(6))
def test_wider_cells_give_a_valid_bound(seed):
    X, cost = table("lines", seed, 26, 4)
    rows = signed_rows(X, cost).nonzero_weight()
    subsets = Screener(by_columns(rows, np.arange(0))[0], 4, 1e-10)
    right = least_cost(X, cost) - rows.perfect_cost
    assert subsets.screen(subsets.alone(0), right + 0.01, -np.inf, 10**7).bound <= right + 1e-9


def test_wider_cells_rule_out_a_subset_whose_smallest_cells_fit_too_well():
    X, s = overlapping(300, 1)
    rows = signed_rows(np.c_[X, np.random.default_rng(1).random((300, 6)) < 0.25], 1.0 - 2 * s)
    subsets = Screener(by_columns(rows, np.arange(0))[0], 7, 1e-10)
    by_smallest_cells = subsets.screen(subsets.alone(0), 300, -np.inf, -1).bound
    run = subsets.screen(subsets.alone(0), by_smallest_cells + 0.9, by_smallest_cells + 0.9, 10**9)
    assert run.passed and run.work < 12_000_000  # a search of all the rows takes nearly three times that


def test_a_late_subset_takes_its_turn_before_the_runs_end():
    rows = signed_rows(*table("binary", 0, 60, 12))
    queue = queues.SubsetQueue(Screener(by_columns(rows, np.arange(0))[0], 3, 1e-10), True)
    queue.add(runs.Run(1, 200))
    queue.add(late := queues.Single(0, queues.Stage.LATE))
    assert isinstance(queue.pop(), Bundles)
    queue.late_allowance = 1
    assert queue.pop() == late and queue.runs


def queue_of(columns, size, included, costs):
    rows = signed_rows(*table("binary", 0, 60, columns))
    queue = runs.RunQueue(Screener(by_columns(rows, np.arange(0))[0], size, 1e-10, included))
    queue.costs.note(np.array([costs, [1, 1, 1]], float))
    return queue, queue._screener


@pytest.mark.parametrize("costs, most_bundles", [([1, 9, 99], 1), ([1, 1, 99], 0.45), ([1, 1, 1], 0.25)])
@pytest.mark.parametrize("size, included", [(4, 0), (5, 2)])
def test_bundles_hold_each_open_subset_once(size, included, costs, most_bundles):
    queue, subsets = queue_of(16, size, included, costs)
    opened = [runs.Run(5, 9), runs.Run(30, subsets.count - 7)]
    for run in opened:
        queue.add(run)
    numbers, bundles = [], 0
    while queue:
        waiting, part = queue.pieces, queue.pop(25)
        assert queue.pieces == waiting - part.size
        assert all((subsets.subset(subsets.number(own)) == own).all() for own in part.subsets)
        numbers += map(subsets.number, part.subsets)
        bundles += np.count_nonzero(part.marks == FIRST)
    assert sorted(numbers) == [number for run in opened for number in range(*run)]
    assert queue.pieces == 0 and bundles <= most_bundles * len(numbers)


@pytest.mark.parametrize("kind", TABLES)
def test_a_superset_rules_out_its_subsets_only_where_none_beats_the_cutoff(kind):
    X, cost, optima = solved(kind, 0)
    rows = signed_rows(X, cost).nonzero_weight()
    columns, positions = by_columns(rows, np.arange(0))
    subsets, at_once = Screener(columns, 3, 1e-10), 0
    for superset in [*combinations(range(len(positions)), 4), *combinations(range(len(positions)), 5)]:
        listed = np.array(list(combinations(superset, 3)), np.int32)
        losses = [optima[tuple(sorted(positions[own]))] - rows.perfect_cost for own in listed]
        for cutoff in (min(losses) + 1e-6, min(losses) / 4):
            marks = np.array([FIRST] + [JOINED] * (len(listed) - 1), np.uint8)
            screened = subsets.screen(Bundles(0, listed, marks), cutoff, cutoff, 10**7)
            assert min(losses[: screened.passed], default=np.inf) >= cutoff
            at_once += JOINED in marks
    assert at_once


@pytest.mark.parametrize("seed", range(4))
def test_cells_of_mostly_zero_columns_give_a_valid_bound_without_their_constant_columns(seed):
    rng = np.random.default_rng(seed)
    X, cost = rng.integers(1, 99, (60, 3)) * (rng.random((60, 3)) < 0.3), rng.choice([-2.0, 1, 1], 60)
    rows = signed_rows(X.astype(float), cost).nonzero_weight()
    subsets, right = (
        Screener(by_columns(rows, np.arange(0))[0], 3, 1e-10),
        least_cost(X, cost) - rows.perfect_cost,
    )
    assert not subsets.screen(subsets.alone(0), right + 1e-6, right + 1e-6, 10**7).passed
    assert subsets.screen(subsets.alone(0), right - 1e-6, right - 1e-6, 10**7).passed


@pytest.mark.parametrize("regime", REGIMES)
@pytest.mark.parametrize("kind", TABLES)
def test_the_best_three_columns_on_every_path(kind, regime, monkeypatch):
    for name, value in REGIMES[regime].items():
        modules = queues, runs, search, settling, rising_bound
        owner = next(module for module in modules if hasattr(module, name))
        monkeypatch.setattr(owner, name, value)
    monkeypatch.setattr(screener, "RUN_WORK", 100_000)
    monkeypatch.setattr(rising_bound, "STEP", 0.6)
    monkeypatch.setattr("erm01_solvers.search.control.SECONDS_BETWEEN_REPORTS", -1)
    for seed in range(3):
        (X, cost, optima), bounds = solved(kind, seed), []
        control = Control(60, 1 + seed % 2, lambda _, bound, __, bounds=bounds: bounds.append(bound))
        solution = driver.best_hyperplane(X, cost, control, "bnb", 3, heuristics=False)
        right, used = min(optima.values()), np.flatnonzero(solution.classifier[:-1])
        assert cost[X @ solution.classifier[:-1] + solution.classifier[-1] > 0].sum() == pytest.approx(right)
        assert right - 1e-8 <= solution.bound and max([*bounds, solution.bound]) <= right + 1e-12
        assert all(least_cost(X[:, used[used != j]], cost) > right + 1e-9 for j in used if len(used) > 1)
        assert len(used) <= 3


@pytest.mark.parametrize("kind", TABLES)
def test_circuits_on_all_columns_bound_every_subset(kind):
    X, cost = table(kind, 2, 60, 3)
    rows = signed_rows(X, cost).nonzero_weight()
    packing = CircuitPacking(rows, Control())
    list(packing.steps())
    right = least_cost(X, cost) - rows.perfect_cost
    assert 0.2 * right <= packing.bound <= right + 1e-12


def test_progress_shows_the_share_of_subsets_and_a_rising_bound(monkeypatch):
    monkeypatch.setattr("erm01_solvers.search.control.SECONDS_BETWEEN_REPORTS", -1)
    monkeypatch.setattr(search, "HEAD_START", 0)
    monkeypatch.setattr(rising_bound, "SHARE", 0.3)
    reports = []
    result = erm01.solve(*overlapping(300, 24), propensity=1, max_features=3, on_progress=reports.append)
    shares = [report.subsets_done for report in reports if report.subsets_done is not None]
    early = {report.lower_bound for report in reports if (report.subsets_done or 0) < 0.9}
    assert shares == sorted(shares) and shares[0] < 0.1 < 0.9 < shares[-1]
    assert len(early) > 3 and 0 < max(early) <= result.risk


def test_a_longer_limit_never_lowers_the_bound(monkeypatch):
    monkeypatch.setattr(search, "HEAD_START", 0)
    monkeypatch.setattr(rising_bound, "LEAST_PACE", 1)
    solve = partial(
        erm01.solve, *overlapping(400, 16), propensity=1, max_features=5, threads=1, time_limit=None
    )
    bounds = [solve(work_limit=limit).lower_bound for limit in (0.05, 0.1, 0.2, 0.4)]
    assert bounds == sorted(bounds) and bounds[0] < bounds[-1]


@pytest.mark.parametrize("solver", ["bnb", "milp"])
@pytest.mark.parametrize("allowed", [4, 5, 6])
def test_a_rule_uses_no_column_that_it_can_do_without(allowed, solver):
    X = np.random.default_rng(0).normal(size=(200, 6))
    X = X[np.abs(X[:, 1] + X[:, 4]) > 0.3]
    result = erm01.solve(X, X[:, 1] + X[:, 4] > 0, propensity=1, max_features=allowed, solver=solver)
    assert (result.risk, np.flatnonzero(result.classifier.coef).tolist()) == (0, [1, 4])


def test_memory_stays_in_proportion_to_a_very_wide_table():
    X, s = overlapping(60, 10_000)
    tracemalloc.start()
    result = erm01.solve(X, s, propensity=1, max_features=2, time_limit=1, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.status == "time_limit"
    assert peak < 25 * X.nbytes
