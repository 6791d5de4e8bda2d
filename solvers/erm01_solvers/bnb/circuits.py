"""Branch on circuits, in the rows' own units: the search of last resort, and the one for many columns."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..geometry.incumbent import Incumbent
from ..geometry.separation import Separator

REMEMBERED = 2000

Branch = tuple[float, frozenset[int], frozenset[int]]  # its bound, the rows given up, the rows kept


class CircuitSearch:
    """Least loss among the directions that get the `safe` rows right; only `free` rows may be given up.

    One row of every circuit is lost, so each branch gives up one of them and keeps those before it.
    """

    name = "bnb"

    def __init__(
        self,
        separator: Separator,
        weight: Floats,
        incumbent: Incumbent,
        safe: Flags,
        free: Indices,
        lost: float,
    ) -> None:
        self.separator, self.weight, self.incumbent = separator, weight, incumbent
        self.in_play, self.fixed, self.lost = safe.copy(), safe, lost
        self.in_play[free] = True
        self.circuits: list[frozenset[int]] = []
        self.branches: list[Branch] = [(lost, frozenset(), frozenset())]
        self.unresolved = np.inf  # the least bound of a branch whose direction floats cannot express

    @property
    def work(self) -> int:
        return self.separator.work

    @property
    def bound(self) -> float:
        return min([self.unresolved, *(bound for bound, _, _ in self.branches)])

    def steps(self) -> Iterator[None]:
        while self.branches:
            self.separator.control.check()
            bound, given_up, kept = self.branches[-1]
            self.branches[-1:] = self._expand(bound, given_up, kept) if bound < self.incumbent.cutoff else []
            yield

    def _expand(self, inherited: float, given_up: frozenset[int], kept: frozenset[int]) -> list[Branch]:
        loss = self.lost + self.weight[list(given_up)].sum()
        left = np.where(self.in_play, self.weight, 0.0)
        left[list(given_up)] = 0
        bound, shortest = loss, None
        known = sorted((circuit - kept for circuit in self.circuits if circuit.isdisjoint(given_up)), key=len)
        self.separator.work += 3000 * len(known)
        while bound < self.incumbent.cutoff:
            choices = known.pop(0) if known else self._new_circuit(left > 0, kept)
            if choices is None:
                break
            shortest = choices if shortest is None or len(choices) < len(shortest) else shortest
            share = left[list(choices)].min(initial=np.inf)
            left[list(choices)] -= share
            bound += share
            self.branches[-1] = (max(inherited, bound), given_up, kept)
        if bound >= self.incumbent.cutoff:
            return []
        if shortest is None:
            self.unresolved = min(self.unresolved, max(inherited, bound))
            return []
        order = sorted(shortest, key=lambda row: (self.weight[row], row))
        return [
            (max(inherited, bound, loss + self.weight[row]), given_up | {row}, kept | set(order[:place]))
            for place, row in reversed(list(enumerate(order)))
        ]

    def _new_circuit(self, chosen: Flags, kept: frozenset[int]) -> frozenset[int] | None:
        """A new circuit's rows that may be given up. Where there is none, offers a direction."""
        verdict = self.separator.decide(chosen)
        if verdict.direction is not None:
            self.incumbent.offer(verdict.direction)
            return None
        circuit = frozenset(verdict.circuit[~self.fixed[verdict.circuit]].tolist())
        self.circuits = [*self.circuits[-REMEMBERED:], circuit]
        return circuit - kept
