"""The parts of `explorer` under a goal, with the priced cost as theirs."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Indices
from ..goals.contest import Contest, bar_of, rule_of, sums_of, unwrapped
from ..goals.goal import Sums
from ..search.candidates import Candidate, Explored, Part
from .aim import Aim
from .explorer import CardExplorer, packed, unpacked
from .goal_kernels import anneal_for, offer_card, walk_for
from .merged_table import decimal_step
from .thresholds import Card, constant_card, plain_threshold


@dataclass(frozen=True, eq=False)
class GoalCardExplorer:
    priced: CardExplorer
    contest: Contest

    tick = 1

    @property
    def identity(self) -> tuple[Any, ...]:
        return *self.priced.identity, *self.contest.identity

    def better(self, best: Candidate, other: Candidate) -> Candidate:
        return self.contest.better(best, other)

    def constant(self) -> Candidate:
        return self.contest.constant((0, 0), ())

    def all_parts(self) -> list[Part]:
        return self.contest.wrapped(self.priced.all_parts())

    def offered(self, best: Candidate, numbers: tuple[int, ...]) -> Candidate:
        """These columns and points, with their best threshold, if that wins."""
        aim, card = self._packed(best)
        self._offer(aim, card, numbers)
        return self._unpacked(aim, card)

    def explore(self, part: Part, best: Candidate, budget: int) -> Explored:
        (aim, card), part = self._packed(best), unwrapped(part)
        if part.bound > self.contest.cutoff(bar_of(best, with_ties=part.numbers[0] <= best.size[0])):
            return Explored([], best, 0)
        kernels = partial(walk_for, tuple(aim)), partial(anneal_for, tuple(aim))
        left, work = self.priced.explore_by(*kernels, part, card, budget)
        return Explored(self.contest.wrapped(left), self._unpacked(aim, card), work)

    def card_of(self, best: Candidate) -> Card:
        values = self.priced.table.values
        if not (numbers := rule_of(best)):
            return constant_card(len(values), sums_of(best) != (0, 0))
        unopposed = self.contest.candidate(Sums(0, 0), self.contest.goal.bar(), (0, 0), ())
        low, high = self._offer(*self._packed(unopposed), numbers)
        (columns, points), coef = np.reshape(numbers, (2, -1)), np.zeros(len(values), np.int64)
        coef[columns] = points
        return Card(coef, plain_threshold(low, high, min(map(decimal_step, values[columns]))))

    def _offer(self, aim: Aim, card: Indices, numbers: tuple[int, ...]) -> tuple[float, float]:
        table, (columns, points) = self.priced.table, np.array(numbers, np.int64).reshape(2, -1)
        return offer_card(tuple(aim), table.values, table.sums, columns, points, card)

    def _packed(self, best: Candidate) -> tuple[Aim, Indices]:
        goal, bars = self.contest.goal, np.array([bar_of(best), bar_of(best, with_ties=True)])
        aim = Aim(
            self.contest.rates, np.array([goal.gain.total, goal.load.total]), np.array(sums_of(best)), bars
        )
        priced = Candidate(self.contest.cutoff(bars[0]), best.size, rule_of(best))
        return aim, packed(priced, self.priced.max_features)

    def _unpacked(self, aim: Aim, card: Indices) -> Candidate:
        _, size, numbers = unpacked(card)
        return self.contest.candidate(Sums(*aim.reached), aim.bars[0], size, numbers)
