"""Every set of items that a card can give points to.

Rows that agree on some items form a *cell*. A card on those items, or on fewer, calls a whole cell one thing.
"""

from collections.abc import Callable
from math import comb

import numpy as np

from .. import Wholes, require
from .boxes import WINS, Boxes, Item

MOST_CELLS, MOST_PAIRS, BLOCK = 1024, 1 << 18, 1 << 18  # these change only the speed and the memory


class Sets:
    def __init__(
        self,
        items: list[Item],
        size: int,
        max_points: int,
        included: list[int],
        cost: np.ndarray,
        watch: Callable[..., None],
    ) -> None:
        """The cost only puts the items in a quick order. Those with at most two values come last.

        `included` has each column's group, or 0. A set needs an item of every group.
        """
        self.size, self.max_points, self.included, self.watch = size, max_points, included, watch
        self._groups, centred = set(included) - {0}, cost - cost.mean()

        def place(item: Item) -> tuple[bool, bool, float]:
            watch()
            strength = np.abs(np.bincount(item.ranks, centred).cumsum()).max()
            return len(item.levels) <= 2, not included[item.column], -strength

        self.items = sorted(items, key=place)
        self.flags = np.stack([item.ranks > 0 for item in self.items], axis=1)
        self.tails = [np.zeros(len(cost), np.uint8)]  # each row's cell, for the items from each place on
        for item in reversed(self.items):
            watch()
            tail = _numbered(self.tails[0].astype(np.int64) * len(item.levels) + item.ranks)
            self.tails.insert(0, tail.astype(np.min_scalar_type(len(tail))))

    def search(self, costs: Wholes, bars: Wholes) -> None:
        """Raises if a card wins. A *branch* is the sets that add to `chosen` some items from `place` on."""
        require((bars < 0).any() and (bars < costs.sum(axis=1)).any(), WINS)  # the two constant cards
        items, count, rows = self.items, len(self.items), np.arange(costs.shape[1])
        last_place = {self.included[item.column]: place for place, item in enumerate(items)}
        branches: list[tuple[list[Item], int, Wholes, Wholes, Wholes]] = [([], 0, rows, 0 * rows, costs)]
        done, all_sets = 0, comb(count, self.size)
        while branches:
            self.watch(done / all_sets)
            chosen, place, rows, cell, costs = branches.pop()
            free, lacked = self.size - len(chosen), self._lacked(chosen)
            is_open = place < count and len(lacked) <= free and all(last_place[j] >= place for j in lacked)
            if is_open and (free > 1 or not place):
                kept, costs = merged(cell * len(self.flags) + self.tails[place][rows], costs)
                rows, cell, is_open = rows[kept], cell[kept], _cells_may_win(costs, bars)
            if not is_open:
                done += comb(count - place, free)
                continue
            in_pairs = free == 2 and len(items[place].levels) <= 2 and cell[-1] < MOST_CELLS
            end, additions = place + 1, [[items[place]]]
            if in_pairs:
                end, additions = self._pairs(place, rows, cell, costs[0], int(bars[0]))
            branches.append((chosen, end, rows, cell, costs))
            for added in additions:
                self.watch()
                finer = cell
                for item in added:
                    finer = finer * len(item.levels) + item.ranks[rows]
                if not self._lacked(chosen + added):
                    kept, own = merged(finer, costs)
                    self._search_set(chosen + added, rows[kept], own, bars)
            if in_pairs or free == 1:
                done += comb(count - place, free) - comb(count - end, free)
            else:
                branches.append((chosen + added, end, rows, _numbered(finer), costs))

    def _search_set(self, items: list[Item], rows: Wholes, costs: Wholes, bars: Wholes) -> None:
        if _cells_may_win(costs, bars) and _swept(items, rows, costs[0]) <= bars[0]:
            Boxes(items, self.max_points, rows, costs, bars).search(self.watch)

    def _lacked(self, chosen: list[Item]) -> set[int]:
        return self._groups.difference(self.included[item.column] for item in chosen)

    def _pairs(
        self, place: int, rows: Wholes, cell: Wholes, cost: Wholes, bar: int
    ) -> tuple[int, list[list[Item]]]:
        """Each item from `place` to some end, alone or with a later one, unless its cells cannot win.

        All have at most two values, so one product of matrices sums the cost for every pair. The costs are
        rounded down until floats add them exactly. The rows come in the order of their cells.
        """
        items, cells = self.items[place:], int(cell[-1]) + 1
        width, step = min(MOST_PAIRS // (cells * len(items)) + 1, len(items)), BLOCK // len(items) + 1
        shift = max(int(np.abs(cost).sum()).bit_length() - 51, 0)
        coarse, edges = (cost >> shift).astype(np.float64), cell.searchsorted(np.arange(cells + 1)).tolist()
        both, one = np.zeros((cells, width, len(items))), np.zeros((cells, 1, len(items)))
        for c in range(cells):
            for start in range(edges[c], edges[c + 1], step):
                self.watch()
                block = slice(start, min(start + step, edges[c + 1]))
                flags = self.flags[rows[block], place:].astype(np.float64)
                both[c] += (flags[:, :width].T * coarse[block]) @ flags
                one[c] += coarse[block] @ flags
        first, second = one[:, 0, :width, None] - both, one - both
        neither = np.bincount(cell, coarse)[:, None, None] - one - first
        bound = sum(np.minimum(part, 0).sum(axis=0) for part in (both, first, second, neither))
        pairs = np.argwhere(np.triu(bound <= float(bar >> shift))).tolist()
        return place + width, [[items[a], items[b]] if a < b else [items[a]] for a, b in pairs]


def merged(cell: np.ndarray, costs: Wholes) -> tuple[Wholes, Wholes]:
    """One row of each cell, in the order of the cells, and each cell's summed costs."""
    order = cell.argsort()
    firsts = np.flatnonzero(np.append(True, np.diff(cell[order]) != 0))
    return order[firsts], np.add.reduceat(costs.take(order, axis=1), firsts, axis=1)


def _numbered(cell: Wholes) -> Wholes:
    return np.unique(cell, return_inverse=True)[1]


def _cells_may_win(costs: Wholes, bars: Wholes) -> bool:
    """At best, just the cells below 0 are positive. One that costs more than is then spare never is."""
    gains = np.minimum(costs, 0)
    if ((spare := bars - gains.sum(axis=1)) < 0).any():
        return False
    return bool((gains @ (costs <= spare[:, None]).all(axis=0) <= bars).all())


def _swept(items: list[Item], rows: Wholes, cost: Wholes) -> int:
    """The least cost where each cell of the other items has its own threshold on the one with most values.

    All those thresholds face one way, as a card's do.
    """
    keys = np.array([item.ranks[rows] for item in sorted(items, key=lambda item: -len(item.levels))])
    order = np.lexsort(keys)
    others, cost = keys[1:].take(order, axis=1), cost[order]
    firsts = np.flatnonzero(np.append(True, (others[:, 1:] != others[:, :-1]).any(axis=0)))
    running = cost.cumsum()
    before = (running - cost)[firsts]
    positive_below = np.minimum(np.minimum.reduceat(running, firsts) - before, 0).sum()
    negative_below = np.maximum(np.maximum.reduceat(running, firsts) - before, 0).sum()
    return int(min(positive_below, running[-1] - negative_below))
