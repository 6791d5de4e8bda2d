"""Branch on rows, with a packing of circuits at each leaf: for many columns, and as a last resort."""

import heapq
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from erm01_checker import SMALLEST, require
from erm01_checker.linear.packing import are_circuits

from ...arrays import Flags, Floats, Indices
from ...proof_fields import Write
from ...search.control import Control, Stopped
from ...tolerances import PERTURBATION, TIE
from ..geometry.rational import vanishing_mix
from ..geometry.separation import Separator, fitted_mix
from ..milp.circuit_pool import CircuitPool
from .steps import Conflicts, Regions, sheet, trees

ROOT_ROUNDS, ROUNDS = 40, 3  # of tightening, before a fractional solution is branched on
ATTEMPTS, MOST_ADDED = 30, 150
WHOLE = 1e-6


@dataclass(order=True)
class Branch:
    bound: int
    name: int
    lost: Flags = field(compare=False)
    right: Flags = field(compare=False)
    circuits: Indices = field(compare=False)  # with `shares`, the packing behind the bound
    shares: Indices = field(compare=False)
    assumed: int = field(default=0, compare=False)


class CircuitProof:
    def __init__(self, z: Floats, weight: Indices, control: Control) -> None:
        self.z, self.weight, self.control = z, weight, control
        self.pool = CircuitPool(Separator(z, control))
        self._step = max(int(np.gcd.reduce(weight)), 1)
        self._multipliers: dict[int, Floats] = {}
        self._target = 0.0

    def run(
        self, name: int, lost: Flags, right: Flags, target: float, regions: Regions, write: Write
    ) -> float:
        """Bound a region with these known sides. Weakest branches go first, so a stop leaves a proof too."""
        none, self._target, rounds = np.empty(0, np.int64), target, ROOT_ROUNDS
        branches = [Branch(int(self.weight @ lost), name, lost, right, none, none)]
        with suppress(Stopped):
            while branches:
                row, rounds = self._tighten(branch := branches[0], rounds), ROUNDS
                heapq.heappop(branches)
                if row is None:
                    write(self._leaf(branch))
                    regions.replace(1, 0, -branch.assumed)
                    continue
                write(trees([branch.name], [-1 - row, 0, 0], []))
                first, own = regions.replace(1, 2, branch.assumed + 2), np.arange(len(lost)) == row
                inherited = branch.circuits, branch.shares, branch.assumed + 1
                heapq.heappush(
                    branches, Branch(branch.bound, first, branch.lost | own, branch.right, *inherited)
                )
                heapq.heappush(
                    branches, Branch(branch.bound, first + 1, branch.lost, branch.right | own, *inherited)
                )
        for branch in branches:
            write(self._leaf(branch))
        return min([self._target, *(branch.bound for branch in branches)])

    def _tighten(self, branch: Branch, rounds: int) -> int | None:
        """Raise the branch's bound. Returns the row to split on, or None once it reaches the target."""
        working, pool = branch.circuits, self.pool
        while True:
            self.control.check()
            working, given_up = self._pack(branch, working)
            if branch.bound >= self._target:
                return None
            doubt = np.minimum(given_up, 1 - given_up)
            fractional, rounds = doubt.max() > WHOLE, rounds - 1
            if fractional and rounds < 0:
                return int(np.argmax(doubt * self.weight * (doubt > WHOLE)))
            if not len(fresh := self._unmet(given_up)):
                if not fractional and not self._cut_off(given_up > 0.5):
                    free = (given_up > 0.5) & ~branch.lost
                    return None if branch.bound >= self._target else int(np.argmax(self.weight * free))
                pool.separate(given_up, ATTEMPTS)
                if not len(fresh := self._unmet(given_up)):
                    rounds = 0
            working = np.concatenate([working, fresh])

    def _cut_off(self, lost: Flags) -> bool:
        """Add a circuit that these rows miss. If there is none, no bound above their weight can be proved."""
        verdict = self.pool.separator.decide(~lost)
        if verdict.direction is not None:
            self._target = min(self._target, int(self.weight @ lost) * (1 - TIE))
        return bool(verdict.direction is None and self.pool.add([verdict.circuit]))

    def _unmet(self, given_up: Floats) -> Indices:
        if not len(self.pool):
            return np.empty(0, np.int64)
        covered = np.add.reduceat(given_up[self.pool.members], self._starts()[:-1])
        return np.argsort(covered, kind="stable")[: min(int((covered < 0.98).sum()), MOST_ADDED)]

    def _pack(self, branch: Branch, working: Indices) -> tuple[Indices, Floats]:
        """Solve the linear program on these circuits. Returns those that matter, and each row's part."""
        from scipy.optimize import linprog  # slow to load, and few proofs need it

        known, given_up = int(self.weight @ branch.lost), branch.lost.astype(np.float64)
        members = self._incidence(working)
        live = np.flatnonzero(members @ branch.lost == 0)
        free = np.flatnonzero(~branch.lost & ~branch.right & (members[live].sum(axis=0) > 0))
        working, members, need = working[live], members[live][:, free], max(self._target - known, 1.0)
        shares = np.zeros(len(working), np.int64)
        if len(hopeless := np.flatnonzero(members.sum(axis=1) == 0)):
            shares[hopeless[0]] = np.ceil(need)
        elif len(working):
            room = np.minimum(self.weight[free] / need, 2)
            solved = linprog(-np.ones(len(working)), A_ub=members.T, b_ub=room, options={"presolve": False})
            require(solved.status == 0, "a linear program failed")
            shares = np.clip(solved.x * need, 0, np.ceil(need)).astype(np.int64)
            given_up[free] = np.clip(-solved.ineqlin.marginals, 0, 1)
        overdrawn = np.maximum(members.T @ shares - self.weight[free], 0)
        bound = -(-(known + int(shares.sum()) - int(overdrawn.sum())) // self._step) * self._step
        if bound >= branch.bound:
            branch.bound, branch.circuits, branch.shares = bound, working[shares > 0], shares[shares > 0]
        return working, given_up

    def _starts(self) -> Indices:
        return np.append(0, np.cumsum(self.pool.lengths))

    def _incidence(self, circuits: Indices) -> csr_array:
        members = self.pool.members
        return csr_array(
            (np.ones(len(members), np.int64), members, self._starts()), (len(self.pool), len(self.z))
        )[circuits]

    def _leaf(self, branch: Branch) -> bytes:
        starts, circuits = self._starts(), branch.circuits.tolist()
        rows = [self.pool.members[starts[circuit] : starts[circuit + 1]] for circuit in circuits]
        for circuit, own in zip(circuits, rows, strict=True):
            if circuit not in self._multipliers:
                self._multipliers[circuit] = _multipliers(self.z[own])
        conflicts = Conflicts(
            np.array([len(circuits)]),
            branch.shares,
            self.pool.lengths[circuits],
            np.concatenate([np.empty(0, np.int64), *rows]),
            np.concatenate([np.empty(0), *map(self._multipliers.__getitem__, circuits)]),
        )
        return trees([branch.name], [0], [sheet([], [0], conflicts)])


def _multipliers(z: Floats) -> Floats:
    """By floats, if they leave room for the checker's own rounding; else by exact arithmetic."""
    mix = fitted_mix(z)
    if not (np.abs(mix @ z) <= PERTURBATION * (mix @ np.abs(z))).all():
        mix = vanishing_mix(z, Control())
    mix *= mix >= SMALLEST
    require(are_circuits(mix[None], z)[0], "a circuit does not recount")
    return mix
