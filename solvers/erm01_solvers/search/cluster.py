"""Deal a search's open work out to other machines, in batches."""

from collections.abc import Callable
from functools import cached_property, partial
from math import ceil
from typing import Any, NamedTuple, Protocol

# Sending takes milliseconds, so batches grow with the time spent so far. A stop loses the running ones.
SHORTEST_BATCH, LONGEST_BATCH, BATCH_SHARE = 100_000_000, 2_000_000_000, 1 / 10
THREADS_FED = 16  # with the shortest batches; for more, all batches must be longer
FIRST_BATCHES = 8  # out at once, before any has shown what a piece takes
# A piece that comes back untouched costs far less than a batch that ends early.
SURPLUS, MOST_GROWTH, SHRINKING = 1.5, 16, 0.85


class Batch(NamedTuple):
    """Some open parts, on their way to a worker or back."""

    parts: Any
    news: Any  # the search's briefing, or the worker's findings
    work: int = 0  # that the worker did


# Takes a batch, a budget of work and a `Control`, and returns what is left.
WorkOn = Callable[[Batch, int, Any], Batch]


def is_worth_a_cluster(work: int) -> bool:
    """Of a search that has done this much."""
    return work > SHORTEST_BATCH


class Cluster(Protocol):
    """A `Pipeline` whose threads are elsewhere."""

    @property
    def threads(self) -> int:
        """At least 1. It changes as workers come and go."""
        ...

    @property
    def work(self) -> int:
        """Of all the batches that were merged."""
        ...

    @property
    def has_capacity(self) -> bool: ...

    @property
    def busy(self) -> bool: ...

    def share(self, work_on: WorkOn) -> Any:
        """Send what all the batches of a search have in common. It is kept while the handle lives."""
        ...

    def submit(self, shared: Any, batch: Batch, budget: int, merge: Callable[[Batch], None]) -> None: ...

    def merge_oldest(self) -> None: ...


class Dealer:
    """Sizes the batches of one search, whose open work comes in pieces: boxes, subsets or the like."""

    def __init__(self, cluster: Cluster, work_on: WorkOn) -> None:
        self.cluster, self._work_on = cluster, work_on
        self._piece_work = float("inf")  # what a piece has taken lately
        self._room = FIRST_BATCHES

    @property
    def has_capacity(self) -> bool:
        return self._room > 0 and self.cluster.has_capacity

    def share_of(self, waiting: int) -> int:
        """The pieces for the next batch: a fair share, but neither too long a batch nor too short."""
        least, most = (ceil(SURPLUS * work / self._piece_work) for work in (self._shortest / 3, self._budget))
        return min(max(min(ceil(waiting / (2 * self.cluster.threads)), most), least, 1), waiting)

    def send(self, batch: Batch, pieces: int, waiting: int, merge: Callable[[Batch], None]) -> None:
        """While few pieces are `waiting`, batches are short, so that they come back split."""
        budget = self._budget if waiting >= pieces * self.cluster.threads else self._shortest
        self._room -= 1
        self.cluster.submit(self._shared, batch, budget, partial(self._merge, pieces, budget, merge))

    @property
    def _shortest(self) -> int:
        return min(SHORTEST_BATCH * max(self.cluster.threads, THREADS_FED) // THREADS_FED, LONGEST_BATCH)

    @property
    def _budget(self) -> int:
        return min(
            self._shortest + int(BATCH_SHARE * self.cluster.work / self.cluster.threads), LONGEST_BATCH
        )

    @cached_property
    def _shared(self) -> Any:
        return self.cluster.share(self._work_on)

    def _merge(self, pieces: int, budget: int, merge: Callable[[Batch], None], left: Batch) -> None:
        each = max(left.work, SHORTEST_BATCH / MOST_GROWTH) / pieces
        # Of a batch that used up its budget, only the least that its pieces take is known.
        self._piece_work = each if left.work < budget else SURPLUS * each / SHRINKING
        self._room += 2
        merge(left)
