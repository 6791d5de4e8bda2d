"""Budgets, recall floors, F1 and the trade-off, against every labelling that a family can make."""

import functools
import itertools
from fractions import Fraction

import numpy as np
import pytest

import erm01
from awkward import overlapping
from erm01.solving.objectives.hull import Hull
from goal_oracle import best_shares, hyperplane_predictions, shares

ROWS = 11
FAMILIES = {
    "stump": {"family": "stump"},
    "linear": {},
    "sparse": {"max_features": 2, "signs": {0: 1}},
    "tree": {"family": "tree"},
    "scorecard": {"family": "scorecard", "max_features": 2, "max_points": 2},
}
RISKS = ["plain", "weighted", "propensities", "case-control"]


@functools.cache
def table(seed):
    """Tied rows and values, and a third column that is the sum of the others."""
    X = np.random.default_rng(seed).integers(0, 4, (ROWS, 2))
    return np.column_stack([X, X.sum(axis=1)]) * 1.0


def cuts(values):
    return [values > cut for cut in [-np.inf, *np.unique(values)]]


@functools.cache
def labellings(name, seed):
    X = table(seed)
    stumps = [side for values in X.T for above in cuts(values) for side in (above, ~above)]
    if name == "tree":
        distinct = np.unique(stumps, axis=0)
        return np.unique([np.where(*split) for split in itertools.product(distinct, repeat=3)], axis=0)
    if name == "scorecard":
        points = [own for own in itertools.product(range(-2, 3), repeat=3) if np.count_nonzero(own) <= 2]
        return [above for own in points for above in cuts(X @ own)]
    if name == "sparse":
        return np.array(sorted(hyperplane_predictions(X, 2, [1, 0, 0])))
    return stumps if name == "stump" else np.array(sorted(hyperplane_predictions(X[:, :2])))


def labels(risk, seed):
    """With the options of `solve`, and each row's gain and load."""
    rng = np.random.default_rng([seed, RISKS.index(risk)])
    s = rng.permutation(ROWS) < 5
    weight = rng.integers(1, 8, ROWS) / 10 if risk == "weighted" else np.ones(ROWS)
    propensity = rng.choice([0.5, 0.8, 1], ROWS) if risk == "propensities" else None
    options = {"sample_weight": weight, "propensity": propensity}
    if risk == "case-control":
        return s, options | {"sampling": risk}, s * weight, ~s * weight
    return s, options, s * weight / (1 if propensity is None else propensity), weight


every_case = pytest.mark.parametrize(("name", "risk"), list(itertools.product(FAMILIES, RISKS)))
pytestmark = pytest.mark.filterwarnings("ignore::erm01.PUWarning")


@every_case
def test_budgets_and_floors(name, risk):
    for seed, (limit, share) in itertools.product(
        range(2), [("budget", 0.2), ("budget", 0.5), ("min_recall", 0.6)]
    ):
        X, (s, options, gain, load) = table(seed), labels(risk, seed)
        result = erm01.solve(X, s, **{limit: share}, **options, **FAMILIES[name])
        recall, workload = best_shares(labellings(name, seed), gain, load, limit == "budget", share)
        assert shares(result.classifier.predict(X), gain, load) == (recall, workload)
        assert (result.status, result.risk) == (
            "optimal",
            pytest.approx(1 - recall if limit == "budget" else workload),
        )
        assert (result.effect.recall, result.effect.positive_share) == pytest.approx((recall, workload))


@every_case
def test_f1(name, risk):
    for seed in range(2):
        X, (s, options, gain, load) = table(seed), labels(risk, seed)
        prior = 0.55 if options["propensity"] is None else gain.sum() / load.sum()
        given = options | {"prior": prior} if options["propensity"] is None else options
        result = erm01.solve(X, s, objective="f1", **given, **FAMILIES[name])
        points = {shares(own, gain, load) for own in labellings(name, seed)}
        most = max(2 * prior * recall / (prior + workload) for recall, workload in points)
        assert (result.status, result.risk) == ("optimal", pytest.approx(1 - most))


@every_case
def test_the_trade_off_has_the_corners_of_the_hull(name, risk):
    for seed in range(2):
        X, (s, options, gain, load) = table(seed), labels(risk, seed)
        found = erm01.trade_off(X, s, **options, **FAMILIES[name])
        points = {shares(own, gain, load) for own in labellings(name, seed)}
        slopes = sorted(
            {(w - v) / (r - q) for r, w in points for q, v in points if r > q and w > v} | {Fraction(0)}
        )
        between = [(low + high) / 2 for low, high in itertools.pairwise([*slopes, slopes[-1] + 1])]
        corners = sorted({max(points, key=lambda point: k * point[0] - point[1]) for k in between})
        assert [shares(rule.predict(X), gain, load) for rule in found["classifier"]] == corners
        assert found["recall"].tolist() == pytest.approx([recall for recall, _ in corners])
        assert set(found["status"]) == {"optimal"}


X, S = overlapping(300, 3, distance=1.5)
S = S & (np.arange(300) % 3 == 0)


@pytest.mark.parametrize(
    ("given", "swept"), [({}, "propensity"), ({}, "prior"), ({"propensity": 0.4}, "miss_cost")]
)
def test_each_rule_is_best_over_its_range(given, swept):
    found = erm01.trade_off(X, S, family="stump", **given).dropna(subset=f"{swept}_low")
    assert len(found) > 2
    for row in found.to_dict("records"):
        options = given | {swept: min((row[f"{swept}_low"] + row[f"{swept}_high"]) / 2, 1e4)}
        risk = erm01.sar_risk(row["classifier"].predict(X), S, **options)
        assert risk == pytest.approx(erm01.solve(X, S, family="stump", **options).risk)


def test_a_constant_propensity_or_a_prior_leaves_the_rule_as_it_is():
    rules = [
        erm01.solve(X, S, budget=0.1, family="stump", **given).classifier
        for given in ({}, {"propensity": 0.3}, {"prior": 0.5})
    ]
    assert rules[0] == rules[1] == rules[2]


@pytest.mark.parametrize(
    "objective", [{"budget": 0.1}, {"min_recall": 0.7}, {"objective": "f1", "prior": 0.5}]
)
def test_a_stopped_search_keeps_to_its_limit_and_bounds_the_optimum(objective):
    optimum, seen = erm01.solve(X, S, **objective), []
    assert optimum.status == "optimal"
    for work in (0, 0.002, 0.02):
        result = erm01.solve(X, S, work_limit=work, on_progress=seen.append, **objective)
        assert result.lower_bound - 1e-12 <= optimum.risk <= result.risk + 1e-12
        assert objective.get("min_recall", 0) <= result.effect.recall
        assert result.effect.positive_share <= objective.get("budget", 1)
    assert seen and max(progress.lower_bound for progress in seen) <= optimum.risk + 1e-12


@pytest.mark.parametrize("objective", [{"budget": 0.1}, {"objective": "f1", "prior": 0.5}])
def test_short_runs_go_on_from_a_checkpoint(tmp_path, objective):
    again = functools.partial(erm01.solve, X, S, checkpoint=tmp_path / "run", threads=1)
    runs = [again(work_limit=0.0002 * 1.43**run, **objective) for run in range(25)]
    assert runs[0].status == "work_limit" and runs[-1].status == "optimal"
    assert runs[-1].risk == erm01.solve(X, S, **objective).risk
    assert [run.lower_bound for run in runs] == sorted(run.lower_bound for run in runs)
    with pytest.raises(erm01.InputError, match="other options for the risk"):
        again(budget=0.2)


def test_a_stopped_trade_off_keeps_its_rules_and_goes_on(tmp_path, monkeypatch):
    whole, search = erm01.trade_off(X, S), Hull.search
    counted = itertools.count()

    def interrupted(hull, *arguments):
        search(hull, *arguments)
        hull.control.interrupted = next(counted) == 4

    monkeypatch.setattr(Hull, "search", interrupted)
    seen = []
    part = erm01.trade_off(X, S, checkpoint=tmp_path / "run", on_progress=seen.append)
    assert 2 < len(part) == seen[-1].rules_found < len(whole) and "interrupted" in set(part["status"])
    for limit in (60, 0):
        resumed = erm01.trade_off(X, S, checkpoint=tmp_path / "run", time_limit=limit)
        assert resumed[["caught", "predicted_positive", "status"]].equals(
            whole[["caught", "predicted_positive", "status"]]
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, r"budget=0.05 .* propensity='auto'"),
        ({"objective": "f1"}, "^F1 depends .* propensity='auto'"),
        ({"budget": 5}, "such as 0.05 for 5%"),
        ({"budget": 0.1, "min_recall": 0.5}, "budget and min_recall each say"),
        ({"budget": 0.1, "objective": "f1"}, "give only one"),
        ({"min_recall": 0.5, "miss_cost": 2}, "min_recall and miss_cost"),
        ({"budget": 0.1, "solver": "milp"}, "The MILP takes no budget"),
        ({"budget": 0.1, "sample_weight": 1 - S}, "No row is labelled"),
    ],
)
def test_what_cannot_go_together_is_refused_by_name(options, message):
    with pytest.raises(erm01.InputError, match=message):
        erm01.solve(X, S, **options)


@pytest.mark.parametrize("family", ["linear", "tree", "scorecard"])
@pytest.mark.parametrize("limit", [{"budget": 0.1}, {"min_recall": 0.95}])
def test_a_stop_while_the_hull_is_searched_gives_more_than_a_constant(monkeypatch, family, limit):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 2))
    s, search = X[:, 0] + rng.normal(size=60) > 0.5, Hull.search

    def interrupted(hull, *arguments):
        search(hull, *arguments)
        hull.control.interrupted = True

    monkeypatch.setattr(Hull, "search", interrupted)
    result = erm01.solve(X, s, family=family, **limit)
    called = result.classifier.predict(X) == 1
    assert result.status == "interrupted" and result.lower_bound < result.risk < 0.95
    assert called.mean() <= limit.get("budget", 1) and called[s].mean() >= limit.get("min_recall", 0)


@pytest.mark.parametrize("family", ["linear", "tree", "scorecard"])
@pytest.mark.parametrize("limit", [{"budget": 0.1}, {"min_recall": 0.95}])
def test_progress_shows_the_best_rule_between_the_corners(monkeypatch, family, limit):
    rng, seen = np.random.default_rng(3), []
    X = rng.normal(size=(40, 2))
    s = X[:, 0] + rng.normal(size=40) > 0.5
    monkeypatch.setattr("erm01.solving.objectives.turns.HULL_SHARE", 0)
    monkeypatch.setattr("erm01.solving.objectives.turns.HEAD_START", 0)
    monkeypatch.setattr("erm01_solvers.search.control.Control.report_is_due", lambda _: True)
    result = erm01.solve(X, s, family=family, on_progress=seen.append, **limit)
    assert result.risk - 1e-9 <= min(progress.risk for progress in seen) < 1
