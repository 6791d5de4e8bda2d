"""The way in to the scorecard family, under a budget or above a recall floor."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Floats, Indices
from ..compiling.jit import load_kernels
from ..exact_data import TOO_LONG_A_TOTAL
from ..exact_data.change import Change
from ..exact_data.rules import as_side_search
from ..goals.contest import Contest, rule_of, sums_of
from ..goals.goal import Goal, Reached
from ..goals.prices import rates_for, row_costs
from ..search.candidates import Candidate, Outcome, best_candidate
from ..search.control import Control
from .changed_columns import best_on_changed_columns_for
from .driver import first_cards, in_saved_order
from .escort import CardEscort
from .explorer import CardExplorer
from .goal_explorer import GoalCardExplorer
from .merged_table import prepared
from .thresholds import Card, constant_card


def best_card_for(
    X: Floats,
    goal: Goal,
    control: Control,
    signs: Indices,
    max_features: int,
    max_points: int,
    starts: Sequence[Indices],
    price: float | None,
    required: Sequence[Indices] = (),
) -> Reached[Card]:
    """As `best_card`. `starts` are the points of likely cards. Neither they nor `price` affect the bound."""
    load_kernels(control)

    def search(table: Floats) -> Reached[Card]:
        with control.until_stopped():
            arguments = table, goal, signs, max_features, max_points, price, control.check, required
            explorer = in_saved_order(partial(goal_explorer, *arguments), control, 200 * X.size)
            return _best_safe_card(explorer, starts, control)
        return Reached(constant_card(X.shape[1], goal.constant_is_positive), goal.trivial_bound, "bnb")

    with control.catching_ctrl_c():
        if max_features == 1 or not (change := Change.unless_stopped(X, None, control)):
            return search(X)
        return best_on_changed_columns_for(
            search, change, goal, control, signs, max_features, max_points, required
        )


def goal_explorer(
    X: Floats,
    goal: Goal,
    signs: Indices,
    max_features: int,
    max_points: int,
    price: float | None,
    check: Callable[[], None] = lambda: None,
    required: Sequence[Indices] = (),
    in_chains: bool = True,
) -> GoalCardExplorer:
    rates, sums = rates_for(goal, price), np.array([goal.gain.values, goal.load.values])
    table, _ = prepared(
        X, row_costs(rates, *sums).astype(float), signs, max_points, 0.0, check, sums, required, in_chains
    )
    table = table._replace(ticks=row_costs(rates, *table.sums), offset=0, shift=0)
    priced = CardExplorer.of(table, 1, max_features, max_points)
    return GoalCardExplorer(priced, Contest.of(goal, rates, *table.sums))


def _best_safe_card(explorer: GoalCardExplorer, starts: Sequence[Indices], control: Control) -> Reached[Card]:
    """The bound covers all the cards on exact data, even those that float64 cannot carry."""
    contest, is_proof = explorer.contest, explorer.priced.sees_every_place
    outcome = _searched(explorer, explorer.constant(), starts, control)
    best = outcome.best
    if explorer.priced.table.powers.any() and (numbers := rule_of(best)):
        safe = replace(explorer, priced=explorer.priced.with_full_margins())
        if sums_of(best := safe.offered(safe.constant(), numbers)) != sums_of(outcome.best):
            with as_side_search(control):
                best = _searched(safe, best, starts, control, outcome.work).best
    bound = contest.bound(outcome) if is_proof else contest.goal.trivial_bound
    obstacle = None if is_proof and sums_of(best) == sums_of(outcome.best) else TOO_LONG_A_TOTAL
    return Reached(explorer.card_of(best), bound, "bnb", obstacle)


def _searched(
    explorer: GoalCardExplorer, best: Candidate, starts: Sequence[Indices], control: Control, work: int = 0
) -> Outcome:
    with control.until_stopped():
        for numbers in first_cards(explorer.priced, starts, control):
            best = explorer.offered(best, numbers)
    parts, entries, escort = explorer.all_parts(), explorer.priced.entries, CardEscort(explorer.amount_of)
    return best_candidate(explorer, best, parts, control, control.threads, entries, work, escort=escort)
