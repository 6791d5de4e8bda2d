"""The search among scorecards."""

from dataclasses import dataclass, field, fields, replace
from functools import partial

import numpy as np

from erm01_solvers.arrays import Floats, Indices
from erm01_solvers.exact_data.change import Change
from erm01_solvers.exact_data.places import exact_power, hides_a_place
from erm01_solvers.goals.bar import clears
from erm01_solvers.goals.goal import Goal, Reached
from erm01_solvers.search.control import Control
from erm01_solvers.tolerances import LARGEST_TOTAL, LONGEST_CARD, TIE

from ...errors import InputError
from ...problem.checked import Problem
from ...problem.scorer import called_positive
from ...wording import option, shown
from ..classifier import Classifier
from ..family import Found, Guide, Provable
from ..include import IncludingFamily, groups_by_column
from ..signs import SignedFamily
from ..words import vocabulary_of
from .bins import AUTO, Bins, Items, item_table, warn_of_scales
from .classifier import MOST_POINTS, Scorecard, scored_items

MOST_BINS = 1000
LIKELY_CARDS = 2


@dataclass(frozen=True, kw_only=True)
class Scorecards(SignedFamily, IncludingFamily, Provable):
    max_features: int = 5
    max_points: int = 5
    bins: Bins = None

    name = "scorecard"
    classifier = Scorecard
    solvers = ("bnb",)
    proofs_at = "erm01.families.scorecard.proofs:CardProofs"

    def __post_init__(self) -> None:
        self._check_count("max_features")
        self._check_count("max_points", most=MOST_POINTS)
        if not isinstance(self.bins, str):
            self._check_count("bins", least=2, most=MOST_BINS)
        elif self.bins != AUTO:
            raise InputError(
                f"{option('bins')} is {self.bins!r}; use {AUTO!r}, or a whole number from 2 to {MOST_BINS}."
            )
        super().__post_init__()

    def has_fine_data(self, problem: Problem) -> bool:
        if Change.of(X := problem.X):
            return True
        powers, sizes = np.array([exact_power(values) for values in X.T]), np.abs(X).max(axis=0)
        return self.bins is None and hides_a_place(powers, sizes, self.max_points)

    def included_groups(self, problem: Problem) -> list[Indices]:
        return groups_by_column(problem, self.include, self.max_features)

    def sizes(self, problem: Problem) -> range:
        """With bins, a column can give several items."""
        columns = super().sizes(problem)
        most = LONGEST_CARD if self.bins else min(columns[-1], LONGEST_CARD)
        return range(columns[0], max(most, columns[0]) + 1)

    def constant(self, problem: Problem, positive: bool) -> Scorecard:
        return Scorecard(np.zeros(problem.X.shape[1], np.int64), -0.5 if positive else 0.5, problem.names)

    def settled(self, problem: Problem, control: Control, for_trade_off: bool = False) -> "CardsOnItems":
        """After a stop there are no cuts. The search then stops at once too, with a constant."""
        signs, included = self.feature_signs(problem), self.included_groups(problem)
        items = item_table(problem, None, signs)
        if self.bins:
            cutting = partial(item_table, problem, self.bins, signs, for_trade_off)
            with control.until_stopped(), control.catching_ctrl_c():
                items = control.run_interruptibly(cutting, 100 * problem.X.size)
        items = items.requiring(included)
        return CardsOnItems(**{own.name: getattr(self, own.name) for own in fields(self)}, items=items)

    def search(
        self, problem: Problem, control: Control, solver: str, start: Classifier | None = None
    ) -> Found:
        return self.settled(problem, control).search(problem, control, solver, start)

    def search_for(self, problem: Problem, goal: Goal, control: Control, guide: Guide) -> Reached[Classifier]:
        return self.settled(problem, control).search_for(problem, goal, control, guide)


@dataclass(frozen=True, kw_only=True)
class CardsOnItems(Scorecards):
    """The cards of one table, whose items stay the same whatever costs it is then searched with."""

    items: Items = field(compare=False, repr=False)

    @property
    def size(self) -> int:
        """The most items that may get points."""
        return min(self.max_features, len(self.items.signs))

    def settled(self, problem: Problem, control: Control, for_trade_off: bool = False) -> "CardsOnItems":
        return self

    def _growth(self, problem: Problem, size: int) -> float:
        """There are more subsets of the items, and each takes about three times as long."""
        return max(3 * (len(self.items.signs) - size + 1) / size, 1)

    def claim(self, problem: Problem) -> str | None:
        if self.bins != AUTO or not any(self.items.cuts):
            return None
        words = vocabulary_of(problem.for_raw_rows(self.constant(problem, False)))
        return (
            f"The bound covers the cards on these {len(self.items.signs):,} items, with points of the signs "
            f"shown: {self.items.in_words(words)}."
        )

    def search(
        self, problem: Problem, control: Control, solver: str, start: Classifier | None = None
    ) -> Found:
        self._check_limits(problem)
        items, terms = self.items, problem.terms
        with control.off_the_clock():  # numba is slow to load
            from erm01_solvers.scorecards.driver import best_card
        tie, likely = TIE * min(terms.unit, 1) * terms.total, items.points_of([start])
        solution = best_card(
            items.X,
            terms.capped_cost,
            control,
            items.signs,
            self.size,
            self.max_points,
            tie,
            likely,
            items.required,
        )
        card = solution.classifier
        return Found(Scorecard(card.points, card.threshold, problem.names, items.cuts), solution)

    def search_for(self, problem: Problem, goal: Goal, control: Control, guide: Guide) -> Reached[Classifier]:
        self._check_limits(problem)
        items = self.items
        with control.off_the_clock():
            from erm01_solvers.scorecards.goal_driver import best_card_for
        likely = items.points_of(guide.corners)
        reached = best_card_for(
            items.X,
            goal,
            control,
            items.signs,
            self.size,
            self.max_points,
            likely,
            guide.price,
            items.required,
        )
        card = Scorecard(reached.classifier.points, reached.classifier.threshold, problem.names, items.cuts)
        if control.is_stopped:  # perhaps before the corners were tried
            for corner in guide.corners[:LIKELY_CARDS]:
                card = _with_best_threshold(corner, card, problem.X, goal) or card
        return Reached(card, reached.bound, reached.solver, reached.obstacle)

    def _check_limits(self, problem: Problem) -> None:
        if self.size > LONGEST_CARD:
            raise InputError(f"A scorecard has at most {LONGEST_CARD} items; lower {option('max_features')}.")
        if self.bins is None:
            _check_totals(problem, self.size * self.max_points)
            if self.size > 1:
                warn_of_scales(problem, self.max_points)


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


def _check_totals(problem: Problem, points: int) -> None:
    sizes = np.maximum(problem.X.max(axis=0), -problem.X.min(axis=0))
    if sizes.max() > LARGEST_TOTAL / points:
        name = problem.features[sizes.argmax()]
        raise InputError(
            f"Column {shown(name)} reaches {sizes.max():g}, too much to add up points on; "
            f"rescale it, or give {option('bins', AUTO)}."
        )
