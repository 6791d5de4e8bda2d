"""What serves many roots at once: the sums of triples, and the first cuts of depth 2."""

import numpy as np
import pytest

from erm01_solvers.compiling.jit import load_kernels
from erm01_solvers.search.control import WORK_PER_SECOND, Control
from erm01_solvers.search.journal import Journal
from erm01_solvers.trees import first_cuts
from erm01_solvers.trees.driver import best_tree
from erm01_solvers.trees.forks import cost_of
from erm01_solvers.trees.sorted_table import prepared
from tree_oracle import best_tree as brute_force
from tree_tables import KINDS


@pytest.mark.parametrize(("rows", "columns"), [(70, 9), (700, 17), (30_000, 24)])
def test_counted_and_added_rows_give_the_sums_of_every_triple(rows, columns):
    rng = np.random.default_rng(rows)
    X = (rng.random((rows, columns)) < 0.4) * 1.0
    cost = np.where(rng.random(rows) < 0.8, rng.choice([1.0, 1, 1, -3], rows), rng.integers(-999, 999, rows))
    load_kernels(control := Control())
    every = prepared(X, cost, control).flag_rows
    counted = np.diff(every.plan()[0]).sum()
    assert rows < 100 or 0 < counted < len(every.ticks)
    for own in (every, every.inside(columns - 1)):
        flags = np.unpackbits(own.bits, axis=1, bitorder="little").astype(np.int64)
        pairs = [(i, j) for i in range(columns) for j in range(i, columns)]
        lines = [(own.ticks * flags[:, i] * flags[:, j]) @ flags[:, j // 8 * 8 :] for i, j in pairs]
        sums, flags = own.sums()[0], np.c_[flags[:, :columns], np.ones(len(flags), int)]
        assert sums.lines.tolist() == np.concatenate(lines).tolist()
        assert sums.counts.tolist() == flags.sum(axis=0).tolist()
        assert sums.gains.tolist() == (own.ticks.clip(max=0) @ flags).tolist()


def test_roots_that_close_on_their_sums_hold_no_better_tree_of_depth_4():
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X = (rng.random((300, 7)) < rng.uniform(0.2, 0.8, 7)) * 1.0
        cost = rng.choice([1.0, 1, -2], len(X))
        found = best_tree(X, cost, Control(), 4)
        assert found.bound == cost_of(found.classifier, X, cost) == brute_force(X, cost, 4)[0], seed


@pytest.fixture
def with_first_cuts(monkeypatch):
    monkeypatch.setattr(first_cuts, "LEAST_WORK", 0)
    monkeypatch.setattr(first_cuts, "LEAST_ENTRIES", 1)
    monkeypatch.setattr("erm01_solvers.search.candidates.FULL_BUDGET", 0)


@pytest.mark.usefixtures("with_first_cuts")
@pytest.mark.parametrize("kind", KINDS)
def test_first_cuts_leave_true_bounds_at_every_stop_and_resume(kind, monkeypatch):
    monkeypatch.setattr("erm01_solvers.trees.explorer.LEAST_PASSES", 0)
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X, cost = kind(rng, (30, 6)), rng.integers(-9, 10, 30) * 1.0
        bounds, state, is_stopped = [], None, True
        while is_stopped:
            control = Control(work_limit=50_000 / WORK_PER_SECOND)
            control.journal = Journal(state)
            bounds.append((found := best_tree(X, cost, control, 2)).bound)
            state, is_stopped = control.journal.state(), control.is_stopped
        assert bounds == sorted(bounds)
        assert bounds[-1] == cost_of(found.classifier, X, cost) == brute_force(X, cost, 2)[0], seed


@pytest.mark.usefixtures("with_first_cuts")
def test_a_quarter_of_the_work_of_depth_2_shows_half_the_loss():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 100))
    cost = np.where(X @ 0.8 ** np.arange(100) > rng.logistic(size=len(X)), -1.0, 1.0)
    control, works = Control(), []
    control.check_work = works.append
    least = best_tree(X, cost, control, 2).bound
    bound = best_tree(X, cost, Control(work_limit=works[-1] / 4 / WORK_PER_SECOND), 2).bound
    assert (cost.clip(max=0).sum() + least) / 2 <= bound < least
