"""The tree family as users meet it. `solvers/trees/test_search.py` checks its optima."""

import csv
import io
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import erm01
from cli_support import write_instance
from erm01.families.tree.nodes import Leaf, Split, with_fitted_leaves

STORED = Path(__file__).parents[1] / "stored" / "tree"
NO, YES = Leaf(-1), Leaf(0.5)
FRAME = pd.DataFrame({"dose": [0.1234, 0.1236, 0.9, 0.1, 0.5, 0.9], "age": [1, 1, 1, 7, 7, 7.0]})
TREE = erm01.Tree(Split(1, 4.123456, Split(0, 0.12351234, NO, YES), NO), 2, ("dose", "age"))
LINES = [
    "if age <= 4.12:",
    "    if dose <= 0.1235: negative",
    "    if dose > 0.1235: positive",
    "if age > 4.12: negative",
]


def crossed(rows=400):
    """Positive where just one of two columns is above 0, which no stump or hyperplane can tell."""
    rng = np.random.default_rng(1)
    X = rng.normal(size=(rows, 3))
    y = (X[:, 0] > 0) != (X[:, 1] > 0)
    return X, y & (rng.random(rows) < 0.8), y


def test_the_rule_has_the_digits_that_the_rows_of_each_node_need():
    assert TREE.rule(FRAME).splitlines() == LINES
    assert "dose <= 0.12351234" in str(TREE)
    assert "dose <= 0.124:" in TREE.rule(FRAME.assign(age=[7, 7, 1, 1, 1, 1]))
    assert (TREE.depth, TREE.n_leaves) == (2, 3)


def test_a_row_at_a_threshold_goes_below():
    assert TREE.predict([[0.12351234, 0], [1, 4.123456], [1, 4.1234561]]).tolist() == [0, 1, 0]
    assert TREE.decision_function(FRAME[["age", "dose"]]).tolist() == [-1, 0.5, 0.5, -1, -1, -1]


def test_encoded_columns_are_put_in_words():
    raw = pd.DataFrame({"age": [20, 30, 50, 60, 25, 55, None] * 6, "city": [*"PPPPRRR"] * 6})
    s = [0, 0, 1, 1, 1, 1, 1] * 6
    tree = erm01.solve(raw, s, propensity=1, encode=True, family="tree").classifier
    assert tree.predict(raw).tolist() == s
    assert "if city is " in str(tree) and "0.5" not in str(tree)
    assert str(tree).endswith("\na missing age counts as 40")


def test_fitting_the_leaves_drops_splits_that_change_nothing():
    X, leaf = np.arange(4.0)[:, None], Leaf()
    tree = Split(0, 9, Split(0, 1.5, Split(0, 0.5, leaf, leaf), Split(0, 2.5, leaf, leaf)), leaf)
    assert with_fitted_leaves(tree, X, np.array([-1, 0, 3, 1.0])) == Split(0, 1.5, Leaf(1), Leaf(-1))
    assert with_fitted_leaves(leaf, X, np.array([-0.1, -0.2, 0.3, 0])) == Leaf(0)


def test_the_estimator_ranks_by_leaf_and_keeps_no_stale_coefficients():
    X = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], 10, axis=0)
    s = np.concatenate([np.arange(10) < count for count in (1, 9, 7, 3)])
    model = erm01.ExactPUClassifier(propensity=1, family="stump").fit(X, s)
    model.set_params(family="tree").fit(X, s)
    assert not hasattr(model, "coef_") and not hasattr(model, "intercept_")
    assert model.decision_function(X[::10]) == pytest.approx([-0.8, 0.8, 0.4, -0.4])
    assert pickle.loads(pickle.dumps(model)).predict(X[::10]).tolist() == [False, True, True, False]


def test_it_is_saved_evaluated_and_swept(tmp_path):
    X, s, y = crossed()
    result = erm01.solve(X, s, propensity=0.8, family="tree")
    assert (result.classifier.predict(X) == y).mean() > 0.95
    erm01.save_model(result, tmp_path / "tree.json")
    assert (loaded := erm01.load_model(tmp_path / "tree.json")) == result.classifier
    assert erm01.evaluate(loaded, X, s, propensity=0.8).loc["risk", "estimate"] == pytest.approx(result.risk)
    swept = erm01.sensitivity(X, s, propensities=[0.8], family="tree", max_depth=1)
    assert swept["risk"][0] == pytest.approx(erm01.solve(X, s, propensity=0.8, family="stump").risk)


def test_a_stop_on_very_many_rows_still_gives_a_good_tree():
    X, s, y = crossed(100_000)
    X = np.c_[X, X[:, :2].prod(axis=1) + X[:, 2]]  # the best stump, with which the search begins
    result = erm01.solve(X, s, propensity=0.8, family="tree", work_limit=0.002, threads=1)
    assert result.status == "work_limit"
    assert (result.classifier.predict(X) == y).mean() > 0.99


def test_a_stored_tree_opens(cli):
    predicted = cli("predict", STORED / "model.json", STORED / "rows.csv", "--format", "json").records
    assert [row["prediction"] for row in predicted] == pd.read_csv(STORED / "rows.csv")["s"].tolist()


def test_only_a_tree_of_depth_4_is_saved_in_version_5(tmp_path):
    X = np.array([[row >> bit & 1 for bit in range(4)] for row in range(16)])
    for columns, version in ((3, 4), (4, 5)):
        s = X[:, :columns].sum(axis=1) % 2
        erm01.save_model(
            erm01.solve(X, s, propensity=1, family="tree", max_depth=4), path := tmp_path / "a.json"
        )
        assert json.loads(path.read_text())["version"] == version
        assert erm01.load_model(path).predict(X).tolist() == s.tolist()
    assert erm01.load_model(STORED.parent / "model-5" / "model.json").predict(X).tolist() == s.tolist()


def nested(depth):
    leaf = {"score": 1}
    return {"feature": 0, "threshold": 0, "below": leaf, "above": nested(depth - 1)} if depth else leaf


@pytest.mark.parametrize(
    ("root", "message"),
    [
        (None, "damaged: .*root"),
        ([nested(1)], "damaged: .*root"),
        ({}, "missing required field"),
        ({"score": "1"}, "damaged: .*score"),
        ({"score": float("nan")}, "damaged: .*score"),
        (nested(1) | {"score": 1}, "unknown field"),
        *((nested(1) | {"feature": feature}, "damaged: .*feature") for feature in (-1, 2, 0.0, True)),
        *(
            (nested(1) | {"threshold": edge}, "damaged: .*threshold")
            for edge in (None, float("inf"), 10**400)
        ),
        (nested(1) | {"below": 3}, "damaged: .*below"),
        (nested(5), "deeper than 4"),
        (nested(300), "deeper than 4"),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, root, message):
    erm01.save_model(TREE, path := tmp_path / "tree.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"root": root}))
    with pytest.raises(erm01.InputError, match=message):
        erm01.load_model(path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_depth": 5}, "max_depth is 5, but the exact search goes no deeper than 4"),
        *(({"max_depth": depth}, "use a whole number from 1 to 4") for depth in (0, 2.0, True, "2")),
        ({"signs": {0: 1}}, "tree family takes no signs"),
        ({"max_features": 2}, "tree family takes no max_features"),
        ({"solver": "milp"}, "for the tree family use 'auto', 'bnb'"),
        ({"family": "linear", "max_depth": 2}, "linear family takes no max_depth"),
    ],
)
def test_what_it_does_not_take_is_refused_by_name(options, message):
    with pytest.raises(erm01.InputError, match=message):
        erm01.solve([[0], [1]], [0, 1], **{"propensity": 1, "family": "tree"} | options)


def test_it_has_no_milp_model_and_no_experiments(cli, tmp_path):
    write_instance(tmp_path / "a.csv")
    assert "tree family has no MILP model" in cli("export", "a.csv", "--to", "a.lp", "--family", "tree").err
    assert "--family is 'tree'; use 'linear' or 'stump'" in cli("rates", "--family", "tree").err


def test_reports_keep_the_lines_of_a_rule(cli, tmp_path):
    for name in ("a.csv", "b.csv"):
        write_instance(tmp_path / name)
    tree = "--family", "tree"
    rule = cli("solve", "a.csv", *tree, "--format", "json").records[0]["rule"]
    first, *others = rule.splitlines()
    beside = f"rule         {first}\n" + "".join(f"{'':13}{line}\n" for line in others)
    assert others and beside in cli("solve", "a.csv", *tree).out
    below = "\nrule 1:\n" + "".join(f"  {line}\n" for line in rule.splitlines())
    summary = cli("solve", "a.csv", "b.csv", *tree, "--out", "results").out
    assert below in summary and summary.count("rule 1") == 3
    assert "already finished" in cli("solve", "a.csv", "b.csv", *tree, "--out", "results").err
    assert below in cli("sensitivity", "a.csv", *tree, "--miss-costs", "1").out
    assert below.removeprefix("\nrule 1") in cli("compare", "a.csv", *tree, "--folds", "2").out
    assert (
        next(csv.DictReader(io.StringIO(cli("solve", "a.csv", *tree, "--format", "csv").out)))["rule"] == rule
    )


@pytest.mark.parametrize(("family", "lines"), [("tree", 2), ("stump", 1), ("linear", 1)])
def test_a_name_can_add_no_line_and_no_terminal_code(cli, tmp_path, family, lines):
    frame = pd.DataFrame({"a\nstatus\x1b[2J": [1, 2, 3, 4], "s": [0, 0, 1, 1]})
    tree = erm01.solve(frame.iloc[:, :1], frame["s"], propensity=1, family=family).classifier
    assert len(str(tree).splitlines()) == lines
    frame.to_csv(tmp_path / "a.csv", index=False)
    printed = cli("solve", "a.csv", "--propensity", "1", "--family", family, "--encoding", "utf-8").out
    assert "\x1b" not in printed and printed.count("\nstatus") == 1
