"""From costs in floats to whole numbers, which add exactly, and from a bound on those back again."""

from math import ceil, floor, frexp, fsum, ldexp
from typing import NamedTuple

import numpy as np

from . import Floats, Wholes, require
from .fields import Fields
from .rules import Losses, Rules

NO_STEPS, FAMILY_STEPS = range(2)


class Ladder:
    """For a figure that is at least `(least + loss) / total`, where `loss` is what a rule loses of `cost`.

    No bound need show more than `most_loss`, so no row need weigh more. Weights are then rounded down to
    whole *ticks*, which can only lower a loss.
    """

    def __init__(self, rules: Rules, cost: Floats, least: float, total: float, most_loss: float) -> None:
        self._rules, self._least, self._total = rules, least, total
        weight = np.minimum(np.abs(cost), most_loss)
        summed = fsum(weight) + most_loss * rules.added_rows
        self._exponent = max(frexp(most_loss)[1] - 52, frexp(summed)[1] - 60)
        self.cost = (np.sign(cost) * np.floor(np.ldexp(weight, -self._exponent))).astype(np.int64)
        self.cap = floor(ldexp(most_loss, -self._exponent))

    def figure_at(self, ticks: float) -> float:
        """No rule that loses so many ticks has a lower figure."""
        return (self._least + ldexp(min(ticks, self.cap), self._exponent)) / self._total

    def ticks_at(self, figure: float) -> float:
        return float(np.ldexp(figure * self._total - self._least, -self._exponent))

    def bound(self, fields: Fields, figure: float) -> float:
        """Reads the steps, which must reach this figure. Returns the one that they show."""
        need, rules = self.ticks_at(figure), self._rules
        require(need <= self.cap, "it states a higher bound than it shows")
        has_steps = fields.version < 3 or fields.whole(NO_STEPS, FAMILY_STEPS)
        ticks = rules.least_loss(fields, Losses(self.cost, self.cap, ceil(max(need, 0)))) if has_steps else 0
        require(ticks >= need or rules.too_fine, "it states a higher bound than it shows")
        return self.figure_at(ticks)


class Amounts(NamedTuple):
    """Whole numbers in the proportions of some floats, none below 0."""

    values: Wholes
    total: int
    slack: int  # the rounding of any sum of them and of the total, together, but for 2**-53 of each

    @staticmethod
    def of(amounts: Floats) -> "Amounts":
        exponent = frexp(fsum(amounts))[1]
        for scaled in (amounts / amounts[amounts > 0].min(), np.ldexp(amounts, 53 - exponent)):
            if scaled.sum() < 2.0**54 and (scaled == np.floor(scaled)).all():
                values = scaled.astype(np.int64)
                values //= np.gcd.reduce(values)
                return Amounts(values, int(values.sum()), 0)
        values = np.rint(np.ldexp(amounts, 60 - exponent)).astype(np.int64)
        return Amounts(values, int(values.sum()), int(np.count_nonzero(amounts)))
