"""The greedy tree and the rounded logistic rule."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import erm01
from erm01.families.scorecard.family import Scorecards
from erm01.families.tree.family import Trees
from erm01.problem.checked import Problem
from erm01.problem.options import RiskOptions
from erm01.studies.greedy_tree import greedy_tree
from erm01.studies.rounded_logistic import rounded_logistic, roundings
from pu_samples import draw


def problem_of(X, s, e, **risk):
    return Problem.checked(X, s, RiskOptions(propensity=e, **risk))


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_the_greedy_tree_predicts_as_scikit_learns(depth):
    X, s, e, _ = draw(400, 3, shift=1.5)
    problem = problem_of(X, s, e, miss_cost=2)
    cost = problem.terms.cost
    theirs = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(X, cost < 0, np.abs(cost))
    ours, new = greedy_tree(problem, Trees(max_depth=depth)), draw(500, 3, seed=1).X
    assert ours.depth <= depth and (ours.predict(new) == theirs.predict(new)).all()


@pytest.mark.parametrize("values", [1e-12 * np.arange(6), 1e300 * np.arange(6), 1 + 2.0**-52 * np.arange(6)])
def test_the_greedy_tree_splits_what_float32_cannot(values):
    s = [0, 0, 1, 1, 0, 0]
    tree = greedy_tree(problem_of(values[:, None], s, 1), Trees())
    assert tree.predict(values[:, None]).tolist() == s


@pytest.mark.parametrize("max_points", [1, 5, 25])
def test_every_scale_is_tried(max_points):
    coef = np.array([1.37, 0, -0.61, 0.083])
    scales = np.geomspace(0.01, 1e4, 20_000)[:, None]
    scanned = np.unique(np.clip(np.rint(scales * coef), -max_points, max_points), axis=0)
    assert set(map(tuple, scanned)) <= set(map(tuple, roundings(coef, max_points)))


def test_the_rounded_rule_finds_a_planted_card():
    X = np.random.default_rng(0).integers(0, 2, (600, 8))
    s = X @ [2, 0, -1, 0, 1, 0, 1, 0] > 1.5
    card = rounded_logistic(problem_of(X, s, 1), Scorecards(max_features=4))
    assert (card.predict(X) == s).all() and np.flatnonzero(card.coef).tolist() == [0, 2, 4, 6]


def test_the_rounded_rule_may_be_constant():
    card = rounded_logistic(problem_of([[1.0]] * 6, [1, 1, 1, 1, 0, 0], 1), Scorecards())
    assert str(card) == "always positive"


@pytest.mark.parametrize("bins", [None, 3])
def test_the_rounded_rule_keeps_the_limits_of_the_exact_card(bins, tmp_path):
    X, s, e, y = draw(200, 4)
    X = (X + np.outer(y, [0, 1.5, -2, 1])).round()
    limits = {"max_features": 2, "max_points": 3, "signs": {0: -1, 2: -1}, "bins": bins}
    exact, rounded = erm01.compare(X, s, propensity=e, family="scorecard", folds=2, **limits).itertuples()
    assert (rounded.method, rounded.status, rounded.proved) == ("rounded-logistic", "optimal", False)
    card = rounded.classifier
    assert 0 < np.count_nonzero(card.coef) <= 2 and np.abs(card.coef).max() <= 3 and rounded.gap >= 0
    assert card.cuts == exact.classifier.cuts and "x0" not in rounded.chosen
    totals = card.totals(X)
    risks = [erm01.sar_risk(totals > level, s, propensity=e) for level in np.unique(totals)]
    assert rounded.train_risk == pytest.approx(min(risks))
    erm01.save_model(card, tmp_path / "card.json")
    assert erm01.load_model(tmp_path / "card.json") == card


def test_each_option_goes_to_the_families_that_take_it():
    X, s, e, _ = draw()
    methods = ["squared", "greedy-tree", "rounded-logistic"]
    with pytest.warns(erm01.PUWarning, match="max_features is not applied to 'exact-tree', 'greedy-tree'"):
        table = erm01.compare(
            X, s, propensity=e, methods=methods, max_features=1, max_depth=3, bins=4, folds=2
        )
    rules = dict(zip(table["method"], table["classifier"], strict=True))
    assert len(rules) == 6 and (table["gap"] >= 0).all()
    assert rules["exact-tree"].depth == 3 and rules["exact-scorecard"].cuts
    _, plane = erm01.plot_comparison(table, X, s).axes
    (traced,) = (line.get_xydata() for line in plane.lines if line.get_label() == "exact-scorecard")
    card = rules["exact-scorecard"]
    (cut,) = (card.cuts[0][item] for item in np.flatnonzero(card.coef))
    assert np.nanmax(np.abs(traced[:, 0] - cut)) < 0.05


def test_a_tree_is_refused_beside_signs():
    X, s, e, _ = draw()
    with pytest.raises(erm01.InputError, match="exact-tree cannot be held to signs"):
        erm01.compare(X, s, propensity=e, methods=["logistic", "greedy-tree"], signs={0: 1})
