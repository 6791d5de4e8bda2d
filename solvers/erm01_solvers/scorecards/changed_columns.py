"""The best card on a table with long columns. Offsets and a common unit change no card's points."""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..exact_data import TOO_FINE
from ..exact_data.change import Change
from ..exact_data.goal_rules import BestRuleFor
from ..exact_data.rules import BestRule, as_side_search, reporting_at_most
from ..goals.goal import Goal, Reached
from ..goals.stumps import best_stump_for
from ..search.control import Control
from ..solution import Solution
from ..sweep import between, sweep
from ..tolerances import CARD_MARGIN, LARGEST
from .merged_table import decimal_step
from .thresholds import Card, plain_threshold

MOST_MARGIN = 1e-3  # of the long columns' unit, where other columns add fractions of it to their difference


def best_on_changed_columns(
    search: Callable[[Floats], Solution[Card]],
    change: Change,
    cost: Floats,
    control: Control,
    signs: Indices,
    max_features: int,
    max_points: int,
    required: Sequence[Indices],
) -> Solution[Card]:
    X, best = change.X, BestRule(change.X, cost, change.long, signs)
    stump, bound, obstacle = sweep(_alone(X, required), cost, control, signs), best.least_cost, None
    with control.until_stopped():
        best.offer(stump.classifier.as_direction(X.shape[1])[:-1])
        table = _in_one_unit(change, max_features * max_points)
        is_too_fine = _is_too_fine(change, table, max_features, max_points)
        with reporting_at_most(control, bound if is_too_fine else stump.bound):
            solution = search(table)
        bound = bound if is_too_fine else min(solution.bound, stump.bound)
        best.offer(points := solution.classifier.points.astype(float))
        found = best.cost_of(table @ points > solution.classifier.threshold)
        with as_side_search(control):
            for kept in _safer_columns(change):
                if not best.reaches(bound if is_too_fine else found):
                    best.offer(search(table * kept).classifier.points.astype(float))
        obstacle = TOO_FINE if is_too_fine or not best.reaches(found) else None
    return Solution(_card(X, best.coef, best.gap), bound, "bnb", obstacle)


def best_on_changed_columns_for(
    search: Callable[[Floats], Reached[Card]],
    change: Change,
    goal: Goal,
    control: Control,
    signs: Indices,
    max_features: int,
    max_points: int,
    required: Sequence[Indices],
) -> Reached[Card]:
    """The same steps, under a goal."""
    X, stump = change.X, best_stump_for(_alone(change.X, required), goal, control, signs)
    direction, bound, obstacle = stump.classifier.as_direction(X.shape[1]), goal.trivial_bound, None
    is_positive = goal.constant_is_positive if direction[:-1].any() else stump.classifier.positive_above
    best = BestRuleFor(X, goal, change.long, signs, is_positive)
    with control.until_stopped():
        best.offer(direction[:-1])
        table = _in_one_unit(change, max_features * max_points)
        is_too_fine = _is_too_fine(change, table, max_features, max_points)
        reached = search(table)
        bound = bound if is_too_fine else goal.weaker(reached.bound, stump.bound)
        best.offer(points := reached.classifier.points.astype(float))
        found = goal.sums(table @ points > reached.classifier.threshold)
        with as_side_search(control):
            for kept in _safer_columns(change):
                if is_too_fine or not best.reaches(found):
                    best.offer(search(table * kept).classifier.points.astype(float))
        obstacle = TOO_FINE if is_too_fine or not best.reaches(found) else None
    return Reached(_card(X, best.coef, best.gap), bound, "bnb", obstacle)


def _alone(X: Floats, required: Sequence[Indices]) -> Floats:
    """The columns that make a card by themselves. The others become 0."""
    for columns in required:
        X = X * np.isin(np.arange(X.shape[1]), columns)
    return X


def _safer_columns(change: Change) -> list[Flags]:
    """In the caller's units, totals of whole columns may be exact, and those of short ones are clear."""
    is_long = np.isin(np.arange(change.X.shape[1]), change.columns)
    choices = is_long | (change.X % 1 == 0).all(axis=0), is_long, ~is_long
    return [kept for kept in choices if kept.any() and not kept.all()]


def _card(X: Floats, coef: Floats, gap: tuple[float, float]) -> Card:
    used = X[:, coef != 0].T
    threshold = plain_threshold(*gap, min(map(decimal_step, used))) if len(used) else between(*gap)
    return Card(coef.astype(np.int64), threshold)


def _in_one_unit(change: Change, points: int) -> Floats:
    """The long columns become whole numbers, as small as it takes for their totals to be exact."""
    wholes, unit = change.offsets_only.wholes, min(column.unit for column in change.long)
    multiples = {column.position: column.unit / unit for column in change.long}
    common = 1
    if points * max(multiples[j] * int(np.abs(whole).max()) for j, whole in wholes.items()) >= 2**53:
        common = int(np.gcd.reduce([np.gcd.reduce(whole) for whole in wholes.values()]))
    with np.errstate(over="ignore"):
        table = change.X * float(Fraction(1, common) / unit)
    for j, whole in wholes.items():
        table[:, j] = whole // common * float(multiples[j])
    return table if np.abs(table).max() < LARGEST else change.X


def _is_too_fine(change: Change, table: Floats, max_features: int, max_points: int) -> bool:
    """Whether the margin that a search keeps from inexact totals may hide a rule on exact data."""
    if table is change.X or (change.is_too_fine and any(column.blur for column in change.long)):
        return True
    largest = max_points * np.sort(np.abs(table).max(axis=0))[-max_features:].sum()
    if largest < 2**53 and not (table % 1).any():
        return False
    return bool(2 * CARD_MARGIN * largest > MOST_MARGIN and (change.differences or change.is_too_fine))
