"""The trees of depth 4 as parts to explore under a goal.

A part's numbers begin with its kind. After `PRICED` or `TIGHT` come those of a part of `deep_explorer`, whose
cost is the priced one. Where the price leaves a tight range open, its sides' fronts are added up: that is a
part of the kind `FRONTS`, with the numbers of an `Adding`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Indices
from ..goals.contest import Contest, bar_of, unwrapped
from ..goals.explorer import GoalExplorer
from ..goals.goal import Sums
from ..goals.knapsack import Knapsack
from ..search.candidates import Candidate, Explored, Part
from .branches import BRANCH_FIELDS, FLOOR, SIDE
from .deep_explorer import DeepExplorer, lowest_of
from .explorer import UNDER_WAY, WORK_TO_RESTRICT
from .fronts import GAIN, beside, beyond, joined, staircase, unbeaten
from .goal_explorer import WORK_PER_SIDE
from .numbers import Numbers, depth_of, splits_of
from .ranges import Range
from .stumps import INSIDE
from .three_level_front import NO_TREES, Side
from .two_level_front import CUTS, LOOSEST_SPAN

PRICED, TIGHT, FRONTS = range(3)


class Adding(NamedTuple):
    """One side's front is listed first. On the other, a tree is then sought that wins with one of those."""

    cuts: Range
    first: Indices  # all the first side's branches
    waiting: Indices  # the branches of both sides that are still to be looked at, from the last back
    front: Indices

    @classmethod
    def of(cls, numbers: Numbers) -> "Adding":
        first, waiting, front = np.split(np.array(numbers[5:], np.int64), np.cumsum(numbers[3:5]))
        branches = first.reshape(-1, BRANCH_FIELDS), waiting.reshape(-1, BRANCH_FIELDS)
        return cls(Range(*numbers[:3]), *branches, front.reshape(-1, NO_TREES.shape[1]))

    @property
    def numbers(self) -> Numbers:
        return *self.cuts, self.first.size, self.waiting.size, *np.concatenate(self[1:], axis=None).tolist()


@dataclass(frozen=True, eq=False)
class DeepGoalExplorer(GoalExplorer):
    priced: DeepExplorer  # it charges nothing for a split
    sums: Indices  # the gain and the load of each row of the table
    contest: Contest

    def all_parts(self, likely: list[Numbers]) -> list[Part]:
        return self.contest.wrapped([_of_kind(PRICED, part) for part in self.priced.all_parts(likely)])

    def explore(self, part: Part, best: Candidate, budget: int) -> Explored:
        if (part := unwrapped(part)).bound > self.contest.cutoff(bar_of(best)):
            return Explored([], best, 0)
        left, best, work = (self._add_up if part.numbers[0] == FRONTS else self._narrow)(part, best, budget)
        return Explored(self.contest.wrapped(left), best, work)

    def _narrow(self, part: Part, best: Candidate, budget: int) -> Explored:
        """A cut whose cheapest tree is within the cutoff needs its fronts. So may the ranges beside it."""
        priced, chains, kind = self.priced, self.priced.table.chains, part.numbers[0]
        cuts, limit = Range(*part.numbers[1:4]), self.contest.cutoff(bar_of(best)) + 1
        branches, floor, is_settled, work = priced.refined(part.numbers[1:], limit, limit, budget)
        if not len(branches):
            return Explored([], best, work)
        same = priced.part(cuts, branches, floor, UNDER_WAY if part.priority == UNDER_WAY else None)
        if not is_settled:
            return Explored([_of_kind(kind, same)], best, work)
        if kind == TIGHT or not cuts.width(chains):
            smaller = 2 * (cuts.entries(chains)[0] - chains.starts[cuts.chain]) >= priced.table.rows
            is_first = branches[:, SIDE] == smaller
            waiting = branches[np.lexsort((-_floors(branches), is_first))]
            adding = Adding(cuts, branches[is_first], waiting, NO_TREES)
            return Explored([Part(UNDER_WAY, same.bound, (FRONTS, *adding.numbers))], best, work)
        cheap, spent = priced.completed(middle := cuts.middle(chains), *lowest_of(branches))
        (lower, upper), left = cuts.halves(chains), []
        if cheap.cost < limit:
            left.append(_of_kind(TIGHT, priced.part(middle, branches, floor, UNDER_WAY)))
            upper = upper._replace(first=upper.first + 1)
        kind = TIGHT if (cheap.cost - same.bound) // (2 * LOOSEST_SPAN) < limit - cheap.cost else PRICED
        halves = (half for half in (lower, upper) if half.first <= half.last)
        left += (_of_kind(kind, priced.part(half, branches, floor)) for half in halves)
        return Explored(left, best, work + spent)

    def _add_up(self, part: Part, best: Candidate, budget: int) -> Explored:
        """The rows between the range's cuts count as a knapsack. If they would make a winner, it is halved.

        Its halves need no branch of the second side that made none, since the knapsack covers them too.
        """
        table, (cuts, first, waiting, front) = self.priced.table, Adding.of(part.numbers[1:])
        (low, high), side, rows = cuts.entries(table.chains), waiting[-1, SIDE], cuts.sides(table.chains)
        is_first = side == first[0, SIDE]
        is_free = (rows[side].row_ticks == 0) & (is_first | (rows[1 - side].row_ticks == 0))
        steps = Knapsack(*self.sums[is_free].T).steps(int(self._corners(best)[:, GAIN].max(initial=0)))
        search, wanted = Side(rows[side], table.roots, self.sums, self.contest.rates), None
        other_floor = int(_floors(waiting[waiting[:, SIDE] != side] if is_first else first).min())
        work, steps_taken = (
            WORK_PER_SIDE + 2 * WORK_TO_RESTRICT * len(table.chains.rows) + 60 * len(part.numbers),
            0,
        )
        while len(waiting) and waiting[-1, SIDE] == side and not (steps_taken and work > budget):
            if wanted is None:
                wanted = beside(self._corners(best), steps)
                wanted = beyond(wanted, front) if is_first else beside(wanted, front)
                most_loss = self.contest.cutoff(bar_of(best)) - table.gain - other_floor
            found, left, spent = search.step(waiting[-1], wanted, most_loss, budget)
            if len(found) and not is_first and low < high:
                again = self.priced.part(cuts, np.vstack([first, waiting]), part.bound - table.gain)
                return Explored([_of_kind(PRICED, again)], best, work + spent)
            waiting, work, steps_taken = np.vstack([waiting[:-1], left]), work + spent, steps_taken + 1
            if len(found) and is_first:
                front, wanted = unbeaten(np.vstack([front, found])), None
            elif len(found):
                best, wanted = (
                    self._best_pair(best, cuts, *((found, front) if side == INSIDE else (front, found))),
                    None,
                )
        if not len(waiting) or (waiting[-1, SIDE] != first[0, SIDE] and not len(front)):
            return Explored([], best, work)
        return Explored(
            [part._replace(numbers=(FRONTS, *Adding(cuts, first, waiting, front).numbers))], best, work
        )

    def _corners(self, best: Candidate) -> Indices:
        return staircase(self.contest.corners(bar_of(best)))

    def _best_pair(self, best: Candidate, cut: Range, inside: Indices, outside: Indices) -> Candidate:
        for tree in joined(cut[:2], inside, outside, self._corners(best)).tolist():
            numbers = tuple(tree[CUTS:])
            best = self.contest.offered(
                best, Sums(*tree[:CUTS]), (depth_of(numbers), splits_of(numbers)), numbers
            )
        return best


def _of_kind(kind: int, part: Part) -> Part:
    return part._replace(numbers=(kind, *part.numbers))


def _floors(branches: Indices) -> Indices:
    return branches[:, FLOOR] + branches[:, FLOOR + 1]
