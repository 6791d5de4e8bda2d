"""Which cards a proof is about, and the costs and bars of each question."""

from math import floor, frexp, ldexp

import numpy as np

from .. import Floats, Wholes, require
from ..fields import Fields, Watch
from ..numbers import called_positive
from ..rules import Losses, Rules, Target
from .boxes import Item
from .sets import Sets, merged

MOST_ITEMS, MOST_BINS, MOST_POINTS, MOST_VALUES, LARGEST_TOTAL = 1000, 1000, 10**6, 1 << 28, 1e301


class Cards(Rules):
    """Each column gives an item `x > cut` for each of its cuts, or is its own item if it has none."""

    def __init__(self, fields: Fields, X: Floats) -> None:
        self.max_items, self.max_points = fields.whole(1, MOST_ITEMS), fields.whole(1, MOST_POINTS)
        self.included = fields.wholes(0, X.shape[1], X.shape[1])  # each column's group, or 0 for none
        self.column_signs = fields.wholes(-1, 1, X.shape[1])
        self.bins = fields.whole(0, MOST_BINS)  # how the cuts were chosen; nothing here rests on it
        counts = fields.wholes(0, len(X) - 1, X.shape[1])
        require(len(X) * int(counts.clip(1).sum()) <= max(MOST_VALUES, X.size), "it has too many items")
        self._X, self.column = X, np.repeat(np.arange(X.shape[1]), counts.clip(1))
        self.cut = np.full(count := len(self.column), np.nan)
        self.cut[counts[self.column] > 0] = fields.floats(int(counts.sum()), any_size=True)
        self.signs, held = fields.wholes(-1, 1, count), self.column_signs[self.column]
        require((self.signs == held)[held != 0].all(), "an item lacks its column's sign")
        self.points = fields.wholes(-self.max_points, self.max_points, count)
        (self.threshold,), used = fields.floats(1, any_size=True).tolist(), np.flatnonzero(self.points)
        require(len(used) <= self.max_items <= count, "its card has too many items, or could have")
        require((self.signs * self.points >= 0).all(), "its card breaks a sign")
        has_included = np.isin(self.included, [0, *self.included[self.column[used]]]).all()
        require(has_included or not len(used), "its card lacks an included column")
        values = np.array([*map(self._values, used.tolist()), np.zeros(len(X))]).T  # zeros, for a constant
        self.called = called_positive(values, np.append(self.points[used], [0, -self.threshold]))

    def least_loss(self, fields: Fields, losses: Losses) -> int:
        bar = int(losses.cost.clip(max=0).sum()) + losses.need - 1
        self.sets(losses.cost, fields.watch).search(losses.cost[None], np.array([bar]))
        return losses.need

    def rule_out(self, fields: Fields, target: Target) -> None:
        """Any price is valid. The proof gives one, and the other is that of a knapsack of the rows."""
        (price,) = fields.floats(1).tolist()
        require(price >= 0, "its price is below 0")
        sets = self.sets(target.load - price * target.gain, fields.watch)
        gain, load = merged(sets.tails[0], np.array([target.gain, target.load]))[1]
        order = np.argsort(rates := load[gain > 0] / gain[gain > 0])
        last = order[gain[gain > 0][order].cumsum().searchsorted(target.least_gain)]
        target = target._replace(most_load=min(target.most_load, int(load.sum())))
        priced = _priced(target, price), _priced(target, rates[last])
        costs, bars = zip(
            *priced, (target.load, target.most_load), (-target.gain, -target.least_gain), strict=True
        )
        sets.search(np.array(costs), np.array(bars))

    def sets(self, cost: np.ndarray, watch: Watch) -> Sets:
        items, rows_above = [], len(self._X)
        for j, (column, sign) in enumerate(zip(self.column.tolist(), self.signs.tolist(), strict=True)):
            watch()
            values = self._values(j)
            if not np.isnan(self.cut[j]):
                before = rows_above if j and column == self.column[j - 1] else len(values)
                require(0 < (rows_above := int(values.sum())) < before, "a cut parts no further rows")
            total = np.abs(values).max() * self.max_items * self.max_points
            require(total <= LARGEST_TOTAL, "an item is too large to add up")
            items.append(Item.of(values, column, sign))
        return Sets(items, self.max_items, self.max_points, self.included.tolist(), cost, watch)

    def _values(self, item: int) -> Floats:
        column, cut = self._X[:, self.column[item]], self.cut[item]
        return column if np.isnan(cut) else (column > cut).astype(np.float64)


def _priced(target: Target, price: float) -> tuple[Wholes, int]:
    """`load - price * gain` in a small unit, and the most that a card which reaches the target can cost."""
    unit = ldexp(1.0, 58 - frexp(int(target.load.sum()) + price * int(target.gain.sum()))[1])
    cost = np.floor(unit * target.load - unit * price * target.gain).astype(np.int64)
    bar = unit * target.most_load - unit * price * target.least_gain
    return cost, floor(bar) + 1024  # each of the two takes three roundings, and one of 2**58 is at most 32
