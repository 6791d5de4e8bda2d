"""The arrays that the solvers pass around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]


def are_whole(cost: Floats) -> bool:
    """Whether every sum of these costs is a whole number, and so exact."""
    return bool(np.abs(cost).sum() < 2**53 and (cost == np.rint(cost)).all())
