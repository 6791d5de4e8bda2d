import runpy

import numpy as np
import pytest
from scipy.stats import binom, binomtest, gamma

import erm01
from erm01.problem.metrics import intervals, risk_difference
from erm01.problem.options import RiskOptions
from erm01.problem.terms import risk_terms
from manual import ROOT

BENCHMARK = runpy.run_path(str(ROOT / "benchmarks/intervals.py"))
CALLED = np.arange(500) < 200
LABELLED = np.arange(500) < 100  # so no labelled row is missed


def limits(s, called, name, **risk):
    return list(intervals(risk_terms(s, RiskOptions(**risk)), called)[name][1:])


def clopper_pearson(count, rows):
    return pytest.approx(list(binomtest(count, rows).proportion_ci()), abs=0.01)


@pytest.mark.parametrize(("found", "missed", "alarms"), [(5, 0, 0), (30, 7, 12), (0, 4, 3)])
def test_on_full_labels_they_are_clopper_and_pearsons(found, missed, alarms):
    counts = [found, missed, alarms, 15]
    y, called = np.repeat([1, 1, 0, 0], counts), np.repeat([True, False, True, False], counts)
    assert limits(y, called, "recall", propensity=1) == clopper_pearson(found, found + missed)
    assert limits(y, called, "precision", propensity=1) == clopper_pearson(found, found + alarms)
    assert limits(y, called, "risk", propensity=1) == clopper_pearson(missed + alarms, len(y))
    assert limits(y, called, "positive_share", propensity=1) == clopper_pearson(found + alarms, len(y))


@pytest.mark.parametrize(
    "risk", [{"propensity": 0.5}, {"prior": 0.4}, {"prior": 0.4, "sampling": "case-control"}]
)
def test_under_one_propensity_recall_is_a_share_of_the_labels(risk):
    assert limits(LABELLED, np.arange(500) % 5 > 0, "recall", **risk) == clopper_pearson(80, 100)


def test_rows_that_are_seldom_labelled_may_hide_positives():
    low, _ = limits(LABELLED, CALLED, "recall", propensity=np.where(CALLED, 0.5, 0.05))
    assert low == pytest.approx(200 / (200 + gamma.ppf(0.975, 1) / 0.05), abs=0.01)


def test_one_row_of_a_tiny_propensity_hides_one_positive_at_most():
    low, _ = limits(LABELLED, CALLED, "recall", propensity=np.r_[np.full(499, 0.5), 1e-9])
    assert 0.95 < low < limits(LABELLED, CALLED, "recall", propensity=0.5)[0]


@pytest.mark.parametrize("placeholder", [np.nan, 0, -1, 1, 1e-9, 0.3, 99])
def test_a_placeholder_on_unlabelled_rows_is_no_propensity(placeholder):
    e, called = np.where(LABELLED, 0.5, placeholder), np.arange(500) % 5 > 0
    assert limits(LABELLED, called, "recall", propensity=e) == clopper_pearson(80, 100)
    with pytest.warns(erm01.PUWarning, match="calls negative is labelled or has a propensity"):
        table = erm01.evaluate(erm01.Stump(0, 0.5, True, 1), CALLED[:, None], LABELLED, propensity=e)
    assert table["low"]["recall"] < 200 / 500  # the 300 rows called negative may all be positive


def test_thinned_unlabelled_rows_do_not_make_a_label_heavy():
    weight = np.where(LABELLED, 1, 50)
    assert limits(LABELLED, CALLED, "recall", propensity=0.5, sample_weight=weight) == clopper_pearson(
        100, 100
    )


def test_neither_the_order_of_the_rows_nor_the_unit_of_the_weights_matters():
    random = np.random.default_rng(0)
    e, weight, order = random.uniform(0.1, 1, 500), random.lognormal(size=500), random.permutation(500)
    shuffled = limits(
        LABELLED[order], CALLED[order], "f1", propensity=e[order], sample_weight=weight[order] / 7
    )
    assert shuffled == pytest.approx(limits(LABELLED, CALLED, "f1", propensity=e, sample_weight=weight))


def test_rules_that_agree_on_every_row_may_differ_on_a_few_unseen_ones():
    difference = risk_difference(risk_terms(LABELLED, RiskOptions(propensity=0.02)), CALLED, CALLED)
    unseen = binomtest(0, 500).proportion_ci().high
    assert list(difference) == pytest.approx([0, -unseen, unseen], rel=0.05)


@pytest.mark.filterwarnings("ignore::erm01.PUWarning")
@pytest.mark.parametrize("design", ["Missed positives at 0.02", "A prior, 4 labels", "Full labels, 20 rows"])
def test_they_cover(design):
    held = BENCHMARK["coverage"](BENCHMARK["DESIGNS"][design], samples=80)["held"]
    assert held.mean() >= 0.95 and held.min() >= binom.ppf(0.01, 80, 0.95) / 80
