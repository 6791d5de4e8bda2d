"""The circuits found so far. All are kept; the relaxation sees those that mattered lately."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...sampling import seeded
from ..geometry.separation import SLICE, Separator
from .cuts import uncovered_circuits
from .local_cover import search_cover
from .model import Model

IDLE_ROUNDS = 3
MOST_REVIVED = 100
MOST_ROWS_SEARCHED = 3000
COVER_STEPS = 3000


@dataclass(frozen=True)
class PoolState:
    members: Indices
    lengths: Indices
    idle: Indices


class CircuitPool:
    def __init__(self, separator: Separator) -> None:
        self.separator = separator
        self.members = np.empty(0, np.int64)  # the circuits' rows, one circuit after another
        self.lengths = np.empty(0, np.int64)
        self._idle = np.empty(0, np.int64)
        self._seen: set[bytes] = set()
        self._rng = seeded()

    def __len__(self) -> int:
        return len(self.lengths)

    def add(self, circuits: Iterable[Indices]) -> int:
        fresh = {key: rows for rows in map(np.unique, circuits) if (key := rows.tobytes()) not in self._seen}
        self._seen.update(fresh)
        self.members = np.concatenate([self.members, *fresh.values()])
        self.lengths = np.append(self.lengths, np.array([len(rows) for rows in fresh.values()], np.int64))
        self._idle = np.append(self._idle, np.zeros(len(fresh), np.int64))
        return len(fresh)

    def state(self) -> PoolState:
        return PoolState(self.members, self.lengths, self._idle.copy())

    def resume(self, state: PoolState) -> None:
        self.add(np.split(state.members, np.cumsum(state.lengths))[:-1])
        self._idle[:] = state.idle

    def active(self) -> Indices:
        return np.flatnonzero(self._idle < IDLE_ROUNDS)

    def model(self, costs: Floats, chosen: Indices) -> tuple[Model, Indices]:
        """The cover model of the chosen circuits, and the row behind each of its variables."""
        members = self.members[np.repeat(np.isin(np.arange(len(self)), chosen), self.lengths)]
        variables, columns = np.unique(members, return_inverse=True)
        ones = np.ones(len(members))
        return Model.binary(
            costs[variables], self.lengths[chosen], columns, ones, ones[: len(chosen)]
        ), variables

    def age(self, lost: Floats, duals: Floats) -> int:
        """Retire slack circuits from the relaxation. Returns how many violated ones came back."""
        active = self.active()
        self._idle[active] = np.where(duals > 0, 0, self._idle[active] + 1)
        covered = np.add.reduceat(lost[self.members], np.cumsum(self.lengths) - self.lengths)
        violated = np.argsort(covered, kind="stable")[: min(int((covered < 0.98).sum()), MOST_REVIVED)]
        self._idle[violated] = 0
        return len(violated)

    def separate(self, lost: Floats, attempts: int) -> int:
        """Look for circuits that `lost` leaves uncovered. Returns how many are new."""
        separator, view = self.separator, self.separator.view
        rows = np.flatnonzero(lost < 0.9)
        if len(rows) > MOST_ROWS_SEARCHED:
            rows = np.sort(self._rng.choice(rows, MOST_ROWS_SEARCHED, replace=False))
        rank = view.frame.rank
        each = 6 * rank * rank * (len(rows) + 3 * rank)
        if not len(rows) or each > 20 * SLICE:  # one attempt could outlast the time limit
            return 0
        arrays, found = (separator.z[rows], view.unit[rows], view.length[rows], lost[rows]), 0
        for first in range(0, attempts, SLICE // each + 1):
            separator.control.check()
            noise = np.exp(self._rng.normal(0, 0.5, (min(SLICE // each + 1, attempts - first), len(rows))))
            circuits = np.empty((len(noise), rank + 1), np.int64)
            count, pivots = uncovered_circuits(*arrays, noise, circuits)
            separator.work += pivots * rank * len(rows) + 100_000
            found += self.add(rows[circuit[circuit >= 0]] for circuit in circuits[:count])
        return found

    def cheap_cover(self, weight: Floats, start: Flags, below: float) -> Flags | None:
        """Rows that weigh less than `below` and meet every circuit, if a short search finds any."""
        self.separator.control.check()
        circuit_of = np.repeat(np.arange(len(self)), self.lengths)[np.argsort(self.members, kind="stable")]
        by_row = np.concatenate([[0], np.cumsum(np.bincount(self.members, minlength=len(weight)))])
        by_circuit = np.concatenate([[0], np.cumsum(self.lengths)])
        lost, chance = start.copy(), self._rng.uniform(size=min(COVER_STEPS, 20 * len(weight)))
        found, work = search_cover(by_circuit, self.members, by_row, circuit_of, weight, below, chance, lost)
        self.separator.work += work + 40 * len(self.members)
        return lost if found else None
