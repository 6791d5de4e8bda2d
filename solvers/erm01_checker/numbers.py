"""Which columns are exact data, and on which side of a threshold a weighted sum lies."""

from fractions import Fraction

import numpy as np

from . import LARGEST, ROUNDOFF, SMALLEST, Flags, Floats, Wholes, require

LONG = 2**29  # units of its last place; from here on, a clearance may hide a column's last digits


def as_exact(values: Floats) -> tuple[Wholes, Fraction] | None:
    """Whole numbers and short decimals, counted in the unit of their last place, and that unit.

    Each value is within 2**-51 of itself from what it is read as.
    """
    if (size := np.abs(values).max()) >= 2.0**64:
        return None
    if size >= 2.0**53:
        unit = 1 if size < 2.0**61 else 8
        whole = (values / unit).astype(np.int64)
        for coarse in (10**9, 10**6, 10**3) if unit == 1 else ():
            if ((whole + coarse // 2) // coarse * coarse == values).all():
                return (whole + coarse // 2) // coarse, Fraction(coarse)
        return None if (values % unit).any() else (whole, Fraction(unit))
    for power in (10.0**places for places in range(10) if not places or size * 10.0**places < 2.0**52):
        allowed = 2.0**-51 * np.abs(values) * (size * power < 2.0**46)
        if (np.abs(np.rint(values * power) / power - values) <= allowed).all():
            return np.rint(values * power).astype(np.int64), Fraction(1, int(power))
    return None


def called_positive(X: Floats, direction: Floats) -> Flags:
    """In exact arithmetic, and so in any order of summation. A stump's one subtraction keeps its sign."""
    score = X @ direction[:-1] + direction[-1]
    if np.count_nonzero(direction[:-1]) > 1 or np.abs(direction[:-1]).max() not in (0, 1):
        size = np.abs(X) @ np.abs(direction[:-1]) + abs(direction[-1])
        clear = np.abs(score) > (np.count_nonzero(direction) + 2) * (ROUNDOFF * size + 5e-324)
        clear[~clear] = _adds_exactly(X[~clear], direction[:-1])
        require(clear.all(), "its classifier is within rounding of a row, so it was made for other rows")
    return score > 0


def _adds_exactly(X: Floats, coef: Floats) -> Flags:
    """Where all terms are multiples of a power of 2, and no sum of some of them reaches 2**53 times that."""
    X, coef = X[:, coef != 0], coef[coef != 0]
    largest = np.maximum((X * coef).clip(min=0).sum(axis=1), -(X * coef).clip(max=0).sum(axis=1))
    last_bits = [(top & -top) / bottom for top, bottom in map(float.as_integer_ratio, coef.tolist())]
    multiples = X % (np.ldexp(1.0, np.frexp(largest)[1] - 53)[:, None] / last_bits) == 0
    return np.asarray(multiples.all(axis=1) & (largest > SMALLEST) & (largest < LARGEST))
