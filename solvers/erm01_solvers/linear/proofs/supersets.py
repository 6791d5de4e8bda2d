"""Draw supersets that hold many open subsets, for as long as bounding them saves work."""

from collections.abc import Iterator
from math import gcd

import numpy as np

from erm01_checker.linear.scope import Scope
from erm01_checker.linear.supersets import Cover

from ...arrays import Indices
from ...proof_fields import subset
from ...sampling import seeded

GOLDEN = 0.6180339887


class Supersets(Cover):
    """Its sets of columns are rows of an array, and leave out the included ones."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.steps: list[bytes] = []
        self._rng = seeded()

    def seeds(self, batch: int) -> Iterator[Indices]:
        """Each subset that is open when its turn comes. They are spread out, so a batch is a fair sample."""
        count = len(self.is_open)
        stride = next(own for own in range(int(GOLDEN * count), count + 2) if gcd(own, count) == 1)
        for first in range(0, count, 16 * batch):
            numbers = np.arange(first, min(first + 16 * batch, count)) * stride % count
            while len(numbers := numbers[self.is_open[numbers]]):
                yield self._numbered(numbers[:batch])
                numbers = numbers[batch:]

    def grown(self, seeds: Indices, pool: Indices, extra: int, tries: int) -> tuple[Indices, Indices]:
        """For each seed, the best of some draws of extra columns from the pool, and the subsets within it."""
        drawn = self._rng.choice(pool, (len(seeds), tries, extra))
        sets = np.sort(np.concatenate([seeds[:, None].repeat(tries, axis=1), drawn], axis=2))
        is_set = np.diff(sets).all(axis=2)
        fresh = np.zeros(is_set.shape, np.int64)
        fresh[is_set] = self.is_open[self.numbers(sets[is_set])].sum(axis=1)
        best = sets[np.arange(len(seeds)), fresh.argmax(axis=1)][fresh.any(axis=1)]
        return best, self.numbers(best)

    def add(self, columns: Indices, numbers: Indices, steps: bytes) -> int:
        """Returns how many subsets it closes. With none, the checker would refuse it."""
        if fresh := int(np.count_nonzero(self.is_open[numbers])):
            self.is_open[numbers] = False
            self.steps.append(subset(self.others.searchsorted(columns)) + steps)
        return fresh

    def _numbered(self, numbers: Indices) -> Indices:
        later, places = len(self.is_open) - 1 - numbers, []
        for counts in self.later:
            places.append((-counts).searchsorted(-later))
            later = later - counts[places[-1]]
        return self.others[np.stack(places, axis=1)]
