"""The least surrogate risk on some of the columns, with coefficients held to their signs."""

import numpy as np

from erm01_solvers.arrays import Flags, Floats, Indices

from .objective import WIDTHS, SurrogateRisk, best_direction

LEAST_GAIN = 1e-12  # of the risk; a smaller one is rounding


def best_signed_direction(
    risk: SurrogateRisk, allowed: Flags, signs: Indices, widths: tuple[float, ...] = WIDTHS
) -> tuple[Floats, bool]:
    """As `best_direction`, by Lawson and Hanson's active set. Both arrays end with the intercept."""
    point, converged = _first_feasible(risk, np.zeros(len(signs)), allowed, signs, widths)
    sharp = risk.rounded(widths[-1])
    while (held := allowed & (signs != 0) & (point == 0)).any():
        pull = np.where(held, -signs * sharp.gradient(point), 0)
        if pull.max() <= 0:
            break
        free = allowed & ~held
        free[pull.argmax()] = True
        moved, moved_converged = _first_feasible(risk, point, free, signs, widths)
        if not sharp.value(moved) < sharp.value(point) - LEAST_GAIN:
            break
        point, converged = moved, moved_converged
    return point, converged


def _first_feasible(
    risk: SurrogateRisk, point: Floats, free: Flags, signs: Indices, widths: tuple[float, ...]
) -> tuple[Floats, bool]:
    """Walks towards the free columns' minimum, and holds at 0 each coefficient that reaches it on the way."""
    free = free.copy()
    while True:
        target = np.zeros(len(point))
        target[free], converged = best_direction(risk.on(free), widths)
        wrong = np.flatnonzero(signs * target < 0)
        if not len(wrong):
            return target, converged
        way = point[wrong] / (point[wrong] - target[wrong])
        free[wrong[~(way > way.min())]] = False
        point = point + way.min() * (target - point)
        point[~free | (signs * point < 0)] = 0
