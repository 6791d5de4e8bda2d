"""A longer run does all that a shorter one did, so its bound is never lower."""

import numpy as np
import pytest

import erm01
from awkward import overlapping
from erm01.solving.objectives import turns
from erm01_solvers.linear.heuristics.restarts import Restarts
from erm01_solvers.search.control import Control

FAMILIES = {
    "linear": ((400, 6), {}),
    "columns": ((300, 12), {"max_features": 3}),
    "tree": ((400, 8), {"family": "tree", "max_depth": 4}),
    "card": ((200, 12), {"family": "scorecard"}),
}
OBJECTIVES = [{"propensity": 1}, {"budget": 0.2}, {"min_recall": 0.8}, {"objective": "f1", "propensity": 1}]


@pytest.fixture
def short_turns(monkeypatch):
    monkeypatch.setattr(turns, "FIRST_WORK", 0.001)
    monkeypatch.setattr(turns, "HEAD_START", 1)
    monkeypatch.setattr(turns, "LEAD_WORK", 0.02)
    monkeypatch.setattr("erm01_solvers.search.candidates.FIRST_BUDGET", 100_000)


@pytest.mark.parametrize("objective", OBJECTIVES, ids=lambda objective: next(iter(objective)))
@pytest.mark.parametrize("family", FAMILIES)
def test_a_longer_run_begins_with_the_steps_of_a_shorter_one(family, objective, short_turns, monkeypatch):
    (shape, options), check_work, full_fit = FAMILIES[family], Control.check_work, Restarts.full_fit
    X, s = overlapping(*shape)

    def run(limit):
        steps = []
        monkeypatch.setattr(
            Control, "check_work", lambda own, work: (check_work(own, work), steps.append(work))
        )
        monkeypatch.setattr(Restarts, "full_fit", lambda own: (steps.append("fit"), full_fit(own)))
        return erm01.solve(X, s, threads=1, work_limit=limit, **options, **objective), steps

    (short, first), (longer, second) = run(0.03), run(0.1)
    assert short.status == "work_limit" and 0 < len(first) < len(second)
    assert second[: len(first)] == first
    assert short.lower_bound <= longer.lower_bound


@pytest.mark.parametrize("limit", [{"budget": 0.2}, {"min_recall": 0.8}])
@pytest.mark.parametrize("options", [{}, {"family": "tree", "max_depth": 3}, {"family": "scorecard"}])
def test_turns_fresh_starts_and_checkpoints_change_no_optimum(options, limit, monkeypatch, request, tmp_path):
    X, s = overlapping(150, 3)
    options = {**options, **limit, "threads": 1}
    best = erm01.solve(X, s, **options)
    request.getfixturevalue("short_turns")
    monkeypatch.setattr(turns, "PRICE_MOVE", 1.0)
    runs = [erm01.solve(X, s, **options)]
    for _ in range(200):
        runs.append(erm01.solve(X, s, work_limit=0.01, checkpoint=tmp_path / "run", **options))
        if runs[-1].status == "optimal":
            break
    assert [(run.status, run.risk) for run in (runs[0], runs[-1])] == [("optimal", best.risk)] * 2
    assert np.all(np.diff([run.lower_bound for run in runs[1:]]) >= 0)


def test_the_cones_end_once_a_later_corner_of_the_hull_meets_its_bound(short_turns, monkeypatch):
    """The budget is that of a corner, which the cones alone would take far longer to find and prove."""
    monkeypatch.setattr(turns, "WORK_TO_KEEP", 0)
    monkeypatch.setattr("erm01_solvers.linear.cones.run.Run._climb", lambda *_: None)
    X, s = overlapping(120, 7)
    corner = erm01.solve(X, s, propensity=1, threads=1).classifier.predict(X)
    ends, end = [], turns.FamilyStage.end
    monkeypatch.setattr(turns.FamilyStage, "end", lambda stage: ends.append(stage.is_stopped) or end(stage))
    result = erm01.solve(X, s, budget=corner.mean() + 1e-9, work_limit=2, threads=1)
    assert (result.status, ends) == ("optimal", [False])
