import numba
import numpy as np
import pytest

import erm01
from erm01_solvers.linear.geometry.dense import distance_from_identity, inverse
from erm01_solvers.linear.geometry.dependence import find_dependence
from erm01_solvers.linear.geometry.frame import Frame
from erm01_solvers.linear.geometry.rational import decide_exactly
from erm01_solvers.linear.geometry.rows import signed_rows
from erm01_solvers.linear.geometry.separation import WORKING_ROWS, Separator
from erm01_solvers.search.control import Control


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
    assert len(find_dependence(with_a_sum(offset * (np.arange(5000) % 3 - 1)), 16).columns) == kept


def test_a_row_that_disagrees_may_be_right_in_any_direction():
    z = with_a_sum(1e-10 * (np.arange(5000) == 1234))
    view = Frame.located(z, find_dependence(z, 16)).view(z)
    assert np.flatnonzero(view.slack(z)).tolist() == [1234]
    assert view.slack(z)[1234] > np.abs(view.unit[1234]).sum()


def test_a_frame_that_is_not_invertible_is_not_taken_for_one():
    """The faces of its cube would miss some directions."""
    singular, skewed = (
        np.array([[1, 2, 3], [2, 4, 6 + 1e-15], [0, 1, 1]]),
        np.diag([1e-9, 1, 1e9]) @ (1 + np.eye(3)),
    )
    check = numba.njit(lambda matrix: distance_from_identity(inverse(matrix), matrix), error_model="numpy")
    assert check(singular) > 1 > 1e-12 > check(skewed)


def test_merged_weights_keep_their_precision():
    cost = np.r_[1e16, np.ones(1000), -3e15]
    rows, floor = signed_rows(np.c_[np.arange(1002.0), np.zeros(1002)], cost).on_columns(np.array([1]))
    assert (rows.weight.tolist(), floor) == ([7e15 + 1000], 3e15)


def test_the_hyperplane_keeps_away_from_the_rows():
    X = np.array([[0, 3], [3, 0], [0, 0], [1, 4], [4, 1], [4, 4]], float)
    classifier = erm01.solve(X, [0, 0, 0, 1, 1, 1], propensity=1).classifier
    distances = classifier.decision_function(X) / np.linalg.norm(classifier.coef)
    assert np.abs(distances).min() > 0.8 * 2**-0.5  # the widest margin is 1 / sqrt(2)


def test_rows_of_cost_zero_are_kept_clear_too():
    X = np.array([[0, 3], [3, 0], [0, 0], [1, 4], [4, 1], [4, 4], [2, 2], [2, 2]], float)
    classifier = erm01.solve(X, [0, 0, 0, 1, 1, 1, 0, 1], propensity=1).classifier
    assert np.abs(classifier.decision_function(X)).min() > 0.1


def test_a_verdict_on_some_rows_names_them_by_their_places_among_all():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3 * WORKING_ROWS, 2))
    z, chosen = np.sign(X[:, :1]) * np.c_[X, np.ones(len(X))], rng.uniform(size=len(X)) < 0.6
    z[~chosen] *= -1
    separator = Separator(z, Control())
    assert (z[chosen] @ separator.decide(chosen).direction > 0).all()

    chosen[wrong := np.flatnonzero(~chosen)[-1]] = True
    circuit = separator.decide(chosen).circuit
    assert wrong in circuit
    assert chosen[circuit].all()
    assert decide_exactly(z[circuit], Control())[0] is None
