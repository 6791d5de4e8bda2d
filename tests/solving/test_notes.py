"""What an unproved or a running search tells its caller. A scripted solver stands in for a long search."""

import pytest
from sklearn.exceptions import ConvergenceWarning

import erm01
from cli_support import write_instance
from erm01.cli.live_line import _in_words
from erm01.families import stump
from erm01_solvers.solution import AxisSplit, Solution

X, S = [[0.0], [1.0], [2.0], [3.0]], [0, 1, 0, 1]
OBSTACLE = "Many rows lie on one line."
LONGER = "may improve the classifier or prove it."


@pytest.fixture
def script(monkeypatch):
    def script(ending=None, size=None, **details):
        monkeypatch.setattr(stump.Stumps, "size_within", lambda *_: size)

        def best_stump(X, cost, control, solver, signs):
            control.report(0.0, -2.0, 0.25)
            if ending:
                setattr(control, ending, True)
            return Solution(AxisSplit(0, 0.5, True), cost[cost < 0].sum(), "sweep", **details)

        monkeypatch.setattr(stump, "best_stump", best_stump)

    return script


def test_a_proof_needs_no_note():
    assert erm01.solve(X, S, propensity=1).note is None


@pytest.mark.parametrize(
    ("ending", "details", "note"),
    [
        (
            "timed_out",
            {"obstacle": OBSTACLE, "size": 3},
            f"With max_features=3, a proof is likely. {OBSTACLE} A longer time_limit {LONGER}",
        ),
        ("timed_out", {}, f"A longer time_limit {LONGER}"),
        ("out_of_work", {"size": 2}, f"With max_features=2, a proof is likely. A higher work_limit {LONGER}"),
        ("interrupted", {}, f"Left to run, the search {LONGER}"),
        (None, {"obstacle": OBSTACLE}, OBSTACLE),
        (None, {}, "Another solver, or fewer columns, may close the gap that rounding left."),
    ],
)
def test_the_note_says_what_would_help(script, ending, details, note):
    script(ending, **details)
    assert erm01.solve(X, S, propensity=1, family="stump").note == note
    with pytest.warns(ConvergenceWarning) as caught:
        erm01.ExactPUClassifier(propensity=1, family="stump").fit(X, S)
    assert str(caught[0].message).endswith(note)


def test_the_command_gives_the_note_with_flags(script, cli, tmp_path):
    script("timed_out", size=3)
    note = f"With --max-features 3, a proof is likely. A longer --time-limit {LONGER}"
    for name in ("a.csv", "b.csv"):
        write_instance(tmp_path / name)
    assert f"note         {note}\n" in cli("solve", "a.csv", "--family", "stump").out
    assert f"b.csv: {note}\n" in cli("solve", "a.csv", "b.csv", "--family", "stump").out
    assert cli("solve", "a.csv", "--family", "stump", "--format", "json").records[0]["note"] == note


def test_progress_has_the_share_of_settled_subsets(script):
    script()
    reports = []
    erm01.solve(X, S, propensity=1, family="stump", on_progress=reports.append)
    assert reports[0].subsets_done == 0.25
    assert _in_words(reports[0]) == "risk 0.5, lower bound 0, 25.0% of the column subsets settled"
