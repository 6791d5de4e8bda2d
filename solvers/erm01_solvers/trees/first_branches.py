"""The branches with which each root of depth 4 begins: on either side, a leaf and every whole chain."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Indices
from .branches import BRANCH_FIELDS, CHAIN, FLOOR, LAST, ROWS, SIDE
from .chains import NO_CUT
from .explorer import WORK_PER_CALL
from .ranges import Range
from .sorted_table import Table
from .stumps import INSIDE, OUTSIDE
from .triple_sums import Sums
from .triples import two_level_losses, work_to_read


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

    def below(self, root: Range) -> tuple[Indices, int]:
        """With the work. Their floors are exact where the table suits `triples`, and otherwise 0."""
        table, whole = self.table, self._unsearched
        has_no_row_inside = root.entries(table.chains)[0] == table.chains.starts[root.chain]
        if not table.triples_work or has_no_row_inside:
            return whole, 0
        (inside, work), every = table.flag_rows.inside(root.chain).sums(), self._all_sums
        branches = whole.copy().reshape(2, -1, BRANCH_FIELDS)
        self._set_floors(branches[INSIDE], inside)
        lines = np.subtract(every.lines, inside.lines, out=inside.lines)
        counts, gains = every.counts - inside.counts, every.gains - inside.gains
        self._set_floors(branches[OUTSIDE], Sums(lines, counts, gains, every.total - inside.total))
        work += 2 * work_to_read(len(table.roots)) + 10 * table.rows + 6 * WORK_PER_CALL
        return branches.reshape(whole.shape), work

    def _set_floors(self, branches: Indices, sums: Sums) -> None:
        """Of one side, whose leaf comes first."""
        chains = branches[1:, CHAIN]
        branches[0, FLOOR] = min(sums.total, 0) - sums.gains[-1]
        branches[1:, FLOOR : FLOOR + 2] = two_level_losses(sums, self.table.split_cost)[chains]
        branches[1:, ROWS + INSIDE] = sums.counts[chains]
        branches[1:, ROWS + OUTSIDE] = sums.counts[-1] - sums.counts[chains]

    @cached_property
    def _all_sums(self) -> Sums:
        return self.table.flag_rows.sums()[0]

    @cached_property
    def _unsearched(self) -> Indices:
        ranges = [Range(NO_CUT, 0, 0), *self.whole_chains]
        branches = np.zeros((2 * len(ranges), BRANCH_FIELDS), np.int64)
        branches[:, SIDE : LAST + 1] = [(side, *cuts) for side in (INSIDE, OUTSIDE) for cuts in ranges]
        return branches


def least_floor(first: Indices) -> int:
    """No tree with these first branches loses less."""
    floors = first[:, FLOOR] + first[:, FLOOR + 1]
    return int(floors.reshape(2, -1).min(axis=1).sum())
