"""The risk bounds of Coudray, Keribin, Massart and Pamphile (JMLR 2023).

Throughout, `vc` is the VC dimension V, `margin` the Massart margin h (0 for none), and
`propensity` the least propensity e_m. A propensity of 1 is supervised classification.
"""

from math import log, sqrt
from typing import Any

import numpy as np

from ..checks import check_count
from ..errors import InputError
from .checks import check_margin, check_propensity

ROUNDING = 1e-12  # so that a condition met with equality as written, like 100 * 0.29 >= 29, holds


def critical_margin(n: int, *, vc: int, propensity: float = 1) -> float:
    """h' = sqrt(V / (n e_m)), below which a margin no longer helps."""
    check_count("n", n)
    check_count("vc", vc)
    check_propensity(propensity)
    return sqrt(vc / (n * propensity))


def upper_rate(n: int, *, vc: int, margin: float = 0, propensity: float = 1) -> float:
    """Theorem 1 (equation 12) without its unknown constant: a rate, never a numeric guarantee.

    At propensity 1 it is the lesser of the supervised rates, equations 2 and 3.
    """
    slow = critical_margin(n, vc=vc, propensity=propensity)
    check_margin(margin)
    if margin == 0:
        return slow
    fast = vc / (n * propensity * margin) * (1 + log(max(n * margin**2 / vc, 1)))
    return min(fast, slow)


def minimax_lower_bound(n: int, *, vc: int, margin: float = 0, propensity: float = 1) -> float:
    """Theorem 2 and Proposition 3, with the constants of appendix B.1.

    Every method has at least this expected excess risk on some distribution of that margin. It needs
    V >= 2 and n e_m >= V. A propensity that varies must also come arbitrarily near e_m on V
    shattered points (assumption A3).
    """
    check_margin(margin)
    check_lower_bound_conditions(n, vc, propensity)
    if margin >= critical_margin(n, vc=vc, propensity=propensity) * (1 - ROUNDING):
        return (vc - 1) / (54 * propensity * margin * n)
    return sqrt((vc - 1) / (n * propensity)) / (54 * sqrt(2))


def cannings_condition(eta: Any, propensity: Any) -> bool:
    """Equation 5 at the given points: e(x) >= 1 / (2 eta(x)) wherever eta(x) >= 1/2.

    Where it holds at every x, treating the unlabelled rows as negative is consistent.
    Each argument is a number, or one per point; `eta` is P(Y = 1 | x).
    """
    eta, propensity = _probabilities("eta", eta), _probabilities("propensity", propensity)
    if eta.ndim and propensity.ndim and eta.shape != propensity.shape:
        raise InputError(f"eta has shape {eta.shape} but propensity {propensity.shape}; give one per point.")
    return bool(np.all((eta < 0.5) | (2 * eta * propensity >= 1 - ROUNDING)))


def has_enough_rows(n: int, vc: int, propensity: float) -> bool:
    return critical_margin(n, vc=vc, propensity=propensity) <= 1 + ROUNDING


def check_lower_bound_conditions(n: int, vc: int, propensity: float) -> None:
    check_count("vc", vc, least=2)
    if not has_enough_rows(n, vc, propensity):
        raise InputError(
            f"Theorem 2 needs n * propensity to reach the VC dimension {vc}, but it is "
            f"{n * propensity:g}; raise n or the propensity."
        )


def _probabilities(name: str, values: Any) -> np.ndarray:
    cells = np.asarray(values)
    if cells.dtype.kind not in "biuf" or not np.all((cells >= 0) & (cells <= 1)):
        raise InputError(f"{name} must hold probabilities; use numbers from 0 to 1.")
    return cells
