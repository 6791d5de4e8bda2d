import numpy as np
import pandas as pd
import pytest

import erm01

X, S = [[0.0, 1.0], [1.0, 5.0], [2.0, 2.0], [3.0, 0.0]], [0, 0, 1, 1]


@pytest.mark.parametrize("s", [S, [-1, -1, 1, 1], [False, False, True, True], pd.Series(S, dtype="boolean")])
def test_labels_may_be_spelled_three_ways(s):
    assert erm01.solve(X, s, propensity=1).classifier.predict(X).tolist() == S


@pytest.mark.parametrize("family", ["linear", "stump"])
def test_a_frames_columns_are_kept_and_matched_by_name(family):
    frame = pd.DataFrame(X, columns=["age", "dose"])
    classifier = erm01.solve(frame, S, propensity=[np.nan, 0, 1, 1], family=family).classifier
    assert classifier.rule(frame) == "positive if age > 1.5"
    assert classifier.predict(frame.assign(note="text")[["note", "dose", "age"]]).tolist() == S
    with pytest.raises(erm01.InputError, match="'dose'"):
        classifier.predict(frame[["age"]])


def test_the_callers_arrays_are_left_as_they_were():
    matrix, weight = np.array(X), np.ones(4)
    matrix.flags.writeable = weight.flags.writeable = False
    assert erm01.solve(matrix, [0, 1, 0, 1], propensity=1, sample_weight=weight).status == "optimal"


def test_progress_brackets_the_optimum():
    rng, reports = np.random.default_rng(0), []
    result = erm01.solve(
        rng.normal(size=(80, 3)), rng.integers(0, 2, 80), propensity=1, on_progress=reports.append
    )
    assert reports
    assert all(report.lower_bound <= result.risk <= report.risk + 1e-12 for report in reports)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"X": pd.DataFrame({"a": [1, None, 2, 3]})}, "row 1, column 'a' is missing; fill"),
        (
            {"X": pd.DataFrame({"a": [1, pd.NA, 2, 3], "b": 1.5}).convert_dtypes()},
            "row 1, column 'a' is missing",
        ),
        ({"X": [[0], [1], [np.inf], [2]]}, "row 2, column 0 is infinite"),
        ({"X": [[0], [1], [2], ["red"]]}, "row 3, column 0 holds 'red'"),
        ({"X": [[0], [1, 2], [2], [3]]}, "differ in length"),
        ({"X": [0, 1, 2, 3]}, "reshape"),
        ({"X": [], "s": []}, "no rows"),
        ({"s": [0, 1, 2, 1]}, "s, row 2 holds 2"),
        ({"s": [0, 1, -1, 1]}, "both 0 .row 0. and -1 .row 2."),
        ({"s": [0, 1, 1]}, "s has 3 rows but X has 4"),
        ({"propensity": [1, 1, np.nan, 1]}, "row 2 is missing"),
        ({"propensity": [1, 1, 1, 1.01]}, "row 3 is 1.01"),
        ({"propensity": [1, 1]}, "propensity has 2 rows"),
        ({"propensity": 0}, r"in \(0, 1\]"),
        ({"propensity": None}, "give propensity='auto'"),
        ({"prior": 0.5}, "only one"),
        ({"propensity": None, "prior": 1.5}, "prior is 1.5"),
        ({"propensity": None, "prior": 0.5, "s": [0, 0, 0, 0]}, "needs a labelled row"),
        ({"sampling": "case-control"}, "give a prior"),
        ({"sample_weight": [1, -1, 1, 1]}, "sample_weight, row 1"),
        ({"sample_weight": [0, 0, 0, 0]}, "Every sample_weight"),
        ({"family": "forest"}, "family is 'forest'"),
        ({"solver": "sweep"}, "for the linear family"),
        ({"max_features": 0}, "max_features is 0"),
        ({"threads": 1.5}, "threads is 1.5"),
        ({"time_limit": np.nan}, "time_limit is nan"),
    ],
)
def test_bad_input_names_the_place_and_the_cure(changes, message):
    with pytest.raises(erm01.InputError, match=message):
        erm01.solve(**{"X": X, "s": S, "propensity": 1} | changes)


@pytest.mark.parametrize(
    ("s", "options", "message"),
    [
        ([0] * 100, {"propensity": 0.5}, "No row is labelled"),
        ([1, 0] * 50, {"propensity": 0.25}, r"mean\(s / propensity\) is 2"),
        ([1, 0] * 50, {"prior": 0.3}, "below the labelled share 0.5"),
        ([1] * 10 + [0] * 90, {"propensity": [0.02] + [1] * 99}, "A few weights dominate"),
    ],
)
def test_doubtful_input_warns_and_is_solved(s, options, message):
    with pytest.warns(erm01.PUWarning, match=message):
        assert erm01.solve(np.arange(100.0)[:, None], s, **options).status == "optimal"
