"""Scorecards as users meet them: bins, words, files, estimators and refusals."""

import json
import pickle
import shutil
import signal
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_validate

import erm01
from erm01 import Scorecard
from manual import ROOT

PUMPS = pd.read_csv(ROOT / "instances/raw/pumps.csv")
RAW, S, E = PUMPS[["age", "vibration", "fluid", "site", "serviced"]], PUMPS["s"], PUMPS["propensity"]
STORED = Path(__file__).parents[1] / "stored" / "scorecard.json"


def card_for(X, y, **options):
    return erm01.solve(X, y, **{"propensity": 1, "family": "scorecard"} | options).classifier


def cuts_of(values, bins, weight=None):
    labels = np.arange(len(values)) % 2
    return card_for(np.array(values, float)[:, None], labels, bins=bins, sample_weight=weight).cuts


def test_a_card_is_a_table_with_the_total_needed():
    X = pd.DataFrame({"smokes": [0, 1, 1], "visits": [3, 0, 2], "dose": [0.5, 1.5, 2.0]})
    card = Scorecard([3, -1, 0], 1.5, tuple(X))
    assert (
        card.rule(X) == "item    points\nsmokes  +3\nvisits  -1 per unit\npositive if the total is 2 or more"
    )
    assert str(card).endswith("positive if the total is above 1.5")
    assert Scorecard([3, 0, 1], -1.5, tuple(X)).rule(X).endswith("above -1.5")
    assert Scorecard([3, 1, 0], -2, tuple(X)).rule(X).endswith("-1 or more")
    assert (card.totals(X).tolist(), card.predict(X).tolist()) == ([-3, 3, 1], [0, 1, 0])
    assert [str(Scorecard([0], threshold)) for threshold in (-0.5, 0)] == [
        "always positive",
        "always negative",
    ]


def test_a_name_cannot_pass_for_a_line_of_the_card():
    assert len(str(Scorecard([1], 0.5, ("a\nb  +5",))).splitlines()) == 3


@pytest.mark.parametrize(
    ("points", "cuts"), [([0.5], None), ([np.nan], None), ([[1]], None), ([1], [[1, 2]])]
)
def test_a_card_takes_one_whole_number_for_each_item(points, cuts):
    with pytest.raises(erm01.InputError, match="for each"):
        Scorecard(points, 0, cuts=cuts)


def test_cuts_are_short_numbers_at_weighted_quantiles():
    assert cuts_of(range(1, 9), 4) == ((2, 4, 6),)
    assert cuts_of([0.1234, 0.2345, 0.3456, 0.4567], 2) == ((0.3,),)
    assert cuts_of(range(1, 7), 2, [5, 1, 1, 1, 1, 1]) == cuts_of([1] * 4 + [*range(1, 7)], 2) == ((1,),)
    assert cuts_of(range(1, 8), 2, [1, 1, 1, 1, 0, 0, 0]) == ((2,),)
    assert cuts_of(range(1, 6), 2, [0.1] * 5) == cuts_of(range(1, 6), 2) == ((2,),)


def test_few_values_are_all_parted_and_flags_stay():
    assert cuts_of([1] * 50 + [2, 3], 3) == ((1, 2),)
    assert cuts_of([0] * 50 + [5, 6, 7], 2) == ((0,),)
    assert cuts_of([1, np.nextafter(1, 2)], 2) == ((1,),)
    assert cuts_of([-1.5e308, 1.5e308], 2) == ((0,),)
    assert cuts_of([0, 1, 1], 4) is cuts_of([3, 3], 4) is None


def test_bins_give_the_best_card_on_their_items_with_each_columns_sign():
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=200) * 1000, rng.integers(0, 2, 200), rng.normal(size=200)]
    y = np.abs(X[:, 0]) / 1000 + X[:, 1] + X[:, 2] + rng.normal(size=200) / 2 > 1.5
    free, held = card_for(X, y, bins=4), card_for(X, y, bins=4, signs={0: 1})
    items = np.c_[X[:, :1] > free.cuts[0], X[:, 1], X[:, 2:] > free.cuts[2]]
    assert (free.n_features, free.items[3], free.items[0]) == (3, "x1", f"x0 > {free.cuts[0][0]:g}")
    assert free.coef[:3].min() < 0 <= held.coef[:3].min()
    for card, signs in (free, None), (held, dict.fromkeys(range(3), 1)):
        plain = card_for(items, y, signs=signs)
        assert card.coef.tolist() == plain.coef.tolist()
        assert card.predict(X).tolist() == plain.predict(items).tolist()


def test_each_fold_learns_its_own_cuts():
    model = erm01.ExactPUClassifier(propensity=1, family="scorecard", bins=2)
    X, y = np.arange(40.0)[:, None], np.arange(40) % 2
    folds = cross_validate(model, X, y, cv=2, return_estimator=True)["estimator"]
    assert [fold.classifier_.cuts for fold in folds] == [((29,),), ((9,),)]
    assert not hasattr(folds[0], "coef_")  # a card with cuts is no half-space


def test_the_estimator_has_the_points_as_its_coefficients():
    X = np.random.default_rng(1).integers(0, 4, (60, 3))
    y = X @ [2, 0, -1] > 1
    model = erm01.ExactPUClassifier(propensity=1, family="scorecard").fit(X, y)
    assert model.coef_.tolist() == [[2, 0, -1]]
    assert (X @ model.coef_[0] + model.intercept_ > 0).tolist() == y.tolist()
    assert pickle.loads(pickle.dumps(model)).predict(X).tolist() == y.tolist()
    assert not hasattr(model.set_params(bins=3).fit(X, y), "coef_")


def test_unequal_scales_draw_an_offer_of_bins():
    rng = np.random.default_rng(2)
    X = pd.DataFrame({"income": rng.normal(size=50) * 900, "owner": rng.integers(0, 2, 50), "fixed": 1})
    with pytest.warns(erm01.PUWarning, match="'income' outweighs 5 for 'owner'. .*bins='auto'"):
        card_for(X, X["owner"])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for options in {"bins": 3}, {"max_features": 1}, {"max_points": 10_000}:
            card_for(X, X["owner"], **options)


@pytest.mark.parametrize("bins", [None, 4, "auto"])
def test_an_encoded_card_speaks_in_words_and_survives_its_file(bins, tmp_path):
    options = {"propensity": E, "encode": True, "bins": bins, "signs": {"age": 1, "vibration": 1}}
    result = erm01.solve(RAW, S, family="scorecard", **options)
    card = result.classifier
    assert "\nfluid is slurry " in str(card) and "a missing vibration counts as 2.9" in str(card)
    erm01.save_model(result, tmp_path / "card.json")
    loaded = erm01.load_model(tmp_path / "card.json")
    assert loaded == card and loaded.decision_function(RAW).tolist() == card.decision_function(RAW).tolist()
    assert erm01.evaluate(loaded, RAW, S, propensity=E).loc["risk", "estimate"] == pytest.approx(result.risk)


def test_a_stored_card_opens():
    card = erm01.load_model(STORED)
    assert card.items == ("age > 40", "age > 60", "smokes", "visits")
    assert card.decision_function([[61, 0, 1], [40, 1, 0], [41, 1, 3]]).tolist() == [0.5, 1.5, -0.5]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(
            ("points", points)
            for points in (None, [1, 2, 3], [1, 2, 3, 0.5], [1, 2, 3, True], [1, 2, 3, 10**30])
        ),
        *(("threshold", threshold) for threshold in (None, "1", float("nan"), 10**400)),
        *(("cuts", cuts) for cuts in ([[40, 60]], [[60, 40], [], []], [[40, None], [], []], [40, [], []], 0)),
    ],
)
def test_a_damaged_file_is_refused(field, value, tmp_path):
    (tmp_path / "card.json").write_text(json.dumps(json.loads(STORED.read_text()) | {field: value}))
    with pytest.raises(erm01.InputError, match=f"damaged: .*{field}"):
        erm01.load_model(tmp_path / "card.json")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_depth": 2}, "scorecard family takes no max_depth"),
        ({"solver": "milp"}, "for the scorecard family use 'auto', 'bnb'"),
        ({"max_points": 0}, "max_points is 0"),
        ({"max_points": 2.5}, "max_points is 2.5"),
        ({"max_points": 10**7}, "from 1 to 1000000"),
        ({"max_features": 0}, "max_features is 0"),
        ({"bins": 1}, "bins is 1"),
        ({"bins": "best"}, "bins is 'best'; use 'auto', or a whole number"),
        ({"bins": True}, "bins is True"),
        ({"signs": {"dose": 1}}, "'dose', which is not a feature"),
        ({"family": "linear", "bins": 3}, "linear family takes no bins"),
        ({"family": "stump", "max_points": 3}, "stump family takes no max_points"),
    ],
)
def test_what_does_not_fit_is_refused_by_name(options, message):
    with pytest.raises(erm01.InputError, match=message):
        card_for([[0], [1]], [0, 1], **options)


def test_totals_that_could_overflow_or_err_are_refused():
    with pytest.raises(erm01.InputError, match=r"'x1' reaches 1e\+308.*bins='auto'"):
        card_for([[0, 1], [1, -1e308]], [0, 1])
    with pytest.raises(erm01.InputError, match="at most 1000 items"):
        card_for(np.eye(2, 1001), [0, 1], max_features=1001)


def test_export_and_the_theory_refuse_it_by_name(tmp_path):
    with pytest.raises(erm01.InputError, match="scorecard family has no MILP model"):
        erm01.export([[0], [1]], [0, 1], tmp_path / "model.lp", propensity=1, family="scorecard")
    with pytest.raises(erm01.InputError, match="family is 'scorecard'"):
        erm01.theory.Massart(family="scorecard")


@pytest.mark.parametrize("bins", [None, 3, "auto"])
def test_no_time_and_ctrl_c_leave_a_card_and_a_bound(bins):
    X = np.random.default_rng(4).normal(size=(200, 40))
    options = {"propensity": 1, "family": "scorecard", "bins": bins}
    result = erm01.solve(X, np.arange(200) % 4 == 0, time_limit=0, **options)
    assert (result.status, result.risk, result.lower_bound) == ("time_limit", 0.25, 0)
    result = erm01.solve(X, np.arange(200) % 4 == 0, on_progress=press_ctrl_c, **options)
    assert result.status == "interrupted" and result.lower_bound < result.risk <= 0.25


def press_ctrl_c(progress):
    if not progress.compiling and signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("bins", [3, "auto"])
def test_the_commands_solve_resume_predict_and_sweep(bins, cli, tmp_path):
    shutil.copy(ROOT / "instances/raw/pumps.csv", tmp_path)
    flags = [
        "pumps.csv",
        "--encode",
        "--family",
        "scorecard",
        "--bins",
        bins,
        "--max-points",
        2,
        "--signs",
        "age=+",
    ]
    first, again = (cli("solve", *flags, "--out", "out", "--format", "json").records[0] for _ in range(2))
    assert (first["status"], first["seconds"]) == ("optimal", again["seconds"])
    cli("solve", *flags, "--save", "card.json")
    predicted = cli("predict", "card.json", "pumps.csv", "--format", "json").records
    assert sum(row["prediction"] for row in predicted) == first["predicted_positive"]
    assert cli("sensitivity", *flags, "--propensities", "0.5,0.8").out.count("positive if the total is") == 2
