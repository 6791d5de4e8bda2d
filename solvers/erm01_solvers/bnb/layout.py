"""Choose the frame and the order of the rows for a box search. Only the speed depends on either."""

from functools import cache

import numpy as np

from ..arrays import Floats, Indices
from ..geometry.dependence import find_dependence
from ..geometry.frame import Frame, View, located_frame, whitened
from ..geometry.rows import Rows
from ..runtime.simd import WIDTH
from .conflicts import BLOCK
from .lines import find_lines
from .state import Geometry

SAMPLE = 2000
ROWS_IN_CACHE = 20_000
# A row's value and radius are updated once per halving, and each update rounds.
DRIFT = 1e-13


def lay_out(rows: Rows, direction: Floats | None, within: Frame | None) -> tuple[Rows, View, tuple]:
    """`within` is the frame of a search over more rows. Its columns hold for these rows too."""
    dependence = find_dependence(rows.z)
    if within and len(dependence.columns) > within.rank:
        dependence = within.dependence
    frame = located_frame(rows.z, dependence)
    frame = _aimed(whitened(frame, rows.z), rows.z[:: len(rows) // SAMPLE + 1].copy(), direction)
    view = frame.view(rows.z)
    order, line = find_lines(rows.z, frame.rank) or (None, np.empty(0, np.int64))
    if order is None and len(rows) > (BLOCK if frame.rank > 4 else ROWS_IN_CACHE) and frame.rank > 2:
        order = _neighbours_together(view.unit * rows.z[:, -1:])
    if order is not None:
        rows, view = (
            rows.take(order),
            View(frame, view.unit.take(order, axis=0), view.length[order], view.noise),
        )
    return rows, view, geometry_of(rows, view, line)


def geometry_of(rows: Rows, view: View, line: Indices) -> tuple:
    """As a plain tuple, which numba dispatches on far sooner than a named one."""
    if view.frame.rank > WIDTH:
        raise ValueError(f"The box kernels take at most {WIDTH} axes.")
    singles = np.zeros(view.unit.size + WIDTH, np.float32)
    singles[:-WIDTH] = view.unit.ravel()
    slack, noise = view.slack(rows.z), view.noise + DRIFT
    return tuple(Geometry(view.unit, singles, rows.weight, rows.z, view.length, line, slack, noise))


@cache
def generic_rotation(rank: int) -> Floats:
    """A slight turn, so that no row's hyperplane runs along the walls of the boxes."""
    return np.linalg.qr(np.eye(rank) + 0.05 * np.sin(np.arange(1, rank**2 + 1) ** 2).reshape(rank, rank))[0]


def _aimed(frame: Frame, sample: Floats, direction: Floats | None) -> Frame:
    """Point the first axis at the incumbent, and even out the rows near its hyperplane over the others."""
    rank = frame.rank
    if direction is not None and rank > 2:
        frame = frame.mixed(np.linalg.qr(np.c_[frame.point(direction), np.eye(rank)])[0])
        unit = frame.view(sample).unit
        near = unit[np.argsort(np.abs(unit[:, 0]))[: max(len(unit) // 2, 10 * rank)], 1:]
        mixing = np.eye(rank)
        variances, axes = np.linalg.eigh(near.T @ near)
        variances = np.maximum(variances, 1e-3 * variances[-1]) + 1e-300
        mixing[1:, 1:] = 0.45 * axes / np.sqrt(variances / variances.mean())
        frame = frame.mixed(mixing)
    return frame.mixed(generic_rotation(rank))


def _neighbours_together(points: Floats) -> Indices:
    """Z-order over all axes but the first, so that a box's open rows, and their conflicts, lie together."""
    axes = points.shape[1] - 1
    bits = 16 // axes
    key = np.zeros(len(points), np.uint16)
    places = np.arange(bits)
    spread = ((np.arange(1 << bits)[:, None] >> places & 1) @ (1 << places * axes)).astype(np.uint16)
    for k in range(axes):
        key |= spread[((points[:, k + 1] + 1) * (0.499 * (1 << bits))).astype(np.intp)] << k
    return np.argsort(key, kind="stable")
