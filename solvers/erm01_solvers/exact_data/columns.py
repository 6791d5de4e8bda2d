"""Find the columns that are exact and long, and read them as integers."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Indices
from .places import LARGEST_WHOLE, POWERS, SAMPLED_ROWS, exact_power, fitting, sample_of

LONG = 2**29  # in units of the last place. A clearance of 1e-12 is 2000 times finer than any shorter number.
LEAST_SIZE = 100
BLOCK_ENTRIES = 8000  # which stay in the cache


class LongColumn(NamedTuple):
    position: int
    whole: Indices  # its values, in units
    unit: Fraction
    error: float  # the most by which a float differs from the number that it stands for
    blur: float = 0.0  # in units: what float64 may have rounded off integers beyond 2**53


def long_columns(X: Floats, check: Callable[[], None] = lambda: None) -> list[LongColumn]:
    """An ordinary table costs two passes, or three if it has exact columns and reaches `LEAST_SIZE`."""
    if (size := max(X.max(), -X.min())) < LEAST_SIZE:
        return []
    fits = fitting(sample_of(X))
    exact, powers = fits.any(axis=0), POWERS[fits.argmax(axis=0)]
    if (short := exact & (size < LONG / powers)).any() and size < LONG:
        exact &= ~(short & _are_written_with(X, powers))
    found = []
    for j in np.flatnonzero(exact).tolist():
        check()
        found.append(_read(j, X[:, j]))
    return [column for column in found if column]


def _are_written_with(X: Floats, powers: Floats) -> Flags:
    """Whether each column has no more places than its power of 10 allows."""
    written, step = np.ones(X.shape[1], bool), BLOCK_ENTRIES // X.shape[1] + 1
    for first in range(0, len(X), step):
        block = np.ascontiguousarray(X[first : first + step].T)
        written &= (np.rint(block * powers[:, None]) / powers[:, None] == block).all(axis=1)
    return written


def _read(index: int, values: Floats) -> LongColumn | None:
    values = np.ascontiguousarray(values)
    low, high = float(values.min()), float(values.max())
    if low == high or not LEAST_SIZE <= (size := max(-low, high)) < LARGEST_WHOLE:
        return None
    if size >= 2**53:
        return _read_beyond_floats(index, values, size)
    if size * (power := exact_power(values)) < LONG:
        return None
    whole = np.rint(values * power)
    error = np.abs(whole / power - values).max() + (np.spacing(size) / 2 if power > 1 else 0)
    return LongColumn(index, whole.astype(np.int64), Fraction(1, int(power)), float(error))


def _read_beyond_floats(index: int, values: Floats, size: float) -> LongColumn | None:
    """Nanoseconds are often whole seconds, milliseconds or microseconds. The floats are then rounded."""
    unit, spacing = 1 if size < 2**61 else 8, float(np.spacing(size))
    if (values % unit).any():
        return None
    whole = (values / unit).astype(np.int64)
    for coarse in (10**9, 10**6, 10**3) if unit == 1 else ():
        if ((rounded := (whole + coarse // 2) // coarse) * coarse == values).all():
            return LongColumn(index, rounded, Fraction(coarse), float(np.abs(rounded * coarse - whole).max()))
    return LongColumn(index, whole, Fraction(unit), 0.0, spacing / unit)


def has_long_steps(column: LongColumn) -> bool:
    """Not so for small multiples of a large number, such as 1e9, 2e9 and 3e9."""
    gaps, size = column.whole - column.whole[0], np.abs(column.whole).max()
    return any(0 < np.gcd.reduce(some) <= size // LONG for some in (gaps[:SAMPLED_ROWS], gaps))
