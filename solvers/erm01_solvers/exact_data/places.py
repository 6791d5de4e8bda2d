"""Which columns are exact: whole numbers, or decimals of a few places."""

import numpy as np

from ..arrays import Floats
from ..tolerances import CARD_MARGIN

MOST_PLACES, SAMPLED_ROWS = 9, 32
# Arithmetic on decimals leaves them a few roundings off. Only spare digits tell that from chance.
NEAR, SPARE_DIGITS = 2.0**-51, 2.0**46
POWERS = np.array([float(10**places) for places in range(MOST_PLACES + 1)])
LARGEST_WHOLE = 2.0**64
# In units of the finest place. Exact totals that differ at all differ by 1, so if each errs by less than
# this, such margins part just those that differ.
EXACT_MARGIN = 0.25


def exact_power(values: Floats) -> float:
    """The least power of 10 that makes them whole, or 0 where they are not exact."""
    if (size := float(max(values.max(), -values.min()))) >= LARGEST_WHOLE:
        return 0.0
    likely = POWERS[fitting(sample_of(values))].tolist()
    return next((power for power in likely if _fits(values, power, size).all()), 0.0)


def hides_a_place(powers: Floats, sizes: Floats, max_points: int) -> bool:
    """Whether a card's margin may pass for the last place of an exact column, given each column's figures."""
    return bool(CARD_MARGIN * max_points * sizes[powers > 0].sum() * powers.max() > EXACT_MARGIN)


def sample_of(values: Floats) -> Floats:
    return values[:: len(values) // SAMPLED_ROWS + 1]


def fitting(values: Floats) -> np.ndarray:
    """For each number of places, whether it writes all of a column's values."""
    with np.errstate(over="ignore", invalid="ignore"):
        fits = _fits(values, POWERS.reshape(-1, *[1] * values.ndim), np.abs(values).max(axis=0))
    return np.asarray(fits.all(axis=1))


def _fits(values: Floats, power: Floats | float, size: Floats | float) -> np.ndarray:
    off = np.abs(np.rint(values * power) / power - values)
    allowed = NEAR * np.abs(values) * (size * power < SPARE_DIGITS)
    return np.asarray((off <= allowed) & ((size * power < 2**52) | (power == 1)))
