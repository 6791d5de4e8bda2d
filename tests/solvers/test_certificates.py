import numpy as np
import pytest

import erm01
from erm01_solvers.bnb.lines import find_lines
from erm01_solvers.geometry.dependence import find_dependence
from erm01_solvers.geometry.frame import located_frame
from erm01_solvers.geometry.rational import decide_exactly
from erm01_solvers.runtime.control import Control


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


def with_a_sum(offset):
    X = np.random.default_rng(0).uniform(1, 2, (5000, 2))
    return np.c_[X, X.sum(axis=1) + offset, np.ones(5000)]


@pytest.mark.parametrize(("offset", "kept"), [(0, 3), (2e-12, 4), (1e-10, 4)])
def test_a_column_goes_only_if_the_rows_agree(offset, kept):
    assert len(find_dependence(with_a_sum(offset * (np.arange(5000) % 3 - 1))).columns) == kept


def test_a_row_that_disagrees_may_be_right_in_any_direction():
    z = with_a_sum(1e-10 * (np.arange(5000) == 1234))
    view = located_frame(z, find_dependence(z)).view(z)
    assert np.flatnonzero(view.slack(z)).tolist() == [1234]
    assert view.slack(z)[1234] > np.abs(view.unit[1234]).sum()


def test_a_line_holds_derived_columns_but_no_row_that_is_off_it():
    age, flag = np.arange(60.0) // 2, np.arange(60) % 2
    z = np.c_[age, flag, 0.1 * age + flag, np.ones(60)]
    z[20, 2] += 1e-11
    order, line = find_lines(z, rank=3)
    assert order.tolist() == [*range(0, 60, 2), *range(1, 60, 2)]
    assert np.bincount(line).tolist() == [10, 1, 19, 30]


def test_the_hyperplane_keeps_away_from_the_rows():
    X = np.array([[0, 3], [3, 0], [0, 0], [1, 4], [4, 1], [4, 4]], float)
    classifier = erm01.solve(X, [0, 0, 0, 1, 1, 1], propensity=1).classifier
    distances = classifier.decision_function(X) / np.linalg.norm(classifier.coef)
    assert np.abs(distances).min() > 0.8 * 2**-0.5  # the widest margin is 1 / sqrt(2)


def test_rows_of_cost_zero_are_kept_clear_too():
    X = np.array([[0, 3], [3, 0], [0, 0], [1, 4], [4, 1], [4, 4], [2, 2], [2, 2]], float)
    classifier = erm01.solve(X, [0, 0, 0, 1, 1, 1, 0, 1], propensity=1).classifier
    assert np.abs(classifier.decision_function(X)).min() > 0.1
