from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from sklearn.linear_model import LogisticRegression

import erm01
from cli_support import write_instance
from erm01.families.tree.nodes import Leaf, Split
from pu_samples import draw

X, S, E, _ = draw(300, shift=1.5)
NEW = draw(500, shift=1.5, propensity=0.5, seed=1)
NAMES = [r"Cost in $ (net of $\broken{ and of every deductible), as the holder first reported it", "Ж" * 70]


def texts(figure):
    return [text.get_text() for text in figure.texts]


def full_tree(depth):
    if depth == 1:
        return Split(0, 0.5, Leaf(-0.5), Leaf(0.5))
    return Split(depth % 2, depth / 10, full_tree(depth - 1), full_tree(depth - 1))


@pytest.fixture(scope="module")
def stump():
    return erm01.solve(X, S, propensity=E, family="stump")


def test_the_page_has_the_figures_of_evaluate(stump):
    figure = erm01.plot_evaluation(stump, NEW.X, NEW.s, propensity=0.5)
    called, figures = stump.classifier.predict(NEW.X), erm01.evaluate(stump, NEW.X, NEW.s, propensity=0.5)
    caught, positives = 2 * (called @ NEW.s), 2 * NEW.s.sum()
    assert (
        texts(figure)[0]
        == f"Review {called.sum()} of 500 rows, and catch about {caught} of {positives} positives"
    )
    assert {f"{chance:.0%}" for chance in stump.classifier.chance(X)} <= set(texts(figure))
    (axes,) = figure.axes
    workload, recall = figures["estimate"][["positive_share", "recall"]]
    assert [workload, recall] in axes.lines[0].get_xydata().tolist()
    corners = axes.collections[0].get_paths()[0].vertices
    assert set(corners[corners[:, 0] == workload, 1]) == set(figures.loc["recall", ["low", "high"]])


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ({}, f"of the {NEW.s.sum()} known positives"),
        ({"prior": 0.5, "sampling": "case-control"}, f"of {(500 - NEW.s.sum()) / 2:.0f} positives"),
        ({"propensity": 0.5, "sample_weight": np.arange(500)}, "% of the positives"),
    ],
)
def test_the_headline_counts_only_what_is_known(stump, options, ending):
    assert texts(erm01.plot_evaluation(stump, NEW.X, NEW.s, **options))[0].endswith(ending)


@pytest.mark.parametrize(
    "model",
    [
        {"family": "tree"},
        {"family": "scorecard", "bins": 4, "max_features": 3},
        {},
        erm01.Tree(full_tree(4), 2, tuple(NAMES)),
        erm01.LinearClassifier([0, 0], -1, tuple(NAMES)),
    ],
)
def test_long_names_stay_on_the_page_and_clear_of_other_text(model):
    if isinstance(model, dict):
        model = erm01.solve(pd.DataFrame(X, columns=NAMES), S, propensity=E, threads=1, **model)
    figure = erm01.plot_evaluation(model, pd.DataFrame(NEW.X, columns=NAMES), NEW.s, title=r"$\worse^$")
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [text.get_window_extent(renderer).padded(-1) for text in figure.texts]
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    assert not any(one.overlaps(other) for one, other in combinations([*boxes, figure.axes[0].bbox], 2))


def test_an_estimator_is_drawn_with_its_own_label_and_other_models_are_refused():
    words = np.where(NEW.s, "a", "b")
    model = erm01.ImpurityStumpClassifier(propensity=0.5, pos_label="a").fit(NEW.X, words)
    assert texts(erm01.plot_evaluation(model, NEW.X, words))[0].endswith(f"{NEW.s.sum()} known positives")
    with pytest.raises(erm01.InputError, match="no rule to draw"):
        erm01.plot_evaluation(LogisticRegression().fit(X, S), X, S)


def test_the_command_keeps_names_as_text(cli, tmp_path):
    write_instance(path := tmp_path / "a.csv")
    name = "$<b>&$ 年\U00013000"
    path.write_text(path.read_text().replace("x0", name), encoding="utf-8")
    erm01.save_model(erm01.Stump(0, 0.25, True, 2, (name, "x1")), "model.json")
    run = cli("evaluate", "model.json", "a.csv", "--plot", "page.svg")
    assert (run.code, run.err, run.out) == (0, "", cli("evaluate", "model.json", "a.csv").out)
    assert f"{name} > 0.25" in ElementTree.parse("page.svg").getroot().itertext()
    run = cli("evaluate", "model.json", "a.csv", "--plot", "page.pdf")
    assert run.code == 0 and run.err.count("warning") <= 1 and Path("page.pdf").read_bytes()[:4] == b"%PDF"
    assert cli("evaluate", "model.json", "a.csv", "--plot", "page.txt").code == 2
