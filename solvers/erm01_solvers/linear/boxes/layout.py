"""Choose the frame and the order of the rows for a box search. Only the speed depends on either."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Indices
from ...sampling import interleaved
from ...tolerances import BOX_ROUNDING
from ..geometry.dependence import Dependence
from ..geometry.frame import Frame, View, locate
from ..geometry.relations import Relations
from ..geometry.rows import MOST_AXES, Rows
from .mixing import choose_mixing
from .partners import BLOCK
from .records import Geometry

BLOCKS_FROM_RANK = 7  # below it, even a proof seeks conflicts only among few rows


@dataclass(frozen=True)
class LayoutState:
    """A box means something only in its frame, and another machine might choose another."""

    columns: Indices
    perturbation: float
    relations: Relations | None
    anchors: Floats | None
    axes: tuple[Floats, Floats, Floats]  # the frame's centre, scale and mixing
    order: Indices | None


@dataclass(frozen=True)
class Layout:
    rows: Rows
    view: View
    geometry: tuple  # a `Geometry`, as a plain tuple, which numba dispatches on far sooner
    order: Indices | None  # of the rows, if not as they were given

    def state(self) -> LayoutState:
        frame, own = self.view.frame, self.view.frame.dependence
        axes = frame.centre, frame.scale, frame.mixing
        return LayoutState(own.columns, own.perturbation, own.relations, own.anchors, axes, self.order)

    def resumed(self, state: LayoutState) -> "Layout":
        """The same rows in that frame. The bounds on their rounding are worked out afresh."""
        rows = self.rows if self.order is None else self.rows.take(np.argsort(self.order))
        dependence = Dependence(state.columns, state.perturbation, state.relations, state.anchors)
        return _ordered(rows, Frame(rows.z.shape[1], dependence, *state.axes).view(rows.z), state.order)


def lay_out(rows: Rows, within: Dependence | None = None) -> Layout:
    """`within` is that of a search over more rows. Its relations hold for these rows too."""
    dependence = rows.dependence
    if within and len(dependence.columns) > len(within.columns):
        dependence = within
    columns = dependence.columns
    if len(columns) > MOST_AXES:
        raise ValueError(f"The box kernels take at most {MOST_AXES} axes.")
    view = Frame(rows.z.shape[1], dependence, *choose_axes(rows.z, rows.weight, columns)).view(rows.z)
    return _ordered(rows, view, order_for_conflicts(view.unit, rows.z[:, -1]))


def choose_axes(z: Floats, weight: Floats, columns: Indices) -> tuple[Floats, Floats, Floats]:
    """A frame's centre, scale and mixing."""
    centre, scale = locate(z, columns)
    return centre, scale, choose_mixing(z, weight, columns, centre, scale, True)


def order_for_conflicts(unit: Floats, signs: Floats) -> Indices | None:
    """Conflicts are sought in blocks of rows, and each should be a fair sample. None where one holds all."""
    rows, rank = unit.shape
    if rows <= BLOCK or rank < BLOCKS_FROM_RANK:
        return None
    class_and_score = ((unit[:, 0] + 3 * signs + 4) * 8000).astype(np.uint16)
    return interleaved(np.argsort(class_and_score, kind="stable"))


def _ordered(rows: Rows, view: View, order: Indices | None) -> Layout:
    if order is not None:
        rows, view = rows.take(order), View(view.frame, view.unit[order], view.length[order], view.noise)
    slack, noise = view.slack(rows.z), view.noise + BOX_ROUNDING
    return Layout(
        rows, view, tuple(Geometry(view.unit, rows.weight, rows.z, view.length, slack, noise)), order
    )
