"""A size of "auto"."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest

import erm01
from erm01.problem.checked import Problem
from erm01.problem.options import RiskOptions
from erm01.solving.controls import ON_START
from erm01.solving.sizes import folds, ladder

AUTO = {"max_features": "auto", "threads": 1}


def planted(rows=150, columns=3, needed=2):
    """The class is the sign of the sum of the first columns, and most positives are labelled."""
    rng = np.random.default_rng(0)
    X = rng.integers(-9, 10, (rows, columns)).astype(float)
    return X, (X[:, :needed].sum(axis=1) > 2) & (rng.random(rows) < 0.9)


@pytest.fixture(autouse=True)
def short_folds(monkeypatch):
    monkeypatch.setattr(ladder, "FOLD_WORK_WITH_OBJECTIVE", 0.02)


@pytest.mark.parametrize(
    "options",
    [
        {"propensity": 0.9},
        {"propensity": 0.9, "sample_weight": np.arange(150) % 3, "signs": {0: 1}},
        {"prior": 0.45, "objective": "f1"},
        {"budget": 0.4},
        {"min_recall": 0.95},
        {"propensity": 0.9, "family": "scorecard", "max_points": 2},
    ],
)
def test_it_finds_the_planted_size_and_its_optimum(options):
    result = erm01.solve(*planted(), **AUTO, **options)
    assert (result.status, result.size_choice.size, result.classifier.used_features) == ("optimal", 2, [0, 1])
    assert result.risk == pytest.approx(erm01.solve(*planted(), max_features=2, **options).risk)
    assert "max_features=2" in result.note and "for that size alone" in result.note
    assert list(pd.DataFrame(result.size_choice.table)["size"]) == [1, 2, 3]


def test_noise_gets_no_column_though_it_lowers_the_training_risk():
    X, s = planted(needed=1)
    s ^= np.random.default_rng(1).random(len(s)) < 0.15
    result = erm01.solve(X, s, propensity=1, **AUTO)
    assert result.size_choice.size == 1
    assert result.risk > erm01.solve(X, s, propensity=1).risk


def test_depth_is_chosen_from_costs():
    X, _ = planted()
    cost = np.where((X[:, 0] > 0) ^ (X[:, 1] > 0), -1, 1)
    choice = erm01.solve_costs(X, cost, family="tree", max_depth="auto", threads=1).size_choice
    assert (choice.option, choice.size) == ("max_depth", 2)


def test_a_card_may_need_more_items_than_there_are_columns():
    x = np.arange(120.0) % 30
    result = erm01.solve(x[:, None], abs(x - 15) < 6, propensity=1, family="scorecard", bins="auto", **AUTO)
    assert (result.size_choice.size, result.risk) == (2, 0)


def test_included_columns_count():
    X, s = planted(columns=4)
    result = erm01.solve(X, s, propensity=0.9, include=[2, 3], **AUTO)
    assert [trial.size for trial in result.size_choice.table] == [2, 3, 4] and result.size_choice.size == 4


def test_the_standard_error_is_that_of_the_paired_difference():
    X, s = planted(rows=2000)
    held = folds.Folds(Problem.checked(X, s, RiskOptions(1)))
    positive = np.arange(2000) < s.sum()  # the labelled rows come first
    errs = np.random.default_rng(2).random((2, 2000)) < [[0.2], [0.1]]
    worse, _ = folds.compared({size: held.risks(positive ^ errs[size]) for size in (0, 1)}, np.inf)
    difference = errs[0] * 1.0 - errs[1]
    assert worse.difference == pytest.approx(difference.mean())
    assert worse.standard_error == pytest.approx(difference.std() / 2000**0.5, rel=0.25)


def test_a_sample_of_a_long_table_keeps_its_risk(monkeypatch):
    monkeypatch.setattr(folds, "MOST_OF_A_KIND", 50)
    s = np.arange(1040) < 40
    held = folds.Folds(Problem.checked(np.arange(1040.0)[:, None], s, RiskOptions(0.5)))
    assert held.rows == 90 and held.risks(np.zeros(90, bool))[0] == pytest.approx(80 / 1040)


def test_one_labelled_row_leaves_the_smallest_size():
    result = erm01.solve(planted()[0], np.arange(150) == 0, propensity=1, **AUTO)
    assert (result.status, result.size_choice.size, result.size_choice.folds) == ("optimal", 1, 0)


def test_a_size_out_of_reach_gives_way_and_a_checkpoint_goes_on(monkeypatch, tmp_path):
    X, s = planted(rows=400, columns=5, needed=3)
    options = {"propensity": 0.9, "checkpoint": tmp_path / "c", **AUTO}
    with monkeypatch.context() as patch:
        patch.setattr(ladder, "PROOF_SHARE", 1e-5)
        short = erm01.solve(X, s, **options)
    assert short.status == "optimal" and short.size_choice.size < 3 and "too slow to prove" in short.note
    assert not short.size_choice.table[-1].within_reach
    resumed = erm01.solve(X, s, **options)
    assert (resumed.status, resumed.size_choice.size) == ("optimal", 3)
    assert resumed.risk == pytest.approx(erm01.solve(X, s, propensity=0.9, max_features=3).risk)


@pytest.mark.parametrize(("cause", "status"), [("timed_out", "time_limit"), ("interrupted", "interrupted")])
@pytest.mark.parametrize("step", ["1, on all", "2, fold 3", "2, on all", "3, fold 1"])
def test_a_choice_that_is_cut_short_is_never_optimal(cause, status, step):
    controls = []

    def stop(progress):
        if step in progress.choosing:
            setattr(controls[0], cause, True)

    token = ON_START.set(controls.append)
    try:
        result = erm01.solve(*planted(), propensity=0.9, on_progress=stop, **AUTO)
    finally:
        ON_START.reset(token)
    assert result.status == status and result.size_choice.cut_short and "cut short" in result.note
    assert len(result.classifier.used_features) <= result.size_choice.size
    if step != "1, on all":  # so a size has been proved, and it is the answer
        assert result.gap <= 1e-9 and "may finish the choice" in result.note


def test_the_work_of_an_objectives_searches_counts():
    first, again = (erm01.solve(*planted(), budget=0.4, work_limit=0.01, **AUTO) for _ in range(2))
    assert first.status == "work_limit" and first.size_choice == again.size_choice


def test_a_warning_comes_once_and_only_for_the_chosen_size():
    X, s = planted()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        erm01.solve(X * [1, 1, 1e-3], s, propensity=0.9, family="scorecard", **AUTO)
    assert len(caught) == 1


def test_estimators_and_studies():
    X, s = planted(rows=80)
    for kind in (erm01.ExactPUClassifier, erm01.ConsensusPUClassifier):
        model = kind(propensity=0.9, **AUTO).fit(X, s)
        assert model.result_.size_choice.size == 2 == np.count_nonzero(model.coef_)
    assert list(erm01.sensitivity(X, s, propensities=[0.9, 1], **AUTO)["max_features"]) == [2, 2]
    table = erm01.compare(X, s, propensity=0.9, methods="elkan-noto", folds=2, **AUTO)
    assert list(table["max_features"]) == [2, 2] == [len(c.used_features) for c in table["classifier"]]
    with pytest.raises(erm01.InputError, match="one size for all its rules"):
        erm01.trade_off(X, s, **AUTO)
    with pytest.raises(erm01.InputError, match="1 or more, or 'auto'"):
        erm01.solve(X, s, propensity=1, max_features="best")


def test_the_command_stores_and_proves_the_chosen_size(cli):
    X, s = planted()
    pd.DataFrame(X, columns=list("abc")).assign(s=s * 1).to_csv("t.csv", index=False)
    flags = "t.csv", "--propensity", 0.9, "--max-features"
    page = cli("solve", *flags, "auto", "--proof", "p").out
    assert "optimal (at the chosen --max-features 2," in page and "held-out risk" in page
    assert page.rstrip().endswith("--max-features 2") and cli("verify", "p", *flags, 2).code == 0
    assert cli("verify", "p", *flags, "auto").code == 2
    first, again = (
        json.loads(cli("solve", *flags, "auto", "--out", "o", "--format", "json").out) for _ in "12"
    )
    assert first == again and first["size_choice"]["size"] == 2 and len(first["size_choice"]["table"]) == 3
