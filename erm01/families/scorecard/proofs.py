"""Proofs for scorecards. The checker searches again, so there is only a statement to write."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from io import BytesIO

import numpy as np

from erm01_checker import LARGEST, SMALLEST, ProofError
from erm01_checker.fields import Fields
from erm01_checker.rules import Losses, Target
from erm01_checker.scorecard.rules import Cards
from erm01_checker.scorecard.sets import merged
from erm01_solvers.arrays import Indices
from erm01_solvers.proof_fields import Steps, floats, packed, whole, wholes
from erm01_solvers.search.control import Control, Stopped

from ...problem.checked import Problem
from ...wording import listed, option, shown
from ..classifier import Classifier
from ..family import Guide
from ..include import group_name
from ..proofs import Proofs, Words
from ..words import vocabulary_of
from .bins import AUTO
from .classifier import Cuts, Scorecard
from .family import CardsOnItems, Scorecards

ROUNDING = (
    "This leaves out only the cards whose total matches their threshold to about 12 digits on some row, so "
    "that rounding could decide that row. No card on exact columns alone is left out."
)
EXACT = (
    "A column is exact if it holds only whole numbers below 2**53, or decimals of up to 9 places and "
    "15 digits."
)
GAPS_ARE_NO_USE = "Points for a column's being missing or rare do not count as using it."
TOTAL = (
    "A scorecard calls a row positive where its total, of each item's value times its points, is above a "
    "threshold, which may be any number."
)
CLEARANCE = (
    "Its clearance is the least, over the rows, of |total - threshold| over the summed sizes of the "
    "threshold and the total's terms."
)


class CardProofs(Proofs[Scorecards, Cards]):
    code = 3

    @cached_property
    def _cards(self) -> CardsOnItems:
        return self.family.settled(self.problem, Control())

    def statement(self, classifier: Classifier) -> bytes:
        assert isinstance(classifier, Scorecard)
        cards, items = self._cards, self._cards.items
        # A solve that stopped before its columns were cut has a constant, which is on no items.
        points = classifier.coef if classifier.coef.any() else 0 * items.signs
        return b"".join(
            [
                whole(cards.size) + whole(cards.max_points),
                wholes(self._group_numbers()) + wholes(cards.feature_signs(self.problem)),
                whole(1 if cards.bins == AUTO else int(cards.bins or 0)) + wholes(list(map(len, items.cuts))),
                floats([cut for own in items.cuts for cut in own]) + wholes(items.signs),
                wholes(points) + floats(classifier.threshold),
            ]
        )

    def prove_loss(self, rules: Cards, losses: Losses, control: Control) -> Steps:
        """A stopped search may have bounds that the checker would take years to match, so it tries first."""
        if self.is_optimal:
            return Steps(b"", losses.need)
        sets = rules.sets(losses.cost, lambda *done: control.check())
        gains = int(losses.cost.clip(max=0).sum())
        with suppress(Stopped, ProofError):
            sets.search(losses.cost[None], np.array([gains + losses.need - 1]))
            return Steps(b"", losses.need)
        equal_rows_lose = int(merged(sets.tails[0], losses.cost[None])[1].clip(max=0).sum()) - gains
        return Steps(b"", min(equal_rows_lose, losses.need))

    def prove_target(
        self, rules: Cards, target: Target, control: Control, guide: Callable[[], Guide]
    ) -> bytes:
        price = guide().price or target.load.sum() / target.gain.sum()
        steps = packed(floats(np.clip(price, SMALLEST, LARGEST)))
        if not self.is_optimal:
            rules.rule_out(Fields(BytesIO(steps), 0, lambda steps, done: control.check()), target)
        return steps

    def covers(self, rules: Cards) -> bool:
        """The items are made again, so that a proof cannot choose its own."""
        cards = self._cards
        return (
            (rules.max_items, rules.max_points, _cuts(rules))
            == (cards.size, cards.max_points, cards.items.cuts)
            and np.array_equal(rules.included, self._group_numbers())
            and np.array_equal(rules.column_signs, cards.feature_signs(self.problem))
            and np.array_equal(rules.signs, cards.items.signs)
        )

    @classmethod
    def family_of(cls, rules: Cards, problem: Problem) -> Scorecards:
        signs = zip(problem.features, rules.column_signs.tolist(), strict=True)
        groups = (np.flatnonzero(rules.included == own) for own in np.setdiff1d(rules.included, 0))
        is_default = rules.max_items == min(Scorecards.max_features, len(rules.signs))
        return Scorecards(
            max_features=Scorecards.max_features if is_default else rules.max_items,
            max_points=rules.max_points,
            bins="auto" if rules.bins == 1 else rules.bins or None,
            signs={name: sign for name, sign in signs if sign},
            include=tuple(group_name(problem, group) for group in groups),
        )

    def classifier(self, rules: Cards) -> Scorecard:
        return Scorecard(rules.points, rules.threshold, self.problem.names, _cuts(rules))

    def words(self, rules: Cards) -> Words:
        size, points, given = rules.max_items, rules.max_points, self.family_of(rules, self.problem)
        has_cuts = any(self._cards.items.cuts)
        cards = (
            f"scorecard on {f'at most {size:,} of ' * (size < len(rules.signs))}the {len(rules.signs):,} "
            f"{'items listed here' if has_cuts else 'columns, without cuts'}, "
            f"with whole points from -{points:,} to {points:,},"
        )
        if given.include:
            cards += (
                f" that uses {'each of ' * (len(given.include) > 1)}{listed(list(map(str, given.include)))},"
            )
        plain = exact = cards
        if given.signs:
            held = (f"{shown(name)} {'>=' if sign > 0 else '<='} 0" for name, sign in given.signs.items())
            plain, exact = f"{cards} within the given signs,", f"{cards} within the signs {', '.join(held)},"
        caveats, definitions = [], [TOTAL]
        if self._includes_part_of_a_column(rules, given):
            caveats.append(GAPS_ARE_NO_USE)
            definitions.append(GAPS_ARE_NO_USE)
        if has_cuts:
            caveats += self._items_in_words("the exact statement"), "A card on other items may do better."
            definitions.append(self._items_in_words(None))
        if self._needs_clearance(rules):
            kind = "item" if has_cuts else "column"
            exact += f" on one {kind}, on exact {kind}s alone, or of clearance above 1e-12,"
            caveats += ROUNDING, EXACT
            definitions += CLEARANCE, EXACT
        return Words(plain, exact, " ".join(caveats), " ".join(definitions))

    def why_not_covered(self) -> str:
        return (
            f"The proof is for other items or signs than {option('bins')} and {option('signs')} give on "
            "these rows; solve again for a new proof."
        )

    def _group_numbers(self) -> Indices:
        numbers = np.zeros(self.problem.X.shape[1], np.int64)
        for number, group in enumerate(self.family.included_groups(self.problem), 1):
            numbers[group] = number
        return numbers

    def _needs_clearance(self, rules: Cards) -> bool:
        """`bins` leaves items of 0 and 1, and constant columns, which a card needs only if included."""
        if rules.max_items == 1:
            return False
        included = self._cards.items.X[:, rules.included[rules.column] > 0]
        return not self.family.bins or not np.isin(included, (0, 1)).all()

    def _includes_part_of_a_column(self, rules: Cards, given: Scorecards) -> bool:
        features, encoding = self.problem.features, self.problem.encoding
        included = {features[j] for j in np.flatnonzero(rules.included)}
        codes = (code for code in encoding.codes if code.name in (given.include or ())) if encoding else ()
        return any(set(code.features) - included for code in codes)

    def _items_in_words(self, listed_by: str | None) -> str:
        items, problem = self._cards.items, self.problem
        words = vocabulary_of(problem.for_raw_rows(self.family.constant(problem, False)))
        marks = " A (+) or (-) holds an item's points to that sign." * bool(items.signs.any())
        return f"The yes/no items are {items.in_words(words, listed_by)}.{marks}"


def _cuts(rules: Cards) -> Cuts:
    by_column = np.split(rules.cut, np.flatnonzero(np.diff(rules.column)) + 1)
    return tuple(tuple(own[~np.isnan(own)].tolist()) for own in by_column)
