"""For a set of rows: a direction that gets them all right, or a circuit among them. Both are checked."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..control import Control
from ..jit import kernel, subroutine
from .frame import View, centred_frame
from .rational import decide_exactly
from .rows import BLUR
from .simplex import Simplex, deepest_point, new_simplex, vanishes

SIMPLEX = "Tuple((i8[::1], f8[:, ::1], f8[::1], f8[:, ::1], f8[::1], f8[::1], f8[::1]))"
ZERO_DEPTH = 1e-13
CHEAP_ENTRIES = 400_000  # a program of this size takes some milliseconds


@dataclass(frozen=True)
class Verdict:
    direction: Floats | None
    circuit: Indices  # rows that no direction gets all right; empty where there is a direction


class Separator:
    def __init__(self, z: Floats, control: Control, view: View | None = None) -> None:
        self.z, self.control = z, control
        self.view = view or centred_frame(z).view(z)
        self.work = 0

    def decide(self, chosen: Flags) -> Verdict:
        """A direction has the widest margin in the view, unless only exact arithmetic could find one."""
        candidates = np.flatnonzero(chosen)
        if not len(candidates):
            return Verdict(np.eye(self.z.shape[1])[-1], candidates)
        point, support, confirmed = self._propose(candidates)
        if confirmed:
            return Verdict(None, support)
        direction = self.view.frame.direction(point)
        if (self._clearance(candidates, direction) > BLUR / 2).all():
            return Verdict(direction, candidates[:0])
        return self._decide_exactly(candidates, support if len(support) else candidates[:1])

    def _propose(self, candidates: Indices) -> tuple[Floats, Indices, bool]:
        """Solve the program on a working set, adding the worst rows, so that each call is short."""
        rank = self.view.frame.rank
        batch = max(CHEAP_ENTRIES // rank**2, 2 * rank)
        working = candidates[:: len(candidates) // batch + 1]
        while True:
            self.control.check()
            lp, support, unit = new_simplex(rank), np.empty(rank + 1, np.int64), self.view.unit[working]
            count, confirmed, pivots = _probe(self.z[working], unit, self.view.length[working], tuple(lp), support)
            self.work += pivots * len(working) * rank + 20_000
            point, depth = lp.point[:-1], lp.point[-1]
            if depth > ZERO_DEPTH and len(working) < len(candidates):
                values = (self.view.unit @ point)[candidates]
                worst = np.argpartition(values, batch // 4)[: batch // 4]
                fresh = np.setdiff1d(candidates[worst[values[worst] < 0.99 * depth]], working)
                if len(fresh):
                    working = np.concatenate([working, fresh])
                    continue
            return point, np.sort(working[support[:count]]), confirmed

    def _decide_exactly(self, candidates: Indices, working: Indices) -> Verdict:
        if _is_circuit(self.z[working]):
            return Verdict(None, working)
        while True:
            direction, circuit = decide_exactly(self.z[working], self.control)
            self.work += 500_000
            if direction is None:
                return Verdict(None, working[circuit])
            clearance = self._clearance(candidates, direction)
            worst = np.argsort(clearance, kind="stable")[: 2 * self.z.shape[1]]
            fresh = np.setdiff1d(candidates[worst[~(clearance[worst] > BLUR / 2)]], working)
            if not len(fresh):
                return Verdict(direction, circuit)
            working = np.concatenate([working, fresh])

    def _clearance(self, rows: Indices, direction: Floats) -> Floats:
        z = self.z[rows]
        with np.errstate(all="ignore"):
            return np.nan_to_num(z @ direction / (np.abs(z) @ np.abs(direction)), nan=-1)


def _is_circuit(z: Floats) -> bool:
    """Try a mix fitted in the rows' own units, where the check is made."""
    sizes = np.abs(z).max(axis=0)
    mix = np.abs(np.linalg.svd(z / np.where(sizes > 0, sizes, 1))[0][:, -1])
    return _vanishes(z, np.arange(len(z)), np.ascontiguousarray(mix))


@subroutine
def read_circuit(z: Floats, length: Floats, lp: Simplex, support: Indices) -> tuple[int, bool]:
    """Put the rows of the program's mix in `support`: their count, and whether they are a circuit."""
    count = 0
    for j in range(len(lp.basis)):
        if lp.basis[j] >= 0 and lp.mix[j] > 1e-13:
            support[count], lp.scratch[count] = lp.basis[j], lp.mix[j] / length[lp.basis[j]]
            count += 1
    return count, vanishes(z, support, lp.scratch, count)


@kernel(f"(f8[:, ::1], f8[:, ::1], f8[::1], {SIMPLEX}, i8[::1])")
def _probe(z: Floats, unit: Floats, length: Floats, room: tuple, support: Indices) -> tuple[int, bool, int]:
    lp, offsets, active = Simplex(*room), np.empty(len(z)), np.empty(len(z), np.bool_)
    for i in range(len(z)):
        offsets[i], active[i] = 0.0, True
    pivots = deepest_point(unit, offsets, active, 1.0, ZERO_DEPTH / 100, lp)
    count, confirmed = read_circuit(z, length, lp, support)
    return count, confirmed, pivots


@kernel("(f8[:, ::1], i8[::1], f8[::1])")
def _vanishes(z: Floats, rows: Indices, mix: Floats) -> bool:
    return vanishes(z, rows, mix, len(rows))
