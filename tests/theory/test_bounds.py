"""The expected values are worked out by hand from the paper's formulas."""

import numpy as np
import pytest

from erm01 import InputError
from erm01.theory import cannings_condition, critical_margin, minimax_lower_bound, upper_rate


def test_the_critical_margin():
    assert critical_margin(800, vc=4, propensity=0.5) == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("n", "margin", "propensity", "expected"),
    [
        (1600, 0.5, 0.25, 0.1),  # above h', yet 0.02 (1 + ln 100) = 0.112 is not the minimum
        (16000, 0.5, 0.25, 0.002 * 7.907755279),  # 1 + ln 1000
        (1600, 0.01, 0.25, 0.1),  # the logarithm stops at 0
        (1600, 0, 0.25, 0.1),
        (400, 0, 1, 0.1),  # equation 2
        (1600, 0.5, 1, 0.005 * 5.605170186),  # equation 3: 1 + ln 100
    ],
)
def test_the_upper_rate(n, margin, propensity, expected):
    assert upper_rate(n, vc=4, margin=margin, propensity=propensity) == pytest.approx(expected)


def test_the_defaults_are_supervised_without_a_margin():
    assert upper_rate(400, vc=4) == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("margin", "expected"),
    [
        (0.5, 1 / 3600),  # 3 / (54 * 0.5 * 0.5 * 800)
        (0.1, 1 / 720),  # h = h' is still case C1
        (0.099, 0.001134023),  # sqrt(3 / 400) / (54 sqrt 2)
        (0.001, 0.001134023),  # no h under the root
        (0, 0.001134023),
    ],
)
def test_the_lower_bound_switches_at_the_critical_margin(margin, expected):
    assert minimax_lower_bound(800, vc=4, margin=margin, propensity=0.5) == pytest.approx(expected)


def test_a_condition_met_with_equality_holds_despite_rounding():
    assert 100 * 0.29 < 29
    assert minimax_lower_bound(100, vc=29, margin=1, propensity=0.29) == pytest.approx(28 / (54 * 29))


@pytest.mark.parametrize(
    ("eta", "propensity", "holds"),
    [
        (0.8, 0.625, True),
        (0.8, 0.62, False),
        (1, 0.5, True),
        (0.5, 0.99, False),
        ([0.1, 0.49, 0.9], [0.01, 0.01, 0.6], True),
        ([0.1, 0.6, 0.9], 0.6, False),
    ],
)
def test_cannings_condition(eta, propensity, holds):
    assert cannings_condition(eta, propensity) is holds


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: minimax_lower_bound(100, vc=1), "vc is 1"),
        (lambda: minimax_lower_bound(10, vc=3, propensity=0.2), "reach the VC dimension 3"),
        (lambda: upper_rate(0, vc=2), "n is 0"),
        (lambda: upper_rate(10, vc=2, margin=1.5), "margin is 1.5"),
        (lambda: upper_rate(10, vc=2, margin=np.nan), "margin is nan"),
        (lambda: upper_rate(10, vc=2, propensity=0), "propensity is 0"),
        (lambda: cannings_condition([0.5, np.nan], 1), "eta must hold probabilities"),
        (lambda: cannings_condition([0.5, 0.6], [1, 1, 1]), "one per point"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
