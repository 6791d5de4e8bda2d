"""The steps of a proof, as bytes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from erm01_checker import MOST, require
from erm01_checker.linear.search import LEMMA, MOST_HELD, OVERHEAD, TREES

from ...arrays import Floats, Indices
from ...proof_fields import floats, subset, whole, wholes


class Conflicts(NamedTuple):
    counts: Indices  # for each leaf
    shares: Indices
    sizes: Indices
    rows: NDArray[np.integer]
    multipliers: Floats


def sheet(lemmas: Sequence[int], leaves: ArrayLike, conflicts: Conflicts) -> bytes:
    """Leaves that use the same lemmas, and their packings."""
    counts, shares, sizes, rows, multipliers = conflicts
    head = wholes(np.array(lemmas, np.int64), 1 << 62) + wholes(leaves, MOST) + wholes(counts)
    return (
        head + wholes(shares, 1 << 62) + wholes(sizes) + wholes(rows) + floats(multipliers)
        if len(shares)
        else head
    )


def trees(roots: ArrayLike, codes: ArrayLike, sheets: Sequence[bytes]) -> bytes:
    return b"".join([whole(TREES), wholes(roots), wholes(codes), whole(len(sheets)), *sheets])


def lemma_heading(name: int, rows: Indices) -> bytes:
    return whole(LEMMA) + whole(name) + subset(rows)


class Regions:
    """Names a search's waiting regions as the checker does, and stays within its part of what that holds."""

    def __init__(self, rank: int, depth: int) -> None:
        self._each, self._named = 2 * rank + 1 + OVERHEAD, max(2 * rank, 1)
        self._room = MOST_HELD // (2 << depth if depth < 3 else 128) - self._each * self._named

    def replace(self, taken: int, added: int, more_assumed: int = 0) -> int:
        """Returns the first of the new names."""
        first, self._named = self._named, self._named + added
        self._hold((added - taken) * self._each + more_assumed)
        return first

    def add_lemma(self, rows: int) -> None:
        self._hold(rows + OVERHEAD)

    def _hold(self, numbers: int) -> None:
        self._room -= numbers
        require(self._room >= 0, "the checker would have to hold too much")
