"""The way in to the scorecard family."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..arrays import Floats, Indices
from ..compiling.jit import load_kernels
from ..exact_data.change import Change
from ..search.blas import single_threaded_blas
from ..search.candidates import Candidate, best_candidate
from ..search.control import Control
from ..solution import Solution
from ..sweep import as_ticks
from .changed_columns import best_on_changed_columns
from .explorer import PASSES_PER_CALL, CardExplorer
from .merged_table import prepared
from .rounding import rounded_fits
from .thresholds import Card, card_of, constant_card

SAMPLED_ROWS = 10_000


def best_card(
    X: Floats, cost: Floats, control: Control, signs: Indices, max_features: int, max_points: int, tie: float
) -> Solution[Card]:
    """Minimise `cost[positive].sum()` over the cards. Costs within `tie` may count as equal.

    X is (n, d), and no total of it overflows. `signs` has +1, -1 or 0 for each column.
    """
    load_kernels(control)

    def search(table: Floats) -> Solution[Card]:
        return _on_given_columns(table, cost, control, signs, max_features, max_points, tie)

    if max_features == 1 or not (change := Change.of(X)):
        return search(X)
    with control.catching_ctrl_c():
        return best_on_changed_columns(search, change, cost, control, signs, max_features, max_points)


def _on_given_columns(
    X: Floats, cost: Floats, control: Control, signs: Indices, max_features: int, max_points: int, tie: float
) -> Solution[Card]:
    def explorer_on(rows: slice) -> CardExplorer:
        arguments = X[rows], cost[rows], signs, max_features, max_points, tie, control.check
        return control.run_interruptibly(partial(card_explorer, *arguments), 200 * X[rows].size)

    card, bound = constant_card(X.shape[1], cost.sum() < 0), float(np.minimum(cost, 0).sum())
    with control.catching_ctrl_c(), control.until_stopped():
        if len(X) > 4 * SAMPLED_ROWS:  # preparing takes a while, and a stop should leave more than a constant
            first = _first_card(explorer_on(slice(None, None, len(X) // SAMPLED_ROWS | 1)), control).numbers
            card = control.run_interruptibly(partial(card_of, first, X.T, as_ticks(cost)[0]), 200 * len(X))
            explorer = explorer_on(slice(None))
            best = min(explorer.constant(), explorer.candidate(first))
        else:
            best = _first_card(explorer := explorer_on(slice(None)), control)
        table = explorer.table
        entries = PASSES_PER_CALL * explorer.max_features * len(table.ticks) // 20
        search = best_candidate(explorer, best, explorer.all_parts(), control, control.threads, entries)
        card = card_of(search.best.numbers, table.values, table.ticks, table.offset, table.shift)
        bound = search.bound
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
    if control.journal and control.journal.is_resumed:  # an earlier run has made these fits
        return best
    with control.until_stopped(), single_threaded_blas():
        for numbers in rounded_fits(explorer.table, explorer.max_features, explorer.max_points):
            best = min(best, explorer.candidate(numbers))
            control.check()
    return best
