"""The subsets that wait: in runs for the screen, and one by one where it could not rule them out."""

from collections import deque
from collections.abc import Callable, Iterator
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

from .bundles import Bundles
from .runs import Run, RunQueue
from .screener import Screener

# The incumbent is young until it has lasted for about so many subsets. Till then the screen spends little on
# each, and so many may wait for their search, since a better incumbent would soon close them cheaply.
YOUNG_SUBSETS, MOST_DEFERRED = 500, 500
# One subset in so many leads. Those hold the most telling columns, so all of them get a short search before
# any gets a long one.
LEADING_RATIO, MOST_LEADING = 200, 5000


class Stage(Enum):
    PROMISING = auto()  # it showed a point below the cutoff, and gets a short search at once
    DEFERRED = auto()  # it waits for a search on one thread
    RESCREEN = auto()  # the same, after another try of the screen
    LATE = auto()  # the same, beside the runs; it has had a short search
    POSTPONED = auto()  # it outlasted that, and waits for a search on all threads
    CUT_SHORT = auto()  # the same, after another try of the screen; an earlier run stopped in it


class Single(NamedTuple):
    first: int  # the subset's number
    stage: Stage

    @property
    def size(self) -> int:
        return 1


Part = Run | Bundles | Single


class SubsetQueue:
    """Promising subsets lead, then the deferred ones that are due. The runs and the late ones take turns."""

    def __init__(self, screener: Screener, uses_screen: bool) -> None:
        self.runs, self.promising, self.deferred = RunQueue(screener), deque[Single](), deque[Single]()
        self.late = deque[Single]()
        self.late_allowance = 0  # they often hold the optimum, so they get as much work as the runs
        self.screened = self.screened_at_last_gain = 0
        self.is_young_on_worker: bool | None = None  # a worker cannot judge that, and is told
        self.leading = min(screener.count // LEADING_RATIO, MOST_LEADING) if uses_screen else 0
        self._uses_screen = uses_screen

    @property
    def is_young(self) -> bool:
        if self.is_young_on_worker is not None:
            return self.is_young_on_worker
        return self.screened < max(YOUNG_SUBSETS + 2 * self.screened_at_last_gain, self.leading)

    @property
    def _deferred_due(self) -> int:
        may_wait = self.is_young and bool(self.runs or self.is_young_on_worker)
        return max(len(self.deferred) - MOST_DEFERRED * may_wait, 0)

    def __bool__(self) -> bool:
        return bool(self.promising or self._deferred_due or self.runs or self.late)

    def __iter__(self) -> Iterator[Part]:
        return chain(self.promising, self.deferred, self.runs, self.late)

    @property
    def pieces(self) -> int:
        return len(self.promising) + len(self.deferred) + self.runs.pieces + len(self.late)

    def in_order(self) -> list[Part]:
        return list(self)

    def add(self, part: Part) -> None:
        if isinstance(part, Single):
            waiting = {Stage.PROMISING: self.promising, Stage.LATE: self.late}
            waiting.get(part.stage, self.deferred).append(part)
        else:
            self.runs.add(part)

    def pop(self) -> Part:
        if self.promising or self._deferred_due:
            return (self.promising or self.deferred).popleft()
        if self.late and (not self.runs or self.late_allowance > 0):
            return self.late.popleft()
        # A bundle brings in later subsets, which would hold up the most promising.
        return (
            self.runs.pop(in_bundles=self.screened >= self.leading)
            if self._uses_screen
            else self._unscreened()
        )

    def pop_share(self, share_of: Callable[[int], int]) -> list[Part]:
        """Deferred subsets take far longer than others, so they are shared out apart."""
        while self.late and not self.runs:
            self.deferred.append(self.late.popleft())
        promising = [self.promising.popleft() for _ in range(len(self.promising))]
        deferred = [self.deferred.popleft() for _ in range(share_of(self._deferred_due))]
        wanted = share_of(self.runs.pieces) - len(deferred)
        if self._uses_screen:
            return [*promising, *deferred, *self.runs.pop_share(lambda _: wanted)]
        return [*promising, *deferred, *(self._unscreened() for _ in range(wanted))]

    def _unscreened(self) -> Single:
        return Single(self.runs.pop_number(), Stage.DEFERRED)

    def clear(self) -> None:
        for queue in (self.runs, self.promising, self.deferred, self.late):
            queue.clear()
