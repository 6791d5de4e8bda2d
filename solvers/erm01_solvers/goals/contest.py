"""A goal in the terms of the search over candidates, for trees and scorecards alike.

A candidate's cost is what its bar would prove of the main figure, negated where that is a gain. Its numbers
are its sums, then its bar, and then those of its family. Every part has the knapsack's bound, so parts count
as ties once the best candidate reaches that. A part's own bound, on the priced cost, leads its numbers.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..arrays import Floats, Indices
from ..search.candidates import Candidate, Outcome, Part
from .bar import BAR_SIZE, GAIN, LOAD, admit_ties, clears, lift, settled_bound
from .goal import Goal, Sums
from .knapsack import Knapsack
from .prices import most_cost

Numbers = tuple[int, ...]

BAR, RULE = 2, 2 + BAR_SIZE


@dataclass(frozen=True, eq=False)
class Contest:
    goal: Goal
    rates: Floats  # see `prices.py`
    least: int  # no candidate costs less

    @classmethod
    def of(cls, goal: Goal, rates: Floats, gain: Indices, load: Indices) -> Self:
        """The sums are those of the rows that the family can tell apart."""
        rows = Knapsack(gain, load)
        return cls(
            goal, rates, -rows.most_gain(goal.limit) if goal.caps_load else rows.least_load(goal.limit)
        )

    @property
    def identity(self) -> tuple[Any, ...]:
        goal = self.goal
        return goal.caps_load, goal.limit, goal.gain.values, goal.load.values, self.rates

    def constant(self, size: Numbers, rule: Numbers) -> Candidate:
        """The better constant rule that keeps to the limit."""
        nobody, everybody = Sums(0, 0), Sums(self.goal.gain.total, self.goal.load.total)
        sums = everybody if self.goal.constant_is_positive else nobody
        best = self.candidate(sums, self.goal.bar(sums), size, rule)
        return self.offered(best, nobody if self.goal.constant_is_positive else everybody, size, rule)

    def candidate(self, sums: Sums, bar: Indices, size: Numbers, rule: Numbers) -> Candidate:
        cost = max(self._signed(settled_bound(bar)), self.least)
        return Candidate(cost, size, (*map(int, sums), *bar.tolist(), *rule))

    def offered(self, best: Candidate, sums: Sums, size: Numbers, rule: Numbers) -> Candidate:
        """The rule wins if it clears the bar, or if it ties in both figures and is simpler."""
        if clears(bar := bar_of(best), *sums):
            lift(bar, *sums)
        elif not (size < best.size and clears(bar_of(best, with_ties=True), *sums)):
            return best
        return self.candidate(sums, bar, size, rule)

    def better(self, best: Candidate, other: Candidate) -> Candidate:
        """Regions were closed against either's corner 0, so the bound must rest on the stricter."""
        best = self.offered(best, sums_of(other), other.size, rule_of(other))
        bar, others = bar_of(best), bar_of(other)
        bar[GAIN], bar[LOAD] = max(bar[GAIN], others[GAIN]), min(bar[LOAD], others[LOAD])
        return self.candidate(sums_of(best), bar, best.size, rule_of(best))

    def corners(self, bar: Indices) -> Indices:
        """The gain and the load of each corner that is not beyond every rule."""
        corners = bar[GAIN : LOAD + 2].reshape(2, 2).T
        return corners[(corners[:, 0] <= self.goal.gain.total) & (corners[:, 1] >= 0)]

    def cutoff(self, bar: Indices) -> int:
        """No rule that clears the bar has a greater priced cost."""
        return max(
            (most_cost(self.rates, *corner) for corner in self.corners(bar).tolist()), default=-(2**61)
        )

    def wrapped(self, parts: list[Part]) -> list[Part]:
        return [Part(part.priority, self.least, (part.bound, *part.numbers)) for part in parts]

    def bound(self, outcome: Outcome) -> int:
        """A `Reached.bound`, from a search whose tick is 1."""
        return self._signed(int(outcome.bound))

    def _signed(self, figure: int) -> int:
        return -figure if self.goal.caps_load else figure


def unwrapped(part: Part) -> Part:
    return Part(part.priority, part.numbers[0], part.numbers[1:])


def sums_of(candidate: Candidate) -> Sums:
    return Sums(*candidate.numbers[:BAR])


def bar_of(candidate: Candidate, with_ties: bool = False) -> Indices:
    bar = np.array(candidate.numbers[BAR:RULE], np.int64)
    if with_ties:
        admit_ties(bar)
    return bar


def rule_of(candidate: Candidate) -> Numbers:
    return candidate.numbers[RULE:]
