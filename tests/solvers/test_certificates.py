import numpy as np
import pytest

import erm01
from erm01_solvers.control import Control
from erm01_solvers.linear.dependence import independent_columns
from erm01_solvers.linear.rational import decide_exactly


def zigzag(gap):
    """A negative row this far off the segment between two positive ones, as signed rows."""
    return np.array([[1.0, 1, 1], [-2, -2 - gap, -1], [3, 3, 1]])


@pytest.mark.parametrize("gap", [1e-3, 1e-10])
def test_a_real_gap_gives_a_direction(gap):
    direction, _ = decide_exactly(zigzag(gap), Control())
    assert (zigzag(gap) @ direction > 0).all()


@pytest.mark.parametrize("gap", [0, 4e-16, 1e-14])
def test_a_gap_of_rounding_gives_a_circuit(gap):
    direction, circuit = decide_exactly(zigzag(gap), Control())
    assert (direction, circuit.tolist()) == (None, [0, 1, 2])


@pytest.mark.parametrize(("offset", "kept"), [(0, 3), (1e-10, 4)])
def test_a_column_goes_only_if_every_row_agrees(offset, kept):
    X = np.random.default_rng(0).uniform(1, 2, (5000, 2))
    z = np.c_[X, X.sum(axis=1), np.ones(5000)]
    z[1234, 2] += offset
    assert len(independent_columns(z)[0]) == kept


def test_the_hyperplane_keeps_away_from_the_rows():
    X = np.array([[0, 3], [3, 0], [0, 0], [1, 4], [4, 1], [4, 4]], float)
    classifier = erm01.solve(X, [0, 0, 0, 1, 1, 1], propensity=1).classifier
    distances = classifier.decision_function(X) / np.linalg.norm(classifier.coef)
    assert np.abs(distances).min() > 0.8 * 2**-0.5  # the widest margin is 1 / sqrt(2)


def test_rows_of_cost_zero_are_kept_clear_too():
    X = np.array([[0, 3], [3, 0], [0, 0], [1, 4], [4, 1], [4, 4], [2, 2], [2, 2]], float)
    classifier = erm01.solve(X, [0, 0, 0, 1, 1, 1, 0, 1], propensity=1).classifier
    assert np.abs(classifier.decision_function(X)).min() > 0.1
