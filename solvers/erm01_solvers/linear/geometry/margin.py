"""Of the hyperplanes that split the rows as a given one does, find one of wide margin."""

from functools import partial

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...compiling.jit import kernel
from ...search.control import Control
from ..included import NO_COLUMNS, counted_columns
from .rows import Rows
from .separation import Separator

GRACE = 0.15  # seconds that this may run past the time limit or Ctrl-C
MOST_WORK = 400_000_000


def with_wide_margin(
    rows: Rows, direction: Floats, control: Control, included: Indices = NO_COLUMNS
) -> Floats:
    """The margin is measured on the centred and scaled columns that are used or `included`."""
    used = counted_columns(direction[:-1], included if np.count_nonzero(direction[:-1]) else NO_COLUMNS)
    if len(used) == 1 and abs(direction[used[0]]) == 1:
        return direction  # a stump from the sweep, which cuts halfway
    if not len(used) or len(used) >= len(rows):
        return direction  # a constant; or a fit that gives every row the same margin
    clock = control.extended(GRACE)
    with clock.until_stopped():
        return clock.run_interruptibly(
            partial(_with_wide_margin, rows, direction, used, clock), 10 * rows.z.size
        )
    return direction


def _with_wide_margin(rows: Rows, direction: Floats, used: Indices, control: Control) -> Floats:
    """A coefficient that would cross 0 against its sign stays at 0 if it can, and else on its own side."""
    right, is_point, kept = rows.right(direction), rows.z[:, -1] != 0, used
    while (wide := _widest(rows, right, is_point, kept, control)) is not None:
        if is_point.all() or not (crossed := rows.signs[kept] * wide[kept] < 0).any():
            break
        kept = kept[~crossed]
    if wide is None and len(kept) < len(used):
        wide = _widest(rows, right, is_point | rows.z[:, used].any(axis=1), used, control)
    if wide is not None and rows.is_clearly_right_on(right, wide):
        return wide
    return direction


def _widest(rows: Rows, right: Flags, counted: Flags, used: Indices, control: Control) -> Floats | None:
    if not len(used):
        return None
    z = _turned_right(rows.z, right, counted, used)
    if (found := Separator(z, control, None, MOST_WORK).decide().direction) is None:
        return None
    _scale_to_unit_coefficient(found)
    return rows.embedded(found, used)


@kernel("(f8[:, ::1], b1[::1], b1[::1], i8[::1])")
def _turned_right(z: Floats, right: Flags, counted: Flags, used: Indices) -> Floats:
    """The counted rows on the used columns and the intercept, with the wrong ones negated."""
    turned, count = np.empty((len(z), len(used) + 1)), 0
    for i in range(len(z)):
        sign = 1.0 if right[i] else -1.0
        for k in range(len(used)):
            turned[count, k] = sign * z[i, used[k]]
        turned[count, -1] = sign * z[i, -1]
        count += counted[i]
    return turned[:count]


@kernel("(f8[::1],)")
def _scale_to_unit_coefficient(direction: Floats) -> None:
    """A largest coefficient of 1 reads best."""
    largest = 0.0
    for k in range(len(direction) - 1):
        largest = max(largest, abs(direction[k]))
    for k in range(len(direction)):
        direction[k] /= largest
