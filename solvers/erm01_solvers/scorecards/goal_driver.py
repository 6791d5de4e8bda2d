"""The way in to the scorecard family, under a budget or above a recall floor."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ..arrays import Floats, Indices
from ..compiling.jit import load_kernels
from ..exact_data.change import Change
from ..goals.contest import Contest
from ..goals.goal import Goal, Reached
from ..goals.prices import rates_for, row_costs
from ..search.candidates import best_candidate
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
        card, bound = constant_card(X.shape[1], goal.constant_is_positive), goal.trivial_bound
        with control.until_stopped():
            arguments = table, goal, signs, max_features, max_points, price, control.check, required
            explorer = in_saved_order(partial(goal_explorer, *arguments), control, 200 * X.size)
            card, bound = _searched(explorer, starts, control)
        return Reached(card, bound, "bnb")

    with control.catching_ctrl_c():
        if max_features == 1 or not (change := Change.of(X)):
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


def _searched(explorer: GoalCardExplorer, starts: Sequence[Indices], control: Control) -> tuple[Card, int]:
    best = explorer.constant()
    with control.until_stopped():
        for numbers in first_cards(explorer.priced, starts, control):
            best = explorer.offered(best, numbers)
    parts, entries, escort = explorer.all_parts(), explorer.priced.entries, CardEscort(explorer.amount_of)
    outcome = best_candidate(explorer, best, parts, control, control.threads, entries, escort=escort)
    return explorer.card_of(outcome.best), explorer.contest.bound(outcome)
