"""`include`: the best card that gives points to some columns, against trying every such card."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import erm01
from card_tables import KINDS
from erm01.families.scorecard.classifier import items_of
from erm01_solvers.scorecards import driver, explorer
from erm01_solvers.search import candidates

pytestmark = pytest.mark.filterwarnings("ignore::erm01.PUWarning")

RISKS = [{"propensity": 1}, {"budget": 0.3}, {"min_recall": 0.7}, {"propensity": 1, "objective": "f1"}]


def risks_of(called, y, risk):
    """Of each row of `called`."""
    caught, share = called @ y, called.mean(axis=1)
    if "budget" in risk:
        return np.where(share <= 0.3 + 1e-12, 1 - caught / y.sum(), np.inf)
    if "min_recall" in risk:
        return np.where(caught >= 0.7 * y.sum() - 1e-9, share, np.inf)
    if "objective" in risk:
        return 1 - 2 * caught / (called.sum(axis=1) + y.sum())
    return (called != y).mean(axis=1)


def least_risk(W, owners, signs, y, risk, include, max_features, max_points):
    least = risks_of(np.array([0 * y, 0 * y + 1]), y, risk).min()
    for points in map(np.array, product(range(-max_points, max_points + 1), repeat=W.shape[1])):
        used = owners[points != 0]
        if len(used) <= max_features and set(include) <= set(used) and (points * signs[owners] >= 0).all():
            totals = W @ points
            least = min(least, risks_of((totals > np.unique(totals)[:, None]) * 1, y, risk).min())
    return least


@pytest.mark.parametrize("aided", [False, True])
@pytest.mark.parametrize("kind", ["binary", "ordinal", "far", "bins"])
def test_the_card_is_the_best_that_gives_points_to_the_included(kind, aided, monkeypatch):
    monkeypatch.setattr(candidates, "FULL_BUDGET", 0)
    monkeypatch.setattr(explorer, "PASSES_PER_CALL", 0)
    monkeypatch.setattr(explorer, "ANNEALING_WORK", 0)
    if not aided:
        monkeypatch.setattr(driver, "rounded_fits", lambda *_: ())
        monkeypatch.setattr(explorer.CardExplorer, "_anneal", lambda *_: 0)
    mattered = 0
    for seed in range(8 * aided, 8 * aided + 8):
        rng, columns = np.random.default_rng(seed), 3 if kind == "bins" else 4
        W, X = KINDS.get(kind, KINDS["ordinal"])(rng, (40, columns))
        y = (W - W.mean(axis=0)) @ rng.normal(size=columns) + rng.normal(size=40) / 2 > 0
        include, y = rng.choice(columns, 1 + seed % 3 // 2, replace=False).tolist(), y * 1
        if seed % 5 == 0:
            W[:, include[0]], X[:, include[0]] = 1, 1
        signs, risk = rng.choice([-1, 0, 0, 1], columns), RISKS[seed % 4]
        limits = {
            "max_features": len(include) + int(rng.integers(3)),
            "max_points": 1 if kind == "bins" else 2,
        }
        options = {"signs": {j: int(sign) for j, sign in enumerate(signs) if sign}, **risk, **limits}
        options |= {"family": "scorecard", "bins": 3 if kind == "bins" else None, "threads": 1}
        result = erm01.solve(X, y, include=include, **options)
        plain = erm01.solve(X, y, propensity=1, family="scorecard", bins=options["bins"], max_features=1)
        items = items_of(plain.classifier.cuts or ((),) * columns)
        owners = np.array([item.feature for item in items])
        W = np.column_stack([item.values(X) for item in items]) if kind == "bins" else W
        least = least_risk(W, owners, signs, y, risk, include, **limits)
        assert (result.status, result.risk) == ("optimal", pytest.approx(least, abs=1e-9)), seed
        used = result.classifier.used_features
        assert set(include) <= set(used) or not used, seed
        mattered += least > least_risk(W, owners, signs, y, risk, [], **limits)
    assert mattered


@pytest.mark.parametrize("bins", [None, "auto"])
def test_the_rival_and_every_rule_of_a_trade_off_score_an_included_column(bins):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 4))
    options = {"family": "scorecard", "max_features": 3, "include": [3], "bins": bins, "signs": {3: -1}}
    y = X[:, 0] + X[:, 1] + rng.normal(size=150) / 3 > 0
    cards = [*erm01.compare(X, y, propensity=1, **options)["classifier"]]
    cards += [card for card in erm01.trade_off(X, y, **options)["classifier"] if card.used_features]
    assert len(cards) > 3
    assert all(3 in card.used_features and np.count_nonzero(card.coef) <= 3 for card in cards)


def test_a_category_takes_one_item_which_is_one_of_its_values(tmp_path):
    rng = np.random.default_rng(1)
    job = rng.choice(["clerk", "farmer", "nurse", "pilot", None], 150)
    X = pd.DataFrame({"job": job, "age": rng.integers(18, 80, 150), "debt": rng.integers(0, 9, 150)})
    y = (X["age"] > 60) | X["job"].isna()
    given = {"propensity": 1, "encode": True, "family": "scorecard", "bins": "auto", "max_features": 2}
    result = erm01.solve(X, y, include="job", **given, proof=tmp_path / "proof")
    values = [f"job is {value}" for value in ("clerk", "farmer", "nurse", "pilot")]
    assert result.risk == min(erm01.solve(X, y, include=value, **given).risk for value in values) > 0
    assert {result.classifier.items[j] for j in np.flatnonzero(result.classifier.coef)} & set(values)
    verified = erm01.verify(tmp_path / "proof", X, y, include="job", **given)
    assert verified.lower_bound == pytest.approx(result.risk)
    with pytest.raises(ValueError, match=r"include=.*'job'"):
        erm01.verify(tmp_path / "proof", X, y, include="job is clerk", **given)
    assert erm01.solve(X, y, include="job", **given | {"max_features": "auto"}).size_choice.table[0][0] == 1
    with pytest.raises(erm01.InputError, match="gives 3 features, 'job', 'age'"):
        erm01.solve(X, y, include=["job", "age", "debt"], **given)
