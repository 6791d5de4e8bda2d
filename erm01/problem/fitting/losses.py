"""Surrogates for the 0-1 loss, as functions of the margin z. Corners are rounded off over a `width`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from erm01_solvers.arrays import Floats


@dataclass(frozen=True)
class Loss:
    value: Callable[[Floats, float], Floats]
    derivatives: Callable[[Floats, float], tuple[Floats, Floats]]  # the first and the second
    has_corners: bool = False
    linear_tail: bool = False  # so the risk has no least intercept if positives outweigh all rows


def ramp(t: Any, width: float) -> Any:
    """max(t, 0), within width / 2. As for the sharp one, ramp(t) - ramp(-t) = t."""
    return (t + np.sqrt(t * t + width * width)) / 2


def ramp_derivatives(t: Any, width: float) -> tuple[Any, Any]:
    square = t * t + width * width
    root = np.sqrt(square)
    return (1 + t / root) / 2, (width * width / 2) / (square * root)


def _logistic(z: Floats, _: float) -> Floats:
    return np.maximum(-z, 0) + np.log1p(np.exp(-np.abs(z)))


def _logistic_derivatives(z: Floats, _: float) -> tuple[Floats, Floats]:
    wrong = expit(-z)
    return -wrong, wrong * (1 - wrong)


def _hinge(z: Floats, width: float) -> Floats:
    return ramp(1 - z, width)


def _hinge_derivatives(z: Floats, width: float) -> tuple[Floats, Floats]:
    first, second = ramp_derivatives(1 - z, width)
    return -first, second


def _double_hinge(z: Floats, width: float) -> Floats:
    """max(-z, (1 - z) / 2, 0): the mean of two hinges, with corners at 1 and -1."""
    return (_hinge(z, width) + _hinge(z + 2, width)) / 2


def _double_hinge_derivatives(z: Floats, width: float) -> tuple[Floats, Floats]:
    near, far = _hinge_derivatives(z, width), _hinge_derivatives(z + 2, width)
    return (near[0] + far[0]) / 2, (near[1] + far[1]) / 2


def _squared(z: Floats, _: float) -> Floats:
    return (1 - z) ** 2


def _squared_derivatives(z: Floats, _: float) -> tuple[Floats, Floats]:
    return 2 * (z - 1), np.full(len(z), 2.0)


def _sigmoid(z: Floats, _: float) -> Floats:
    return expit(-z)


def _sigmoid_derivatives(z: Floats, _: float) -> tuple[Floats, Floats]:
    wrong = expit(-z)
    spread = wrong * (1 - wrong)
    return -spread, spread * (1 - 2 * wrong)


LOSSES = {
    "logistic": Loss(_logistic, _logistic_derivatives, linear_tail=True),
    "hinge": Loss(_hinge, _hinge_derivatives, has_corners=True, linear_tail=True),
    "double-hinge": Loss(_double_hinge, _double_hinge_derivatives, has_corners=True, linear_tail=True),
    "squared": Loss(_squared, _squared_derivatives),
    "sigmoid": Loss(_sigmoid, _sigmoid_derivatives),
}
