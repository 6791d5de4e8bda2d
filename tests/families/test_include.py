"""`include`: the best hyperplane among those whose columns contain the given ones."""

import json
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import brute_force
import erm01
from erm01_solvers.linear.driver import best_hyperplane
from erm01_solvers.search.control import Control
from loopback import local_cluster

OBJECTIVES = [{"propensity": 0.7}, {"budget": 0.3}, {"min_recall": 0.7}, {"prior": 0.5, "objective": "f1"}]


def table(seed, rows=40, columns=5):
    """The first columns tell the classes apart, and the last are noise."""
    rng = np.random.default_rng(seed)
    X = rng.integers(-6, 7, (rows, columns)).astype(float)
    return X, (X[:, 0] + X[:, 1] - X[:, 2] + rng.normal(0, 3, rows) > 1).astype(int)


def subsets_with(include, size, columns):
    return [list(c) for c in combinations(range(columns), size) if set(include) <= set(c)]


def best_of_subsets(X, s, include, size, **options):
    return min(erm01.solve(X[:, c], s, **options).risk for c in subsets_with(include, size, X.shape[1]))


@pytest.mark.parametrize("heuristics", [False, True])
@pytest.mark.parametrize(("include", "size"), [([4], 1), ([4], 2), ([3, 4], 2), ([3], 3), ([0, 4], 3)])
def test_it_equals_brute_force(include, size, heuristics):
    X, s = table(size + len(include), rows=16)
    least = min(brute_force.linear_risk(X[:, c], s, np.ones(16)) for c in subsets_with(include, size, 5))
    cost = 1.0 - 2 * s
    found = best_hyperplane(X, cost, Control(), "auto", size, None, heuristics, included=np.array(include))
    called = X @ found.classifier[:-1] + found.classifier[-1] > 0
    assert (called != s).mean() == pytest.approx(least) == (found.bound + s.sum()) / 16
    assert len({*np.flatnonzero(found.classifier[:-1]), *include}) <= size


@pytest.mark.parametrize("risk", OBJECTIVES)
@pytest.mark.parametrize(("include", "size"), [([4], 2), ([3, 4], 2), ([3, 4], 3)])
def test_every_objective_keeps_to_it(include, size, risk):
    X, s = table(1)
    result = erm01.solve(X, s, max_features=size, include=include, **risk)
    assert result.status == "optimal"
    assert result.risk == pytest.approx(best_of_subsets(X, s, include, size, **risk))
    assert result.risk > erm01.solve(X, s, max_features=size, **risk).risk
    used = set(result.classifier.used_features)
    assert set(include) <= used and len(used) <= size


@pytest.mark.parametrize("risk", OBJECTIVES[:2])
@pytest.mark.parametrize("last", ["constant", "copy"])
def test_a_column_that_adds_nothing_takes_up_its_place(last, risk):
    X, s = table(2)
    X[:, 4] = 7 if last == "constant" else 2 * X[:, 3]
    result = erm01.solve(X, s, max_features=4, include=[3, 4], **risk)
    assert result.status == "optimal"
    assert result.risk == pytest.approx(best_of_subsets(X, s, [3, 4], 4, **risk))


@pytest.mark.parametrize("include", [[0], [3], [2, 3]])
def test_differences_of_long_columns_count_both_their_columns(include):
    rng = np.random.default_rng(0)
    opened, wait = 1.7e15 + rng.integers(0, 10**13, 30), rng.integers(0, 9, 30)
    X, s = np.c_[opened, opened + wait, rng.integers(0, 9, (30, 2))], (wait > 4).astype(int)
    size = len(include) + 1
    result = erm01.solve(X, s, propensity=1, max_features=size, include=include)
    assert result.risk == best_of_subsets(X, s, include, size, propensity=1)
    assert (result.risk == 0) == (include == [0])
    assert result.status == "optimal"


def test_the_milp_and_signs_keep_to_it():
    X, s = table(3, rows=20)
    options = {"propensity": 1, "max_features": 2, "include": [4], "signs": {4: 1}}
    least = min(erm01.solve(X[:, [j, 4]], s, propensity=1, signs={1: 1}).risk for j in range(4))
    assert erm01.solve(X, s, **options).risk == erm01.solve(X, s, solver="milp", **options).risk == least


@pytest.mark.parametrize("risk", OBJECTIVES[:2])
def test_a_checkpoint_keeps_it(tmp_path, risk):
    X, s = table(4, rows=150, columns=9)
    options = {"max_features": 4, "checkpoint": tmp_path / "run", "threads": 1, **risk}
    assert erm01.solve(X, s, include=[8], work_limit=0.03, **options).status == "work_limit"
    with pytest.raises(erm01.InputError, match=r"other options, with include=\[8\]"):
        erm01.solve(X, s, include=[7], **options)
    resumed = erm01.solve(X, s, include=[8], **options)
    assert resumed.status == "optimal"
    assert resumed.risk == pytest.approx(erm01.solve(X, s, max_features=4, include=[8], **risk).risk)


@pytest.mark.filterwarnings("ignore:Most of this search")
def test_a_cluster_keeps_to_it():
    X, s = table(4, rows=150, columns=9)
    with local_cluster(1) as cluster:
        for risk in OBJECTIVES[:2]:
            solve = partial(erm01.solve, X, s, max_features=4, include=[8], **risk)
            assert solve(scheduler=cluster.scheduler_address).risk == pytest.approx(solve().risk)


def test_the_consensus_and_the_rivals_keep_to_it():
    X, s = table(5)
    methods = ["consensus", "logistic", "elkan-noto", "exact-stump"]
    with pytest.warns(erm01.PUWarning, match="include is not applied to 'exact-stump'"):
        compared = erm01.compare(X, s, propensity=1, max_features=2, include=[4], methods=methods, folds=2)
    for classifier in compared["classifier"][compared["family"] == "linear"]:
        assert 4 in classifier.used_features and len(classifier.used_features) == 2


def frame():
    X, s = table(6, rows=60, columns=3)
    city = np.resize(["Paris", "Paris", "Rome", "Oslo"], 60)
    return pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "c": X[:, 2], "city": city}), s


@pytest.mark.parametrize(
    ("include", "features"),
    [
        ("City", ["city is Oslo", "city is Rome"]),
        ([3], ["city is Oslo", "city is Rome"]),
        (["city is Paris", "c"], ["c", "city is Paris"]),
    ],
)
def test_a_category_brings_its_values_but_the_commonest(include, features):
    X, s = frame()
    classifier = erm01.solve(X, s, propensity=1, encode=True, max_features=3, include=include).classifier
    used = {classifier.feature_names[j] for j in classifier.used_features}
    assert len(used) == 3 and set(features) < used


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"include": ["cty"]}, "names 'cty', which is not a feature.*Did you mean 'city'"),
        ({"include": [4]}, "position 4, and there are 4 columns"),
        ({"include": [1.5]}, "use the names or positions"),
        ({"include": ["a", "city"], "max_features": 2}, "gives 3 features.*max_features is 2"),
        ({"include": ["a"], "family": "stump"}, "stump family takes no include"),
        ({"include": ["a"], "family": "tree"}, "tree family takes no include"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(erm01.InputError, match=message):
        erm01.solve(*frame(), propensity=1, encode=True, **options)


def test_the_flag_and_stored_results(cli):
    X, s = frame()
    X.assign(s=s).to_csv("t.csv", index=False)
    flags = "solve", "t.csv", "--encode", "--propensity", 1, "--max-features", 2, "--include", "b,c"
    first, again = (json.loads(cli(*flags, "--out", "out", "--format", "json").out) for _ in range(2))
    assert first["risk"] == erm01.solve(X[["b", "c"]], s, propensity=1).risk
    assert first["seconds"] == again["seconds"]
    clash = cli(*flags, "--exclude", "C")
    assert clash.code == 2 and "both name 'c'" in clash.err
