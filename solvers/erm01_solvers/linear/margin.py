"""Of the hyperplanes that split the rows as a given one does, find one of wide margin."""

from contextlib import suppress

import numpy as np

from ..arrays import Floats
from ..control import Control, Stopped
from .frame import centred_frame
from .rows import Rows
from .separation import Separator

GRACE = 0.25  # seconds that a solve which was cut short may spend here


def widened(rows: Rows, direction: Floats, control: Control) -> Floats:
    """The margin is measured on the centred and scaled columns that the direction uses."""
    used = np.append(np.flatnonzero(direction[:-1]), len(direction) - 1)
    if len(used) <= 2:  # constants and stumps are already as wide as they can be
        return direction
    right = rows.right(direction)
    z = np.ascontiguousarray(rows.z[:, used]) if len(used) < len(direction) else rows.z
    z = z * np.where(right, 1.0, -1.0)[:, None]
    cut_short = control.interrupted or control.timed_out
    with suppress(Stopped):
        separator = Separator(z, Control(GRACE + (0 if cut_short else max(control.remaining, 0))))
        found = separator.decide(np.ones(len(z), bool)).direction
        if found is not None:
            wide = np.zeros(len(direction))
            wide[used] = found
            if rows.loss(wide)[1] and np.array_equal(rows.right(wide), right):
                return wide
    return direction
