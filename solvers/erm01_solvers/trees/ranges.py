"""Neighbouring cuts of a chain, named by their levels, which stay the same in any part of the table."""

from typing import NamedTuple

import numpy as np

from .chains import Chains, one_side


class Range(NamedTuple):
    """The cuts at the levels `first` to `last`."""

    chain: int
    first: int
    last: int

    @classmethod
    def at(cls, chain: int, level: int) -> "Range":
        return cls(chain, level, level)

    def entries(self, chains: Chains) -> tuple[int, int]:
        """The range of those that the first cut has outside, and the last inside."""
        start, end = chains.starts[self.chain : self.chain + 2].tolist()
        low, high = chains.levels[start:end].searchsorted(np.array(self[1:], np.int32), "right").tolist()
        return start + low, start + high

    def width(self, chains: Chains) -> int:
        """The number of those entries. With none, all the cuts part the rows alike."""
        low, high = self.entries(chains)
        return high - low

    def sides(self, chains: Chains) -> tuple[Chains, Chains]:
        """The rows that all the cuts have inside, and those that they all have outside."""
        low, high = self.entries(chains)
        return one_side(chains, self.chain, low, inside=True), one_side(
            chains, self.chain, high, inside=False
        )

    def middle(self, chains: Chains) -> "Range":
        """One cut, which is the first only where the width is 0."""
        low, high = self.entries(chains)
        return Range.at(self.chain, int(chains.levels[(low + high) // 2]) if low < high else self.first)

    def halves(self, chains: Chains) -> tuple["Range", "Range"]:
        """The second begins with the middle cut."""
        level = self.middle(chains).first
        return self._replace(last=level - 1), self._replace(first=level)
