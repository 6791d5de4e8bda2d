"""Searches that are cut into runs or dealt out in parts, with no heuristics to hide a lost piece."""

from collections import Counter
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from awkward import TABLES, table
from erm01.solving.checkpoint_file import packed, unpacked
from erm01_solvers.linear import methods
from erm01_solvers.linear.boxes import layout, search
from erm01_solvers.linear.boxes.explore import SETTINGS
from erm01_solvers.linear.driver import best_hyperplane
from erm01_solvers.linear.milp.circuit_pool import CircuitPool
from erm01_solvers.linear.subsets import queues, rising_bound, runs, screener, settling
from erm01_solvers.linear.subsets import search as subsets
from erm01_solvers.search import cluster, distributed
from erm01_solvers.search.control import Control
from erm01_solvers.search.journal import Journal
from rehearsal import Rehearsal
from vertices import least_cost


class ShortRun(Control):
    """Stops at a counted look at the clock after its first step, wherever in the search that is."""

    def __init__(self, earlier, looks, threads):
        super().__init__(threads=threads)
        self.journal, self._looks, self._has_begun = Journal(earlier), looks, False
        self.journal.offer = lambda: setattr(self, "_has_begun", True)

    def check(self):
        self._looks -= self._has_begun
        self.interrupted = self._looks < 0
        super().check()


@pytest.fixture(autouse=True)
def short_steps(monkeypatch):
    for module, values in {
        search: {"FIRST_BUDGET": 0, "FULL_BUDGET": 20_000, "STALLED_WORK": 0},
        cluster: {"SHORTEST_BATCH": 300_000, "LONGEST_BATCH": 600_000},
        distributed: {"is_worth_a_cluster": lambda _: True},
        settling: {"SHORT_WORK": 0, "THREAD_WORK": 400_000, "SUBSET_WORK": 2000, "WORK_BEFORE_HASTE": 9e5},
        queues: {"LEADING_RATIO": 3},
        subsets: {"HEAD_START": 0},
        rising_bound: {"SHARE": 0.3},
        runs: {"WORK_BEFORE_BUNDLES": 0, "TRIAL_SHARE": 0.3},
        screener: {"RUN_WORK": 100_000},
    }.items():
        for name, value in values.items():
            monkeypatch.setattr(module, name, value)


@cache
def solved(kind, seed, rows, columns, size=None):
    X, cost = table(kind, seed, rows, columns)
    return X, cost, min(least_cost(X[:, own], cost) for own in combinations(range(columns), size or columns))


def in_runs(X, cost, least, looks, solver="bnb", size=None, dealt=False):
    """How many runs it took to find the least cost and prove it."""
    state, bounds, found = None, [-np.inf], np.inf
    while bounds[-1] < found - 1e-8 * len(X):
        assert len(bounds) < 400
        # Some runs are longer, since it takes a few looks to pass the searches that have ended.
        control = ShortRun(
            state, looks * (1 + 3 * (len(bounds) % 5 == 0)), threads=1 + (len(bounds) % 3 == 0)
        )
        control.cluster = Rehearsal() if dealt else None
        solution = best_hyperplane(X, cost, control, solver, size, heuristics=False)
        state = unpacked(packed(control.journal.state()))
        found = cost[X @ solution.classifier[:-1] + solution.classifier[-1] > 0].sum()
        bounds.append(solution.bound)
    assert (np.diff(bounds) > -1e-8).all()  # a better incumbent takes its tie off the bound
    assert max(bounds) <= least + 1e-10 and found == pytest.approx(least)
    return len(bounds) - 1


@pytest.mark.usefixtures("regime")
@pytest.mark.parametrize("dealt", [False, True])
def test_boxes_and_blocks(dealt):
    cases = [solved(kind, 1, *[(50, 3), (26, 4)][k % 2]) for k, kind in enumerate(TABLES)]
    assert sum(in_runs(*case, looks=9, dealt=dealt) for case in cases) > 1.5 * len(cases)


@pytest.mark.parametrize("kind", TABLES)
def test_dependent_columns_after_a_scaler(kind):
    X, cost, least = solved(kind, 1, 50, 3)
    wide = np.c_[X / 10, X.sum(axis=1) / 10, X[:, 0] / 10 - X[:, 1] / 10]
    in_runs((wide - wide.mean(axis=0)) / wide.std(axis=0), cost, least, looks=9)


def test_boxes_keep_their_frame_where_a_later_run_would_choose_another(monkeypatch):
    rng, chosen = np.random.default_rng(0), layout.choose_mixing
    monkeypatch.setattr(layout, "choose_mixing", lambda *given: rng.permutation(chosen(*given).T).T.copy())
    monkeypatch.setitem(SETTINGS, "conflict_rows", [1 << 30] * 17)
    monkeypatch.setattr(layout, "BLOCK", 0)
    assert all(in_runs(*solved("continuous", seed, 50, 3), looks=3) > 2 for seed in range(4))


def test_a_stalled_box_that_outlasts_a_run(monkeypatch):
    monkeypatch.setitem(SETTINGS, "lemma_budget", -(1 << 40))
    resumed, resume = Counter(), search.BoxSearch.resume
    monkeypatch.setattr(
        search.BoxSearch,
        "resume",
        lambda self, state: resumed.update(state.within.keys()) or resume(self, state),
    )
    for seed in range(3):
        in_runs(*solved("lines", seed, 150, 2), looks=3)
    assert max(resumed.values()) > 1


@pytest.mark.parametrize("kind", ["continuous", "sparse"])
def test_circuits_after_a_trial_of_boxes(kind, monkeypatch):
    monkeypatch.setattr(methods, "LOST_ROWS_FOR_MILP", {0: 0})
    monkeypatch.setattr(methods, "TRIAL_WORK", 300_000)
    assert sum(in_runs(*solved(kind, seed, 26, 4), looks=7) for seed in range(3)) > 9


def test_a_milp_keeps_its_circuits(monkeypatch):
    kept, resume = [], CircuitPool.resume
    monkeypatch.setattr(
        CircuitPool, "resume", lambda pool, state: resume(pool, state) or kept.append(len(pool))
    )
    in_runs(*solved("continuous", 1, 50, 3), looks=3, solver="milp")
    assert kept == sorted(kept) and kept[-1] > 10


@pytest.mark.parametrize("dealt", [False, True])
@pytest.mark.parametrize("kind", ["continuous", "mixed"])
def test_subsets(kind, dealt):
    counts = [in_runs(*solved(kind, seed, 30, 6, 3), looks=14, size=3, dealt=dealt) for seed in range(2)]
    assert sum(counts) > 4


def test_subsets_that_no_screen_takes(monkeypatch):
    monkeypatch.setattr(settling, "MOST_AXES", 2)
    for dealt in (False, True):
        assert in_runs(*solved("continuous", 1, 30, 6, 3), looks=30, size=3, dealt=dealt) > 2
