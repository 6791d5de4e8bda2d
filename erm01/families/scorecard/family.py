"""The search among scorecards."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from erm01_solvers.arrays import Floats
from erm01_solvers.search.control import Control
from erm01_solvers.tolerances import LARGEST_TOTAL, LONGEST_CARD, TIE

from ...errors import InputError
from ...problem.checked import Problem
from ...wording import option, shown
from ..classifier import Classifier
from ..family import Found
from ..signs import SignedFamily
from .bins import SUGGESTED_BINS, item_table, warn_of_scales
from .classifier import MOST_POINTS, Cuts, Scorecard, items_of

MOST_BINS = 1000


@dataclass(frozen=True, kw_only=True)
class Scorecards(SignedFamily):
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
        signs, terms = self.feature_signs(problem), problem.terms
        cuts, X = _items_in_time(problem, self.bins, control)
        size = min(self.max_features, X.shape[1])
        if size > LONGEST_CARD:
            raise InputError(f"A scorecard has at most {LONGEST_CARD} items; lower {option('max_features')}.")
        if self.bins is None:
            _check_totals(problem, size * self.max_points)
            if size > 1:
                warn_of_scales(problem, self.max_points)
        with control.off_the_clock():  # numba is slow to load
            from erm01_solvers.scorecards.driver import best_card
        signs = signs[[item.feature for item in items_of(cuts)]]
        tie = TIE * min(terms.unit, 1) * terms.total
        solution = best_card(X, terms.capped_cost, control, signs, size, self.max_points, tie)
        card = solution.classifier
        return Found(Scorecard(card.points, card.threshold, problem.names, cuts), solution)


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
