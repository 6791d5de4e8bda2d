"""The trees of a table as parts to explore under a goal.

The parts are those of `explorer`, whose cost is the priced one, and a third kind. That one's numbers are 4
and a `Span` whose two sides' fronts are to be added up; with no entries, it is the cut that ends there. Where
that is under way, there follow the number of sides begun, the length and the rows of each one's front, and
the `Open` of the last.
"""

import heapq
from dataclasses import dataclass

import numpy as np

from ..arrays import Indices
from ..goals.contest import Contest, bar_of, unwrapped
from ..goals.explorer import GoalExplorer
from ..goals.goal import Sums
from ..goals.knapsack import Knapsack
from ..search.candidates import Candidate, Explored, Part
from .chains import NO_CUT, Chains, restricted
from .explorer import (
    ALL_ROOTS,
    FIRST,
    UNDER_WAY,
    WORK_PER_CALL,
    WORK_TO_RESTRICT,
    Open,
    Span,
    TreeExplorer,
    three_levels,
)
from .fronts import GAIN, LOAD, staircase
from .numbers import LEAF, Numbers, depth_of, splits_of
from .stumps import INSIDE, OUTSIDE
from .two_level_front import CUTS, FRONT_FIELDS, LOOSEST_SPAN, widen
from .two_levels import SPAN_FIELDS

FRONTS = 4
NO_TREES, NO_ROWS = np.empty((0, FRONT_FIELDS), np.int64), np.zeros((1, 2), np.int64)
WORK_PER_SIDE = 400_000


@dataclass(frozen=True, eq=False)
class GoalTreeExplorer(GoalExplorer):
    priced: TreeExplorer  # it charges nothing for a split
    sums: Indices  # the gain and the load of each row of the table
    contest: Contest

    def constant(self) -> Candidate:
        return self.contest.constant((0, 0), LEAF * 7)

    def offered(self, best: Candidate, sums: Sums, numbers: Numbers) -> Candidate:
        """The shallower tree is the simpler, and then that of fewer splits."""
        return self.contest.offered(best, sums, (depth_of(numbers), splits_of(numbers)), numbers)

    def all_parts(self, likely: list[Numbers]) -> list[Part]:
        """The roots of the `likely` trees go first, since a good tree lowers the cutoff."""
        priced, parts = self.priced, self.priced.deeper_parts()
        for chain, level in dict.fromkeys(tree[:2] for tree in likely if tree[0] != NO_CUT):
            span = priced.span_of(chain, level)
            if priced.depth == 3:
                parts.append(priced.span_part(span, FIRST))
            else:
                parts.append(priced.two_level_part(Open(0, 0, (*span, 1)), 0)._replace(priority=FIRST))
        return self.contest.wrapped(parts)

    def explore(self, part: Part, best: Candidate, budget: int) -> Explored:
        waiting, work = [unwrapped(part)], 0
        steps = {2: self._two_levels, 3: self._probe, FRONTS: self._add_up, ALL_ROOTS: self.priced.all_roots}
        while waiting and work <= budget:
            part = heapq.heappop(waiting)
            if part.bound <= self.contest.cutoff(self._bar(best, min(part.numbers[0], 3))):
                left, best, spent = steps[part.numbers[0]](part, best, budget - work)
                work += spent
                for piece in left:
                    heapq.heappush(waiting, piece)
        return Explored(self.contest.wrapped(waiting), best, work)

    def _bar(self, best: Candidate, depth: int = 3) -> Indices:
        """For a tree of this depth, which wins a tie against a deeper one."""
        return bar_of(best, with_ties=depth < best.size[0])

    def _widen(
        self, chains: Chains, wanted: Indices, cutoff: int, front: Indices | None, left: Open, budget: int
    ) -> tuple[Indices, Open, int]:
        """With no front to add to, it returns as soon as it has found a tree."""
        front, spans, begun, work = widen(
            *chains,
            self.sums,
            self.contest.rates,
            wanted,
            cutoff,
            NO_TREES if front is None else front,
            front is None,
            np.array(left.spans, np.int64).reshape(-1, SPAN_FIELDS),
            self.priced.table.roots[left.first : left.end],
            self.priced.at_least_a_few_passes(budget),
        )
        return front, Open(left.first + begun, left.end, tuple(spans.ravel().tolist())), work + WORK_PER_CALL

    def _two_levels(self, part: Part, best: Candidate, budget: int) -> Explored:
        left, work = Open.of(part.numbers[1:]), 0
        while not left.is_empty and work <= budget:
            bar = self._bar(best, 2)
            wanted, cutoff = staircase(self.contest.corners(bar)), self.contest.cutoff(bar)
            found, left, spent = self._widen(
                self.priced.table.chains, wanted, cutoff, None, left, budget - work
            )
            work += spent
            for tree in found.tolist():
                best = self.offered(best, Sums(*tree[:CUTS]), three_levels(tuple(tree[CUTS:])))
        return Explored(self.priced.two_level_parts(left), best, work)

    def _probe(self, part: Part, best: Candidate, budget: int) -> Explored:
        """A cut whose cheapest tree is within the cutoff needs its fronts. So may the spans beside it."""
        limit = self.contest.cutoff(self._bar(best)) + 1
        left, cut, _, work = self.priced.probe(part, limit, budget)
        if not cut:
            return Explored(left, best, work)
        levels, cost = self.priced.table.chains.levels, self.priced.span_part(cut).bound
        parts = [self._fronts_part(cut._replace(low=cut.high), UNDER_WAY)]
        for half in left:
            span = Span(*half.numbers[1:])
            is_tight = (cost - half.bound) // LOOSEST_SPAN < limit - cost
            is_worth_fronts = is_tight and levels[span.low] != levels[span.high - 1]
            parts.append(self._fronts_part(span) if is_worth_fronts else half)
        return Explored(parts, best, work)

    def _fronts_part(self, span: Span, priority: float | None = None, progress: Numbers = ()) -> Part:
        return self.priced.span_part(span, priority)._replace(numbers=(FRONTS, *span, *progress))

    def _add_up(self, part: Part, best: Candidate, budget: int) -> Explored:
        """List the smaller side's front, and then look on the other for a tree that wins with one of those.

        A span's middle rows count as a knapsack. If they would make a winner, the span is probed after all.
        """
        table, span = self.priced.table, Span(*part.numbers[1:6])
        fronts, left = _progress_of(part.numbers[6:]) or ([NO_TREES], Open(0, len(table.roots)))
        start, floors = int(table.chains.starts[span.chain]), (span.inside, span.outside)
        side_of = np.full(len(self.sums), OUTSIDE)
        side_of[table.chains.rows[start : span.low]], side_of[table.chains.rows[span.low : span.high]] = (
            INSIDE,
            -1,
        )
        first = INSIDE if span.low + span.high - 2 * start < table.rows else OUTSIDE
        work, chains = 0, None
        while True:
            is_first = len(fronts) == 1
            side, bar = first if is_first else 1 - first, self._bar(best)
            if chains is None:
                chains = restricted(*table.chains[:3], table.chains.row_ticks * (side_of == side))
                free = Knapsack(*self.sums[side_of != side if is_first else side_of == -1].T)
                work += WORK_PER_SIDE + WORK_TO_RESTRICT * len(table.chains.rows) + 20 * len(side_of)
            corners = self.contest.corners(bar)
            steps, partners = (
                free.steps(int(corners[:, GAIN].max(initial=0))),
                NO_ROWS if is_first else fronts[0],
            )
            wanted = staircase((corners[:, None, None] - steps[:, None] - partners[:, :CUTS]).reshape(-1, 2))
            # The other rows cost at least their negative ticks and the other side's least loss.
            others = table.gain - int(chains.row_ticks.clip(max=0).sum()) + floors[1 - side]
            cutoff = self.contest.cutoff(bar) - others
            found, left, spent = self._widen(
                chains, wanted, cutoff, fronts[0] if is_first else None, left, budget
            )
            work += spent + 100 * len(steps) * len(partners)
            if is_first:
                fronts[0] = found
            elif len(found) and span.low < span.high:
                return Explored([self.priced.span_part(span)], best, work)
            elif len(found):
                best = self._best_pair(best, span, first, fronts[0], found)
            if left.is_empty:
                if not (is_first and len(found)):
                    return Explored([], best, work)
                fronts, left, chains = [found, NO_TREES], Open(0, len(table.roots)), None
            elif work > budget:
                progress = (len(fronts), len(fronts[0]), *fronts[0].ravel().tolist(), *left.numbers)
                return Explored([self._fronts_part(span, UNDER_WAY, progress)], best, work)

    def _best_pair(self, best: Candidate, cut: Span, side: int, front: Indices, others: Indices) -> Candidate:
        """`front` is that of `side`. Each of the others is tried with the trees in it that win with it."""
        root, caps_load = (
            (cut.chain, int(self.priced.table.chains.levels[cut.high - 1])),
            self.contest.goal.caps_load,
        )
        for other in others.tolist():
            for gain, load in self.contest.corners(self._bar(best)).tolist():
                low = front[:, GAIN].searchsorted(gain - other[GAIN])
                high = front[:, LOAD].searchsorted(load - other[LOAD], "right")
                for tree in front[low:high].tolist()[:: -1 if caps_load else 1]:
                    inside, outside = (tree, other) if side == INSIDE else (other, tree)
                    sums = Sums(tree[GAIN] + other[GAIN], tree[LOAD] + other[LOAD])
                    best = self.offered(best, sums, (*root, *inside[CUTS:], *outside[CUTS:]))
        return best


def _progress_of(numbers: Numbers) -> tuple[list[Indices], Open] | None:
    if not numbers:
        return None
    end = 2 + numbers[1] * FRONT_FIELDS
    front = np.array(numbers[2:end], np.int64).reshape(-1, FRONT_FIELDS)
    return [front, NO_TREES][: numbers[0]], Open.of(numbers[end:])
