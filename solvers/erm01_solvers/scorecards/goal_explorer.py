"""The parts of `explorer` under a goal, with the priced cost as theirs."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import Floats, Indices
from ..goals.bar import admit_ties
from ..goals.contest import Contest, bar_of, rule_of, sums_of, unwrapped
from ..goals.explorer import GoalExplorer
from ..goals.goal import Goal, Sums
from ..search.candidates import Candidate, Explored, Part
from .aim import Aim
from .cards import HEAD
from .explorer import CardExplorer, Kernels, packed, unpacked
from .goal_kernels import anneal_for, flag_walk_for, offer_card, walk_for
from .merged_table import decimal_step
from .thresholds import Card, constant_card, plain_threshold


@dataclass(frozen=True, eq=False)
class GoalCardExplorer(GoalExplorer):
    priced: CardExplorer
    contest: Contest

    def constant(self) -> Candidate:
        return self.contest.constant((0, 0), ())

    def all_parts(self) -> list[Part]:
        return self.contest.wrapped(self.priced.all_parts())

    def amount_of(self, part: Part) -> int:
        return self.priced.amount_of(unwrapped(part))

    def offered(self, best: Candidate, numbers: tuple[int, ...]) -> Candidate:
        """These columns and points, with their best threshold, if that wins."""
        aim, card = self._packed(best)
        table, (columns, points) = self.priced.table, np.array(numbers, np.int64).reshape(2, -1)
        offer_card(tuple(aim), table.values, table.powers, table.sums, columns, points, card)
        return self._unpacked(aim, card)

    def explore(self, part: Part, best: Candidate, budget: int) -> Explored:
        (aim, card), part = self._packed(best), unwrapped(part)
        if part.bound > self.contest.cutoff(bar_of(best, with_ties=part.numbers[0] <= best.size[0])):
            return Explored([], best, 0)
        own = tuple(aim)
        kernels = Kernels(partial(walk_for, own), partial(flag_walk_for, own), partial(anneal_for, own))
        left, work = self.priced.explore_by(kernels, part, card, budget)
        return Explored(self.contest.wrapped(left), self._unpacked(aim, card), work)

    def card_of(self, best: Candidate) -> Card:
        values = self.priced.table.values
        if not (numbers := rule_of(best)):
            return constant_card(len(values), sums_of(best) != (0, 0))
        (columns, points), coef = np.reshape(numbers, (2, -1)), np.zeros(len(values), np.int64)
        coef[columns] = points
        threshold = best_threshold(values[columns], self.priced.table.sums, points, self.contest.goal)
        assert threshold is not None
        return Card(coef, threshold)

    def _packed(self, best: Candidate) -> tuple[Aim, Indices]:
        aim = _aim(self.contest.goal, self.contest.rates, sums_of(best), bar_of(best))
        priced = Candidate(self.contest.cutoff(aim.bars[0]), best.size, rule_of(best))
        return aim, packed(priced, self.priced.max_features)

    def _unpacked(self, aim: Aim, card: Indices) -> Candidate:
        _, size, numbers = unpacked(card)
        return self.contest.candidate(Sums(*aim.reached), aim.bars[0], size, numbers)


def best_threshold(values: Floats, sums: Indices, points: Indices, goal: Goal) -> float | None:
    """For these points on the rows of `values`; None unless one between their totals keeps to the limit."""
    aim, card = _aim(goal, np.zeros(4), Sums(0, 0), goal.bar()), np.zeros(HEAD + 2 * len(points), np.int64)
    low, high = offer_card(
        tuple(aim), values, np.zeros(len(points)), sums, np.arange(len(points)), points, card
    )
    return plain_threshold(low, high, min(map(decimal_step, values))) if low < high else None


def _aim(goal: Goal, rates: Floats, reached: Sums, bar: Indices) -> Aim:
    bars = np.array([bar, bar])
    admit_ties(bars[1])
    return Aim(rates, np.array([goal.gain.total, goal.load.total]), np.array(reached), bars)
