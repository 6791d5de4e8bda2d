"""The trees of depth 4 as parts to explore.

A part's numbers are a `Range` of root cuts, and then the rows of the `branches` that are open below it; with
no rows, all are. Its trees lose at least what three levels lose on the rows that are certainly inside, plus
that on the rows certainly outside. Each half of the range inherits the branches, with their floors.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Indices
from ..search.candidates import Allowances, Candidate, Explored, Part
from .branches import BRANCH_FIELDS, CHAIN, LAST, SIDE, refine
from .chains import NO_CUT, Chains
from .explorer import UNDER_WAY, WORK_PER_CALL, WORK_TO_RESTRICT
from .fronts import NEVER
from .numbers import LEAF, Numbers, depth_of, is_leaf, leaf, sides_of, splits_of
from .ranges import Range
from .sorted_table import Table
from .stumps import INSIDE, OUTSIDE, best_stumps
from .two_levels import SPAN_FIELDS, narrow

MOST_SPLITS = 15
NO_SPANS = np.empty((0, SPAN_FIELDS), np.int64)
# Halving a root's range doubles all the work below it, so the branches are first made this many times finer.
FINER = 4
# Parts times chains, since a part holds some branches of each chain.
MOST_HELD = 20_000
# Where a tree fits every row, to prove that none has fewer leaves takes far longer than to find it.
WORK_ON_TIES = 3_000_000


class Refined(NamedTuple):
    branches: Indices  # the first two are the lowest of each side; with none, the range is closed
    floor: int
    is_settled: bool
    work: int


@dataclass(frozen=True, eq=False)
class DeepExplorer:
    table: Table

    @property
    def tick(self) -> float:
        return self.table.tick

    @property
    def identity(self) -> tuple[Any, ...]:
        table = self.table
        return 4, table.split_cost, table.tick, table.gain, table.origins, table.roots, *table.chains

    @property
    def entries(self) -> int:
        """What a task's length comes to, as `Pipeline` counts it. No search of two levels is ever paused."""
        return len(self.table.chains.rows) * len(self.table.roots) // 8

    @property
    def most_parts(self) -> int:
        return MOST_HELD // max(len(self.table.roots), 1)

    @property
    def allowances(self) -> Allowances:
        return Allowances(self.most_parts, self._charges, WORK_ON_TIES)

    def better(self, best: Candidate, other: Candidate) -> Candidate:
        return min(best, other)

    def start(self, known: Numbers) -> tuple[Candidate, list[Part]]:
        """That tree, with a split in each leaf that gains by one; and parts that hold all trees."""
        ticks, numbers = self._grown(known, self.table.chains, 4)
        best = self._candidate(ticks - self.table.gain + splits_of(numbers) * self.table.split_cost, numbers)
        return best, self.all_parts([known])

    def all_parts(self, likely: list[Numbers]) -> list[Part]:
        """The upper cuts of the `likely` trees are tried first at the root, for a good tree early."""
        upper = [node[:2] for tree in likely for node in (tree, *sides_of(tree)) if not is_leaf(node)]
        first = [Part(UNDER_WAY, self.offset, tuple(Range.at(*cut))) for cut in dict.fromkeys(upper)]
        return first + [Part(0.0, self.offset, tuple(cuts)) for cuts in self._whole_chains]

    def part(self, cuts: Range, branches: Indices, floor: int, is_urgent: bool = False) -> Part:
        priority = UNDER_WAY if is_urgent else float(floor)
        return Part(priority, floor + self.offset, (*cuts, *branches.ravel().tolist()))

    def explore(self, part: Part, best: Candidate, budget: int) -> Explored:
        chains, cuts = self.table.chains, Range(*part.numbers[:3])
        # A part that turns out to hold only ties is set aside, since those get little work.
        enough = best.cost - self._charges if part.bound < best.cost - self._charges else best.cost
        branches, floor, is_settled, work = self.refined(part.numbers, best.cost, enough, budget)
        if not len(branches):
            return Explored([], best, work)
        if not is_settled:
            return Explored([self.part(cuts, branches, floor, part.priority == UNDER_WAY)], best, work)
        found, spent = self.completed(middle := cuts.middle(chains), branches)
        left = []
        if cuts.width(chains):
            left += (self.part(half, branches, floor) for half in cuts.halves(chains))
            if found.cost < best.cost:
                left.append(self.part(middle, branches, floor, is_urgent=True))
        return Explored(left, min(best, found), work + spent)

    def refined(self, numbers: Numbers, cost: int, enough: int, budget: int) -> Refined:
        """A part without the branches that are in no tree below `cost`. It pauses at a bound of `enough`."""
        table, cuts = self.table, Range(*numbers[:3])
        given = np.array(numbers[3:], np.int64).reshape(-1, BRANCH_FIELDS)
        branches, floor, is_settled, work = refine(
            *map(tuple, cuts.sides(table.chains)),
            given if len(given) else self._all_branches,
            table.roots,
            cost - self.offset - table.split_cost,
            enough - self.offset - table.split_cost,
            cuts.width(table.chains) // FINER,
            table.split_cost,
            budget,
        )
        work += 3 * WORK_PER_CALL + 2 * WORK_TO_RESTRICT * len(table.chains.rows) + 60 * len(numbers)
        return Refined(branches, floor + table.split_cost, is_settled, work)

    def completed(self, root: Range, branches: Indices) -> tuple[Candidate, int]:
        """The best tree with this root and the middle cuts of the first two branches; and the work."""
        table, numbers, loss, work = self.table, [root.chain, root.first], self.table.split_cost, 0
        for side, branch in zip(root.sides(table.chains), branches[:2].tolist(), strict=True):
            if branch[CHAIN] == NO_CUT:
                numbers += leaf(3)
                loss += min(int(side.row_ticks.sum()), 0) - int(side.row_ticks.clip(max=0).sum())
                continue
            cut = Range(*branch[CHAIN : LAST + 1]).middle(side)
            numbers += cut[:2]
            loss += table.split_cost
            for half in cut.sides(side):
                tree = np.array([NEVER, *leaf(2)])
                work += narrow(*half, NO_SPANS, table.roots, tree, table.split_cost, NEVER)[2]
                numbers += tree[1:].tolist()
                loss += int(tree[0])
        work += 8 * WORK_PER_CALL + 4 * WORK_TO_RESTRICT * len(table.chains.rows)
        return self._candidate(loss, tuple(numbers)), work

    @property
    def _charges(self) -> int:
        return MOST_SPLITS * self.table.split_cost

    @property
    def offset(self) -> int:
        """From a loss to a cost that, less the most that splits can add, bounds the true one."""
        return self.table.gain - self._charges

    def _candidate(self, loss: int, numbers: Numbers) -> Candidate:
        return Candidate(loss + self.offset, (splits_of(numbers), depth_of(numbers)), numbers)

    def _grown(self, tree: Numbers, chains: Chains, depth: int) -> tuple[int, Numbers]:
        """The ticks of its positive leaves, and its numbers down to this depth."""
        if not is_leaf(tree):
            sides = zip(sides_of(tree), Range.at(*tree[:2]).sides(chains), strict=True)
            inside, outside = (self._grown(node, rows, depth - 1) for node, rows in sides)
            return inside[0] + outside[0], (*tree[:2], *inside[1], *outside[1])
        ticks = min(int(chains.row_ticks.sum()), 0)
        if depth and len(stumps := best_stumps(*chains)):
            cost, level = stumps[chain := int(stumps[:, 0].argmin())].tolist()
            if cost + self.table.split_cost < ticks:
                return cost, (chain, level, *leaf(depth)[len(LEAF) :])
        return ticks, leaf(depth)

    @cached_property
    def _whole_chains(self) -> list[Range]:
        starts, levels = self.table.chains.starts, self.table.chains.levels
        return [
            Range(chain, int(levels[starts[chain]]), int(levels[starts[chain + 1] - 1]))
            for chain in self.table.roots.tolist()
            if starts[chain] < starts[chain + 1]
        ]

    @cached_property
    def _all_branches(self) -> Indices:
        ranges = [Range(NO_CUT, 0, 0), *self._whole_chains]
        branches = np.zeros((2 * len(ranges), BRANCH_FIELDS), np.int64)
        branches[:, SIDE : LAST + 1] = [(side, *cuts) for side in (INSIDE, OUTSIDE) for cuts in ranges]
        return branches
