"""A bound on some columns holds for every subset of them, since the others' coefficients may be 0."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, compress
from math import comb

import numpy as np

from .. import MOST, Wholes, require
from .scope import Scope

MOST_SUBSETS = 1 << 30


class Cover:
    """Which of the scope's subsets are still open."""

    def __init__(self, scope: Scope) -> None:
        require(scope.count <= MOST_SUBSETS, "there are too many subsets to keep track of")
        self._scope, self._others, self._size = scope, scope.others, scope.size - len(scope.included)
        self.is_open, width = np.ones(scope.count, bool), len(self._others)
        # How many subsets come after one, for each of its places and the column there.
        self._later = np.array(
            [
                [min(comb(width - 1 - j, left), MOST_SUBSETS) for j in range(width)]
                for left in range(self._size, 0, -1)
            ]
        )

    def numbers(self, columns: Sequence[int] | Wholes) -> Wholes:
        """Of the subsets that lie within these distinct columns and the included ones."""
        require(comb(len(columns), self._size) * self._size <= MOST, "a superset is too large")
        places = np.sort(self._others.searchsorted(columns))[_choices(len(columns), self._size)]
        return len(self.is_open) - 1 - self._later[np.arange(self._size), places].sum(axis=1)

    def open_subsets(self) -> Iterator[tuple[int, ...]]:
        return compress(self._scope.subsets(), self.is_open.data)


@lru_cache(8)
def _choices(count: int, size: int) -> Wholes:
    return np.fromiter(chain.from_iterable(combinations(range(count), size)), np.int64).reshape(-1, size)
