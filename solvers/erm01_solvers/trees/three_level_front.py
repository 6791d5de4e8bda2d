"""The wanted trees of depth 3 on one side of a root, found a branch at a time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..goals.knapsack import Knapsack
from .branches import BRANCH_FIELDS, CHAIN, FIRST, FLOOR, LAST, SIDE, refine
from .chains import NO_CUT, Chains, restricted
from .deep_explorer import NO_SPANS
from .explorer import WORK_PER_CALL, WORK_TO_RESTRICT
from .fronts import GAIN, LOAD, NEVER, beside, joined, most_load
from .numbers import leaf
from .ranges import Range
from .two_level_front import CUTS, FRONT_FIELDS, widen

# A tree of a front is its gain and its load, and then its numbers.
NO_TREES = np.empty((0, CUTS + len(leaf(3))), np.int64)
WORK_PER_BRANCH = 300_000


class Step(NamedTuple):
    found: Indices  # a front
    left: Indices  # branches, of which the last is to go first
    work: int


@dataclass(frozen=True, eq=False)
class Side:
    chains: Chains
    roots: Indices
    sums: Indices  # the gain and the load of each row of the table
    rates: Floats

    def step(self, branch: Indices, wanted: Indices, most_loss: int, budget: int) -> Step:
        """Look among the branch's trees that lose at most so much, at the priced costs."""
        if branch[CHAIN] == NO_CUT:
            leaves = np.array([(0, 0, *leaf(3)), (*self._total(self.chains), *leaf(3))])
            return Step(leaves[leaves[:, LOAD] <= most_load(wanted, leaves[:, GAIN])], _none(), WORK_PER_CALL)
        pieces, is_settled, work = self._within(branch, most_loss, budget)
        if not is_settled:
            return Step(NO_TREES, pieces, work)
        found, left, spent = self._add_up(pieces[-1], wanted, most_loss)
        return Step(found, np.vstack([pieces[:-1], left]), work + spent)

    def _within(self, branch: Indices, most_loss: int, budget: int) -> tuple[Indices, bool, int]:
        """The pieces that the price leaves open, with the lowest last; whether it is settled; and the work.

        To narrow by the price pays only while the rows left out could lose more than the room that is left.
        """
        side, floor = branch[SIDE], int(branch[FLOOR] + branch[FLOOR + 1])
        nothing = np.zeros(BRANCH_FIELDS, np.int64)  # a leaf with no rows stands for the root's other side
        nothing[SIDE], nothing[CHAIN] = 1 - side, NO_CUT
        empty = restricted(0 * self.chains.starts, *self.chains[1:3], 0 * self.chains.row_ticks)
        width = Range(*branch[CHAIN : LAST + 1].tolist()).width(self.chains)
        rows = int(np.count_nonzero(self.chains.row_ticks))
        finest = min(rows * max(most_loss - floor, 0) // max(4 * most_loss, 1), width)
        sides = (tuple(empty), tuple(self.chains)) if side else (tuple(self.chains), tuple(empty))
        given, limit = np.array([branch, nothing]), most_loss + 1
        pieces, _, is_settled, work = refine(*sides, given, self.roots, limit, limit, finest, 0, budget)
        return pieces[pieces[:, SIDE] == side][::-1], is_settled, work + 3 * WORK_PER_CALL

    def _add_up(self, branch: Indices, wanted: Indices, most_loss: int) -> Step:
        """List the smaller half's front, and look on the other for trees that are wanted with one of those.

        The rows between the branch's cuts count as a knapsack. If they could make it wanted, it is halved.
        """
        cuts = Range(*branch[CHAIN : LAST + 1].tolist())
        (low, high), halves = cuts.entries(self.chains), cuts.sides(self.chains)
        first = int(len(halves[1].rows) < len(halves[0].rows))
        gain_beside = self._total(self.chains)[GAIN] - self._total(halves[first])[GAIN]
        alone, room = (
            beside(wanted, np.array([[gain_beside, 0]])),
            most_loss - branch[FLOOR : FLOOR + 2][::-1],
        )
        front, work = self._two_levels(halves[first], alone, room[first], False)
        work += WORK_PER_BRANCH + 2 * WORK_TO_RESTRICT * len(self.chains.rows)
        if not len(front):
            return Step(NO_TREES, _none(), work)
        rest = beside(wanted, front)
        if low < high and len(rest):
            rest = beside(rest, Knapsack(*self.sums[self.chains.rows[low:high]].T).steps(int(rest[-1, GAIN])))
        others, spent = self._two_levels(halves[1 - first], rest, room[1 - first], low < high)
        work += spent + 100 * len(front) * (len(wanted) + len(others))
        if not len(others):
            return Step(NO_TREES, _none(), work)
        if low < high:
            left = np.array([branch, branch])
            left[:, FIRST : LAST + 1] = [half[1:] for half in cuts.halves(self.chains)]
            return Step(NO_TREES, left, work)
        inside, outside = (others, front) if first else (front, others)
        return Step(joined(cuts[:2], inside, outside, wanted), _none(), work)

    def _two_levels(
        self, rows: Chains, wanted: Indices, most_loss: int, any_will_do: bool
    ) -> tuple[Indices, int]:
        cutoff, no_trees = (
            int(most_loss + rows.row_ticks.clip(max=0).sum()),
            np.empty((0, FRONT_FIELDS), np.int64),
        )
        front, _, _, work = widen(
            *rows, self.sums, self.rates, wanted, cutoff, no_trees, any_will_do, NO_SPANS, self.roots, NEVER
        )
        return front, work

    def _total(self, rows: Chains) -> list[int]:
        return ((rows.row_ticks != 0) @ self.sums).tolist()


def _none() -> Indices:
    return np.empty((0, BRANCH_FIELDS), np.int64)
