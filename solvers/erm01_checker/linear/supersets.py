"""A bound on some columns holds for every subset of them, since the others' coefficients may be 0."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, combinations, compress
from math import comb

import numpy as np

from .. import Wholes, require
from .scope import Scope

MOST_SUBSETS, MOST_WITHIN = 1 << 30, 1 << 14  # the second counts each column of each subset in a superset


class Cover:
    """Which of the scope's subsets are still open."""

    def __init__(self, scope: Scope) -> None:
        require(scope.subset_count <= MOST_SUBSETS, "there are too many subsets to keep track of")
        self._scope, self.others, self.size = scope, scope.others, scope.size - len(scope.included)
        require(self.size**2 <= MOST_WITHIN, "a superset is too large")
        self.is_open, width = np.ones(scope.subset_count, bool), len(self.others)
        # How many subsets come after one, for each of its places and the column there.
        self.later = np.array(
            [
                [min(comb(width - 1 - j, left), MOST_SUBSETS) for j in range(width)]
                for left in range(self.size, 0, -1)
            ]
        )

    def numbers(self, columns: Wholes) -> Wholes:
        """Of the subsets within some of the other columns. Those rise along the last axis."""
        count = columns.shape[-1]
        require(comb(count, self.size) * self.size <= MOST_WITHIN, "a superset is too large")
        places = self.others.searchsorted(columns)[..., _choices(count, self.size)]
        return len(self.is_open) - 1 - self.later[np.arange(self.size), places].sum(axis=-1)

    def open_subsets(self) -> Iterator[tuple[int, ...]]:
        return compress(self._scope.subsets(), self.is_open.data)


@lru_cache(8)
def _choices(count: int, size: int) -> Wholes:
    return np.fromiter(chain.from_iterable(combinations(range(count), size)), np.int64).reshape(-1, size)
