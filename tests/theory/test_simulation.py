import numpy as np
import pandas as pd
import pytest

from erm01 import InputError, LinearClassifier, sar_risk
from erm01.theory import Assouad, Gaussians, Labelling, Massart, hide_labels, simulate

KINDS = ["constant", "logistic", "boundary"]


@pytest.fixture(scope="module")
def table():
    sample = simulate(Gaussians(d=2, family="stump"), 4000, seed=3)
    return pd.DataFrame(sample.X * [1e200, 3] + [0, 50], columns=["size", "age"]).assign(flat=7.0), sample.y


@pytest.mark.parametrize("kind", KINDS)
def test_only_positives_are_labelled_and_at_their_propensity(kind):
    distribution = Massart(d=2, margin=0.6)
    sample = simulate(distribution, 200_000, labelling=Labelling(kind, propensity=0.2))
    assert not sample.s[sample.y == 0].any()
    assert 0.2 <= sample.propensity.min() < 0.201
    assert sample.propensity.max() <= 1
    rule = LinearClassifier([1, -0.3], 0.2)
    estimate = sar_risk(rule.predict(sample.X), sample.s, propensity=sample.propensity)
    assert estimate == pytest.approx(distribution.bayes_risk + distribution.excess_risk(rule), abs=0.008)


def test_the_labellings_follow_their_formulas():
    logistic = simulate(
        Massart(), 50, labelling=Labelling("logistic", propensity=0.2, feature="x1", steepness=-3)
    )
    assert logistic.propensity == pytest.approx(0.2 + 0.8 / (1 + np.exp(3 * logistic.X[:, 1])))
    boundary = simulate(Massart(), 50, labelling=Labelling("boundary", propensity=0.2))
    distance = np.abs(boundary.X.sum(axis=1)) / np.sqrt(2)
    assert boundary.propensity == pytest.approx(1 - 0.8 * np.exp(-2 * distance))


@pytest.mark.parametrize("kind", KINDS)
def test_a_propensity_of_one_hides_nothing(kind):
    sample = simulate(Gaussians(), 500, labelling=Labelling(kind, propensity=1))
    assert np.array_equal(sample.s, sample.y)


def test_the_seed_decides_the_sample():
    first, again, other = (simulate(Massart(), 100, seed=seed).to_frame() for seed in (5, 5, 6))
    assert list(first) == ["x0", "x1", "s", "propensity", "y"]
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize("kind", KINDS)
def test_a_table_keeps_its_values_and_loses_labels(table, kind):
    X, y = table
    sample = hide_labels(X, y, labelling=Labelling(kind, propensity=0.3, feature="age"))
    assert sample.to_frame()[list(X)].equals(X)
    assert np.array_equal(sample.y, y)
    assert (sample.s <= y).all()
    assert sample.propensity.min() >= 0.3
    assert (sample.s / sample.propensity).mean() == pytest.approx(y.mean(), abs=0.04)


def test_a_tables_labelling_ignores_its_units(table):
    X, y = table
    by_age = hide_labels(X, y, labelling=Labelling("logistic", propensity=0.3, feature="age"))
    age = (X["age"] - X["age"].mean()) / X["age"].std(ddof=0)
    assert by_age.propensity == pytest.approx(0.3 + 0.7 / (1 + np.exp(-2 * age)))
    by_boundary = hide_labels(X, y, labelling=Labelling("boundary", propensity=0.3))
    distance = X["size"].abs() / 1e200
    assert by_boundary.propensity[distance < 0.1].max() < 0.5
    assert by_boundary.propensity[distance > 2].min() > 0.9


def test_a_feature_never_takes_the_name_of_a_role():
    X = pd.DataFrame([[1, 2, 3, 4], [5, 6, 7, 8]], columns=["x", "y", "feature_y", "S"])
    columns = list(hide_labels(X, [0, 1]).to_frame())
    assert columns == ["x", "feature_feature_y", "feature_y", "feature_S", "s", "propensity", "y"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Labelling("random"), "labelling is 'random'"),
        (lambda: Labelling(propensity=1.2), "propensity is 1.2"),
        (lambda: Labelling("logistic", steepness=0), "steepness is 0"),
        (lambda: Labelling("boundary", steepness=-1), "above 0"),
        (lambda: simulate(Massart(), 0), "n is 0"),
        (lambda: simulate(Massart(), 10**12), "which is the limit"),
        (lambda: simulate(Massart(), 9, seed=-1), "seed is -1"),
        (lambda: simulate("massart", 9), "give Massart"),
        (lambda: simulate(Massart(), 9, labelling="logistic"), "give one like"),
        (lambda: simulate(Massart(), 9, labelling=Labelling("logistic", feature=2)), "'x0', 'x1'"),
        (lambda: simulate(Assouad.for_sample(9), 9, labelling=Labelling("boundary")), "no boundary"),
        (lambda: hide_labels([[1], [2]], [1, 1]), "Every row is positive"),
        (lambda: hide_labels([[1], [2]], [1, 0, 1]), "y has 3 rows"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
