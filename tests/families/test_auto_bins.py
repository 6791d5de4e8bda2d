"""`bins="auto"`: round cuts that hold every best stump, and that noise does not set against each other."""

import numpy as np
import pandas as pd
import pytest

import erm01
from erm01_solvers.search.control import WORK_PER_SECOND

pytestmark = pytest.mark.filterwarnings("ignore::erm01.PUWarning")

AUTO = {"family": "scorecard", "bins": "auto", "threads": 1}


def awkward_table(seed, rows=120):
    """The positives lie in a tail of one column, where no quantile falls."""
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(rows, 5))
    X = pd.DataFrame(
        {
            "amount": np.where(rng.random(rows) < 0.15, np.nan, np.exp(3 * hidden[:, 0])),
            "opened": pd.Timestamp("2021-03-04") + pd.to_timedelta((hidden[:, 1] * 400).round(), "D"),
            "seen": pd.Timestamp("2023-07-16") + pd.to_timedelta((hidden[:, 2] * 9e4).round(), "s"),
            "close": 1 + (hidden[:, 3] * 3).round() * 2.0**-52,
            "owner": hidden[:, 4] > 1,
        }
    )
    return X, rng.choice([-1, 1]) * hidden[:, seed % 5] + rng.normal(size=rows) / 2 > 1.1


@pytest.mark.parametrize(
    "risk",
    [
        {"propensity": 0.7},
        {"propensity": 0.5, "miss_cost": 3},
        {"budget": 0.08},
        {"min_recall": 0.6},
        {"propensity": 0.8, "objective": "f1"},
    ],
)
def test_a_card_of_one_item_is_as_good_as_the_best_stump(risk):
    for seed in range(10):
        X, s = awkward_table(seed)
        options = risk | {"encode": True, "signs": {"amount": 1, "opened": -1} if seed % 2 else None}
        options["sample_weight"] = np.arange(len(s)) % 3 + 0.5 if seed % 3 == 0 else None
        card = erm01.solve(X, s, **AUTO, max_features=1, **options)
        stump = erm01.solve(X, s, family="stump", **options)
        assert (card.status, card.risk) == ("optimal", pytest.approx(stump.risk, abs=1e-9)), seed


def test_the_trade_off_of_one_item_is_that_of_stumps():
    X, s = awkward_table(0)
    cards, stumps = (
        erm01.trade_off(X, s, encode=True, **own) for own in (AUTO | {"max_features": 1}, {"family": "stump"})
    )
    assert np.allclose(*(own[["positive_share", "recall"]].to_numpy(float) for own in (cards, stumps)))


def test_cuts_are_round_numbers_and_dates():
    rng = np.random.default_rng(0)
    amount, days = rng.uniform(0, 9000, 300), rng.integers(0, 90, 300) * 30
    X = pd.DataFrame({"amount": amount, "opened": pd.Timestamp("2016-01-15") + pd.to_timedelta(days, "D")})
    for y, item in (amount > 3500, "amount > 3500"), (X["opened"] >= "2020", "opened is after 2019-12-31"):
        card = erm01.solve(X, y, propensity=1, encode=True, **AUTO).classifier
        assert [card.items[j] for j in np.flatnonzero(card.coef)] == [item]


def test_noise_sets_no_cuts_against_each_other_and_a_true_peak_does():
    opposed = {"auto": 0, 10: 0}
    for seed in range(12):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(400, 1))
        s = (x[:, 0] + 2 * rng.normal(size=400) > 0.5) & (rng.random(400) < 0.5)
        for bins in opposed:
            points = erm01.solve(x, s, propensity=0.5, **AUTO | {"bins": bins}).classifier.coef
            opposed[bins] += points.min() < 0 < points.max()
    assert opposed["auto"] == 0 < opposed[10]
    assert erm01.solve(x, np.abs(x[:, 0]) < 0.5, propensity=1, **AUTO).risk < 0.02


def test_the_note_lists_the_items_that_the_bound_covers():
    X = pd.DataFrame({"age": np.arange(200) % 100, "smokes": np.arange(200) % 2})
    result = erm01.solve(X, X["age"].between(31, 60), propensity=1, **AUTO)
    assert (result.status, result.risk) == ("optimal", 0)
    assert "3 items" in result.note and "age > 30 (+), 60 (-); and the yes/no columns" in result.note
    assert erm01.solve(X, X["smokes"], propensity=1, **AUTO | {"bins": 3}).note is None


def test_a_checkpoint_resumes_on_the_same_cuts(tmp_path):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(300, 12))
    options = {"s": X.sum(axis=1) + rng.normal(size=300) > 1, "propensity": 1, **AUTO}
    kept = options | {"checkpoint": tmp_path / "run.checkpoint"}
    assert erm01.solve(X, **kept, work_limit=1e5 / WORK_PER_SECOND).status == "work_limit"
    assert erm01.solve(X, **kept).classifier == erm01.solve(X, **options).classifier


def test_the_rival_keeps_to_the_items_of_the_exact_card():
    X, s = awkward_table(1)
    table = erm01.compare(X, s, encode=True, propensity=0.7, max_features=2, **AUTO)
    exact, rival = table["classifier"]
    assert exact.cuts == rival.cuts and rival.coef.any()
