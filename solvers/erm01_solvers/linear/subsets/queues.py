"""The subsets that wait: in runs for the screen, and one by one where it could not rule them out."""

import heapq
from collections import deque
from collections.abc import Callable, Iterator
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

from .screener import Screened

# The incumbent is young until it has lasted for about so many subsets. Till then the screen spends little on
# each, and so many may wait for their search, since a better incumbent would soon close them cheaply.
YOUNG_SUBSETS, MOST_DEFERRED = 500, 500


class Run(NamedTuple):
    """The subsets from one number up to another."""

    first: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.first


class Stage(Enum):
    PROMISING = auto()  # it showed a point below the cutoff, and gets a short search at once
    DEFERRED = auto()  # it waits for a search on one thread
    RESCREEN = auto()  # the same, after another try of the screen
    POSTPONED = auto()  # it outlasted that, and waits for a search on all threads
    CUT_SHORT = auto()  # the same, after another try of the screen; an earlier run stopped in it


class Single(NamedTuple):
    first: int  # the subset's number
    stage: Stage

    @property
    def size(self) -> int:
        return 1


class RunQueue:
    """The lowest numbers go first, `run_length` at a time."""

    def __init__(self) -> None:
        self._heap: list[Run] = []
        self.run_length = 1

    def __bool__(self) -> bool:
        return bool(self._heap)

    def __iter__(self) -> Iterator[Run]:
        return iter(self._heap)

    @property
    def pieces(self) -> int:
        return sum(run.size for run in self._heap)

    def in_order(self) -> list[Run]:
        return sorted(self._heap)

    def add(self, run: Run) -> None:
        if run.size > 0:
            heapq.heappush(self._heap, run)

    def add_rest(self, run: Run, screened: Screened) -> None:
        self.run_length = screened.next_length(self.run_length)
        self.add(Run(run.first + screened.seen, run.end))

    def pop(self, most: int | None = None) -> Run:
        first, end = heapq.heappop(self._heap)
        self.add(Run(last := min(first + (most or self.run_length), end), end))
        return Run(first, last)

    def pop_share(self, share_of: Callable[[int], int]) -> list[Run]:
        runs, wanted = [], share_of(self.pieces)
        while self._heap and wanted > 0:
            runs.append(self.pop(wanted))
            wanted -= runs[-1].size
        return runs

    def clear(self) -> None:
        self._heap.clear()


class SubsetQueue:
    """Promising subsets go first, then the deferred ones that are due, and then the runs."""

    def __init__(self, uses_screen: bool) -> None:
        self.runs, self.promising, self.deferred = RunQueue(), deque[Single](), deque[Single]()
        self.screened = self.screened_at_last_gain = 0
        self.is_young_on_worker: bool | None = None  # a worker cannot judge that, and is told
        self._uses_screen = uses_screen

    @property
    def is_young(self) -> bool:
        if self.is_young_on_worker is not None:
            return self.is_young_on_worker
        return self.screened < YOUNG_SUBSETS + 2 * self.screened_at_last_gain

    @property
    def _deferred_due(self) -> int:
        may_wait = self.is_young and bool(self.runs or self.is_young_on_worker)
        return max(len(self.deferred) - MOST_DEFERRED * may_wait, 0)

    def __bool__(self) -> bool:
        return bool(self.promising or self._deferred_due or self.runs)

    def __iter__(self) -> Iterator[Run | Single]:
        return chain(self.promising, self.deferred, self.runs)

    @property
    def pieces(self) -> int:
        return len(self.promising) + len(self.deferred) + self.runs.pieces

    def in_order(self) -> list[Run | Single]:
        return list(self)

    def add(self, part: Run | Single) -> None:
        if isinstance(part, Run):
            self.runs.add(part)
        else:
            (self.promising if part.stage is Stage.PROMISING else self.deferred).append(part)

    def pop(self) -> Run | Single:
        if self.promising or self._deferred_due:
            return (self.promising or self.deferred).popleft()
        return self.runs.pop() if self._uses_screen else Single(self.runs.pop(1).first, Stage.DEFERRED)

    def pop_share(self, share_of: Callable[[int], int]) -> list[Run | Single]:
        """Deferred subsets take far longer than others, so they are shared out apart."""
        promising = [self.promising.popleft() for _ in range(len(self.promising))]
        deferred = [self.deferred.popleft() for _ in range(share_of(self._deferred_due))]
        return [*promising, *deferred, *self.runs.pop_share(lambda pieces: share_of(pieces) - len(deferred))]

    def clear(self) -> None:
        for queue in (self.runs, self.promising, self.deferred):
            queue.clear()
