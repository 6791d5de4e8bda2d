"""The trees of a table as parts to explore.

A tree's `numbers` go down to depth 3. A part's numbers begin with its depth:

- 2, then an `Open`.
- 3, then a `Span` of root cuts. Where the probe of one of them is under way, there follow the best trees
  so far of the sides that were begun, and the `Open` of the last of them.
- `ALL_ROOTS` alone, for depth 3 on a table that suits `triples`.
"""

import heapq
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..search.candidates import Candidate, Explored, Part
from .chains import Chains, one_side
from .first_cuts import is_worth_first_cuts, spans_for_one_pass, with_few_probes
from .numbers import LEAF, Numbers, splits_of
from .sorted_table import Table
from .triples import two_level_losses
from .two_levels import CHAIN, FLOOR, SPAN_FIELDS, TREE_FIELDS, narrow

ALL_ROOTS = 5
LEAST_PASSES = 8  # over the table, before a search of two levels is set aside; taking it up costs about 3
WORK_TO_RESTRICT, WORK_PER_CALL = 3, 25_000
FIRST, UNDER_WAY = -2.0, -1.0  # priorities; that of any other part is its least loss


class Open(NamedTuple):
    """What is left of a search of two levels: the table's roots from `first` up to `end`, and some spans."""

    first: int
    end: int
    spans: Numbers = ()

    @classmethod
    def of(cls, numbers: Numbers) -> "Open":
        return cls(numbers[0], numbers[1], numbers[2:])

    @property
    def numbers(self) -> Numbers:
        return (self.first, self.end, *self.spans)

    @property
    def is_empty(self) -> bool:
        return self.first == self.end and not self.spans


class Span(NamedTuple):
    """The cuts that end among a chain's entries from `low` up to `high`, and the least loss of each side."""

    chain: int
    low: int
    high: int
    inside: int
    outside: int


class Probed(NamedTuple):
    left: list[Part]
    cut: Span | None  # with the losses of its sides, where it is solved and has a tree below the given cost
    tree: Numbers  # that tree
    work: int


@dataclass(frozen=True, eq=False)
class TreeExplorer:
    table: Table
    depth: int

    @property
    def tick(self) -> float:
        return self.table.tick

    @property
    def identity(self) -> tuple[Any, ...]:
        table = self.table
        return self.depth, table.split_cost, table.tick, table.gain, table.origins, table.roots, *table.chains

    def better(self, best: Candidate, other: Candidate) -> Candidate:
        return min(best, other)

    def start(self) -> tuple[Candidate, list[Part]]:
        """The best stump or leaf, and parts that hold all deeper trees."""
        table, width = self.table, len(self.table.roots)
        best = self.candidate(int(min(table.chains.row_ticks.sum(), 0)), LEAF * 7)
        if not width:
            return best, []
        chain = int(table.roots[0])
        cost, level = table.stumps[chain].tolist()
        return min(best, self.candidate(cost, (chain, level, *LEAF * 6))), self.deeper_parts()

    def candidate(self, ticks: int, numbers: Numbers) -> Candidate:
        """A tree whose positive leaves hold so many ticks."""
        return self._candidate(ticks - self.table.gain + splits_of(numbers) * self.table.split_cost, numbers)

    def deeper_parts(self) -> list[Part]:
        table, width = self.table, len(self.table.roots)
        # At depth 3 too: it takes a small share of the time, and gives a good tree early.
        parts = [self.two_level_part(Open(0, width), 0)] if self.depth > 1 and width else []
        if self.depth == 3 and width and table.triples_work:
            parts.append(Part(0.0, self.offset, (ALL_ROOTS,)))
        elif self.depth == 3:
            starts = table.chains.starts.tolist()
            parts += (
                self.span_part(Span(chain, starts[chain], starts[chain + 1], 0, 0), place / width)
                for place, chain in enumerate(table.roots.tolist())
                if starts[chain] < starts[chain + 1]
            )
        return parts

    def explore(self, part: Part, best: Candidate, budget: int) -> Explored:
        if part.numbers[0] == 2:
            return self._explore_two_levels(Open.of(part.numbers[1:]), best, budget)
        if part.numbers[0] == ALL_ROOTS:
            return self.all_roots(part, best, budget)
        waiting, work = [part], 0
        while waiting and work <= budget:
            if (part := heapq.heappop(waiting)).bound < best.cost:
                left, cut, numbers, spent = self.probe(part, best.cost, budget)
                if cut:
                    best = self._candidate(cut.inside + cut.outside + self.table.split_cost, numbers)
                work += spent
                for piece in left:
                    heapq.heappush(waiting, piece)
        return Explored([part for part in waiting if part.bound < best.cost], best, work)

    def all_roots(self, part: Part, best: Candidate, budget: int) -> Explored:
        """A part for each root, whose bound is exact."""
        table, starts = self.table, self.table.chains.starts.tolist()
        losses = two_level_losses(table.flag_rows.sums()[0], table.split_cost).tolist()
        spans = (Span(chain, starts[chain], starts[chain + 1], *own) for chain, own in enumerate(losses))
        return Explored(
            [self.span_part(span) for span in spans if span.low < span.high], best, table.triples_work
        )

    @property
    def entries(self) -> int:
        """What a task's length comes to, as `Pipeline` counts it."""
        return max(len(self.table.chains.rows), self.table.triples_work // 50 if self.depth == 3 else 0)

    @property
    def offset(self) -> int:
        """From a loss to a cost that, less the most that splits can add, bounds the true one."""
        return self.table.gain - (2**self.depth - 1) * self.table.split_cost

    def _candidate(self, loss: int, numbers: Numbers) -> Candidate:
        return Candidate(loss + self.offset, (splits_of(numbers),), numbers)

    def two_level_part(self, left: Open, floor: int) -> Part:
        return Part(FIRST if self.depth == 3 else float(floor), floor + self.offset, (2, *left.numbers))

    def span_part(self, span: Span, priority: float | None = None, probe: Numbers = ()) -> Part:
        floor = span.inside + span.outside + self.table.split_cost
        return Part(float(floor) if priority is None else priority, floor + self.offset, (3, *span, *probe))

    def at_least_a_few_passes(self, budget: int) -> int:
        return max(budget, 2 * LEAST_PASSES * len(self.table.chains.rows))

    def _narrow(self, chains: Chains, left: Open, tree: Numbers, budget: int) -> tuple[Open, Numbers, int]:
        """`tree` is the best of two levels, led by its loss. With only a loss, it is a limit to get below."""
        best = np.array(tree, np.int64)
        spans, begun, work = narrow(
            *chains,
            np.array(left.spans, np.int64).reshape(-1, SPAN_FIELDS),
            self.table.roots[left.first : left.end],
            best,
            self.table.split_cost,
            budget,
        )
        left = Open(left.first + begun, left.end, tuple(spans.ravel().tolist()))
        return left, tuple(best.tolist()), work + WORK_PER_CALL

    def _explore_two_levels(self, left: Open, best: Candidate, budget: int) -> Explored:
        limit, budget = best.cost - self.offset, self.at_least_a_few_passes(budget)
        if self.depth == 2 and not left.spans and is_worth_first_cuts(self.table):
            parts, tree, work = self._first_cuts(left, (limit, *LEAF * 3), budget)
        else:
            left, tree, work = self._narrow(self.table.chains, left, (limit, *LEAF * 3), budget)
            parts = self.two_level_parts(left)
        if tree[0] < limit:
            best = self._candidate(tree[0], three_levels(tree[1:]))
        return Explored(parts, best, work)

    def _first_cuts(self, roots: Open, tree: Numbers, budget: int) -> tuple[list[Part], Numbers, int]:
        """One pass for each few roots. The spans that it leaves wait until all roots have had theirs."""
        spans: Numbers = ()
        first, work = roots.first, 0
        while first < roots.end and work <= budget:
            whole = spans_for_one_pass(self.table, first, roots.end)
            left, tree, spent = self._narrow(
                self.table.chains, Open(0, 0, tuple(whole.ravel().tolist())), tree, 0
            )
            first, spans, work = first + len(whole), spans + with_few_probes(left.spans), work + spent
        return self.two_level_parts(Open(first, roots.end, spans)), tree, work

    def two_level_parts(self, left: Open) -> list[Part]:
        middle = (left.first + left.end) // 2
        halves = (Open(left.first, middle), Open(middle, left.end))
        parts = [self.two_level_part(half, 0) for half in halves if not half.is_empty]
        if not left.spans:
            return parts
        # The spans of several chains stay together, since they share the lanes of a pass.
        spans = np.array(left.spans, np.int64).reshape(-1, SPAN_FIELDS)
        chains = np.unique(spans[:, CHAIN])
        is_early = np.isin(spans[:, CHAIN], chains[: len(chains) // 2])
        for own in filter(len, (spans[is_early], spans[~is_early])):
            floor = int((own[:, FLOOR] + own[:, FLOOR + 1]).min()) + self.table.split_cost
            parts.append(self.two_level_part(Open(0, 0, tuple(own.ravel().tolist())), floor))
        return parts

    def span_of(self, chain: int, level: int) -> Span:
        """That one cut."""
        start, end = self.table.chains.starts[chain : chain + 2].tolist()
        low, high = self.table.chains.levels[start:end].searchsorted(np.array([level, level + 1], np.int32))
        return Span(chain, start + int(low), start + int(high), 0, 0)

    def _cut_to_probe(self, span: Span) -> tuple[int, int, int]:
        """Its level, and the range of that level's entries. The middle one, or as in `two_levels` the end."""
        start, end = self.table.chains.starts[span.chain : span.chain + 2]
        levels = self.table.chains.levels[span.low : span.high]
        level = levels[-1 if span.high == end and 2 * (end - start) < self.table.rows else len(levels) // 2]
        low, high = levels.searchsorted(level), levels.searchsorted(level, "right")
        return int(level), span.low + int(low), span.low + int(high)

    def probe(self, part: Part, cost: int, budget: int) -> Probed:
        """Solve both sides of one of the span's cuts. As with two levels, their losses bound the others."""
        table, span = self.table, Span(*part.numbers[1:6])
        level, low, high = self._cut_to_probe(span)
        room = cost - self.offset - table.split_cost
        sides, left = _probe_of(part.numbers[6:])
        work = 0
        while len(sides) < 2 or left:
            if not left:
                # A side that gets no lower than its limit rules out every cut that it bounds.
                beside = span.outside if not sides else span.inside if span.low < low else sides[0][0]
                sides.append((max(room - beside, 0), *LEAF * 3))
                left = Open(0, len(table.roots))
            chains = one_side(table.chains, span.chain, high, inside=len(sides) == 1)
            rest, sides[-1], spent = self._narrow(chains, left, sides[-1], self.at_least_a_few_passes(budget))
            work += spent + WORK_TO_RESTRICT * len(table.chains.rows)
            if not rest.is_empty:
                probe = (len(sides), *sum(sides, ()), *rest.numbers)
                return Probed([self.span_part(span, UNDER_WAY, probe)], None, (), work)
            left = None
        inside, outside = sides[0][0], sides[1][0]
        cut = Span(span.chain, low, high, inside, outside) if inside + outside < room else None
        numbers = (span.chain, level, *sides[0][1:], *sides[1][1:])
        halves = (span._replace(high=low, outside=outside), span._replace(low=high, inside=inside))
        return Probed([self.span_part(half) for half in halves if half.low < half.high], cut, numbers, work)


def three_levels(tree: Numbers) -> Numbers:
    """The numbers of a tree of two."""
    return *tree[:4], *LEAF * 2, *tree[4:], *LEAF * 2


def _probe_of(numbers: Numbers) -> tuple[list[Numbers], Open | None]:
    if not numbers:
        return [], None
    end = 1 + numbers[0] * TREE_FIELDS
    return [numbers[first : first + TREE_FIELDS] for first in range(1, end, TREE_FIELDS)], Open.of(
        numbers[end:]
    )
