"""The tree search against brute force."""

import pickle

import numpy as np
import pytest

import erm01
from erm01_solvers.compiling.jit import load_kernels
from erm01_solvers.search.control import Control
from erm01_solvers.trees.explorer import TreeExplorer
from erm01_solvers.trees.sorted_table import prepared
from tree_oracle import best_tree
from tree_tables import KINDS, continuous


def drawn(kind, seed, depth):
    """A table and whole costs, which follow a few of its columns, with more or less noise."""
    rng = np.random.default_rng([seed, depth])
    rows = rng.integers(1, 45 if depth == 3 else 130)
    X = kind(rng, (rows, rng.integers(1, 4 if depth == 3 else 5)))
    votes = X[:, rng.integers(0, X.shape[1], 3)]
    gains = (votes > votes[rng.integers(0, rows)]).sum(axis=1) % 2 != (rng.random(rows) < rng.random() / 2)
    sizes = [1, np.where(gains, 17, 3), rng.integers(0, 30, rows)][seed % 3]
    return X, np.where(gains, -1, 1) * sizes


def solved(X, cost, depth, **options):
    return erm01.solve_costs(X, cost, family="tree", max_depth=depth, **{"threads": 1} | options)


def figures(result, X, cost):
    return cost @ result.classifier.predict(X), result.classifier.n_leaves


@pytest.fixture
def in_small_steps(monkeypatch):
    """Each search is set aside and taken up again after every pass, as on a very large table."""
    monkeypatch.setattr("erm01_solvers.search.candidates.FULL_BUDGET", 0)
    monkeypatch.setattr("erm01_solvers.trees.explorer.LEAST_PASSES", 0)
    monkeypatch.setattr("erm01_solvers.trees.driver.WORK_WORTH_A_THREAD", 0)
    monkeypatch.setattr("erm01_solvers.trees.sorted_table.BLOCK_ENTRIES", 1)


@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_it_finds_the_least_cost_with_the_fewest_leaves(kind, depth):
    for seed in range(45):
        X, cost = drawn(kind, seed, depth)
        result = solved(X, cost, depth)
        assert figures(result, X, cost) == best_tree(X, cost, depth), seed
        assert (result.status, result.gap) == ("optimal", 0)
        assert result.classifier.depth <= depth


@pytest.mark.usefixtures("in_small_steps")
@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("depth", [2, 3])
def test_threads_and_pauses_change_no_optimum(depth, threads):
    for seed in range(100 * threads, 100 * threads + 20):
        X, cost = drawn(KINDS[seed % len(KINDS)], seed, depth)
        result = solved(X, cost, depth, threads=threads)
        assert (result.status, figures(result, X, cost)) == ("optimal", best_tree(X, cost, depth)), seed
        assert solved(X, cost, depth, threads=threads).classifier == result.classifier


@pytest.mark.parametrize("unit", [1 / 3, 0.1, 1e-30 / 7, 1e30 / 7])
def test_rounding_buys_no_leaf(unit):
    for seed in range(60):
        X, cost = drawn(KINDS[seed % len(KINDS)], seed, depth := 2 + seed % 2)
        result = solved(X, cost * unit, depth)
        assert (result.status, figures(result, X, cost)) == ("optimal", best_tree(X, cost, depth)), seed


def test_trees_that_tie_in_tenths_go_by_their_leaves():
    """As floats, 0.1 + 0.7 is less than 0.8, so a larger tree of another shape could seem better."""
    for seed in range(300):
        rng = np.random.default_rng(seed)
        X, cost = rng.integers(0, 6, (14, 2)), rng.choice([-8, -7, -3, -1, 1, 2, 7, 8], 14)
        assert figures(solved(X, cost / 10, 2), X, cost) == best_tree(X, cost, 2), seed


@pytest.mark.filterwarnings("ignore::erm01.PUWarning")
@pytest.mark.parametrize(("propensity", "labelled", "unlabelled"), [(0.3, 3, 17), (0.6, 3, 7), (0.7, 7, 13)])
def test_labels_that_balance_as_written_get_no_split(propensity, labelled, unlabelled):
    s = np.repeat([1, 0], [labelled, unlabelled + 5])
    X = np.repeat([[0.0], [1.0]], [labelled + unlabelled, 5], axis=0)
    assert str(erm01.solve(X, s, propensity=propensity, family="tree").classifier) == "always negative"
    s[-5:] = 1
    assert str(erm01.solve(X, s, propensity=propensity, family="tree").classifier) == "always positive"


def test_a_tiny_gain_still_buys_a_leaf():
    X, cost = np.arange(4.0)[:, None], np.array([-1, 1, 1, -1e-11])
    assert solved(X, cost, 2).classifier.predict(X).tolist() == [1, 0, 0, 1]


def test_long_chains_agree_with_brute_force():
    for seed in range(4):
        rng = np.random.default_rng(seed)
        X, cost = rng.normal(size=(600, 2)), rng.integers(-9, 10, 600)
        assert figures(solved(X, cost, 2), X, cost) == best_tree(X, cost, 2)


@pytest.mark.usefixtures("in_small_steps")
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("depth", [2, 3])
def test_the_bound_holds_and_rises_at_every_stop(depth, threads):
    rng = np.random.default_rng(depth)
    X, cost = rng.normal(size=(40 if depth == 3 else 200, 3)), rng.integers(-9, 10, 40 if depth == 3 else 200)
    least = best_tree(X, cost, depth)[0] / len(X)
    runs = [solved(X, cost, depth, threads=threads, work_limit=limit) for limit in np.geomspace(1e-5, 1, 40)]
    stopped = [run for run in runs if run.status != "optimal"]
    assert all(run.lower_bound <= least + 1e-12 and least <= run.risk + 1e-12 for run in runs)
    assert {run.status for run in stopped} == {"work_limit"}
    bounds = [run.lower_bound for run in stopped]
    assert bounds == sorted(bounds)
    assert least - bounds[-1] < (least - bounds[0]) / 2


@pytest.mark.usefixtures("in_small_steps")
@pytest.mark.parametrize("depth", [2, 3])
def test_parts_are_plain_numbers_that_any_copy_of_the_explorer_takes_in_any_order(depth):
    load_kernels(Control())
    for seed in range(10):
        X, cost = drawn(KINDS[seed % len(KINDS)], seed, depth)
        one, other = (TreeExplorer(prepared(X, cost.astype(float), Control()), depth) for _ in range(2))
        explorers, rng = [one, pickle.loads(pickle.dumps(other))], np.random.default_rng(seed)
        (best, parts), least = one.start(), best_tree(X, cost, depth)[0]
        while parts:
            assert min(best.cost, *(part.bound for part in parts)) * one.tick <= least
            part = parts.pop(rng.integers(len(parts)))
            assert {type(number) for number in (part.bound, *part.numbers, best.cost, *best.numbers)} == {int}
            left, best, _ = explorers[rng.integers(2)].explore(part, best, 0)
            parts += left
        assert best.cost * one.tick == pytest.approx(least, abs=1e-9)


def test_no_time_gives_a_constant_and_a_bound():
    X, cost = drawn(continuous, 0, 2)
    result = solved(X, cost, 2, time_limit=0)
    assert (result.status, result.classifier.n_leaves) == ("time_limit", 1)
    assert result.lower_bound <= best_tree(X, cost, 2)[0] / len(X)
