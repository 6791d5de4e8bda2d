"""The parts of a comparison that say which method to use."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold

import erm01
from erm01.problem.metrics import risk_difference
from erm01.problem.options import RiskOptions
from erm01.problem.terms import risk_terms
from erm01.studies.paired import differences
from pu_samples import draw

LOSSES = "logistic", "hinge", "double-hinge", "squared", "sigmoid"
SURROGATES = [prefix + loss for loss in LOSSES for prefix in ("", "nn-")]
RELEASED = ["exact-linear", *SURROGATES, "naive", "elkan-noto", "exact-stump", "impurity-stump"]
QUICK = ["squared", "impurity-stump"]


def compared(drawn, **options):
    return erm01.compare(drawn.X, drawn.s, propensity=drawn.e, **options).set_index("method")


def as_test(drawn):
    return {"X": drawn.X, "s": drawn.s, "propensity": drawn.e}


@pytest.mark.usefixtures("few_penalties")
def test_every_rival_is_held_to_the_columns_and_the_signs():
    drawn, signs = draw(120, 4), {0: -1, 2: 1}
    drawn.X[:, 1:3] += np.outer(drawn.y, [1.5, -2])
    options = {"max_features": 2, "signs": signs, "test": as_test(draw(columns=4))}
    table = compared(drawn, methods=["default", "consensus"], **options)
    assert table.index.drop("consensus").tolist() == RELEASED
    assert table.index[table["proved"]].tolist() == ["exact-linear", "exact-stump"]
    for method, row in table.iterrows():
        slopes = row["classifier"].decision_function(np.eye(4)) - row["classifier"].decision_function(
            [[0] * 4]
        )
        assert np.count_nonzero(slopes) <= 2 and slopes[0] <= 0 <= slopes[2], method
        assert (row["status"], row["gap"] >= 0) == ("optimal", True), method
    assert "x1" in table.loc["logistic", "chosen"]


def test_several_sizes_are_each_as_if_alone():
    drawn = draw(columns=3)
    table = compared(drawn, methods=QUICK, max_features=[1, 2, None], folds=2)
    linear = [f"{name}{size}" for size in ("@1", "@2", "") for name in ("exact-linear", "squared")]
    assert table.index.tolist() == [*linear, "exact-stump", "impurity-stump"]
    assert table["max_features"].fillna(0).tolist() == [1, 1, 2, 2, 0, 0, 0, 0]
    alone = compared(drawn, methods="squared", max_features=2, folds=2)
    assert alone["heldout_risk"].tolist() == table["heldout_risk"][2:4].tolist()
    model = erm01.SurrogatePUClassifier(loss="squared", max_features=2).fit(drawn.X, drawn.s, drawn.e)
    assert alone.loc["squared", "classifier"] == model.classifier_


def test_a_fold_may_lack_the_feature_that_a_sign_names():
    X, s, e, _ = draw(60)
    raw = pd.DataFrame({"size": X[:, 0], "kind": ["rare one", *["a", "b"] * 29, "a"]})
    signs = {"kind is rare one": 1, "size": -1}
    table = erm01.compare(raw, s, propensity=e, encode=True, signs=signs, methods=QUICK)
    assert "size" not in table["chosen"][1] and table["proved"][0]
    with pytest.raises(erm01.InputError, match="'kind is c', which is not a feature"):
        erm01.compare(raw, s, propensity=e, encode=True, signs={"kind is c": 1}, methods=QUICK)


def test_a_sign_follows_its_category_into_a_fold_that_spells_it_otherwise():
    raw = pd.DataFrame({"fluid": ["Water"] * 21 + ["water"] * 20 + ["oil"] * 40})
    s, signs = [1] * 41 + [0] * 40, {"fluid is Water": -1, "fluid is oil": 1}
    with pytest.warns(erm01.PUWarning, match="count as one"):
        table = erm01.compare(raw, s, propensity=1, encode=True, signs=signs, family="stump", repeats=2)
    assert table["chosen"].tolist() == [{}, {}]


def test_recall_precision_and_the_columns_come_from_the_folds():
    X, s, e, _ = drawn = draw(columns=3, shift=0.7)
    X[:, 1] += 0.7 * drawn.y
    called, features = [], []
    for seed in (7, 8):
        called.append(np.zeros(len(s)))
        for kept, held in StratifiedKFold(4, shuffle=True, random_state=seed).split(X, s):
            model = erm01.ExactPUClassifier(family="stump").fit(X[kept], s[kept], e[kept])
            called[-1][held] = model.predict(X[held])
            features.append(f"x{model.classifier_.feature}")
    row, mean = compared(drawn, family="stump", folds=4, repeats=2, seed=7).iloc[0], np.mean(called, axis=0)
    assert row["heldout_recall"] == pytest.approx(mean @ (s / e) / np.sum(s / e))
    assert row["heldout_precision"] == pytest.approx(mean @ (s / e) / mean.sum())
    assert row["heldout_risk"] == pytest.approx(np.mean([erm01.sar_risk(g, s, propensity=e) for g in called]))
    assert row["chosen"] == pd.Series(features).value_counts(normalize=True).to_dict()
    assert len(row["chosen"]) > 1


def test_differences_are_from_the_best():
    table = compared(draw(shift=1), methods=QUICK)
    assert table["difference"].tolist() == (table["heldout_risk"] - table["heldout_risk"].min()).tolist()
    best = table["heldout_risk"].idxmin()
    assert table.loc[best, ["difference_low", "difference_high"]].tolist() == [0, 0]
    assert (table["difference_low"] < table["difference"]).drop(best).all()


@pytest.mark.parametrize(
    "risk", [{"propensity": 0.4}, {"prior": 0.4}, {"prior": 0.4, "sampling": "case-control"}]
)
def test_the_interval_of_a_difference_is_as_wide_as_its_spread_over_fresh_samples(risk):
    found, widths = [], []
    for seed in range(600):
        X, s, _, _ = draw(500, shift=1.5, propensity=0.4, seed=seed)
        terms = risk_terms(s, RiskOptions(sample_weight=1 + np.arange(500) % 2, miss_cost=2, **risk))
        found.append(terms.risk(X[:, 0] > 1.5) - terms.risk(X[:, 0] > 0.3))
        if seed < 20:
            _, low, high = risk_difference(terms, X[:, 0] > 1.5, X[:, 0] > 0.3)
            widths.append(high - low)
    assert 1 < np.mean(widths) / (2 * 1.96 * np.std(found)) < 1.25


def test_repeats_of_the_same_predictions_do_not_narrow_an_interval():
    X, s, e, _ = draw()
    terms, called = risk_terms(s, RiskOptions(propensity=e)), {"a": X[:, 0] > 1, "b": X[:, 0] > -1}
    once, often = (differences(terms, {k: np.tile(g, (n, 1)) for k, g in called.items()}) for n in (1, 20))
    assert often["b"] == pytest.approx(once["b"])
    assert list(once["b"].values()) == pytest.approx(list(risk_difference(terms, called["b"], called["a"])))


def test_of_many_equal_methods_few_are_called_clearly_worse():
    """The best of them is best by luck, so an interval that ignored the choice would fail often."""
    clear = []
    for seed in range(25):
        X, s, e, y = draw(300, 10, shift=0, propensity=0.5, seed=seed)
        called = {str(j): (X[:, j] + y > 0.7)[None] for j in range(10)}
        found = differences(risk_terms(s, RiskOptions(propensity=e)), called)
        clear += [row["difference_low"] > 0 for row in found.values()]
    assert np.mean(clear) < 0.05


def test_a_summary_of_several_tables():
    tables = [
        pd.DataFrame({"method": ["a", "b"], "heldout_risk": risks, "difference_low": lows})
        for risks, lows in [([0.3, 0.1], [0.1, 0]), ([0.3, 0.1 + 0.2], [0, -0.1])]
    ]
    assert erm01.summarise_comparisons(tables).round(9).to_numpy().tolist() == [
        ["b", 2, 1.25, 0.2, 0, 0, 2, 0],
        ["a", 2, 1.75, 0.3, 0.1, 0.2, 1, 1],
    ]
    with pytest.raises(erm01.InputError, match="a list of the tables"):
        erm01.summarise_comparisons(tables[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_features": []}, "max_features is empty"),
        ({"max_features": [2, 0]}, "max_features is 0"),
        ({"max_features": "2"}, "max_features is '2'"),
        ({"max_depth": 2}, "None of the methods takes max_depth"),
        ({"work_limit": -1}, "work_limit is -1"),
        ({"repeats": 0}, "repeats is 0"),
        ({"repeats": 2, "test": as_test(draw())}, "with test there are none"),
        ({"methods": "consensus", "family": "stump"}, "'consensus' is not one of"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(erm01.InputError, match=message):
        compared(draw(), **options)
