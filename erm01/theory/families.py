"""What the paper's theory needs to know of a family. A family without an entry has no experiments."""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..checks import check_choice
from ..families.classifier import Classifier
from ..families.linear.classifier import LinearClassifier
from ..families.stump import Stump
from ..solving.api import solve
from .shattering import points_for_stumps, stump_vc_dimension


@dataclass(frozen=True, kw_only=True)
class FamilyTheory:
    """Each function but the last takes the number of columns."""

    vc_dimension: Callable[[int], int]
    shattered_points: Callable[[int], Floats]  # as many as the VC dimension, one a row
    centred: Callable[[int], Classifier]  # a half-space through the origin, with a normal of length 1
    picking: Callable[[Floats, Flags], Classifier]  # calls these shattered points positive; never the last


def _stump_picking(points: Floats, positive: Flags) -> Classifier:
    if not positive.any():
        return Stump(0, -np.inf, False, points.shape[1])
    return solve(points, positive, propensity=1, family="stump").classifier


THEORIES = {
    "linear": FamilyTheory(
        vc_dimension=lambda d: d + 1,
        shattered_points=lambda d: np.eye(d + 1, d),
        centred=lambda d: LinearClassifier(np.full(d, 1 / sqrt(d)), 0.0),
        picking=lambda _, positive: LinearClassifier(positive[:-1].astype(np.float64), -0.5),
    ),
    "stump": FamilyTheory(
        vc_dimension=stump_vc_dimension,
        shattered_points=points_for_stumps,
        centred=lambda d: Stump(0, 0.0, True, d),
        picking=_stump_picking,
    ),
}


def theory_of(family: str) -> FamilyTheory:
    check_choice("family", family, THEORIES)
    return THEORIES[family]
