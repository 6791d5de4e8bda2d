"""Deal a search's open work out to other machines, in parts."""

from collections.abc import Callable
from functools import cached_property, partial
from math import ceil
from typing import Any, Protocol

from .journal import State

# Sending a part takes milliseconds, so parts grow with the time spent so far. A stop loses the running ones.
SHORTEST_PART, LONGEST_PART, PART_SHARE = 100_000_000, 2_000_000_000, 1 / 10
THREADS_FED = 16  # with the shortest parts; for more, all parts must be longer
FIRST_PARTS = 8  # out at once, before any has shown what a piece takes
# A piece that comes back untouched costs far less than a part that ends early.
SURPLUS, MOST_GROWTH, SHRINKING = 1.5, 16, 0.85

# Takes a part, a budget of work and a `Control`. Returns what is left, with the work done under "done".
WorkOn = Callable[[State, int, Any], State]


class Cluster(Protocol):
    """A `Pipeline` whose threads are elsewhere."""

    @property
    def threads(self) -> int:
        """At least 1. It changes as workers come and go."""
        ...

    @property
    def work(self) -> int:
        """Of all the parts that were merged."""
        ...

    @property
    def has_capacity(self) -> bool: ...

    @property
    def busy(self) -> bool: ...

    def share(self, work_on: WorkOn) -> Any:
        """Send what all the parts of a search have in common. It is kept while the handle lives."""
        ...

    def submit(self, shared: Any, part: State, budget: int, merge: Callable[[State], None]) -> None: ...

    def merge_oldest(self) -> None: ...


class Dealer:
    """Sizes the parts of one search, whose open work comes in pieces: boxes, subsets or the like."""

    def __init__(self, cluster: Cluster, work_on: WorkOn) -> None:
        self.cluster, self._work_on = cluster, work_on
        self._piece_work = float("inf")  # what a piece has taken lately
        self._room = FIRST_PARTS

    @property
    def has_capacity(self) -> bool:
        return self._room > 0 and self.cluster.has_capacity

    def pieces(self, waiting: int) -> int:
        """For the next part: a fair share of those waiting, but neither too long a part nor too short."""
        least, most = (ceil(SURPLUS * work / self._piece_work) for work in (self._shortest / 3, self._budget))
        return min(max(min(ceil(waiting / (2 * self.cluster.threads)), most), least, 1), waiting)

    def send(self, part: State, pieces: int, waiting: int, merge: Callable[[State], None]) -> None:
        """While few pieces are `waiting`, parts are short, so that they come back split."""
        budget = self._budget if waiting >= pieces * self.cluster.threads else self._shortest
        self._room -= 1
        self.cluster.submit(self._shared, part, budget, partial(self._merge, pieces, budget, merge))

    @property
    def _shortest(self) -> int:
        return min(SHORTEST_PART * max(self.cluster.threads, THREADS_FED) // THREADS_FED, LONGEST_PART)

    @property
    def _budget(self) -> int:
        return min(self._shortest + int(PART_SHARE * self.cluster.work / self.cluster.threads), LONGEST_PART)

    @cached_property
    def _shared(self) -> Any:
        return self.cluster.share(self._work_on)

    def _merge(self, pieces: int, budget: int, merge: Callable[[State], None], left: State) -> None:
        each = max(left["done"], SHORTEST_PART / MOST_GROWTH) / pieces
        # Of a part that used up its budget, only the least that its pieces take is known.
        self._piece_work = each if left["done"] < budget else SURPLUS * each / SHRINKING
        self._room += 2
        merge(left)
