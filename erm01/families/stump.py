"""Stumps: one threshold on one column."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, Self

import msgspec
import numpy as np

from erm01_solvers.arrays import Floats
from erm01_solvers.goals.goal import Goal, Reached
from erm01_solvers.goals.stumps import best_stump_for
from erm01_solvers.search.control import Control
from erm01_solvers.solution import AxisSplit
from erm01_solvers.stump import best_stump

from ..disk.documents import Finite, Position, require_fit, validated
from ..problem.checked import Problem
from ..problem.scorer import features_for
from .bands import Path
from .classifier import Classifier
from .family import Exportable, Found, Guide, Program, Provable
from .formula import Above, Branch, Formula
from .signs import SignedFamily
from .words import constant_rule, split_condition, vocabulary_of


class _Document(msgspec.Struct, tag_field="family", tag="stump"):
    feature: Position
    threshold: Finite | None  # None for a constant, since JSON has no infinity
    positive_above: bool


@dataclass(frozen=True)
class Stump(Classifier):
    """Positive where `x[feature] > threshold`, or elsewhere if not `positive_above`.

    The two constant classifiers have a threshold of -inf.
    """

    feature: int
    threshold: float
    positive_above: bool
    n_features: int
    feature_names: tuple[str, ...] | None = None

    def _scores(self, X: Floats) -> Floats:
        """The signed distance from the threshold: above 0 exactly where the row is positive."""
        values = X[:, self.feature]
        if self.threshold == -inf:
            return np.full(len(values), 1.0 if self.positive_above else -1.0)
        with np.errstate(over="ignore"):
            if self.positive_above:
                return values - self.threshold
            return np.nextafter(self.threshold, inf) - values

    @property
    def used_features(self) -> list[int]:
        return [self.feature] if self.threshold > -inf else []

    @property
    def direction(self) -> Floats:
        return AxisSplit(self.feature, self.threshold, self.positive_above).as_direction(self.n_features)

    def rule(self, X: Any = None) -> str:
        """The rule in words: every digit, or the fewest that classify the rows of X as `predict` does."""
        values, words = None if X is None else features_for(self, X)[:, self.feature], vocabulary_of(self)
        if self.threshold == -inf:
            return constant_rule(self.positive_above)
        condition = split_condition(self.feature, self.threshold, self.positive_above, words, values)
        return words.rule(condition, [self.feature])

    def _places(self, X: Floats) -> Floats:
        if self.threshold == -inf:
            return np.zeros(len(X))
        return ((X[:, self.feature] > self.threshold) == self.positive_above).astype(np.float64)

    def _paths(self, X: Any = None) -> list[Path]:
        if self.threshold == -inf:
            return [Path((), 1 if self.positive_above else -1)]
        values, words = None if X is None else features_for(self, X)[:, self.feature], vocabulary_of(self)
        sides = (
            (split_condition(self.feature, self.threshold, up, words, values), up) for up in (False, True)
        )
        return [Path((condition,), 1 if up == self.positive_above else -1) for condition, up in sides]

    def cut_at(self, threshold: float) -> Self:
        if np.isinf(threshold):
            return replace(self, feature=0, threshold=-inf, positive_above=threshold < 0, _chances=None)
        shift = threshold if self.positive_above else -threshold
        return replace(self, threshold=self.threshold + shift, _chances=None)

    def formula(self) -> Formula:
        above = bool(self.positive_above)
        if self.threshold == -inf:
            return above
        return Branch(Above(self.feature, float(self.threshold)), above, not above)

    def to_document(self) -> dict[str, Any]:
        threshold = None if self.threshold == -inf else float(self.threshold)
        return msgspec.to_builtins(_Document(int(self.feature), threshold, bool(self.positive_above)))

    @classmethod
    def from_document(cls, document: Mapping[str, Any], columns: int, names: tuple[str, ...] | None) -> Self:
        fields = validated(document, _Document)
        require_fit(fields.feature < columns, "feature")
        threshold = -inf if fields.threshold is None else fields.threshold
        return cls(fields.feature, threshold, fields.positive_above, columns, names)


@dataclass(frozen=True, kw_only=True)
class Stumps(SignedFamily, Exportable, Provable):
    max_features: int | None = field(default=None, compare=False)  # a stump meets any

    name = "stump"
    classifier = Stump
    solvers = ("sweep", "milp")
    proofs_at = "erm01.families.linear.proofs:StumpProofs"
    size_option = "max_features"
    is_guided = False

    def __post_init__(self) -> None:
        self._check_count("max_features")
        super().__post_init__()

    def search(
        self, problem: Problem, control: Control, solver: str, start: Classifier | None = None
    ) -> Found:
        signs = self.feature_signs(problem) if self.signs else None
        solution = best_stump(problem.X, problem.terms.capped_cost, control, solver, signs)
        return Found(_stump(solution.classifier, problem), solution)

    def search_for(self, problem: Problem, goal: Goal, control: Control, guide: Guide) -> Reached[Classifier]:
        reached = best_stump_for(problem.X, goal, control, self.feature_signs(problem))
        return Reached(_stump(reached.classifier, problem), reached.bound, reached.solver)

    def constant(self, problem: Problem, positive: bool) -> Stump:
        return _stump(AxisSplit(0, -inf, positive), problem)

    def program(self, X: Floats, cost: Floats, columns: list[str], margin: float) -> Program:
        """It needs no margin."""
        from erm01_solvers.linear.milp.stump import stump_model

        model, chains = stump_model(X, cost)
        variables = []
        notes = [
            "Exact model for stumps, with no margin and no box.",
            "The objective is the risk. The first variable that is 1 gives the positive rows. "
            "If none is, no row is positive:",
        ]
        for chain in chains:
            side, sign, edges = (
                ("above", ">=", chain.low) if chain.positive_above else ("below", "<=", chain.high[::-1])
            )
            for place, edge in enumerate(edges.tolist()):
                variables.append(f"{side}{chain.column}_{place}")
                notes.append(f"{variables[-1]}: {columns[chain.column]} {sign} {edge!r}")
        return Program(model, 0.0, variables, notes)


def _stump(split: AxisSplit, problem: Problem) -> Stump:
    return Stump(split.column, split.threshold, split.positive_above, problem.X.shape[1], problem.names)
