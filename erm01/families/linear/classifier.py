"""A hyperplane: its rule in words, and its JSON."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import msgspec
import numpy as np

from erm01_solvers.arrays import Floats

from ...columns.scales import DIGITS, Quantity
from ...disk.documents import Finite, require_fit, validated
from ...problem.scorer import LinearScorer, features_for
from ..bands import Card
from ..classifier import Classifier
from ..formula import Branch, Formula, Total
from ..words import Vocabulary, constant_rule, rounded, split_condition, vocabulary_of, written


class _Document(msgspec.Struct, tag_field="family", tag="linear"):
    coef: list[Finite]
    intercept: Finite


@dataclass(frozen=True, eq=False)
class LinearClassifier(LinearScorer, Classifier):
    """Positive where `X @ coef + intercept > 0`."""

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, LinearClassifier)
            and np.array_equal(self.coef, other.coef)
            and (self.intercept, self.feature_names, self.encoding)
            == (other.intercept, other.feature_names, other.encoding)
        )

    @classmethod
    def along(cls, direction: Floats, names: tuple[str, ...] | None) -> Self:
        return cls(direction[:-1], float(direction[-1]), names)

    @classmethod
    def of(cls, scorer: LinearScorer) -> Self:
        return cls(scorer.coef, scorer.intercept, scorer.feature_names)

    @property
    def used_features(self) -> list[int]:
        return np.flatnonzero(self.coef).tolist()

    @property
    def direction(self) -> Floats:
        return np.append(self.coef, self.intercept)

    def rule(self, X: Any = None) -> str:
        """The rule in words: every digit, or the fewest that classify the rows of X as `predict` does."""
        rows = None if X is None else features_for(self, X)
        return _in_words(self.coef, self.intercept, vocabulary_of(self), rows)

    def _card(self, X: Any = None) -> Card | None:
        if not self.used_features:
            return None
        coef, start, words = self.coef, self.intercept, vocabulary_of(self)
        if X is not None:
            coef, start = _shortened(coef, start, features_for(self, X))
        lines = [("start from", written(start))]
        for j in self.used_features:
            figure = f"{'-' if coef[j] < 0 else '+'}{written(abs(coef[j]))}"
            is_statement = words.is_statement(j)
            lines.append(
                (words.statement(j, True), figure) if is_statement else (words.term(j), f"{figure} per unit")
            )
        return Card(("item", "adds to the score"), lines, "the score is above 0")

    def cut_at(self, threshold: float) -> Self:
        if np.isinf(threshold):
            return replace(self, coef=0 * self.coef, intercept=-float(np.sign(threshold)), _chances=None)
        return replace(self, intercept=self.intercept - threshold, _chances=None)

    def formula(self) -> Formula:
        return Branch(Total([(float(self.coef[j]), j) for j in self.used_features], -float(self.intercept)))

    def to_document(self) -> dict[str, Any]:
        return msgspec.to_builtins(_Document(self.coef.tolist(), float(self.intercept)))

    @classmethod
    def from_document(cls, document: Mapping[str, Any], columns: int, names: tuple[str, ...] | None) -> Self:
        fields = validated(document, _Document)
        require_fit(len(fields.coef) == columns, "coef")
        return cls(np.array(fields.coef), fields.intercept, names)


def _in_words(coef: Floats, intercept: float, words: Vocabulary, X: Floats | None) -> str:
    used = np.flatnonzero(coef).tolist()
    if not len(used):
        return constant_rule(intercept > 0)
    if len(used) == 1 and words.is_statement(used[0]) and (coef[used[0]] + intercept > 0) != (intercept > 0):
        return words.rule(words.statement(used[0], not intercept > 0), [])
    scale = words.scale(used[0])
    if len(used) == 1 and not isinstance(scale, Quantity):
        slope, values = float(coef[used[0]]), None if X is None else X[:, used[0]]
        return words.rule(split_condition(used[0], _edge(slope, intercept), slope > 0, words, values), used)
    if X is not None:
        coef, intercept = _shortened(coef, intercept, X)
    if len(used) == 1 and abs(coef[used[0]]) == 1:
        sign = coef[used[0]]
        return words.rule(
            f"{words.name(used[0])} {'>' if sign > 0 else '<'} {scale.text(float(-sign * intercept))}", used
        )
    terms = " ".join(f"{'-' if coef[j] < 0 else '+'} {written(abs(coef[j]))} * {words.term(j)}" for j in used)
    terms = terms[2:] if terms[0] == "+" else f"-{terms[2:]}"
    return words.rule(f"{terms} > {written(-intercept)}", used)


def _edge(slope: float, intercept: float) -> float:
    """The greatest value on the lower side of `slope * x + intercept > 0`, as floats compute that."""
    root = -intercept / slope
    near = (root + steps * math.ulp(root) for steps in range(4, -5, -1))
    return next((x for x in near if (slope * x + intercept > 0) != (slope > 0)), root)


def _shortened(coef: Floats, intercept: float, X: Floats) -> tuple[Floats, float]:
    with np.errstate(over="ignore", invalid="ignore"):
        sides = np.where(X @ coef + intercept > 0, 1.0, -1.0)
        for digits in DIGITS:
            short, shift = np.array([rounded(c, digits) for c in coef]), rounded(intercept, digits)
            # Clear of rounding, so that the rule holds in decimal arithmetic too.
            if (sides * (X @ short + shift) > 1e-14 * (np.abs(X) @ np.abs(short) + abs(shift))).all():
                return short, shift
    return coef, intercept
