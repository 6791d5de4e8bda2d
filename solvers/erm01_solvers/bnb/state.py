"""The arrays that the box kernels share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats

Members = NDArray[np.int32]
Singles = NDArray[np.float32]


class Geometry(NamedTuple):
    """The rows of one search. Read-only, and shared between threads."""

    unit: Floats  # (n, rank): the rows in the search's frame
    singles: Singles  # the same, flat and padded, for vector loads
    weight: Floats
    z: Floats  # the rows in their own units, where circuits are confirmed
    length: Floats
    noise: float  # bounds the error of `value` and `radius` together


GEOMETRY = "Tuple((f8[:, ::1], f4[::1], f8[::1], f8[:, ::1], f8[::1], f8))"


class OpenRows(NamedTuple):
    """The rows whose hyperplanes cross a box. Over the box, each ranges over value +- radius."""

    row: Members
    value: Floats
    radius: Floats
