"""The work that a search still needs, from random dives below its open parts (Knuth, 1975).

A dive draws a part, explores it briefly, draws one of the parts that are left, and so on to the end. Each
step's work counts for all the parts that might have been drawn. That is right on average and more often too
low than too high, so a long forecast is seldom a false alarm. Nothing that a dive finds is kept.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

import numpy as np

from ..arrays import Floats
from ..compiling import clock

STEP_WORK, FEWEST_DIVES = 300_000, 4
# Dives may take this share of the time, and more during the first seconds.
SHARE, EARLY_SHARE, EARLY_SECONDS, HEAD_START = 0.02, 0.1, 5.0, 0.3


class Probed(Protocol):
    work: int

    def open_parts(self) -> Iterable[Any]: ...

    def likely_size(self, part: Any) -> float:
        """The nearer it is to the part's work, in any unit, the better the estimate. 0 if it needs none."""
        ...

    def probe(self, part: Any, budget: int) -> tuple[list[Any], int]:
        """The parts that are left and the work done. It must change nothing in the search."""
        ...


class Probes:
    def __init__(self, search: Probed) -> None:
        self.search, self._random = search, np.random.default_rng(0)
        self._began, self._spent = clock.now(), 0.0
        self._dives: list[tuple[int, float]] = []  # the search's work at the start of each, and its estimate
        self._steps = self._diving()

    def work_left(self) -> float | None:
        """Dives for a moment first, if it is their turn."""
        began = clock.now()
        seconds = began - self._began - HEAD_START
        allowed = SHARE * seconds + EARLY_SHARE * min(seconds, EARLY_SECONDS) - self._spent
        while clock.now() - began < allowed and next(self._steps):
            pass
        self._spent += clock.now() - began
        if len(self._dives) < FEWEST_DIVES:
            return None
        # The first dives had a worse incumbent to prune with.
        then, left = np.array(self._dives[len(self._dives) // 3 :]).T
        return max(_typical_mean(then + left) - self.search.work, _typical_mean(left[len(left) // 2 :]) / 2)

    def _diving(self) -> Iterator[bool]:
        """Yields whether there is more to do for now."""
        while True:
            then, parts, times, total = self.search.work, list(self.search.open_parts()), 1.0, 0.0
            while (sizes := np.array([self.search.likely_size(part) for part in parts])).any():
                drawn = self._random.choice(len(parts), p=sizes / sizes.sum())
                times = min(times * float(sizes.sum() / sizes[drawn]), 1e100)
                parts, work = self.search.probe(parts[drawn], STEP_WORK)
                total += times * work
                yield True
            self._dives.append((then, total))
            yield total > 0


def _typical_mean(values: Floats) -> float:
    """The median of three means, which one wild dive cannot move far."""
    return float(np.median([values[first::3].mean() for first in range(min(3, len(values)))]))
