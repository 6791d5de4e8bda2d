"""The columns that a family of hyperplanes may use, and how."""

from collections.abc import Iterator
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from .. import Floats, Wholes
from ..fields import Watch
from .exact import changed, is_too_fine, long_columns


class Scope(NamedTuple):
    X: Floats
    signs: Wholes
    size: int  # a rule uses at most so many columns
    included: Wholes  # they count among those, whatever their coefficients; fewer than `size`

    @staticmethod
    def of(X: Floats, signs: Wholes, size: int, included: Wholes) -> "Scope":
        """Where the included columns leave no choice, the table is just those."""
        if len(included) == size:
            X, signs = X[:, included], signs[included]
        return Scope(X, signs, size, included[:0] if size == len(signs) else included)

    @property
    def others(self) -> Wholes:
        return np.setdiff1d(np.arange(len(self.signs)), self.included)

    @property
    def subset_count(self) -> int:
        return comb(len(self.others), self.size - len(self.included))

    def subsets(self) -> Iterator[tuple[int, ...]]:
        """In lexicographic order of their other columns, which come first."""
        held = tuple(self.included.tolist())
        chosen = combinations(self.others.tolist(), self.size - len(held))
        return (own + held for own in chosen) if held else chosen

    def changed(self, differences: Wholes | None, watch: Watch) -> tuple["Scope", bool]:
        """On the columns that the steps are about, and whether those are too fine for a proof."""
        long = long_columns(self.X, watch) if self.size > 1 or differences is not None else {}
        X, signs = self.X, self.signs
        if differences is not None:
            X, signs, long = X.copy(), signs.copy(), changed(long, differences, watch)
            for j, whole in long.items():
                X[:, j] = whole
            signs[differences[:, 1]] = 0  # a source's coefficient changes; a target's does not
        return self._replace(X=X, signs=signs), self.size > 1 and is_too_fine(list(long.values()), watch)
