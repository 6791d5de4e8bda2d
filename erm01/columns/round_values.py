"""The values of an ordered column that people find round, such as 500, or the last day of a year."""

import math
from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from .scales import DAY, SECOND, Calendar, Ranks, Scale

MOST_DIGITS = 16
MOST_VALUES = 200
MONTHS = 120, 12, 3, 1
SECONDS = 86_400, 21_600, 3600, 900, 60
FIRST_DAY, LAST_DAY = -719_162, 2_932_896  # of the years 1 and 9999


def round_values(scale: Scale, low: float, high: float) -> Iterator[list[float]]:
    """Those that are at least `low` and below `high`, on ever finer grids, while they are few."""
    for grid in _grids(scale, low, high):
        if len(grid) > MOST_VALUES:
            return
        if inside := [value + 0.0 for value in grid if low <= value < high]:
            yield inside


def _grids(scale: Scale, low: float, high: float) -> Iterator[list[float]]:
    if isinstance(scale, Ranks):  # no level is rounder than another
        yield list(map(float, range(len(scale.levels))))
        return
    if not isinstance(scale, Calendar):
        yield from _decimal_grids(low, high, Decimal(max(-low, high)).adjusted() + 1)
        return
    per_day = DAY // scale.tick
    if scale.holds != "times" and low / per_day >= FIRST_DAY and high / per_day <= LAST_DAY:
        # An item reads "is after", so a date is round on the eve of a month, and a timestamp at its start.
        eve = scale.holds == "dates"
        for months in MONTHS:
            yield [float(day * per_day - eve) for day in _first_days(low / per_day, high / per_day, months)]
    for seconds in SECONDS if scale.tick == SECOND else ():
        yield [float(count * seconds) for count in _counts(low, high, Decimal(seconds))]
    yield from _decimal_grids(low, high, 0)


def _decimal_grids(low: float, high: float, coarsest: int) -> Iterator[list[float]]:
    """Multiples of 10 ** coarsest, then of half that, then of a tenth, and so on."""
    for exponent in range(coarsest, coarsest - MOST_DIGITS, -1):
        for step in (Decimal(f"1e{exponent}"), Decimal(f"5e{exponent - 1}")):
            yield [float(count * step) for count in _counts(low, high, step)]


def _first_days(low: float, high: float, months: int) -> list[int]:
    first, last = (np.datetime64(math.floor(day) + 1, "D").astype("M8[M]").astype(int) for day in (low, high))
    starts = np.arange(first // months, last // months + 1) * months
    return starts.astype("M8[M]").astype("M8[D]").astype(int).tolist()


def _counts(low: float, high: float, step: Decimal) -> range:
    first, last = (math.floor(Decimal(end) / step) for end in (low, high))
    return range(first, min(last, first + MOST_VALUES) + 1)
