"""The fields of a proof, as bytes."""

import gzip
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from erm01_checker.fields import PREFIX, TYPES

from .arrays import Indices

Write = Callable[[bytes], object]
FLOAT = 4


class Steps(NamedTuple):
    """They show that no rule loses fewer than `shown` ticks, and pass for any `need` up to that."""

    packed: bytes
    shown: int


def packed(fields: bytes) -> bytes:
    """One gzip member. A file of several reads as their contents in turn."""
    return gzip.compress(fields, 1, mtime=0)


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
