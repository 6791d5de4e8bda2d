"""The hyperplanes that a consensus averages."""

from contextlib import suppress

import numpy as np

from erm01_solvers.arrays import Floats, Indices
from erm01_solvers.exact_data.change import Change
from erm01_solvers.search.control import Control

from ...problem.checked import Problem
from ...problem.fitting.evidence import evidence
from ...problem.fitting.robust_design import RobustDesign

ROWS_FOR_SCALES = 50_000
LEAST_TYPICAL_CLEARANCE = 1e-9


def drawn_near(
    problem: Problem, best: Floats, columns: Indices, signs: Indices, seed: int, control: Control
) -> Floats:
    """`best` is the exact search's hyperplane. It stands alone where there is nothing to average."""
    with control.off_the_clock():  # these kernels are compiled only for those who need them
        from erm01_solvers.linear.near_optima.drawing import near_optima
        from erm01_solvers.sampling import seeded
        from erm01_solvers.search.blas import single_threaded_blas

    count, terms = len(problem.X), problem.terms
    if not terms.cost.min() < 0 < terms.cost.max() or _rests_on_last_digits(problem.X, best):
        return best[None]
    sample = seeded().integers(count, size=ROWS_FOR_SCALES) if count > ROWS_FOR_SCALES else slice(None)
    with control.catching_ctrl_c(), single_threaded_blas():
        design = RobustDesign(problem.X, terms.weight, columns, sample)
        if not len(design.columns):
            return best[None]
        cost = evidence(terms, design.rows[:, :-1])
        design.lean_to_rare_side(cost)
        held = np.append(signs[design.columns], 0)
        directions = near_optima(design.rows, cost, held, design.direction_of(best), seed, control)
    if not len(directions):
        return best[None]
    return _readable(design.hyperplanes(directions))


def _rests_on_last_digits(X: Floats, best: Floats) -> bool:
    """As a short duration between two epoch times does. A mean of such rules would lose it to rounding."""
    if not Change.of(X):
        return False
    sizes = np.abs(X) @ np.abs(best[:-1]) + abs(best[-1])
    return bool(np.mean(np.abs(X @ best[:-1] + best[-1]) < LEAST_TYPICAL_CLEARANCE * sizes) > 0.5)


def _readable(hyperplanes: Floats) -> Floats:
    """A largest mean coefficient of 1 reads best, where floats have the range for it."""
    with suppress(FloatingPointError), np.errstate(all="raise"):
        return hyperplanes / np.abs(hyperplanes[:, :-1].mean(axis=0)).max()
    return hyperplanes
