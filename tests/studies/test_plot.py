import io

import numpy as np
import pandas as pd
import pytest

import erm01
from pu_samples import draw


def compared(columns):
    X, s, e, y = draw(columns=len(columns))
    X = pd.DataFrame(X, columns=columns)
    return erm01.compare(X, s, propensity=e, truth=y, methods=["squared", "impurity-stump"], folds=2), X, s


def test_each_line_is_its_methods_boundary():
    table, X, s = compared(["size", "age"])
    _, plane = erm01.plot_comparison(table, X, s).axes
    assert [line.get_label() for line in plane.lines] == table["method"].tolist()
    for line, classifier in zip(plane.lines, table["classifier"], strict=True):
        assert classifier.decision_function(line.get_xydata()) == pytest.approx([0, 0], abs=1e-9)
    assert sum(len(points.get_offsets()) for points in plane.collections) == len(X)


def test_other_widths_get_the_risks_alone():
    table, X, s = compared(["a", "b", "c"])
    (risks,) = erm01.plot_comparison(table, X, s).axes
    (training,) = (marks for marks in risks.collections if marks.get_label() == "training risk")
    assert np.array_equal(training.get_offsets()[:, 0], table["train_risk"])


def test_names_are_not_read_as_maths():
    table, X, s = compared([r"$\broken{$", "$ in $"])
    picture = io.StringIO()
    erm01.plot_comparison(table, X, s, title=r"$\worse^$").savefig(picture, format="svg")
    assert r"$\broken{$" in picture.getvalue()
