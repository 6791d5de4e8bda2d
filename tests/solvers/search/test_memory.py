"""Memory stays in proportion to the table, and a search that runs out of it keeps what it has found."""

import threading
from functools import partial
from itertools import count

import numpy as np
import pytest

import erm01
from awkward import overlapping
from erm01.solving import checkpoint
from erm01_solvers import sweep
from erm01_solvers.linear import driver
from erm01_solvers.linear.boxes import pool, search
from erm01_solvers.linear.heuristics import background
from erm01_solvers.linear.milp import backend
from erm01_solvers.linear.subsets import screener
from erm01_solvers.scorecards import explorer as cards
from erm01_solvers.search import candidates, control, queues
from erm01_solvers.trees import explorer as trees
from erm01_solvers.trees import sorted_table
from long_searches import SEARCHES, solve, unbroken


def fail_once(monkeypatch, owner, name, after=0, error=MemoryError):
    original, calls = getattr(owner, name), count()

    def failing(*given, **options):
        if next(calls) == after:
            raise error
        return original(*given, **options)

    monkeypatch.setattr(owner, name, failing)


def watch(monkeypatch, owner, name, measure):
    original, seen = getattr(owner, name), []

    def watched(self, *given):
        outcome = original(self, *given)
        seen.append(measure(self))
        return outcome

    monkeypatch.setattr(owner, name, watched)
    return seen


def assert_cut_short(result, least):
    assert result.status == "out_of_memory" and "Memory ran out" in result.note
    assert result.lower_bound <= least + 1e-12 <= result.risk + 2e-12


def test_waiting_boxes_list_a_few_copies_of_the_rows(monkeypatch):
    monkeypatch.setattr(pool, "LISTED_ROWS", 0)
    held = watch(
        monkeypatch,
        pool.BoxPool,
        "add",
        lambda own: sum({id(n.members): len(n.members) for n in own}.values()),
    )
    solve(*overlapping(5000, 8), threads=1, work_limit=0.5)
    assert 10 * 5000 < max(held) <= (pool.LISTED_COPIES + 1) * 5000


def test_more_threads_do_not_run_more_long_calls(monkeypatch):
    monkeypatch.setattr(pool, "RUNNING_ROWS", 0)
    borrowers = watch(monkeypatch, search.BoxSearch, "_task", lambda own: len(own._running) + 1)
    solve(*overlapping(5000, 8), threads=16, work_limit=0.2)
    assert pool.RUNNING_COPIES <= max(borrowers) < 16


def test_a_crowded_search_takes_the_newest_parts_and_finds_the_same_card(monkeypatch):
    shape, options = SEARCHES["scorecard"]
    waiting = watch(monkeypatch, queues.BestFirst, "add", lambda own: own.pieces)
    usual = solve(*overlapping(*shape), threads=1, **options)
    most = max(waiting)
    waiting.clear()
    no_room = partial(candidates.best_candidate, allowances=candidates.Allowances(new_parts=0))
    monkeypatch.setattr("erm01_solvers.scorecards.driver.best_candidate", no_room)
    crowded = solve(*overlapping(*shape), threads=1, **options)
    assert max(waiting) < most and str(crowded.classifier) == str(usual.classifier)


@pytest.mark.parametrize(
    ("name", "owner", "function", "after"),
    [
        ("boxes", driver, "signed_rows", 0),
        ("boxes", search, "explore", 5),
        ("boxes", queues.BestFirst, "add", 1),
        ("boxes", queues.BestFirst, "add", 30),
        ("subsets", screener, "screen", 5),
        ("tree", sorted_table, "sorted_columns", 0),
        ("tree", trees, "narrow", 5),
        ("tree", queues.BestFirst, "add", 30),
        ("scorecard", cards, "walk", 5),
        ("scorecard", queues.BestFirst, "add", 10),
    ],
)
def test_a_failed_allocation_leaves_a_valid_result(name, owner, function, after, monkeypatch):
    (shape, options), least = SEARCHES[name], unbroken(name)[0].risk
    monkeypatch.setattr(control, "SECONDS_BETWEEN_REPORTS", 0)
    fail_once(monkeypatch, owner, function, after)
    result = solve(*overlapping(*shape), threads=2, **options)
    assert_cut_short(result, least)
    assert not after or result.risk < least + 0.1


@pytest.mark.parametrize("name", ["boxes", "tree"])
def test_a_step_that_broke_off_is_kept_out_of_the_checkpoint(name, tmp_path, monkeypatch):
    """The part that was taken from the queue is the only one, and is lost as it starts."""
    (shape, options), least = SEARCHES[name], unbroken(name)[0].risk
    monkeypatch.setattr(checkpoint, "SHORTEST_PAUSE", 0)
    with pytest.MonkeyPatch.context() as patch:

        def lose_all(queue):
            queue.clear()
            raise MemoryError

        patch.setattr(queues.BestFirst, "pop", lose_all)
        assert_cut_short(solve(*overlapping(*shape), checkpoint=tmp_path / "run", **options), least)
    result = solve(*overlapping(*shape), checkpoint=tmp_path / "run", **options)
    assert (result.status, result.risk) == ("optimal", pytest.approx(least))


@pytest.mark.parametrize("name", SEARCHES)
def test_a_thread_that_cannot_start(name, monkeypatch):
    (shape, options), least = SEARCHES[name], unbroken(name)[0].risk
    monkeypatch.setattr("erm01_solvers.trees.driver.WORK_WORTH_A_THREAD", 0)
    fail_once(monkeypatch, threading.Thread, "start", error=RuntimeError("can't start new thread"))
    assert_cut_short(solve(*overlapping(*shape), threads=2, **options), least)


def test_the_heuristics_own_thread_stops_the_search_too(monkeypatch):
    (shape, options), least = SEARCHES["boxes"], unbroken("boxes")[0].risk
    start = background.BackgroundSearch.__init__

    def without_memory(self, incumbent, _):
        start(self, incumbent, lambda *_: np.empty(1 << 50))
        self._thread.join()

    monkeypatch.setattr(background, "STALL_SECONDS", 0)
    monkeypatch.setattr(background.BackgroundSearch, "__init__", without_memory)
    assert_cut_short(solve(*overlapping(*shape), **options), least)


def test_a_stump_keeps_the_columns_that_were_swept(monkeypatch):
    X, s = overlapping(200, 4)
    least, first = (erm01.solve(X[:, :width], s, propensity=1, family="stump").risk for width in (4, 2))
    fail_once(monkeypatch, sweep, "_scan", 2)
    assert_cut_short(result := erm01.solve(X, s, propensity=1, family="stump"), least)
    assert result.risk == first


@pytest.mark.parametrize("family", ["linear", "stump"])
def test_a_back_end_that_the_system_kills(family, monkeypatch):
    X, s = overlapping(60, 3)
    least = erm01.solve(X, s, propensity=1, family=family).risk

    class Killed(backend.Request):
        def __reduce__(self):
            return exec, ("import os; os.kill(os.getpid(), 9)",)

    monkeypatch.setattr(backend, "Request", Killed)
    assert_cut_short(erm01.solve(X, s, propensity=1, family=family, solver="milp"), least)
