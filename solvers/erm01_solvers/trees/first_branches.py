"""The branches with which each root of depth 4 begins: on either side, a leaf and every whole chain."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Indices
from .branches import BRANCH_FIELDS, CHAIN, FLOOR, LAST, ROWS, SIDE
from .chains import NO_CUT, Chains
from .explorer import WORK_PER_CALL
from .ranges import Range
from .sorted_table import Table
from .stumps import INSIDE, OUTSIDE
from .triples import triple_sums, two_level_losses, work_of_triples, work_to_read


@dataclass(frozen=True, eq=False)
class FirstBranches:
    table: Table

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.table,)  # a worker adds up the triples faster than it could receive them

    @cached_property
    def whole_chains(self) -> list[Range]:
        starts, levels = self.table.chains.starts, self.table.chains.levels
        return [
            Range(chain, int(levels[starts[chain]]), int(levels[starts[chain + 1] - 1]))
            for chain in self.table.roots.tolist()
            if starts[chain] < starts[chain + 1]
        ]

    def on(self, sides: tuple[Chains, Chains]) -> tuple[Indices, int]:
        """With the work. Their floors are exact where the table suits `triples`, and otherwise 0."""
        if not self.table.triples_work:
            return self._unsearched, 0
        branches, inside = self._unsearched.copy(), triple_sums(*sides[INSIDE])
        for side, (rows, sums) in enumerate(zip(sides, (inside, self._triple_sums - inside), strict=True)):
            own = (branches[:, SIDE] == side) & (branches[:, CHAIN] != NO_CUT)
            chains, lengths = branches[own, CHAIN], np.diff(rows.starts)
            branches[own, FLOOR : FLOOR + 2] = two_level_losses(rows, sums, self.table.split_cost)[chains]
            branches[own, ROWS + INSIDE] = lengths[chains]
            branches[own, ROWS + OUTSIDE] = np.count_nonzero(rows.row_ticks) - lengths[chains]
        work = work_of_triples(sides[INSIDE]) + work_to_read(len(self.table.roots))
        return branches, work + 6 * WORK_PER_CALL

    @cached_property
    def _triple_sums(self) -> Indices:
        return triple_sums(*self.table.chains)

    @cached_property
    def _unsearched(self) -> Indices:
        ranges = [Range(NO_CUT, 0, 0), *self.whole_chains]
        branches = np.zeros((2 * len(ranges), BRANCH_FIELDS), np.int64)
        branches[:, SIDE : LAST + 1] = [(side, *cuts) for side in (INSIDE, OUTSIDE) for cuts in ranges]
        return branches
