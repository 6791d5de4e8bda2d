"""For a set of rows: a direction that gets them all right, or a circuit among them. Both are checked."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...compiling.jit import kernel, subroutine
from ...sampling import seeded
from ...search.control import Control, Stopped
from ...tolerances import PERTURBATION
from .dense import copy
from .frame import View, rough_view
from .rational import decide_exactly
from .simplex import PIVOTS_PER_VARIABLE, Simplex, advance, start, vanishes

ZERO_DEPTH = 1e-13
WORKING_ROWS = 2000
SLICE = 30_000_000  # work between looks at the clock


@dataclass(frozen=True)
class Verdict:
    direction: Floats | None
    circuit: Indices  # rows that no direction gets all right; empty where there is a direction


class Separator:
    def __init__(
        self, z: Floats, control: Control, view: View | None = None, most_work: float = np.inf
    ) -> None:
        self.z, self.control, self.most_work = z, control, most_work
        self.view = view or control.run_interruptibly(lambda: rough_view(z), z.size * z.shape[1])
        self.work = 0

    def decide(self, chosen: Flags | None = None) -> Verdict:
        """A direction has the widest margin in the view, unless only exact arithmetic could find one."""
        candidates = np.arange(len(self.z)) if chosen is None else chosen.nonzero()[0]
        if not len(candidates):
            return Verdict(np.eye(self.z.shape[1])[-1], candidates)
        point, support, confirmed = self._propose(candidates)
        if confirmed:
            return Verdict(None, support)
        direction = self.view.frame.direction(point)
        if self._clearance(candidates, direction)[0] > PERTURBATION / 2:
            return Verdict(direction, candidates[:0])
        return self._decide_exactly(candidates, support if len(support) else candidates[:1])

    def quick_circuit(self) -> Indices:
        """Among all the rows; empty where there is none, or where finding it would take exact arithmetic."""
        _, support, confirmed = self._propose(np.arange(len(self.z)))
        return support if confirmed or (len(support) and _is_circuit(self.z[support])) else support[:0]

    def _propose(self, candidates: Indices) -> tuple[Floats, Indices, bool]:
        """Solve the program in short slices, on a working set that grows by the worst rows."""
        rank = self.view.frame.rank
        batch = max(WORKING_ROWS, 4 * rank)
        working = candidates
        if len(candidates) > batch:
            working = seeded().choice(candidates, batch, replace=False)
        basis, support = np.empty(rank + 1, np.int64), np.empty(rank + 1, np.int64)
        figures, pivots = np.empty((2 * len(basis) + 4, len(basis))), 0
        rows, point = (self.z, self.view.unit, self.view.length), figures[0]
        while True:
            self.control.check()
            each = (len(working) + 3 * rank) * rank
            most = SLICE // each + 1
            count, confirmed, taken = _probe(*rows, working, basis, figures, support, pivots > 0, most)
            pivots += taken + 1
            self.work += taken * each + 30_000
            if self.work > self.most_work:
                raise Stopped
            if pivots < PIVOTS_PER_VARIABLE * (rank + 10) and point[-1] > ZERO_DEPTH:
                if taken == most:
                    continue
                if len(working) < len(candidates) and len(
                    fresh := self._worst_other_rows(candidates, working, point)
                ):
                    working = np.concatenate([working, fresh])
                    continue
            support[:count].sort()
            return point[:-1], support[:count], confirmed

    def _worst_other_rows(self, candidates: Indices, working: Indices, point: Floats) -> Indices:
        """Rows outside the working set that fall furthest short of its depth."""
        values = (self.view.unit @ point[:-1])[candidates]
        self.work += self.view.unit.size
        short = np.flatnonzero(values < 0.99 * point[-1])
        if len(short) > WORKING_ROWS // 4:
            short = short[np.argpartition(values[short], WORKING_ROWS // 4)[: WORKING_ROWS // 4]]
        return candidates[short[~np.isin(candidates[short], working, kind="table")]]

    def _decide_exactly(self, candidates: Indices, working: Indices) -> Verdict:
        if self.control.run_interruptibly(
            partial(_is_circuit, self.z[working]), 5 * len(working) ** 2 * self.z.shape[1]
        ):
            return Verdict(None, working)
        while True:
            direction, circuit = decide_exactly(self.z[working], self.control)
            self.work += 500_000
            if direction is None:
                return Verdict(None, working[circuit])
            _, clearance = self._clearance(candidates, direction)
            worst = np.argsort(clearance, kind="stable")[: 2 * self.z.shape[1]]
            fresh = np.setdiff1d(candidates[worst[~(clearance[worst] > PERTURBATION / 2)]], working)
            if not len(fresh):
                return Verdict(direction, circuit)
            working = np.concatenate([working, fresh])

    def _clearance(self, rows: Indices, direction: Floats) -> tuple[float, Floats]:
        """The least, and each row's."""
        clearance = np.empty(len(rows))
        return _measure(self.z, rows, direction, clearance), clearance


def fitted_mix(z: Floats) -> Floats:
    """Multipliers under which the rows may cancel, fitted in their own units, where the check is made."""
    sizes = np.abs(z).max(axis=0)
    scaled = z / np.where(sizes > 0, sizes, 1)
    return np.abs(np.linalg.svd(scaled, full_matrices=len(z) > len(sizes))[0][:, -1])


def _is_circuit(z: Floats) -> bool:
    return _vanishes(z, np.arange(len(z)), fitted_mix(z))


@subroutine
def read_circuit(z: Floats, length: Floats, lp: Simplex, support: Indices) -> tuple[int, bool]:
    """Put the rows of the program's mix in `support`: their count, and whether they are a circuit."""
    count = 0
    for j in range(len(lp.basis)):
        if lp.basis[j] >= 0 and lp.mix[j] > 1e-13:
            support[count], lp.scratch[count] = lp.basis[j], lp.mix[j] / length[lp.basis[j]]
            count += 1
    return count, vanishes(z, support, lp.scratch, count)


@kernel("(f8[:, ::1], f8[:, ::1], f8[::1], i8[::1], i8[::1], f8[:, ::1], i8[::1], b1, i8)")
def _probe(
    z: Floats,
    unit: Floats,
    length: Floats,
    working: Indices,
    basis: Indices,
    figures: Floats,
    support: Indices,
    resume: bool,
    most: int,
) -> tuple[int, bool, int]:
    """Between calls the simplex lies in `basis` and `figures`, with its point in the first row."""
    normals, inverse = figures[4 : 4 + len(basis)], figures[4 + len(basis) :]
    lp = Simplex(basis, normals, figures[1], inverse, figures[0], figures[2], figures[3])
    slopes = np.empty((len(working), unit.shape[1]))
    offsets, active = np.empty(len(working)), np.empty(len(working), np.bool_)
    for i in range(len(working)):
        copy(unit[working[i]], slopes[i])
        offsets[i], active[i] = 0.0, True
    if not resume:
        start(slopes, offsets, active, np.float64(1), lp)
    pivots = advance(slopes, offsets, active, np.float64(1), np.float64(ZERO_DEPTH / 100), most, lp)
    rows = np.empty(len(basis), np.int64)
    for j in range(len(basis)):
        rows[j] = working[basis[j]] if basis[j] >= 0 else basis[j]
    among_all = Simplex(rows, normals, lp.limits, inverse, lp.point, lp.mix, lp.scratch)
    count, confirmed = read_circuit(z, length, among_all, support)
    return count, confirmed, pivots


@kernel("(f8[:, ::1], i8[::1], f8[::1])")
def _vanishes(z: Floats, rows: Indices, mix: Floats) -> bool:
    return vanishes(z, rows, mix, len(rows))


@kernel("(f8[:, ::1], i8[::1], f8[::1], f8[::1])")
def _measure(z: Floats, rows: Indices, direction: Floats, clearance: Floats) -> float:
    least = np.inf
    for i in range(len(rows)):
        value, size = 0.0, 0.0
        for k in range(len(direction)):
            value += z[rows[i], k] * direction[k]
            size += abs(z[rows[i], k] * direction[k])
        clearance[i] = value / size if 0 < size < np.inf else -1.0
        least = min(least, clearance[i])
    return least
