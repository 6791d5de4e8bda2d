"""The arrays that the box kernels share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Indices

Members = NDArray[np.int32]
Singles = NDArray[np.float32]


class Geometry(NamedTuple):
    """The rows of one search. Read-only, and shared between threads."""

    unit: Floats  # (n, rank): the rows in the search's frame
    singles: Singles  # the same, flat and padded, for vector loads
    weight: Floats
    z: Floats  # the rows in their own units, where circuits are confirmed
    length: Floats
    line: Indices  # each row's line; empty where there are none
    slack: Floats  # added to each row's value, in its favour, for the dropped columns; or empty
    noise: float  # bounds the error of `value` and `radius` together


GEOMETRY = "Tuple((f8[:, ::1], f4[::1], f8[::1], f8[:, ::1], f8[::1], i8[::1], f8[::1], f8))"


class OpenRows(NamedTuple):
    """The rows whose hyperplanes cross a box. Over the box, each ranges over value +- radius."""

    row: Members
    value: Floats
    radius: Floats


# A box is one row of floats: these fields, then its centre, then its half-widths.
BOUND = 0
LOST = 1  # the weight lost all over the box
CENTRE_LOSS = 2
KIND = 3
FLAT_SIZE = 4  # the fewest open rows that were solved as a flat, to no avail
START, END = 5, 6  # where its open rows lie
FREE = 7  # the first place that neither it nor a box under it on the stack uses
STALLED = 8  # halvings since a row last closed
FIELDS = 9

OPEN, ON_FLAT, STUCK = range(3)
