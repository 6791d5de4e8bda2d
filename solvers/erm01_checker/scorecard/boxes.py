"""Every card on one set of items. A *box* gives each item a range of points, other than 0.

A threshold keeps a *margin* from each row's total: the sizes of the points, times the row's `slack` on their
items. That is less than any clearance of 1e-12, and less than half the gap between totals of exact items.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from .. import ROUNDOFF, Floats, Wholes, require
from ..fields import Watch
from ..numbers import as_exact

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
    column: int
    sign: int

    @staticmethod
    def of(values: Floats, column: int, sign: int) -> "Item":
        distinct, ranks = np.unique(values, return_inverse=True)
        levels, unit = as_exact(distinct) or (distinct, Fraction(1))
        return Item(levels, unit, ranks.astype(np.min_scalar_type(len(levels))), column, sign)


class Boxes:
    def __init__(self, items: list[Item], max_points: int, rows: Wholes, costs: Wholes, bars: Wholes) -> None:
        if len(items) == 1:  # only the order of its values matters, and the sign of its points
            items, max_points = (
                [items[0]._replace(levels=np.arange(len(items[0].levels)), unit=Fraction(1))],
                1,
            )
        self.costs, self.bars, self.units = costs, bars, [item.unit for item in items]
        self.levels = [item.levels[item.ranks[rows]] for item in items]
        signs, exact = np.array([(item.sign, item.levels.dtype.kind == "i") for item in items]).T
        self.whole = np.array([np.where(signs > 0, 1, -max_points), np.where(signs < 0, -1, max_points)])
        units = np.array(self.units, np.float64)[:, None]
        most_slack = units.min() / (4 * len(items) * max_points)
        slack = np.maximum(CLEARANCE * np.abs(units * self.levels) - UNDERFLOW, 0)
        self.slack = np.where(exact[:, None], np.minimum(np.inf if exact.all() else slack, most_slack), slack)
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


def _median(values: np.ndarray, weight: Floats) -> np.ndarray:
    order = values.argsort()
    below = weight[order].cumsum()
    return values[order[below.searchsorted(below[-1] / 2)]]
