"""The search among scorecards."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from erm01_solvers.arrays import Floats, Indices
from erm01_solvers.goals.bar import clears
from erm01_solvers.goals.goal import Goal, Reached
from erm01_solvers.search.control import Control
from erm01_solvers.tolerances import LARGEST_TOTAL, LONGEST_CARD, TIE

from ...errors import InputError
from ...problem.checked import Problem
from ...problem.scorer import called_positive
from ...wording import option, shown
from ..classifier import Classifier
from ..family import Found, Guide
from ..include import IncludingFamily
from ..signs import SignedFamily
from .bins import SUGGESTED_BINS, item_table, warn_of_scales
from .classifier import MOST_POINTS, Cuts, Scorecard, items_of, scored_items

MOST_BINS = 1000
LIKELY_CARDS = 2


class _Items(NamedTuple):
    cuts: Cuts
    X: Floats
    signs: Indices
    most: int  # that may get points

    def points_of(self, classifiers: Iterable[Classifier | None]) -> list[Indices]:
        """Of those that are cards on these items."""
        cuts = self.cuts if any(self.cuts) else None
        return [card.coef for card in classifiers if isinstance(card, Scorecard) and card.cuts == cuts]


@dataclass(frozen=True, kw_only=True)
class Scorecards(SignedFamily, IncludingFamily):
    max_features: int = 5
    max_points: int = 5
    bins: int | None = None

    name = "scorecard"
    classifier = Scorecard
    solvers = ("bnb",)
    changes_columns = True

    def __post_init__(self) -> None:
        self._check_count("max_features")
        self._check_count("max_points", most=MOST_POINTS)
        self._check_count("bins", least=2, most=MOST_BINS)
        super().__post_init__()

    def constant(self, problem: Problem, positive: bool) -> Scorecard:
        return Scorecard(np.zeros(problem.X.shape[1], np.int64), -0.5 if positive else 0.5, problem.names)

    def search(
        self, problem: Problem, control: Control, solver: str, start: Classifier | None = None
    ) -> Found:
        items, terms = self._items(problem, control), problem.terms
        with control.off_the_clock():  # numba is slow to load
            from erm01_solvers.scorecards.driver import best_card
        tie, likely = TIE * min(terms.unit, 1) * terms.total, items.points_of([start])
        solution = best_card(
            items.X, terms.capped_cost, control, items.signs, items.most, self.max_points, tie, likely
        )
        card = solution.classifier
        return Found(Scorecard(card.points, card.threshold, problem.names, items.cuts), solution)

    def search_for(self, problem: Problem, goal: Goal, control: Control, guide: Guide) -> Reached[Classifier]:
        items = self._items(problem, control)
        with control.off_the_clock():
            from erm01_solvers.scorecards.goal_driver import best_card_for
        likely = items.points_of(guide.corners)
        reached = best_card_for(
            items.X, goal, control, items.signs, items.most, self.max_points, likely, guide.price
        )
        card = Scorecard(reached.classifier.points, reached.classifier.threshold, problem.names, items.cuts)
        if control.is_stopped:  # perhaps before the corners were tried
            for corner in guide.corners[:LIKELY_CARDS]:
                card = _with_best_threshold(corner, card, problem.X, goal) or card
        return Reached(card, reached.bound, reached.solver, reached.obstacle)

    def _items(self, problem: Problem, control: Control) -> _Items:
        if self.include:
            raise InputError(f"The scorecard family takes no {option('include')}; leave it out.")
        signs = self.feature_signs(problem)
        cuts, X = _items_in_time(problem, self.bins, control)
        size = min(self.max_features, X.shape[1])
        if size > LONGEST_CARD:
            raise InputError(f"A scorecard has at most {LONGEST_CARD} items; lower {option('max_features')}.")
        if self.bins is None:
            _check_totals(problem, size * self.max_points)
            if size > 1:
                warn_of_scales(problem, self.max_points)
        return _Items(cuts, X, signs[[item.feature for item in items_of(cuts)]], size)


def _with_best_threshold(card: Classifier, rival: Scorecard, X: Floats, goal: Goal) -> Scorecard | None:
    """None, unless it then beats the rival."""
    from erm01_solvers.scorecards.goal_explorer import best_threshold

    if not (isinstance(card, Scorecard) and (scored := scored_items(card))):
        return None
    values, sums = (
        np.array([item.values(X) for item, _ in scored]),
        np.array([goal.gain.values, goal.load.values]),
    )
    if (threshold := best_threshold(values, sums, card.coef[card.coef != 0], goal)) is None:
        return None
    moved, bar = replace(card, threshold=threshold), goal.bar(goal.sums(called_positive(rival, X)))
    return moved if clears(bar, *goal.sums(called_positive(moved, X))) else None


def _items_in_time(problem: Problem, bins: int | None, control: Control) -> tuple[Cuts, Floats]:
    """After a stop there are no cuts. The search then stops at once too, with a constant."""
    if bins:
        with control.until_stopped(), control.catching_ctrl_c():
            return control.run_interruptibly(partial(item_table, problem, bins), 100 * problem.X.size)
    return item_table(problem, None)


def _check_totals(problem: Problem, points: int) -> None:
    sizes = np.maximum(problem.X.max(axis=0), -problem.X.min(axis=0))
    if sizes.max() > LARGEST_TOTAL / points:
        name = problem.features[sizes.argmax()]
        raise InputError(
            f"Column {shown(name)} reaches {sizes.max():g}, too much to add up points on; "
            f"rescale it, or give {option('bins', SUGGESTED_BINS)}."
        )
