"""Deal a search's open work out to other machines, in parts."""

from collections.abc import Callable
from functools import cached_property, partial
from math import ceil
from typing import Any, Protocol

from .journal import State

# Sending a part takes milliseconds, so parts grow with the time spent so far. A stop loses the running ones.
SHORTEST_PART, LONGEST_PART, PART_SHARE = 50_000_000, 1_000_000_000, 1 / 24
MOST_GROWTH = 8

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
        self._most = 1

    def pieces(self, waiting: int) -> int:
        """For the next part: enough to use up its budget, but leaving some for the other workers."""
        return min(self._most, ceil(waiting / (2 * self.cluster.threads)))

    def send(self, part: State, pieces: int, waiting: int, merge: Callable[[State], None]) -> None:
        """While few pieces are `waiting`, parts are short, so that they come back split."""
        threads = self.cluster.threads
        grown = PART_SHARE * self.cluster.work / threads if waiting >= threads else 0
        budget = min(SHORTEST_PART + int(grown), LONGEST_PART)
        self.cluster.submit(self._shared, part, budget, partial(self._merge, pieces, budget, merge))

    @cached_property
    def _shared(self) -> Any:
        return self.cluster.share(self._work_on)

    def _merge(self, pieces: int, budget: int, merge: Callable[[State], None], left: State) -> None:
        if left["done"] < budget:
            self._most = max(self._most, ceil(pieces * min(budget / (left["done"] + 1), MOST_GROWTH)))
        else:
            self._most = ceil(0.8 * self._most)
        merge(left)
