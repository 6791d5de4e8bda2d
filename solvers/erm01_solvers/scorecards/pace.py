"""The work that a search of cards still needs, from the share of the cards that its recent work settled."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from math import comb, inf, prod

from ..search.candidates import CandidateSearch, Part
from .merged_table import Table

WHOLE_SUBSET = 2**30
GROWTH = 3  # a subset takes about this many times the work of one with a column fewer
MOST_SPARE_SLOTS = 12  # with more, no search ends, and a rough count will do
LOOK_AGAIN, RECENT = 1.05, 0.5  # times the work so far


class Pace:
    """It rests on counted work, so it is the same in every run."""

    def __init__(self, search: CandidateSearch, amount_of: Callable[[Part], int]) -> None:
        self._search, self._amount_of = search, amount_of
        self._seen = deque([(0, self._amount())])
        self._total = inf

    def work_left(self, work: int) -> float:
        """`work` is what the search has done since this began. Until it has settled something, inf."""
        if work > LOOK_AGAIN * self._seen[-1][0]:
            self._seen.append((work, amount := self._amount()))
            while self._seen[1][0] <= RECENT * work:
                self._seen.popleft()
            then, before = self._seen[0]
            if before > amount:
                self._total = work + min(amount * (work - then) // (before - amount), 10**200)
        return max(self._total - work, 0)

    def _amount(self) -> int:
        return sum(map(self._amount_of, self._search.open_parts()))


def amount_of(table: Table, numbers: Sequence[int]) -> int:
    """The subsets of a part, or its share of one, weighted by their size."""
    size, *rest = numbers
    weight = WHOLE_SUBSET * GROWTH**size
    if len(rest) > size:
        columns = table.order[rest[:size]]
        whole = prod((table.most[columns] - table.least[columns]).tolist())
        ranges = zip(rest[size : 2 * size], rest[2 * size :], strict=True)
        return int(weight * prod(most - least + 1 - (least < 0 < most) for least, most in ranges) // whole)
    *fixed, first = rest
    met = int(table.group[table.order[fixed[-1]]]) + 1 if fixed else 0
    ends = [max(end, first) for end in table.group_starts[met:-1].tolist()]
    lacking = tuple(end - start for start, end in pairwise(ends))
    return int(weight * _subsets(max(len(table.order) - first, 0), size - len(fixed), lacking))


@lru_cache(maxsize=100_000)
def _subsets(places: int, slots: int, groups: tuple[int, ...]) -> int:
    """Of so many places, with at least one from each of some groups among them, of these lengths."""
    spare = slots - len(groups)
    if not groups or spare > MOST_SPARE_SLOTS:
        return comb(places, slots)
    ways = [comb(places - sum(groups), used) for used in range(spare + 1)]
    for length in groups:
        ways = [
            sum(ways[used - k] * comb(length, k + 1) for k in range(used + 1)) for used in range(spare + 1)
        ]
    return ways[-1] if ways else 0
