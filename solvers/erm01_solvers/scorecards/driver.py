"""The way in to the scorecard family."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from ..arrays import Floats, Indices
from ..compiling.jit import load_kernels
from ..exact_data import TOO_LONG_A_TOTAL
from ..exact_data.change import Change
from ..exact_data.rules import as_side_search, reporting_at_most
from ..search.blas import single_threaded_blas
from ..search.candidates import Candidate, CandidateState, Explorer, Outcome, best_candidate
from ..search.control import Control
from ..search.journal import digest
from ..solution import Solution
from ..sweep import as_ticks
from .changed_columns import best_on_changed_columns
from .escort import CardEscort
from .explorer import CardExplorer
from .merged_table import prepared
from .rounding import rounded_fits
from .thresholds import Card, card_of, constant_card

AnyExplorer = TypeVar("AnyExplorer", bound=Explorer)

SAMPLED_ROWS = 10_000


def best_card(
    X: Floats,
    cost: Floats,
    control: Control,
    signs: Indices,
    max_features: int,
    max_points: int,
    tie: float,
    starts: Sequence[Indices] = (),
    required: Sequence[Indices] = (),
) -> Solution[Card]:
    """Minimise `cost[positive].sum()` over the cards. Costs within `tie` may count as equal.

    X is (n, d), and no total of it overflows. `signs` has +1, -1 or 0 for each column.
    `starts` are the points of likely cards. Each of the `required` groups of columns has one with points,
    unless the card is a constant. They share no column, and there are at most `max_features` of them.
    """
    load_kernels(control)

    def search(table: Floats) -> Solution[Card]:
        return _on_given_columns(table, cost, control, signs, max_features, max_points, tie, starts, required)

    with control.catching_ctrl_c():
        if max_features == 1 or not (change := Change.unless_stopped(X, None, control)):
            return search(X)
        return best_on_changed_columns(
            search, change, cost, control, signs, max_features, max_points, required
        )


def _on_given_columns(
    X: Floats,
    cost: Floats,
    control: Control,
    signs: Indices,
    max_features: int,
    max_points: int,
    tie: float,
    starts: Sequence[Indices],
    required: Sequence[Indices],
) -> Solution[Card]:
    def explorer_on(rows: slice) -> CardExplorer:
        arguments = X[rows], cost[rows], signs, max_features, max_points, tie, control.check, required
        return in_saved_order(partial(card_explorer, *arguments), control, 200 * X[rows].size)

    card, bound = constant_card(X.shape[1], cost.sum() < 0), float(np.minimum(cost, 0).sum())
    obstacle = None
    with control.until_stopped():
        if len(X) > 4 * SAMPLED_ROWS:  # preparing takes a while, and a stop should leave more than a constant
            sample = explorer_on(slice(None, None, len(X) // SAMPLED_ROWS | 1))
            first = _first_card(sample, starts, control).numbers
            card = control.run_interruptibly(partial(card_of, first, X.T, as_ticks(cost)[0]), 200 * len(X))
            explorer = explorer_on(slice(None))
            likely = [first, *map(explorer.numbers_of, starts)]
            best = min([explorer.constant(), *map(explorer.candidate, filter(None, likely))])
        else:
            best = _first_card(explorer := explorer_on(slice(None)), starts, control)
        table, is_proof = explorer.table, explorer.sees_every_place
        with reporting_at_most(control, np.inf if is_proof else bound):
            search = _searched(explorer, best, control)
        best = _safe_card(explorer, search, starts, control) if table.powers.any() else search.best
        card = card_of(best.numbers, table.values, table.ticks, table.offset, table.shift)
        bound = search.bound if is_proof else bound
        obstacle = None if is_proof and best.cost <= search.best.cost else TOO_LONG_A_TOTAL
    return Solution(card, bound, "bnb", obstacle)


def _searched(explorer: CardExplorer, best: Candidate, control: Control, work: int = 0) -> Outcome:
    parts, escort = explorer.all_parts(), CardEscort(explorer.amount_of, explorer)
    return best_candidate(
        explorer, best, parts, control, control.threads, explorer.entries, work, escort=escort
    )


def _safe_card(
    explorer: CardExplorer, search: Outcome, starts: Sequence[Indices], control: Control
) -> Candidate:
    """The best of those that float64 can carry, which the search's own best need not be."""
    safe = explorer.with_full_margins()
    if not search.best.numbers or (own := safe.candidate(search.best.numbers)).cost <= search.best.cost:
        return search.best
    with as_side_search(control):
        return _searched(safe, min(own, _first_card(safe, starts, control)), control, search.work).best


def card_explorer(
    X: Floats,
    cost: Floats,
    signs: Indices,
    max_features: int,
    max_points: int,
    tie: float,
    check: Callable[[], None] = lambda: None,
    required: Sequence[Indices] = (),
    in_chains: bool = True,
) -> CardExplorer:
    """The same arguments give the same explorer, in which the same parts mean the same cards."""
    table, grain = prepared(X, cost, signs, max_points, tie, check, None, required, in_chains)
    return CardExplorer.of(table, grain, max_features, max_points)


def in_saved_order(make: Callable[..., AnyExplorer], control: Control, work: int) -> AnyExplorer:
    """Older checkpoints count their places without chains, and the search is right in any order."""
    explorer, journal = control.run_interruptibly(make, work), control.journal
    if journal and journal.is_resumed and not journal.earlier(digest(*explorer.identity), CandidateState):
        former = control.run_interruptibly(partial(make, in_chains=False), work)
        if journal.earlier(digest(*former.identity), CandidateState):
            return former
    return explorer


def first_cards(
    explorer: CardExplorer, starts: Sequence[Indices], control: Control
) -> Iterator[tuple[int, ...]]:
    """The numbers of likely cards, until `control` raises."""
    for numbers in filter(None, map(explorer.numbers_of, starts)):
        yield numbers
        control.check()
    if control.journal and control.journal.is_resumed:  # an earlier run has made these fits
        return
    with single_threaded_blas():
        for numbers in rounded_fits(explorer.table, explorer.max_features, explorer.max_points):
            yield numbers
            control.check()


def _first_card(explorer: CardExplorer, starts: Sequence[Indices], control: Control) -> Candidate:
    best = explorer.constant()
    with control.until_stopped():
        for numbers in first_cards(explorer, starts, control):
            best = min(best, explorer.candidate(numbers))
    return best
