"""Proofs for hyperplanes, and for stumps, which the checker takes as hyperplanes on one column."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from erm01_checker.linear import rules as checked
from erm01_checker.rules import Losses, Target
from erm01_solvers.arrays import Indices
from erm01_solvers.proof_fields import Steps, floats, subset, whole, wholes
from erm01_solvers.search.control import Control

from ...problem.checked import Problem
from ...wording import listed, shown
from ..classifier import Classifier
from ..family import Guide, Provable
from ..proofs import Proofs, Words
from ..stump import Stumps
from .classifier import LinearClassifier
from .family import Hyperplanes

CLEARANCE = (
    "A hyperplane calls a row x positive where coef . x + intercept > 0. Its clearance is the least, over "
    "the rows, of |coef . x + intercept| / (|coef| . |x| + |intercept|)."
)
STUMP = "A stump calls positive the rows on one side of a threshold on one column, or all, or none."


class HyperplaneProofs(Proofs[Any, checked.Hyperplanes]):
    code = 0

    @property
    def _size(self) -> int:
        columns = self.problem.X.shape[1]
        return int(min(self.family.max_features or columns, columns))

    @property
    def _included(self) -> Indices:
        """With room for all the columns, it changes nothing."""
        included: Indices = self.family.included_features(self.problem)
        return included if self._size < self.problem.X.shape[1] else included[:0]

    def statement(self, classifier: Classifier) -> bytes:
        return self._rule(classifier) + subset(self._included)

    def _rule(self, classifier: Classifier) -> bytes:
        assert classifier.direction is not None
        signs = self.family.feature_signs(self.problem)
        return whole(self._size) + wholes(signs) + floats(classifier.direction)

    def prove_loss(self, rules: checked.Hyperplanes, losses: Losses, control: Control) -> Steps | None:
        from erm01_solvers.linear.proofs.certificate import prove_loss

        return prove_loss(rules, losses, control)

    def prove_target(
        self, rules: checked.Hyperplanes, target: Target, control: Control, guide: Callable[[], Guide]
    ) -> bytes | None:
        from erm01_solvers.linear.proofs.targets import prove_target

        def hull_suffices() -> bool:
            hull = guide()
            if hull.price is None:
                return False
            return hull.least_cost > target.most_load - hull.price * target.least_gain

        return prove_target(rules, target, control, hull_suffices)

    def covers(self, rules: checked.Hyperplanes) -> bool:
        signs = self.family.feature_signs(self.problem)
        is_alike = rules.max_features == self._size and np.array_equal(rules.signs, signs)
        return is_alike and np.array_equal(rules.included, self._included)

    @classmethod
    def family_of(cls, rules: checked.Hyperplanes, problem: Problem) -> Provable:
        size = rules.max_features if rules.max_features < len(rules.signs) else None
        return Hyperplanes(
            max_features=size, signs=_named_signs(rules, problem), include=_named_included(rules, problem)
        )

    def classifier(self, rules: checked.Hyperplanes) -> Classifier:
        return LinearClassifier.along(rules.direction, self.problem.names)

    def words(self, rules: checked.Hyperplanes) -> Words:
        size = rules.max_features if rules.max_features < len(rules.signs) else None
        return words_for(
            isinstance(rules, checked.Stumps),
            size,
            _named_signs(rules, self.problem),
            _named_included(rules, self.problem),
        )

    def why_not_covered(self) -> str:
        return (
            "The proof holds a category to a sign, but not against the other values of its column; "
            "solve again for a new proof."
        )


class StumpProofs(HyperplaneProofs):
    code = 1
    _size, _included = 1, np.empty(0, np.int64)

    def statement(self, classifier: Classifier) -> bytes:
        return self._rule(classifier)

    @classmethod
    def family_of(cls, rules: checked.Hyperplanes, problem: Problem) -> Provable:
        return Stumps(signs=_named_signs(rules, problem))


def words_for(
    stumps_only: bool, max_features: int | None, signs: dict[str, int], included: Sequence[str] = ()
) -> Words:
    held = ", ".join(f"{shown(name)} {'>=' if sign > 0 else '<='} 0" for name, sign in signs.items())
    plain, exact = (" and keeps to the given signs", f" with the coefficients {held}") if signs else ("", "")
    if stumps_only:
        return Words(f"rule that puts a threshold on one column{plain}", f"stump{exact}", "", STUMP)
    columns = f"at most {max_features} of the columns" if max_features else "the columns"
    columns += f", counting {listed(included)} among them" if included else ""
    size = f" on {columns}" if max_features else ""
    stump = f"stump on {listed(included)}" if len(included) == max_features else "stump"
    stump += " within the signs" * bool(signs)
    return Words(
        f"rule that puts a threshold on a weighted sum of {columns}{plain}",
        f"{stump}, and no hyperplane of clearance above 1e-12{size},{exact and f'{exact},'}",
        "This leaves out only the rules whose sum matches their threshold to about 12 digits on some row, "
        "so that rounding could decide that row.",
        f"{STUMP} {CLEARANCE}",
    )


def _named_signs(rules: checked.Hyperplanes, problem: Problem) -> dict[str, int]:
    return {name: sign for name, sign in zip(problem.features, rules.signs.tolist(), strict=True) if sign}


def _named_included(rules: checked.Hyperplanes, problem: Problem) -> tuple[str, ...]:
    return tuple(problem.features[j] for j in rules.included.tolist())
