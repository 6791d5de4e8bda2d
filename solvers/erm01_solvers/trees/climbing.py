"""Good trees of depth 4, each in a few times the work of depth 2. No bound rests on them.

Two steps take turns: the lower two levels become the best for the upper three cuts, and each of those cuts
becomes the best for what hangs below it. A part's numbers are a chain to begin with, or the three cuts.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Flags
from ..search.candidates import Candidate, Explored, Part
from .chains import restricted
from .deep_explorer import DeepExplorer, best_two_levels
from .explorer import WORK_PER_CALL, WORK_TO_RESTRICT
from .numbers import Numbers, is_leaf, sides_of
from .ranges import Range
from .stumps import best_stumps

FEWEST_CLIMBS, MOST_CLIMBS, CHAINS_PER_CLIMB = 2, 8, 6


@dataclass(frozen=True, eq=False)
class Climber:
    deep: DeepExplorer

    @property
    def tick(self) -> float:
        return self.deep.tick

    @property
    def identity(self) -> tuple[Any, ...]:
        return "climbs", *self.deep.identity

    @property
    def offset(self) -> int:
        return self.deep.offset

    @property
    def entries(self) -> int:
        return self.deep.entries

    def better(self, best: Candidate, other: Candidate) -> Candidate:
        return min(best, other)

    def all_parts(self, known: Numbers) -> list[Part]:
        """From the root of a known tree, and then from the chains with the best stumps."""
        roots = self.deep.table.roots.tolist()
        chains = list(dict.fromkeys([*([] if is_leaf(known) else known[:1]), *roots]))
        count = min(FEWEST_CLIMBS + len(chains) // CHAINS_PER_CLIMB, MOST_CLIMBS)
        return [Part(float(place), self.deep.offset, (chain,)) for place, chain in enumerate(chains[:count])]

    def explore(self, part: Part, best: Candidate, budget: int) -> Explored:
        if len(part.numbers) == 1:
            cuts, work = self._first_cuts(*part.numbers)
        else:
            found, work = self.deep.completed(*(Range.at(*part.numbers[at : at + 2]) for at in (0, 2, 4)))
            best, cuts = min(best, found), self._better_cuts(found.numbers)
            work += 12 * WORK_PER_CALL + 5 * WORK_TO_RESTRICT * len(self.deep.table.chains.rows)
        return Explored([part._replace(numbers=cuts)] if cuts else [], best, work)

    def _first_cuts(self, chain: int) -> tuple[Numbers, int]:
        """Each is the root of a best tree of two levels."""
        table = self.deep.table
        _, tree, work = best_two_levels(table.chains, np.array([chain]), table.split_cost)
        if is_leaf(tree):
            return (), work
        cuts = tree[:2]
        for side in Range.at(*cuts).sides(table.chains):
            _, tree, spent = best_two_levels(side, table.roots, table.split_cost)
            cuts, work = cuts + tree[:2], work + spent + 2 * WORK_PER_CALL
        return cuts, work

    def _better_cuts(self, tree: Numbers) -> Numbers:
        """None at all, unless the tree gains by them. So every climb ends."""
        moved = self._with_best_cut(tree, np.ones(len(self.deep.table.chains.row_ticks), bool))
        is_inside, (inside, outside) = self._inside(moved), sides_of(moved)
        inside, outside = self._with_best_cut(inside, is_inside), self._with_best_cut(outside, ~is_inside)
        return () if moved[:2] + inside + outside == tree else moved[:2] + inside[:2] + outside[:2]

    def _with_best_cut(self, tree: Numbers, reaches: Flags) -> Numbers:
        """At its top. That is the best stump, where a row's ticks are what it adds by going inside."""
        if is_leaf(tree):
            return tree
        chains, is_inside, (inside, outside) = self.deep.table.chains, self._inside(tree), sides_of(tree)
        change = self._positive(inside, reaches & is_inside) * 1 - self._positive(
            outside, reaches & ~is_inside
        )
        ticks = change * chains.row_ticks * reaches
        stumps = best_stumps(*restricted(*chains[:3], ticks))
        cost, level = stumps[chain := int(stumps[:, 0].argmin())].tolist()
        if level < 0 or cost >= ticks @ is_inside:
            return tree
        return (
            chain,
            level,
            *(inside + outside if ticks @ self._inside((chain, level)) == cost else outside + inside),
        )

    def _positive(self, tree: Numbers, reaches: Flags) -> Flags:
        """The class of every row, where each leaf has the cheaper one for those that reach the tree."""
        if is_leaf(tree):
            return np.full(len(reaches), self.deep.table.chains.row_ticks @ reaches < 0)
        is_inside, (inside, outside) = self._inside(tree), sides_of(tree)
        classes = self._positive(inside, reaches & is_inside), self._positive(outside, reaches & ~is_inside)
        return np.where(is_inside, *classes)

    def _inside(self, tree: Numbers) -> Flags:
        chains, cut = self.deep.table.chains, Range.at(*tree[:2])
        is_inside = np.zeros(len(chains.row_ticks), bool)
        is_inside[chains.rows[chains.starts[cut.chain] : cut.entries(chains)[0]]] = True
        return is_inside
