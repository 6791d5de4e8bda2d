import runpy
from pathlib import Path

import pandas as pd
import pytest

import erm01

INSTANCES = Path(__file__).parents[2] / "instances"
CONTRASTS = runpy.run_path(str(INSTANCES / "contrasts.py"))["CONTRASTS"]


def errors_on_fresh_rows(name, methods):
    rows, fresh = pd.read_csv(INSTANCES / f"{name}.csv"), CONTRASTS[name](seed=1, rows=10_000)
    test = {"X": fresh, "s": fresh["s"], "propensity": fresh["propensity"], "truth": fresh["y"]}
    X = rows.drop(columns=["s", "propensity", "y"])
    table = erm01.compare(X, rows["s"], propensity=rows["propensity"], test=test, methods=methods)
    assert table["gap"][0] == 0
    return table["true_error"][0], table["true_error"][1:]


@pytest.mark.parametrize("name", CONTRASTS)
def test_the_shipped_file_is_what_its_generator_makes(name):
    pd.testing.assert_frame_equal(pd.read_csv(INSTANCES / f"{name}.csv"), CONTRASTS[name]())


def test_with_few_labels_the_exact_minimiser_loses():
    exact, rivals = errors_on_fresh_rows("few_labels", ["logistic", "squared", "nn-sigmoid"])
    assert exact > rivals.max()


def test_outliers_break_the_convex_losses():
    exact, rivals = errors_on_fresh_rows("outliers", ["logistic", "nn-logistic", "double-hinge", "squared"])
    assert rivals.min() > 2 * exact
