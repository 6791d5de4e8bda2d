"""The best card on a table with long columns. Offsets and a common unit change no card's points."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..exact_data import TOO_FINE
from ..exact_data.change import Change
from ..exact_data.goal_rules import BestRuleFor
from ..exact_data.places import EXACT_MARGIN, LARGEST_WHOLE, MOST_PLACES, exact_power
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
        table, is_too_fine = control.run_interruptibly(
            partial(_in_one_unit, change, max_features, max_points), change.work
        )
        with reporting_at_most(control, bound if is_too_fine else stump.bound):
            solution = search(table)
        bound = bound if is_too_fine else min(solution.bound, stump.bound)
        best.offer(points := solution.classifier.points.astype(float))
        found = best.cost_of(table @ points > solution.classifier.threshold)
        obstacle = TOO_FINE if is_too_fine else solution.obstacle
        with as_side_search(control):
            for kept in control.run_interruptibly(partial(_safer_columns, change), change.work):
                if not best.reaches(bound if is_too_fine else found):
                    best.offer(search(table * kept).classifier.points.astype(float))
        obstacle = obstacle if best.reaches(found) else TOO_FINE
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
        table, is_too_fine = control.run_interruptibly(
            partial(_in_one_unit, change, max_features, max_points), change.work
        )
        reached = search(table)
        bound = bound if is_too_fine else goal.weaker(reached.bound, stump.bound)
        best.offer(points := reached.classifier.points.astype(float))
        found = goal.sums(table @ points > reached.classifier.threshold)
        obstacle = TOO_FINE if is_too_fine else reached.obstacle
        with as_side_search(control):
            for kept in control.run_interruptibly(partial(_safer_columns, change), change.work):
                if is_too_fine or not best.reaches(found):
                    best.offer(search(table * kept).classifier.points.astype(float))
        obstacle = obstacle if best.reaches(found) else TOO_FINE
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


def _in_one_unit(change: Change, max_features: int, max_points: int) -> tuple[Floats, bool]:
    """The long columns become whole numbers, as small as it takes for their totals to be exact.

    Also returns whether a search of that table may miss a card on exact data.
    """
    wholes, units = dict(change.offsets_only.wholes), {column.position: column.unit for column in change.long}
    unit, points = min(units.values()), max_features * max_points
    if points * max(units[j] / unit * int(np.abs(whole).max()) for j, whole in wholes.items()) >= 2**53:
        common = int(np.gcd.reduce([np.gcd.reduce(whole) for whole in wholes.values()]))
        wholes = {j: whole // common for j, whole in wholes.items()}
        unit, units = unit * common, {j: own * common for j, own in units.items()}
    with np.errstate(over="ignore"):
        table = change.X * float(1 / unit)
    for j, values in enumerate(change.X.T):
        if j not in wholes and (power := exact_power(values)) and np.abs(values).max() < 2**53:
            wholes[j], units[j] = np.rint(values * power).astype(np.int64), Fraction(1, int(power))
    scales = {j: own / unit for j, own in units.items()}
    for j, scale in scales.items():
        table[:, j] = wholes[j] * float(scale.numerator) / scale.denominator
    sizes = np.abs(table).max(axis=0)
    if sizes.max() >= LARGEST:
        return change.X, True
    largest = max_points * float(np.sort(sizes)[-max_features:].sum())
    loses_a_place = CARD_MARGIN * largest > EXACT_MARGIN * min(scales.values()) and not all(
        _stays_exact(int(np.abs(wholes[j]).max()), scale) for j, scale in scales.items()
    )
    return table, loses_a_place or _is_too_fine(change, table, largest)


def _stays_exact(size: int, scale: Fraction) -> bool:
    """Whether whole numbers of up to this size are still exact data at that scale."""
    if scale.denominator > 1:
        powers = (10**places for places in range(MOST_PLACES + 1))
        return any((scale * power).denominator == 1 and size * scale * power < 2**52 for power in powers)
    odd_part = scale.numerator // (scale.numerator & -scale.numerator)
    return size * odd_part < 2**53 and size * scale < LARGEST_WHOLE


def _is_too_fine(change: Change, table: Floats, largest: float) -> bool:
    """Whether the margin that a search keeps from inexact totals may hide a rule on the long columns."""
    if any(column.blur for column in change.long) and change.is_too_fine:
        return True
    if largest < 2**53 and not (table % 1).any():
        return False
    return bool(2 * CARD_MARGIN * largest > MOST_MARGIN and (change.differences or change.is_too_fine))
