"""Choose the frame and the order of the rows for a box search. Only the speed depends on either."""

import numpy as np

from ..arrays import Floats, Indices
from ..linear.frame import Frame, View, whitened_frame, whitening
from ..linear.rows import Rows
from .lanes import WIDTH
from .state import Geometry

Q = np.array([0.3, 1.0, 1.0, 0.05, 1.0])
# A row's value and radius are updated once per halving, and each update rounds.
DRIFT = 1e-13


def lay_out(rows: Rows, direction: Floats | None) -> tuple[Rows, View, tuple]:
    frame = _aimed(whitened_frame(rows.z), rows.z[:: len(rows) // 4000 + 1].copy(), direction)
    view = frame.view(rows.z)
    if len(rows) > 128 and frame.rank > 3:
        order = _neighbours_together(view.unit * rows.z[:, -1:])
        rows, view = rows.take(order), View(frame, view.unit[order], view.length[order], view.noise)
    singles = np.zeros(view.unit.size + WIDTH, np.float32)
    singles[:-WIDTH] = view.unit.ravel()
    return rows, view, tuple(Geometry(view.unit, singles, rows.weight, rows.z, view.length, view.noise + DRIFT))


def _aimed(frame: Frame, sample: Floats, direction: Floats | None) -> Frame:
    """Point the first axis at the incumbent, and even out the rows near its hyperplane over the others."""
    rank = frame.rank
    generic = np.linalg.qr(np.eye(rank) + Q[3] * np.sin(np.arange(1, rank**2 + 1) ** 2).reshape(rank, rank))[0]
    if direction is not None and rank > 2 and Q[4]:
        frame = frame.mixed(np.linalg.qr(np.c_[frame.point(direction), np.eye(rank)])[0])
        unit = frame.view(sample).unit
        near = unit[np.argsort(np.abs(unit[:, 0]))[: max(int(Q[0] * len(unit)), 10 * rank)], 1:]
        mixing = np.eye(rank)
        variances, axes = np.linalg.eigh(near.T @ near)
        variances = np.maximum(variances, 1e-3 * variances[-1]) + 1e-300
        mixing[1:, 1:] = axes * Q[2] * (variances / variances.mean()) ** (-Q[1] / 2)
        frame = frame.mixed(mixing)
    # No row's hyperplane may run along the walls of the boxes.
    return frame.mixed(generic)


def _neighbours_together(points: Floats) -> Indices:
    """Z-order over all axes but the first, so that a block of open rows holds likely conflicts."""
    axes = points.shape[1] - 1
    bits = max(min(16 // axes, 5), 1)
    key = np.zeros(len(points), np.uint16)
    spread = np.array([sum((v >> b & 1) << b * axes for b in range(bits)) for v in range(1 << bits)], np.uint16)
    for k in range(axes):
        key |= spread[((points[:, k + 1] + 1) * (0.499 * (1 << bits))).astype(np.intp)] << k
    return np.argsort(key, kind="stable")
