"""Scorecards: whole points on a few items."""

from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from erm01_solvers.arrays import Floats
from erm01_solvers.runtime.control import Control, Stopped
from erm01_solvers.solution import Solution
from erm01_solvers.tolerances import LARGEST_TOTAL, LONGEST_CARD, TIE

from ..checks import check_count, is_whole
from ..errors import InputError
from ..inputs import default_names
from ..problem import Problem
from ..scorecards import Cuts, Scorecard, items_of, scored_items
from ..wording import option, shown
from .bins import SUGGESTED_BINS, item_table, warn_of_scales
from .family import Family
from .fields import Fields, is_number
from .signs import Signs, check_signs, column_signs

MAX_FEATURES, MAX_POINTS = 5, 5
MOST_POINTS, MOST_BINS = 1_000_000, 1000


def _search(
    problem: Problem,
    control: Control,
    solver: str,
    max_features: int = MAX_FEATURES,
    max_points: int = MAX_POINTS,
    signs: Signs | None = None,
    bins: int | None = None,
) -> tuple[Scorecard, Solution[Any]]:
    held, terms = column_signs(problem, signs), problem.terms
    cuts, X = _items_in_time(problem, bins, control)
    max_features, max_points = min(int(max_features), X.shape[1]), int(max_points)
    if max_features > LONGEST_CARD:
        raise InputError(f"A scorecard has at most {LONGEST_CARD} items; lower {option('max_features')}.")
    if bins is None:
        _check_totals(problem, max_features * max_points)
        if max_features > 1:
            warn_of_scales(problem, max_points)
    with control.off_the_clock():  # numba is slow to load
        from erm01_solvers.scorecards.driver import best_card
    held = held[[item.feature for item in items_of(cuts)]]
    tie = TIE * min(terms.unit, 1) * terms.total
    solution = best_card(X, terms.capped_cost, control, held, max_features, max_points, tie)
    return Scorecard(solution.classifier.points, solution.classifier.threshold, problem.names, cuts), solution


def _items_in_time(problem: Problem, bins: int | None, control: Control) -> tuple[Cuts, Floats]:
    """After a stop there are no cuts. The search then stops at once too, with a constant."""
    if bins:
        with suppress(Stopped), control.catching_ctrl_c():
            return control.run_interruptibly(partial(item_table, problem, bins), 100 * problem.X.size)
    return item_table(problem, None)


def _check_totals(problem: Problem, points: int) -> None:
    sizes = np.maximum(problem.X.max(axis=0), -problem.X.min(axis=0))
    if sizes.max() > LARGEST_TOTAL / points:
        name = (problem.names or default_names(len(sizes)))[sizes.argmax()]
        raise InputError(
            f"Column {shown(name)} reaches {sizes.max():g}, too much to add up points on; "
            f"rescale it, or give {option('bins', SUGGESTED_BINS)}."
        )


def _to_fields(card: Scorecard) -> dict[str, Any]:
    cuts = None if card.cuts is None else list(map(list, card.cuts))
    return {"points": card.coef.tolist(), "threshold": card.threshold, "cuts": cuts}


def _from_fields(fields: Fields, columns: int, names: tuple[str, ...] | None) -> Scorecard:
    cuts = fields.take("cuts", lambda value: value is None or _are_cuts(value, columns))
    count = columns if cuts is None else len(items_of(cuts))
    points = fields.take("points", lambda value: _are_points(value, count))
    return Scorecard(points, fields.take("threshold", is_number), names, cuts)


def _are_cuts(cuts: Any, columns: int) -> bool:
    return (
        isinstance(cuts, list)
        and len(cuts) == columns
        and all(isinstance(own, list) and all(map(is_number, own)) for own in cuts)
        and all(low < high for own in cuts for low, high in pairwise(own))
    )


def _are_points(points: Any, count: int) -> bool:
    return (
        isinstance(points, list)
        and len(points) == count
        and all(is_whole(given) and abs(given) <= MOST_POINTS for given in points)
    )


def _direction(card: Scorecard) -> Floats | None:
    return None if card.cuts else np.append(card.coef, card.intercept)


FAMILY = Family(
    name="scorecard",
    classifier=Scorecard,
    solvers=("bnb",),
    options={
        "max_features": check_count,
        "max_points": partial(check_count, most=MOST_POINTS),
        "signs": check_signs,
        "bins": partial(check_count, least=2, most=MOST_BINS),
    },
    search=_search,
    used_columns=lambda card: sorted({item.feature for item, _ in scored_items(card)}),
    to_fields=_to_fields,
    from_fields=_from_fields,
    direction=_direction,
)
