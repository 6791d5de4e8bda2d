"""The fields and steps of a proof, as bytes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from erm01_checker import MOST, require
from erm01_checker.fields import PREFIX, TYPES
from erm01_checker.search import LEMMA, MOST_HELD, OVERHEAD, TREES

from ...arrays import Floats, Indices

Write = Callable[[bytes], object]
FLOAT = 4


def whole(value: int) -> bytes:
    kind = _kind(abs(value))
    return PREFIX.pack(kind, 1) + int(value).to_bytes(1 << kind, "little", signed=True)


def wholes(values: ArrayLike, most: int | None = None) -> bytes:
    """`most` bounds their sizes, where that is known."""
    values = np.asarray(values)
    kind = _kind(int(np.abs(values).max(initial=0)) if most is None else most)
    return PREFIX.pack(kind, values.size) + values.astype(TYPES[kind]).tobytes()


def subset(members: Indices) -> bytes:
    steps = members + 1
    steps[1:] = members[1:] - members[:-1]
    return wholes(steps)


def floats(values: ArrayLike) -> bytes:
    values = np.asarray(values, TYPES[FLOAT])
    return PREFIX.pack(FLOAT, values.size) + values.tobytes()


def _kind(size: int) -> int:
    return (size >= 1 << 7) + (size >= 1 << 15) + (size >= 1 << 31)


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
