"""Every card on one set of items. A *box* gives each item a range of points, other than 0.

A threshold keeps a *margin* from each row's total: the sizes of the points, times the row's `slack` on their
items. Only the cards that keep their margins are searched, and those of clearance above 1e-12 all do.
On exact items below 2**53, every card has such a threshold.
"""

from fractions import Fraction
from math import gcd
from typing import NamedTuple

import numpy as np

from .. import ROUNDOFF, Floats, Wholes, require
from ..fields import Watch
from ..numbers import LONG, as_exact

CLEARANCE = 0.99e-12  # the rest of 1e-12 allows for reading floats as decimals, and for a margin's rounding
UNDERFLOW = 1e-318  # more than all the products in a total can lose to it
ONE = 10**9 << 1074  # every float, and every short decimal, is a whole multiple of 1 / ONE
BATCH, SMALL_BATCH = 1 << 14, 1 << 12  # boxes times rows; these change only the speed
WINS = "a card does better than the bound that it states"


class Item(NamedTuple):
    """Its value on a row is `levels[ranks[row]] * unit`. It is *exact* if the levels are integers."""

    levels: np.ndarray
    unit: Fraction
    ranks: np.ndarray
    step: int  # of a long exact item, the greatest common divisor of its differences, times 10**9; else 0
    column: int
    sign: int

    @staticmethod
    def of(values: Floats, column: int, sign: int) -> "Item":
        distinct, ranks = np.unique(values, return_inverse=True)
        levels, unit = (exact := as_exact(distinct)) or (distinct, Fraction(1))
        is_long = exact and np.abs(levels).max() >= LONG
        step = int(int(np.gcd.reduce(np.diff(levels))) * unit * 10**9) if is_long else 0
        return Item(levels, unit, ranks.astype(np.min_scalar_type(len(levels))), step, column, sign)


class Boxes:
    def __init__(self, items: list[Item], max_points: int, rows: Wholes, costs: Wholes, bars: Wholes) -> None:
        if len(items) == 1:  # only the order of its values matters, and the sign of its points
            in_order = np.arange(len(items[0].levels))
            items, max_points = [items[0]._replace(levels=in_order, unit=Fraction(1), step=0)], 1
        self.costs, self.bars, self.units = costs, bars, [item.unit for item in items]
        self.levels = [item.levels[item.ranks[rows]] for item in items]
        signs, units = np.array([item.sign for item in items]), np.array(self.units, np.float64)[:, None]
        self.whole = np.array([np.where(signs > 0, 1, -max_points), np.where(signs < 0, -1, max_points)])
        self.slack = _slack(items, units * self.levels, max_points)
        weight = np.abs(costs[0]) / (np.abs(costs[0]).sum() + 1)
        # Taking a middle value off an item moves all totals alike, and shortens their ranges over a box.
        self.centred = units * [own - _median(own, weight) for own in self.levels]
        self.spread = np.abs(self.centred) @ weight

    def search(self, watch: Watch) -> None:
        """Raises if a card wins.

        No card in a box does better than one that gives each row the end of its range of totals that suits
        it. So a cost below 0 counts where the row's highest total less its margin is above the threshold,
        and one above 0 where its lowest total plus its margin is. Both ends move out by their rounding.
        """
        values, sizes, slack = self.centred, np.abs(self.centred), self.slack - UNDERFLOW
        costs = np.hstack([np.minimum(self.costs, 0), np.maximum(self.costs, 0)])
        terms = np.block([[values, values], [sizes, -sizes], [-slack, slack]])[:, costs.any(axis=0)]
        costs = costs[:, costs.any(axis=0)]
        to_shed, rounding = costs.sum(axis=1) - self.bars, (len(terms) + 16) * ROUNDOFF
        waiting, batch = [self.whole[None]], BATCH // terms.shape[1] + 1
        while waiting:
            watch()
            if len(boxes := waiting.pop()) > batch:
                waiting.append(boxes[:-batch])
                boxes = boxes[-batch:]
            least, most = boxes[:, 0], boxes[:, 1]
            reach = (most - least) / 2 + rounding * np.maximum(-least, most)
            ends = np.hstack([(least + most) / 2, reach, np.maximum(np.maximum(least, -most), 1)]) @ terms
            order = ends.argsort(axis=1)
            may_win = np.ones(order.shape, bool)  # with the threshold just above each end
            for cost, amount in zip(costs, to_shed, strict=True):
                may_win &= cost.take(order).cumsum(axis=1) >= amount
                if not (is_open := may_win.any(axis=1)).all():
                    boxes, order, may_win = boxes[is_open], order[is_open], may_win[is_open]
            is_card = (boxes[:, 0] == boxes[:, 1]).all(axis=1)
            for points in boxes[is_card, 0].tolist():
                self._try_exactly(points, watch)
            if len(boxes := boxes[~is_card]):
                waiting.append(self._split(boxes, min(SMALL_BATCH // terms.shape[1], 128)))

    def _split(self, boxes: Wholes, wanted: int) -> Wholes:
        """Halve each where its totals are least certain, and again while that leaves few."""
        width, each = boxes[:, 1] - boxes[:, 0], np.arange(len(boxes))
        item = np.where(width > 0, width * self.spread, -1).argmax(axis=1)
        half, upper, is_split = boxes[each, :, item].sum(axis=1) // 2, boxes.copy(), width.any(axis=1)
        boxes[each, 1, item], upper[each, 0, item] = half - (half == 0), half + 1
        boxes = np.concatenate([boxes, upper[is_split]])
        return self._split(boxes, wanted) if is_split.any() and len(boxes) < wanted else boxes

    def _try_exactly(self, points: list[int], watch: Watch) -> None:
        """Every threshold that keeps its margins, in whole numbers."""
        spans = []
        for row in range(self.costs.shape[1]):
            watch()
            total = margin = 0
            for own, levels, unit, slack in zip(points, self.levels, self.units, self.slack, strict=True):
                total += own * int(Fraction(levels[row].item()) * unit * ONE)
                margin += abs(own) * int(Fraction(slack[row]) * ONE)
            spans.append((total - margin, total + margin))
        low, high = np.array(spans, object).T
        order = low.argsort()
        is_gap = np.maximum.accumulate(high[order])[:-1] < low[order][1:]
        above = self.costs.sum(axis=1) - self.costs.T[order].cumsum(axis=0)[:-1]
        require(not (above[is_gap] <= self.bars).all(axis=1).any(), WINS)


def _slack(items: list[Item], values: Floats, max_points: int) -> Floats:
    """A clearance must not hide the last digits of long items, so theirs is cut to a small part of a step.

    Totals of exact items differ by their finest unit or more. A threshold can keep a quarter of that from
    each at no loss, and floats can then tell that it parts no equal totals.
    """
    slack = np.maximum(CLEARANCE * np.abs(values) - UNDERFLOW, 0)
    long, step = [item.step > 0 for item in items], gcd(*(item.step for item in items)) / 10**9
    slack[long] = np.minimum(slack[long], step / (2500 * max_points))
    free = float(min(item.unit for item in items)) / (4 * len(items) * max_points)
    is_exact = all(item.levels.dtype.kind == "i" for item in items)
    is_short = np.abs(values).max() < 2**53  # beyond, a float may be rounded from what it is read as
    return np.full_like(slack, free) if is_exact and (is_short or slack.max() <= free) else slack


def _median(values: np.ndarray, weight: Floats) -> np.ndarray:
    order = values.argsort()
    below = weight[order].cumsum()
    return values[order[below.searchsorted(below[-1] / 2)]]
