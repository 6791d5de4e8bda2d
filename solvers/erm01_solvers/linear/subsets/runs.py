"""The subsets that wait for the screen. They are kept as runs of numbers, and leave as bundles."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain
from math import comb
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Indices
from ..geometry.rows import MOST_AXES
from .bundles import LARGEST_BUNDLE, MOST_EXTRA, Bundles, Bytes, gather
from .screen import SETTLED, WORK
from .screener import Screened, Screener

MOST_BUNDLED = 1 << 25  # subsets with higher numbers go one by one, since each needs a bit
MOST_LISTED = 200_000  # at once
# Supersets are first tried after so much work. Each size then gets this share of it, to keep its cost known.
WORK_BEFORE_BUNDLES, TRIAL_SHARE = 20_000_000, 0.015
PATIENCE = 4  # a superset may take so many times the usual work of its subsets


class Run(NamedTuple):
    """The subsets from one number up to another, but for those that a bundle has taken."""

    first: int
    end: int


class Costs:
    """The work that it lately took to rule out a set, by its count of extra columns. Failures count too."""

    def __init__(self, most_extra: int) -> None:
        self._recent, self._spent = np.zeros((2, most_extra + 1)), np.zeros(most_extra + 1)

    def note(self, tally: Floats) -> None:
        own, before = tally[:, : len(self._spent)], self._spent.sum()
        self._spent += own[WORK]
        self._recent = self._recent * (before / (self._spent.sum() + 1)) ** 2 + own

    @property
    def each(self) -> Floats:
        work, settled = self._recent[WORK], self._recent[SETTLED]
        return np.divide(work, settled, out=np.full(len(work), np.inf), where=settled > 0)

    @property
    def trial(self) -> int:
        """The count of extra columns that is due for a try, or -1."""
        total = self._spent.sum()
        is_due = total >= WORK_BEFORE_BUNDLES and self._spent.min() <= TRIAL_SHARE * total
        return int(self._spent.argmin()) if is_due else -1


class RunQueue:
    """The lowest numbers go first, about `run_length` at a time."""

    def __init__(self, screener: Screener) -> None:
        self._screener, self._runs, self._bundles = screener, deque[Run](), deque[Bundles]()
        room = min(MOST_EXTRA, MOST_AXES - 1 - screener.size, screener.free - screener.chosen)
        self.costs, self.run_length, self.pieces = Costs(max(room, 0) if screener.chosen else 0), 1, 0

    def __bool__(self) -> bool:
        return bool(self._bundles or self._runs)

    def __iter__(self) -> Iterator[Run | Bundles]:
        return chain(self._bundles, self._runs)

    @cached_property
    def taken(self) -> Bytes:
        """As bits, the subsets that have left their runs."""
        return np.zeros((min(self._screener.count, MOST_BUNDLED) + 7) // 8, np.uint8)

    @property
    def member_budget(self) -> int:
        return int(min(PATIENCE * self.costs.each[0], 1 << 40))

    def in_order(self) -> list[Run | Bundles]:
        return list(self)

    def add(self, part: Run | Bundles) -> None:
        if isinstance(part, Bundles):
            self._bundles.extend([part] if part.size else [])
            self.pieces += part.size
        elif (size := self._size(part)) > 0:
            self._runs, self.pieces = deque(sorted([*self._runs, part])), self.pieces + size

    def add_rest(self, bundles: Bundles, screened: Screened) -> None:
        self.run_length = screened.next_length(self.run_length)
        self.costs.note(screened.tally)
        self.add(bundles.without_first(screened.seen))

    def pop(self, most: int | None = None, in_bundles: bool = True) -> Bundles:
        bundles = (
            self._bundles.popleft() if self._bundles else self._gather(most or self.run_length, in_bundles)
        )
        self.pieces -= bundles.size
        return bundles

    def pop_number(self) -> int:
        """For a search that has no screen, and so no bundles."""
        first, end = self._runs.popleft()
        self._put_back(first + 1, end)
        self.pieces -= 1
        return first

    def pop_share(self, share_of: Callable[[int], int]) -> list[Run | Bundles]:
        shares, wanted = list[Run | Bundles](), min(share_of(self.pieces), MOST_LISTED)
        while self and wanted > 0:
            shares.append(bundles := self.pop(wanted))
            wanted -= bundles.size
        return shares

    def clear(self) -> None:
        self._runs.clear()
        self._bundles.clear()
        self.pieces = 0

    def _put_back(self, first: int, end: int) -> None:
        if first < end:
            self._runs.appendleft(Run(first, end))

    def _size(self, run: Run) -> int:
        first, end = min(run.first, MOST_BUNDLED), min(run.end, MOST_BUNDLED)
        if not (own := self.taken[first // 8 : (end + 7) // 8]).any():
            return run.end - run.first
        bits = np.unpackbits(own, bitorder="little")[first % 8 :][: max(end - first, 0)]
        return run.end - run.first - int(np.count_nonzero(bits))

    @cached_property
    def _binomials(self) -> Indices:
        """Cut off where they pass any number that can be bundled."""
        free, places = self._screener.free, range(1, self._screener.chosen + 1)
        entries = [[min(comb(column, k), MOST_BUNDLED) for k in places] for column in range(free)]
        return np.array(entries, np.int64).reshape(free, len(places))

    def _gather(self, most: int, in_bundles: bool) -> Bundles:
        (first, end), screener = self._runs.popleft(), self._screener
        subset, room = screener.subset(first), min(most, MOST_LISTED) + LARGEST_BUNDLE - 1
        listed, marks = np.tile(subset.astype(np.int32), (room, 1)), np.empty(room, np.uint8)
        numbering = self._binomials, self.taken, min(first, MOST_BUNDLED), min(end, MOST_BUNDLED)
        each, trial = (self.costs.each, self.costs.trial) if in_bundles else (np.ones(1), -1)
        count = min(end - first, MOST_BUNDLED)
        done, rows = gather(numbering, subset[: screener.chosen], count, each, trial, listed, marks)
        self._put_back(first + done, end)
        return Bundles(first, listed[:rows], marks[:rows])
