"""The exact model for linear classifiers: lose the least weight that meets every circuit.

No direction gets all the rows of a circuit right, and rows that hold no circuit are separable. So the model
needs no margin and no big-M. With only some circuits it is a relaxation, and each of its bounds is valid.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...arrays import Flags, Floats
from ...search.control import Control
from ...tolerances import CLOSED_GAP, ROUNDOFF, STEP_ERROR
from ..geometry.incumbent import Incumbent
from ..geometry.rows import Rows
from ..geometry.separation import Separator
from .backend import Backend, common_step, relax
from .circuit_pool import CircuitPool, PoolState

ATTEMPTS_PER_ROUND = 60
COVERS_PER_ROUND = 300
TAILING_ROUNDS, TAILING_GAIN = 8, 0.03  # stop tightening when so many rounds close so little of the gap


@dataclass(frozen=True)
class CoverState:
    """A back end's own search cannot be kept."""

    bound: float
    circuits: PoolState


class CoverSearch:
    state_type = CoverState

    def __init__(self, rows: Rows, incumbent: Incumbent, control: Control, backend: Backend) -> None:
        self.rows, self.incumbent, self.control, self.backend = rows, incumbent, control, backend
        self.name = backend.name
        self.separator = Separator(rows.z, control)
        self.pool = CircuitPool(self.separator)
        self.step = common_step(rows.points.weight)
        self.bound = 0.0
        self._solver_work = 0

    @property
    def work(self) -> int:
        return self.separator.work + self._solver_work

    @property
    def closed(self) -> bool:
        return self.bound >= self.incumbent.loss * (1 - CLOSED_GAP)

    def steps(self) -> Iterator[None]:
        """Tighten the relaxation while that pays; then let the back end choose whole rows, and cut again."""
        if not self._cut_off(np.zeros(len(self.rows), bool)):
            return
        while not self.closed:
            yield from self._tighten()
            if self.closed:
                return
            lost = self._solve_master()
            yield
            if self.closed or lost is None or not self._cut_off(lost):
                self.control.check()
                return
            yield from self._cut_near(lost)

    def state(self) -> CoverState:
        return CoverState(self.bound, self.pool.state())

    def resume(self, state: CoverState) -> None:
        self.bound = state.bound
        self.pool.resume(state.circuits)

    def _tighten(self) -> Iterator[None]:
        history: list[float] = []
        while not self.closed:
            model, variables = self.pool.model(self._costs(), self.pool.active())
            reply = relax(model, self.control)
            self._solver_work += 3000 * len(model.entries) + 1_000_000
            if reply.values is None or reply.duals is None:
                return
            duals = np.maximum(reply.duals, 0)
            # Weak duality holds for any duals of 0 or more, less what they overdraw and the sums' rounding.
            drawn = np.bincount(model.columns, duals[model.row_of_entry], len(model.cost))
            overdrawn = np.maximum(drawn * (1 + (len(duals) + 2) * ROUNDOFF) - model.cost, 0)
            history.append(math.fsum(duals) - math.fsum(overdrawn))
            self._raise_bound(history[-1] - 4 * ROUNDOFF * math.fsum(duals))
            lost = np.zeros(len(self.rows))
            lost[variables] = reply.values
            yield
            if (
                self.closed
                or self._tailing_off(history)
                or not (self.pool.age(lost, duals) + self.pool.separate(lost, ATTEMPTS_PER_ROUND))
            ):
                return

    def _tailing_off(self, history: list[float]) -> bool:
        gap = self.incumbent.loss - history[-1]
        return (
            len(history) > TAILING_ROUNDS and history[-1] - history[-1 - TAILING_ROUNDS] < TAILING_GAIN * gap
        )

    def _solve_master(self) -> Flags | None:
        model, variables = self.pool.model(self._costs(), np.arange(len(self.pool)))
        direction = self.incumbent.direction
        hint = None if direction is None else np.where(self.rows.right(direction)[variables], 0.0, 1.0)
        if hint is not None and (model.activity(hint) < 1).any():
            hint = None  # a stump may part rows that no hyperplane can
        reply = self.backend.solve(model, min(self.incumbent.loss, model.cost.sum()), self.control, hint)
        self._solver_work += 30_000 * len(model.entries) + 10_000_000
        self._raise_bound(reply.bound)
        if reply.values is None:
            return None
        lost = np.zeros(len(self.rows), bool)
        lost[variables] = reply.values > 0.5
        return lost

    def _cut_off(self, lost: Flags) -> bool:
        """Add circuits that `lost` misses. If there are none, the other rows give a direction."""
        verdict = self.separator.decide(~lost)
        if verdict.direction is not None:
            self.incumbent.offer(verdict.direction)
            return False
        self.pool.add([verdict.circuit])
        self.pool.separate(lost.astype(np.float64), min(len(self.rows), 8))
        return True

    def _cut_near(self, lost: Flags) -> Iterator[None]:
        """Cut off other cheap covers too, found by local search: far quicker than asking the back end."""
        for _ in range(COVERS_PER_ROUND):
            cover = self.pool.cheap_cover(self.rows.weight, lost, self.incumbent.cutoff - self.step / 2)
            if cover is None:
                return
            lost = cover
            self._cut_off(lost)
            yield

    def _costs(self) -> Floats:
        """A row that outweighs the incumbent is never lost, so a lower cost will do for it."""
        ceiling = self.incumbent.loss * 1.5
        return np.minimum(
            self.rows.weight, np.ceil(ceiling / self.step) * self.step if self.step else ceiling
        )

    def _raise_bound(self, bound: float) -> None:
        if self.step and bound > 0:  # every loss is a whole number of steps
            margin = 1 - 10 * STEP_ERROR
            bound = math.ceil(bound / self.step * margin) * self.step * margin
        self.bound = max(self.bound, bound)
