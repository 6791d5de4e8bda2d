"""A card as it is returned, with a threshold that is easy to write."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices
from ..sweep import between
from .cards import cheapest_threshold
from .merged_table import decimal_step


@dataclass(frozen=True)
class Card:
    """Positive where the total, added column by column, is above the threshold."""

    points: Indices
    threshold: float


def constant_card(columns: int, positive: bool) -> Card:
    return Card(np.zeros(columns, np.int64), -0.5 if positive else 0.5)


def card_of(
    numbers: tuple[int, ...], values: Floats, ticks: Indices, offset: int = 0, shift: int = 0
) -> Card:
    """A candidate's points with their best threshold, or a constant if no worse. `values` is by column."""
    total, (columns, points) = int(ticks.sum()), np.array(numbers, np.int64).reshape(2, -1)
    used = np.ascontiguousarray(values[columns])
    own, no_powers = np.arange(len(columns)), np.zeros(len(columns))
    cost, low, high = cheapest_threshold(used, no_powers, ticks, own, points, offset, shift)
    if cost >= (min(total, 0) - offset) >> shift:
        return constant_card(len(values), total < 0)
    coef = np.zeros(len(values), np.int64)
    coef[columns] = points
    return Card(coef, plain_threshold(low, high, min(map(decimal_step, used))))


def plain_threshold(low: float, high: float, step: float) -> float:
    """A short number near the middle, with low <= it < high.

    Where totals are multiples of a step, it lies between two of them, so that no new row ties with it.
    """
    middle = between(low, high)
    if step and abs(middle) < 1e12 * step:
        halfway = float(f"{(math.floor(middle / step + 0.01) + 0.5) * step:.14g}")
        if low < halfway < high:
            return halfway
    shorter = (float(f"{middle:.{digits}g}") for digits in range(1, 17))
    return next((short for short in shorter if abs(short - middle) < (high - low) / 4), middle) + 0.0
