"""The way in to the scorecard family."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import Floats, Indices
from ..runtime.control import Control, Stopped
from ..runtime.jit import load_kernels
from ..runtime.parts import Candidate, PartSearch
from ..solution import Solution
from ..sweep import between
from .explorer import CardExplorer
from .rounding import rounded_fits
from .table import prepared


@dataclass(frozen=True)
class Card:
    """Positive where the total, added column by column, is above the threshold."""

    points: Indices
    threshold: float


def best_card(
    X: Floats, cost: Floats, control: Control, signs: Indices, max_features: int, max_points: int, tie: float
) -> Solution[Card]:
    """Minimise `cost[positive].sum()` over the cards. Costs within `tie` may count as equal.

    X is (n, d), and no total of it overflows. `signs` has +1, -1 or 0 for each column.
    """
    load_kernels(control)
    card = Card(np.zeros(X.shape[1], np.int64), -0.5 if cost.sum() < 0 else 0.5)
    bound = float(np.minimum(cost, 0).sum())
    with control.catching_ctrl_c(), suppress(Stopped):
        build = partial(card_explorer, X, cost, signs, max_features, max_points, tie, control.check)
        explorer = control.run_interruptibly(build, 100 * X.size)
        search = PartSearch(explorer, _first_card(explorer, control), explorer.all_parts(), control)
        search.run()
        bound = search.bound
        if search.best.numbers:
            card = _card(explorer, search.best)
    return Solution(card, bound, "bnb")


def card_explorer(
    X: Floats,
    cost: Floats,
    signs: Indices,
    max_features: int,
    max_points: int,
    tie: float,
    check: Callable[[], None] = lambda: None,
) -> CardExplorer:
    """The same arguments give the same explorer, in which the same parts mean the same cards."""
    table, grain = prepared(X, cost, signs, max_points, tie, check)
    return CardExplorer(table, grain, min(max_features, len(table.order)), max_points)


def _first_card(explorer: CardExplorer, control: Control) -> Candidate:
    best = explorer.constant()
    with suppress(Stopped):
        if explorer.max_features > 1:
            for columns, points in rounded_fits(explorer.table, explorer.max_features, explorer.max_points):
                control.check()
                best = min(best, explorer.candidate(columns, points))
    return best


def _card(explorer: CardExplorer, best: Candidate) -> Card:
    count, (_, low, high) = best.size[0], explorer.gap(best.numbers)
    columns, points = list(best.numbers[:count]), np.zeros(len(explorer.table.values), np.int64)
    points[columns] = best.numbers[count:]
    return Card(points, plain_threshold(low, high, float(explorer.table.step[columns].min())))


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
