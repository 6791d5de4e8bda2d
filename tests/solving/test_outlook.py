"""The forecast of a proof's time, on a clock that the tests move."""

from itertools import count
from math import inf
from types import SimpleNamespace

import numpy as np
import pytest

import erm01
from erm01.cli.live_line import LiveLine, _in_words
from erm01.families.registry import family_named
from erm01.problem.checked import Problem
from erm01.problem.options import RiskOptions
from erm01.solving.outlook import Outlook
from erm01.wording import duration
from erm01_solvers.compiling import clock
from erm01_solvers.search import forecast, probes
from erm01_solvers.search.control import Control


def table(rows, columns):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    return X, X[:, :3].sum(axis=1) + rng.normal(size=rows) > 0


@pytest.fixture
def ticking(monkeypatch):
    """Each look at the clock takes 10 ms, and a report is always due."""
    ticks = count()
    for module in (forecast, probes):
        monkeypatch.setattr(module, "clock", SimpleNamespace(now=lambda: next(ticks) / 100))
    monkeypatch.setattr(Control, "report_is_due", lambda _: True)
    monkeypatch.setattr(probes, "SHARE", 0.75)


class Lopsided:
    """A part of n has parts of n - 1 and n - 2, so the work is a Fibonacci number."""

    work = 0

    def open_parts(self):
        return [20]

    def likely_size(self, part):
        return 1.5**part

    def probe(self, part, budget):
        return ([part - 1, part - 2] if part > 1 else []), 1


def test_dives_find_the_size_of_a_tree(ticking):
    own = probes.Probes(Lopsided())
    assert [own.work_left() for _ in range(600)][-1] == pytest.approx(2 * 10946 - 1, rel=0.15)


def test_a_pace_gives_the_time_left_and_a_stall_no_end(monkeypatch):
    own, search = forecast.Forecast(), object()
    for second in range(20):
        monkeypatch.setattr(clock, "now", lambda second=second: second)
        own.note_gap(search, max(100 - 10 * second, 60))
        if second == 4:
            assert own.seconds_left == 6
    assert own.seconds_left == inf


@pytest.mark.parametrize(
    ("rows", "columns", "options"),
    [
        (2000, 6, {"propensity": 1}),
        (3000, 4, {"budget": 0.4, "work_limit": 0.6}),
        (200, 20, {"propensity": 1, "max_features": 4}),
    ],
)
def test_watching_gives_a_forecast_and_changes_no_result(ticking, rows, columns, options):
    reports, options = [], {"work_limit": 0.3, "threads": 1} | options
    watched = erm01.solve(*table(rows, columns), on_progress=reports.append, **options)
    alone = erm01.solve(*table(rows, columns), **options)
    assert any(report.seconds_left for report in reports)
    assert (watched.lower_bound, watched.note) == (alone.lower_bound, alone.note)
    assert (watched.classifier.direction == alone.classifier.direction).all()


@pytest.mark.parametrize(
    ("family", "options", "left", "advice"),
    [
        ("linear", {}, inf, "max_features=4"),
        ("linear", {"max_features": 6}, 600, "max_features=4"),
        ("tree", {"max_depth": 4}, 1000, "max_depth=3"),
        ("tree", {"max_depth": 4}, 1e5, "max_depth=2"),
        ("scorecard", {}, 2000, "max_features=3"),
    ],
)
def test_a_proof_that_stays_far_off_gets_a_warning_with_a_size(capsys, family, options, left, advice):
    problem, control, line = Problem.checked(*table(500, 30), RiskOptions(1)), Control(60), LiveLine(1)
    outlook = Outlook(problem, family_named(family, **options).settled(problem, control), control)

    def at(seconds, left):
        control.forecast.seconds_left = left
        line.show(progress := outlook.added_to(erm01.Progress(risk=0.2, lower_bound=0.1, seconds=seconds)))
        return progress

    assert not any(at(*step).warning for step in [(1, left), (2, 100), (3, left), (4, left)])
    assert f"With {advice}, a proof is likely." in at(5, left).warning == at(6, left).warning
    assert capsys.readouterr().err.count(advice) == 1
    assert _in_words(at(7, 100)) == "risk 0.2, lower bound 0.1, a proof in about 2 minutes"


def test_durations_have_one_digit():
    words = [
        "about 1 second",
        "about 30 seconds",
        "about 1 minute",
        "about 3 hours",
        "about 10 days",
        "years",
    ]
    assert [duration(seconds) for seconds in (0.2, 34, 58, 10_000, 1e6, 1e30)] == words
