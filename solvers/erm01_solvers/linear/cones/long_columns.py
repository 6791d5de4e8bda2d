"""The best hyperplane for a goal, on a table whose long exact columns are changed first."""

from collections.abc import Callable

import numpy as np

from ...arrays import Floats, Indices
from ...exact_data import TOO_FINE
from ...exact_data.change import Change
from ...exact_data.goal_rules import best_safe_gap
from ...exact_data.rules import FINISHING_SECONDS, BestRule, variants
from ...goals.bar import clears
from ...goals.goal import Goal, Reached
from ...goals.stumps import best_stump_for
from ...search.control import Control
from ...sweep import between
from ..included import counted_columns
from .best_plane import BestPlane
from .hints import Hints


def best_on_long_columns(
    search: Callable[..., Reached[Floats]],
    change: Change,
    goal: Goal,
    control: Control,
    max_features: int | None,
    signs: Indices,
    hints: Hints,
    included: Indices,
) -> Reached[Floats]:
    """The bound is the weakest over the stumps, and over searches that together cover every hyperplane."""
    X = change.X
    best, stump = BestPlane(X, goal, signs, goal.bar()), best_stump_for(X, goal, control, signs)
    best.adopt(stump.classifier.as_direction(X.shape[1]))
    carrier = BestRule(X, np.zeros(len(X)), change.long, signs)
    bound, obstacle = goal.trivial_bound, None
    with control.until_stopped():
        for coef in [*change.differences_as_rules(), *(direction[:-1] for direction in hints.directions)]:
            if len(counted_columns(coef, included)) <= (max_features or len(coef)):
                _offer_with_safe_threshold(best, carrier, coef)
            control.check()

        main = change.ready_for_search(max_features, signs, control)
        kept = signs.copy()
        kept[main.sources] = 0  # which can only weaken the bound
        reached = search(main.table, signs=kept, hints=Hints(line=hints.line))
        sums = goal.sums(main.table @ reached.classifier[:-1] + reached.classifier[-1] > 0)
        finishing = control.extended(FINISHING_SECONDS)
        for coef in variants(main.coefficients(reached.classifier[:-1]), main.columns):
            _offer_with_safe_threshold(best, carrier, coef)
            if finishing.remaining <= 0:
                break
        is_too_fine = change.is_too_fine or main.is_too_fine
        bounds = [stump.bound, goal.trivial_bound if is_too_fine else reached.bound]
        if not main.keeps_clearance or (clears(best.bar, *sums) and main.differences):
            plain = search(X, signs=signs, hints=hints)
            best.adopt(plain.classifier)
            bounds += [] if main.keeps_clearance else [plain.bound]
        bound = goal.weaker(*bounds)
        obstacle = TOO_FINE if is_too_fine or clears(best.bar, *sums) else reached.obstacle
    assert best.direction is not None
    return Reached(best.direction, bound, "bnb", obstacle)


def _offer_with_safe_threshold(best: BestPlane, carrier: BestRule, coef: Floats) -> None:
    if found := best_safe_gap(carrier, coef, best.goal):
        best.adopt(np.append(coef, -between(*found[0])))
