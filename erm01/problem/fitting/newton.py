"""Damped Newton's method. scikit-learn's solvers refuse the negative weights of a PU risk."""

from typing import Protocol

import numpy as np

from erm01_solvers.arrays import Floats

MAX_STEPS = 500
TOLERANCE = 1e-13  # on the decrease that the next step promises, relative to the objective
ROUNDING = 1e-9  # a promised decrease this small may be lost in the objective's rounding


class Smooth(Protocol):
    def value(self, point: Floats) -> float: ...

    def derivatives(self, point: Floats) -> tuple[Floats, Floats]: ...


def minimise_smooth(objective: Smooth, start: Floats) -> tuple[Floats, bool]:
    """A stationary point, which is the minimum of a convex objective, and whether it was reached."""
    point, value = start, objective.value(start)
    for _ in range(MAX_STEPS):
        gradient, hessian = objective.derivatives(point)
        step = _descent_step(gradient, hessian, reach=2 * (1 + float(np.abs(point).max())))
        promised, scale = -float(gradient @ step), max(1.0, abs(value))
        if promised <= TOLERANCE * scale:
            return (point + step if objective.value(point + step) <= value else point), True
        moved = _backtrack(objective, point, value, step, promised)
        if moved is None:
            return point, promised <= ROUNDING * scale
        point, value = moved
    return point, False


def _descent_step(gradient: Floats, hessian: Floats, reach: float) -> Floats:
    """Newton's step with each curvature made positive, and large enough to stay within reach."""
    curvatures, axes = np.linalg.eigh(hessian)
    slopes = axes.T @ gradient
    return -axes @ (slopes / np.maximum(np.abs(curvatures), np.abs(slopes) / reach + 1e-14))


def _backtrack(
    objective: Smooth, point: Floats, value: float, step: Floats, promised: float
) -> tuple[Floats, float] | None:
    for halvings in range(40):
        length = 0.5**halvings
        trial = point + length * step
        if (lower := objective.value(trial)) < value - 0.1 * length * promised:
            return trial, lower
    return None
