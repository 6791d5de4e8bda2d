"""The trees of depth 4 as parts to explore.

A part's numbers are a `Range` of root cuts, and then the rows of the `branches` that are open below it; with
no rows, all are. Its trees lose at least what three levels lose on the rows that are certainly inside, plus
that on the rows certainly outside. Each half of the range inherits the branches, with their floors.

The charges for splits slow a search most where trees fit every row. So only a part whose priority is
`CHARGED` or more pays them. Two kinds come before:

- `UNDER_WAY`: a promising cut, which another part holds too. It is there only to lower the cost.
- From 0 on: a range in which no loss has been shown yet. Such ranges go chain by chain.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Indices
from ..search.candidates import Allowances, Candidate, Explored, Part
from .branches import BRANCH_FIELDS, CHAIN, LAST, ROWS, refine
from .chains import NO_CUT, Chains
from .explorer import UNDER_WAY, WORK_PER_CALL, WORK_TO_RESTRICT
from .first_branches import FirstBranches, least_floor
from .fronts import NEVER
from .numbers import Numbers, depth_of, is_leaf, leaf, sides_of, splits_of
from .ranges import Range
from .sorted_table import Table
from .stumps import INSIDE, OUTSIDE, best_stumps
from .two_levels import SPAN_FIELDS, narrow

MOST_SPLITS = 15
CHARGED = 1.0
NO_SPANS = np.empty((0, SPAN_FIELDS), np.int64)
# Halving a root's range doubles all the work below it, so the branches are first made this many times finer.
FINER = 8
FIRST_AIM = 0.52  # of the loss
# Parts times chains, since a part holds some branches of each chain.
MOST_HELD = 20_000
# Where a tree fits every row, to prove that none has fewer leaves takes far longer than to find it.
WORK_ON_TIES = 1_000_000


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
        return max(len(self.table.chains.rows) * len(self.table.roots) // 2, self.table.triples_work // 50)

    @property
    def most_parts(self) -> int:
        return MOST_HELD // max(len(self.table.roots), 1)

    @property
    def allowances(self) -> Allowances:
        return Allowances(self.most_parts, self._charges, WORK_ON_TIES)

    def better(self, best: Candidate, other: Candidate) -> Candidate:
        return min(best, other)

    def grown(self, known: Numbers) -> Candidate:
        """That tree, with the best split in each leaf for as long as there is room and a gain."""
        ticks, numbers = self._grown(known, self.table.chains, 4)
        return self._candidate(ticks - self.table.gain + splits_of(numbers) * self.table.split_cost, numbers)

    def all_parts(self, likely: list[Numbers]) -> list[Part]:
        """The roots of the `likely` trees are tried first, for a good tree early."""
        roots = [tree[:2] for tree in likely if not is_leaf(tree)]
        first = [Part(UNDER_WAY, self.offset, tuple(Range.at(*cut))) for cut in dict.fromkeys(roots)]
        ranges = sorted(self._first.whole_chains, key=lambda cuts: all(cuts.chain != cut[0] for cut in roots))
        priorities = np.linspace(
            CHARGED if self.table.triples_work else 0, CHARGED, len(ranges), endpoint=False
        )
        return first + [
            Part(priority, self.offset, tuple(cuts))
            for priority, cuts in zip(priorities.tolist(), ranges, strict=True)
        ]

    def part(self, cuts: Range, branches: Indices, floor: int, priority: float | None = None) -> Part:
        priority = CHARGED + floor if priority is None else priority
        return Part(priority, floor + self.offset, (*cuts, *branches.ravel().tolist()))

    def explore(self, part: Part, best: Candidate, budget: int) -> Explored:
        chains, cuts, tie = self.table.chains, Range(*part.numbers[:3]), best.cost - self._charges
        is_urgent, is_charged = part.priority == UNDER_WAY, part.priority >= CHARGED
        if part.bound >= tie and not is_charged:
            return Explored([] if is_urgent else [_afresh(part)], best, 0)
        # It pauses past half the loss, so that the whole bound gets there early; and again at the ties.
        half = self.offset + int(FIRST_AIM * (tie - self.offset))
        aims = [tie] if is_urgent else [half, tie, best.cost]
        limit, enough = aims[-1], next((aim for aim in aims if aim > part.bound), aims[-1])
        branches, floor, is_settled, work = self.refined(part.numbers, limit, enough, budget, is_charged)
        if not len(branches):
            return Explored([], best, work)
        priority = part.priority if is_urgent or (not is_charged and floor <= self.table.split_cost) else None
        if priority is None and not is_charged:
            branches[:, ROWS : ROWS + 2] -= 1  # the floors hold, but with charges they are no longer exact
        if not is_settled:
            return Explored([self.part(cuts, branches, floor, priority)], best, work)
        found, spent = self.completed(middle := cuts.middle(chains), *lowest_of(branches))
        left: list[Part] = []
        if cuts.width(chains):
            left += (self.part(half, branches, floor, priority) for half in cuts.halves(chains))
            if found.cost < tie:
                left.append(self.part(middle, branches, floor, UNDER_WAY))
        elif not (is_charged or is_urgent):
            left.append(_afresh(self.part(cuts, branches, floor)))
        return Explored(left, min(best, found), work + spent)

    def refined(
        self, numbers: Numbers, cost: int, enough: int, budget: int, charged: bool = False
    ) -> Refined:
        """A part without the branches that are in no tree below `cost`. It pauses at a bound of `enough`."""
        table, cuts = self.table, Range(*numbers[:3])
        given, spent = np.array(numbers[3:], np.int64).reshape(-1, BRANCH_FIELDS), 0
        if not len(given):
            given, spent = self._first.below(cuts)
            if (floor := least_floor(given) + table.split_cost) >= cost - self.offset:
                return Refined(given[:0], floor, False, spent + WORK_PER_CALL)
        sides = cuts.sides(table.chains)
        branches, floor, is_settled, work = refine(
            tuple(sides[INSIDE]),
            tuple(sides[OUTSIDE]),
            given,
            table.roots,
            cost - self.offset - table.split_cost,
            enough - self.offset - table.split_cost,
            cuts.width(table.chains) // FINER,
            table.split_cost * charged,
            budget,
        )
        work += 3 * WORK_PER_CALL + 2 * WORK_TO_RESTRICT * len(table.chains.rows) + 60 * len(numbers)
        return Refined(branches, floor + table.split_cost, is_settled, work + spent)

    def completed(self, root: Range, inside: Range, outside: Range) -> tuple[Candidate, int]:
        """The best tree with this root, and below it the middle cuts of these ranges; and the work."""
        table, numbers, loss, work = self.table, tuple(root[:2]), self.table.split_cost, 0
        for side, cuts in zip(root.sides(table.chains), (inside, outside), strict=True):
            if cuts.chain == NO_CUT:
                numbers += leaf(3)
                loss += min(int(side.row_ticks.sum()), 0) - int(side.row_ticks.clip(max=0).sum())
                continue
            cut = cuts.middle(side)
            numbers, loss = numbers + cut[:2], loss + table.split_cost
            for half in cut.sides(side):
                lost, tree, spent = best_two_levels(half, table.roots, table.split_cost)
                numbers, loss, work = numbers + tree, loss + lost, work + spent
        work += 8 * WORK_PER_CALL + 4 * WORK_TO_RESTRICT * len(table.chains.rows)
        return self._candidate(loss, numbers), work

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
                return self._grown((chain, level), chains, depth)
        return ticks, leaf(depth)

    @cached_property
    def _first(self) -> FirstBranches:
        return FirstBranches(self.table)


def best_two_levels(chains: Chains, roots: Indices, split_cost: int) -> tuple[int, Numbers, int]:
    """Its loss, its numbers and the work."""
    best = np.array([NEVER, *leaf(2)])
    _, _, work = narrow(*chains, NO_SPANS, roots, best, split_cost, NEVER)
    return int(best[0]), tuple(best[1:].tolist()), work


def lowest_of(branches: Indices) -> list[Range]:
    return [Range(*cuts) for cuts in branches[:2, CHAIN : LAST + 1].tolist()]


def _afresh(part: Part) -> Part:
    """The same range with charges, and with none of the floors that were found without."""
    return Part(max(part.priority, CHARGED), part.bound, part.numbers[:3])
