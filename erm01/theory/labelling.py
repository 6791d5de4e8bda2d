"""Which positives get a label: the propensity e(x)."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy.special import expit

from erm01_solvers.arrays import Floats

from ..checks import check_choice, check_count
from ..errors import InputError
from ..wording import option
from .checks import check_propensity, is_number

KINDS = ("constant", "logistic", "boundary")


@dataclass(frozen=True)
class Labelling:
    """e(x) = propensity + (1 - propensity) * ease(x), so that `propensity` is the least one, e_m.

    The ease is 0 for "constant", 1 / (1 + exp(-steepness * x[feature])) for "logistic", and
    1 - exp(-steepness * distance from the boundary) for "boundary".
    """

    kind: str = "constant"
    _: KW_ONLY
    propensity: float = 0.5
    feature: int | str = 0  # a position or a name
    steepness: float = 2.0

    def __post_init__(self) -> None:
        check_choice("labelling", self.kind, KINDS)
        check_propensity(self.propensity)
        if not isinstance(self.feature, str):
            check_count("feature", self.feature, least=0)
        if not (is_number(self.steepness) and self.steepness != 0):
            raise InputError(f"{option('steepness')} is {self.steepness!r}; use a number other than 0.")
        if self.kind == "boundary" and self.steepness < 0:
            raise InputError(
                f"{option('steepness')} is {self.steepness!r}; the boundary labelling needs one above 0."
            )


def propensities(
    labelling: Labelling, X: Floats, names: tuple[str, ...], boundary_distance: Callable[[Floats], Floats]
) -> Floats:
    if labelling.kind == "logistic":
        ease = expit(labelling.steepness * X[:, _position(labelling.feature, names)])
    elif labelling.kind == "boundary":
        ease = -np.expm1(-labelling.steepness * boundary_distance(X))
    else:
        ease = np.zeros(len(X))
    return np.minimum(labelling.propensity + (1 - labelling.propensity) * ease, 1.0)


def _position(feature: int | str, names: tuple[str, ...]) -> int:
    if isinstance(feature, str) and feature in names:
        return names.index(feature)
    if not isinstance(feature, str) and feature < len(names):
        return feature
    listed = ", ".join(map(repr, names[:8])) + (", ..." if len(names) > 8 else "")
    raise InputError(f"The labelling's feature is {feature!r}, which is no column; use one of {listed}.")
