"""Each objective is a *risk* that is to be least. Its claim turns a bound on that into a question."""

from abc import ABC, abstractmethod
from fractions import Fraction
from math import ceil, floor, fsum
from typing import NamedTuple

import numpy as np

from . import ROUNDOFF, SMALLEST, require
from .fields import Fields
from .risk import Population, Risk
from .rules import Rules, Target
from .ticks import FAMILY_STEPS, NO_STEPS, Amounts, Ladder

LEEWAY = 1e-10  # between the stated figures and those found, since estimates vary in their last digits
SHARE_ROUNDING = 1e-12  # 0.29 of 100 rows is 29, though not in floats
RISK, F1, BUDGET, FLOOR = range(4)
PRICE = 2  # a third way to a bound under a limit, beside no steps and the family's own


class Objective(NamedTuple):
    kind: int
    rows: Risk | Population  # the first for the 0-1 risk, and the second for the others
    share: float = 0.0  # the budget, or the floor on recall

    def claim(self, rules: Rules) -> "Claim":
        if isinstance(self.rows, Risk):
            return RiskClaim(rules, self.rows)
        require(fsum(self.rows.positive) > SMALLEST, "its labelled rows weigh next to nothing")
        if self.kind == F1:
            return F1Claim(rules, self.rows)
        return LimitClaim(rules, self.rows, self.kind == BUDGET, self.share)


class Claim(ABC):
    risk: float  # of the proof's own rule
    scale = 1.0  # of the gaps that matter

    @abstractmethod
    def bound(self, fields: Fields, stated: float) -> float:
        """Reads the steps, which must show the stated bound but for the leeway. Returns what they show."""


class RiskClaim(Claim):
    """A rule's risk is that of losing no row, plus its loss over the total."""

    def __init__(self, rules: Rules, risk: Risk) -> None:
        weight, gains = np.abs(risk.cost), risk.cost < 0
        self.risk = risk.numerator(rules.called) / risk.total
        self.scale = max(min(fsum(weight) / risk.total, 1), abs(self.risk))
        loss = fsum(weight[rules.called != gains])
        least = risk.constant + fsum(risk.cost[gains]) - risk.error - 8 * ROUNDOFF * loss
        self.ladder = Ladder(rules, risk.cost, least, risk.total, loss)

    def bound(self, fields: Fields, stated: float) -> float:
        return self.ladder.bound(fields, stated - LEEWAY * self.scale)


class F1Claim(Claim):
    """The risk is 1 - F1, and F1 is `2 * found / (P + called)`, where P counts all the positives.

    Take any level f, and the costs `f * marginal - 2 * positive`. A rule whose summed cost is C has
    `F1 = f - (f * P + C) / (P + called)`. So if no C is below some c <= -f * P, no risk is below `1 + c / P`.
    """

    def __init__(self, rules: Rules, population: Population) -> None:
        self._rules, self._population = rules, population
        self._positives = fsum(population.positive)
        called, found = (fsum(own[rules.called]) for own in population)
        self.risk = 1 - 2 * found / (self._positives + called)

    def ladder(self, level: float) -> Ladder:
        (marginal, positive), positives = self._population, self._positives
        cost = level * marginal - 2 * positive
        gains = fsum(cost[cost < 0])
        # The cost of a row with no positive is rounded once, and counts only as part of a loss.
        error = 64 * ROUNDOFF * (level * fsum(marginal[positive > 0]) + (3 + level) * positives)
        most_loss = max(-level * positives - gains, 0)
        least = min(positives + gains, (1 - level) * positives) - error
        return Ladder(self._rules, cost, least, positives, most_loss)

    def bound(self, fields: Fields, stated: float) -> float:
        (level,) = fields.floats(1).tolist()
        require(level >= 0, "its level of F1 is below 0")
        return self.ladder(level).bound(fields, stated - LEEWAY)


class LimitClaim(Claim):
    """Under a budget the risk is 1 - recall, and above a floor on recall it is the workload.

    Those are the shares of all the *gain* and of all the *load* that a rule calls positive.
    """

    def __init__(self, rules: Rules, population: Population, caps_load: bool, share: float) -> None:
        self._rules, self.caps_load = rules, caps_load
        self.load, self.gain = load, gain = Amounts.of(population.marginal), Amounts.of(population.positive)
        workload, recall = (int(own.values @ rules.called) / own.total for own in (load, gain))
        if caps_load:
            require(workload <= share + LEEWAY, "its classifier breaks the budget")
            self.risk, self._limit = 1 - recall, floor(share * load.total * (1 + SHARE_ROUNDING)) + load.slack
        else:
            require(recall >= share - LEEWAY, "its classifier falls short of the floor on recall")
            least = share * gain.total * (1 - SHARE_ROUNDING) - SMALLEST  # for amounts that underflow
            self.risk, self._limit = workload, max(ceil(least) - gain.slack, 0)

    def target(self, stated: float) -> Target:
        """A rule that keeps to the limit, and has a risk below this by more than the leeway, reaches it."""
        gain, load, risk = self.gain, self.load, Fraction(max(stated - LEEWAY, 0))
        if self.caps_load:
            return Target(gain.values, load.values, floor((1 - risk) * gain.total) + 1, self._limit)
        return Target(gain.values, load.values, self._limit, ceil(risk * load.total) - 1)

    def risk_at(self, target: Target) -> float:
        """No rule that keeps to the limit and misses the target has a lower risk."""
        if self.caps_load:
            risk = 1 - (target.least_gain - 1 + self.gain.slack) / self.gain.total
        else:
            risk = (target.most_load + 1 - self.load.slack) / self.load.total
        return max(risk - 64 * ROUNDOFF, 0.0)

    def is_out_of_reach(self, target: Target) -> bool:
        return target.least_gain > self.gain.total or target.most_load < 0

    def ladder(self, price: float, most_loss: float) -> Ladder:
        """For the summed cost `load - price * gain`. Its bounds are strict, even after their rounding."""
        cost = self.load.values - price * self.gain.values
        error = 32 * ROUNDOFF * (self.load.total + price * self.gain.total + most_loss)
        return Ladder(self._rules, cost, fsum(cost[cost < 0]) - error, 1.0, most_loss)

    def bound(self, fields: Fields, stated: float) -> float:
        require(stated <= self.risk + LEEWAY, "it states a higher bound than it shows")
        target, way = self.target(stated), fields.whole(NO_STEPS, PRICE)
        require((way == NO_STEPS) == self.is_out_of_reach(target), "it states a higher bound than it shows")
        if way == FAMILY_STEPS:
            self._rules.rule_out(fields, target)
        elif way == PRICE:
            price, most_loss = fields.floats(2).tolist()
            require(min(price, most_loss) >= 0, "its price or its loss is below 0")
            ladder = self.ladder(price, most_loss)
            dearest = target.most_load - price * target.least_gain  # no rule that reaches it costs more
            shown = ladder.bound(fields, dearest)
            require(not self._rules.too_fine or shown >= dearest, "it states a higher bound than it shows")
        return min(self.risk_at(target), self.risk)
