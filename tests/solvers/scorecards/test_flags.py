"""The search on yes/no columns, and the passes that bound a stopped search, against trying every card."""

from dataclasses import replace
from functools import partial
from itertools import combinations, product
from types import SimpleNamespace

import numpy as np
import pytest

from erm01_solvers.compiling.jit import load_kernels
from erm01_solvers.goals.goal import Goal
from erm01_solvers.scorecards import driver, escort, explorer, passes
from erm01_solvers.scorecards.blocks import blocks_of
from erm01_solvers.scorecards.driver import best_card, card_explorer
from erm01_solvers.scorecards.goal_driver import best_card_for
from erm01_solvers.search import candidates
from erm01_solvers.search.control import WORK_PER_SECOND, Control
from erm01_solvers.search.journal import Journal
from erm01_solvers.search.pipeline import Pipeline
from rehearsal import Rehearsal


def items(seed, rows, columns):
    """Each column gives a chain of up to five cuts. Some are nearly always 1, and some are equal."""
    rng = np.random.default_rng(seed)
    raw = rng.random((rows, columns))
    cuts = [np.sort(rng.random(rng.integers(1, 6)).round(1)) for _ in range(columns)]
    X = np.hstack([raw[:, [j]] > own for j, own in enumerate(cuts)]) * 1.0
    score = (raw - 0.5) @ rng.normal(size=columns) + rng.normal(size=rows) * rng.choice([0.1, 0.5])
    cost = np.where(score > 0, -1.0, 1.0) * rng.integers(1, 4, rows)
    return X, cost, rng.choice([-1, 0, 0, 0, 1], X.shape[1])


def simplest_best(X, cost, signs, size, most):
    """Its cost, its number of items, and its summed points."""
    best = min(cost.sum(), 0), 0, 0
    for count in range(1, size + 1):
        every = np.array([*product([p for p in range(-most, most + 1) if p], repeat=count)])
        for columns in map(list, combinations(range(X.shape[1]), count)):
            points = every[(every * signs[columns] >= 0).all(axis=1)]
            called = (points @ X[:, columns].T)[:, None] > np.arange(-size * most, size * most)[:, None]
            least, sizes = (called @ cost).min(axis=1), np.abs(points).sum(axis=1)
            best = min(best, (least.min(), count, sizes[least == least.min()].min()))
    return best


def rank(card, X, cost):
    return cost @ (X @ card.points > card.threshold), np.count_nonzero(card.points), np.abs(card.points).sum()


@pytest.fixture(autouse=True)
def unaided(monkeypatch):
    monkeypatch.setattr(driver, "rounded_fits", lambda *_: ())
    monkeypatch.setattr(explorer.CardExplorer, "_anneal", lambda *_: 0)


@pytest.fixture
def in_crumbs(monkeypatch):
    monkeypatch.setattr(candidates, "FULL_BUDGET", 3000)
    monkeypatch.setattr(explorer, "PASSES_PER_CALL", 0)


@pytest.fixture
def passes_at_once(monkeypatch):
    monkeypatch.setattr(escort, "FIRST_WORK", 1e5)
    monkeypatch.setattr(escort, "LONG_SEARCH", 0)
    monkeypatch.setattr(passes, "TASK_WORK", 100_000)
    monkeypatch.setattr(passes, "TRIAL_WORK", 200_000)
    monkeypatch.setattr(candidates, "FULL_BUDGET", 100_000)
    monkeypatch.setattr(explorer, "PASSES_PER_CALL", 0)


def test_chains_give_the_best_and_simplest_card():
    for seed in range(16):
        X, cost, signs = items(seed, 60, 4)
        found = best_card(X, cost, Control(), signs, 3, 2, 1e-9)
        assert rank(found.classifier, X, cost) == simplest_best(X, cost, signs, 3, 2), seed


@pytest.mark.parametrize("crumbs", [False, True])
def test_larger_cards_are_those_of_the_walk_for_any_columns(crumbs, monkeypatch, request):
    def cards(seed):
        X, cost, signs = items(seed, 150, 4 if crumbs else 7)
        size, required = 4 + seed % 3, [np.arange(3, 5)] if seed % 4 == 0 else []
        goal = Goal.of((cost < 0) * 1.0, np.abs(cost), seed % 2 == 0, 0.3)
        found = best_card(X, cost, Control(), signs, size, 3, 1e-9, (), required).classifier
        reached = best_card_for(X, goal, Control(), signs, 4, 2, (), None, required).classifier
        sums = goal.sums(X @ reached.points > reached.threshold)
        return found.points.tolist(), found.threshold, sums, rank(reached, X, cost)[1:]

    with monkeypatch.context() as patch:
        patch.setattr(explorer, "LARGEST_SUBSET", 0)
        seeds = range(3 if crumbs else 8)
        expected = [*map(cards, seeds)]
    if crumbs:
        request.getfixturevalue("in_crumbs")
    assert [*map(cards, seeds)] == expected


@pytest.mark.parametrize(("size", "levels"), [(2, 3), (2, 16), (3, 3), (3, 6), (4, 4)])
def test_a_block_pass_bounds_the_cells_of_every_subset(size, levels):
    load_kernels(Control())
    for seed in range(3):
        X, cost, signs = items(seed, 200, 5)
        built = card_explorer(X, cost, signs, size, 2, 1e-9)
        blocks = blocks_of(built.flags.of_place, levels)
        own = passes.BlockPass(built, built.flags, blocks, Pipeline(1))
        while own.is_open:
            own.step()

        def cell_bound(columns, X=X, cost=cost):
            cell = np.unique(X[:, columns] @ 2 ** np.arange(len(columns)), return_inverse=True)[1]
            return np.bincount(cell, cost).clip(max=0).sum()

        floor, subsets = own.floor * built.tick, combinations(range(X.shape[1]), size)
        assert cost.clip(max=0).sum() < floor <= min(cell_bound([*columns]) for columns in subsets)


@pytest.mark.parametrize(("kind", "threads"), [("flags", 1), ("flags", 2), ("real", 1)])
def test_a_stopped_bound_is_true_never_falls_and_is_halfway_after_a_quarter(kind, threads, passes_at_once):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 9) if kind == "flags" else (300, 8))
    cost = np.where(X @ 0.8 ** np.arange(X.shape[1]) + 2 * rng.normal(size=len(X)) > 0, -1.0, 1.0)
    X = (X[:, :, None] > np.linspace(-1.3, 1.3, 7)).reshape(len(X), -1) * 1.0 if kind == "flags" else X

    def solved(work):
        control, done = Control(threads=threads, work_limit=work / WORK_PER_SECOND), [0]
        control.check_work = lambda work: (done.append(work), Control.check_work(control, work))
        return best_card(X, cost, control, np.zeros(X.shape[1], int), 4, 5, 1e-9), done[-1]

    (best, work), trivial = solved(np.inf), cost.clip(max=0).sum()
    bounds = [solved(work * share)[0].bound for share in (0.02, 0.1, 0.25, 0.5)]
    assert bounds == sorted(bounds) and bounds[-1] <= best.bound == rank(best.classifier, X, cost)[0]
    assert bounds[2] >= (trivial + best.bound) / 2


@pytest.mark.parametrize(
    ("works", "chosen"), [((2, 15, 30), 0), ((10, 15, 30), 1), ((10, 40, 80), 0), ((40, 60, 90), None)]
)
def test_a_costly_pass_that_cannot_get_halfway_gives_way_to_one_that_can(works, chosen, monkeypatch):
    """The works are in hundredths of the search's, and the floors of the way from the trivial bound."""
    offered = [
        SimpleNamespace(is_open=True, floor=floor, work_left=lambda work=work: work)
        for work, floor in zip(works, (40, 65, 80), strict=True)
    ]
    monkeypatch.setattr(escort, "passes", lambda *_: iter(offered))
    cards = SimpleNamespace(all_parts=lambda: [candidates.Part(0, 0, ())])
    search = SimpleNamespace(is_open=True, best=candidates.Candidate(100, (), ()))
    worthiest = escort.CardEscort(len, cards)._worthiest(cards, search, 100)
    assert worthiest is (None if chosen is None else offered[chosen])


def test_a_pass_that_aims_too_high_proves_no_more_than_the_best_card(passes_at_once, in_crumbs, monkeypatch):
    for name, value in {"FIRST_WORK": 0, "AIM": 0.99, "WORTH_BEFORE": np.inf, "HASTE": 1e9}.items():
        monkeypatch.setattr(escort, name, value)
    monkeypatch.setattr("erm01_solvers.search.cluster.SHORTEST_BATCH", 1000)
    monkeypatch.setattr("erm01_solvers.search.distributed.is_worth_a_cluster", lambda work: True)
    for seed in range(20, 26):
        X, cost, signs = items(seed, 60, 4)
        control = Control()
        control.cluster = Rehearsal() if seed % 3 == 0 else None
        found = best_card(X, cost, control, signs, 3, 2, 1e-9)
        best = simplest_best(X, cost, signs, 3, 2)
        assert (rank(found.classifier, X, cost), found.bound) == (best, best[0]), seed


def test_the_forecast_is_near_the_work_that_is_left(passes_at_once):
    X, cost, signs = items(3, 1000, 14)
    control, seen = Control(), []
    control.forecast.note_work = lambda search, done, left: seen.append((done, left))
    best_card(X, cost, control, 0 * signs, 4, 5, 1e-9)
    work = seen[-1][0]
    early = [(done + left) / work for done, left in seen if work / 10 < done < work / 2]
    assert early and min(early) > 1 / 3 and max(early) < 3


def test_a_checkpoint_without_chains_goes_on_where_it_stopped(in_crumbs, monkeypatch):
    X, cost, signs = items(1, 150, 5)

    def run(state, work):
        control = Control(work_limit=work / WORK_PER_SECOND)
        control.journal = Journal(state)
        return best_card(X, cost, control, signs, 4, 3, 1e-9), control.journal.state()

    built = card_explorer(X, cost, signs, 4, 3, 1e-9)
    assert (built.table.order != card_explorer(X, cost, signs, 4, 3, 1e-9, in_chains=False).table.order).any()
    with monkeypatch.context() as patch:
        former = partial(card_explorer, in_chains=False)
        patch.setattr(driver, "card_explorer", lambda *given: replace(former(*given), flags=None))
        _, state = run(None, 3e4)
    (resumed, after), (fresh, _) = run(state, np.inf), run(None, np.inf)
    assert after.keys() == state.keys() and [own["parts"] for own in state.values()] != [[]]
    assert (resumed.classifier.points.tolist(), resumed.bound) == (
        fresh.classifier.points.tolist(),
        fresh.bound,
    )
