"""Classifiers in words, with no more digits than their rows need."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from erm01_solvers.arrays import Floats

from .spelling import is_number

DIGITS = range(3, 17)


@dataclass(frozen=True)
class Vocabulary:
    """How a rule speaks of its features, which it knows by position."""

    names: Sequence[str]
    statements: Mapping[str, str] = field(default_factory=dict)  # features of 0 and 1, with their denials
    fills: Mapping[str, float | None] = field(default_factory=dict)

    def is_statement(self, feature: int) -> bool:
        return self.names[feature] in self.statements

    def statement(self, feature: int, holds: bool) -> str:
        return _on_one_line(self.names[feature] if holds else self.statements[self.names[feature]])

    def term(self, feature: int) -> str:
        """A name that is a number would read as a constant."""
        name = self.names[feature]
        return _on_one_line(
            f"({name})" if name in self.statements else f"column {name}" if is_number(name) else name
        )

    def notes(self, used: Iterable[int]) -> list[str]:
        fills = ((self.term(j), self.fills.get(self.names[j])) for j in used)
        return [f"a missing {term} counts as {written(fill)}" for term, fill in fills if fill is not None]

    def rule(self, condition: str, used: Iterable[int]) -> str:
        return "; ".join([f"positive if {condition}", *self.notes(used)])


def stump_rule(
    feature: int, threshold: float, positive_above: bool, words: Vocabulary, values: Floats | None
) -> str:
    if threshold == -np.inf:
        return constant_rule(positive_above)
    return words.rule(split_condition(feature, threshold, positive_above, words, values), [feature])


def split_condition(
    feature: int, threshold: float, above: bool, words: Vocabulary, values: Floats | None
) -> str:
    if words.is_statement(feature) and 0 <= threshold < 1:
        return words.statement(feature, above)
    if values is not None:
        shorter = (_rounded(threshold, digits) for digits in DIGITS)
        threshold = next((t for t in shorter if np.array_equal(values > t, values > threshold)), threshold)
    return f"{words.term(feature)} {'>' if above else '<='} {written(threshold)}"


def linear_rule(coef: Floats, intercept: float, words: Vocabulary, X: Floats | None) -> str:
    used = np.flatnonzero(coef).tolist()
    if not len(used):
        return constant_rule(intercept > 0)
    if len(used) == 1 and words.is_statement(used[0]) and (coef[used[0]] + intercept > 0) != (intercept > 0):
        return words.rule(words.statement(used[0], not intercept > 0), [])
    if X is not None:
        coef, intercept = _shortened(coef, intercept, X)
    if len(used) == 1 and abs(coef[used[0]]) == 1:
        sign = coef[used[0]]
        return words.rule(
            f"{words.term(used[0])} {'>' if sign > 0 else '<'} {written(-sign * intercept)}", used
        )
    terms = " ".join(f"{'-' if coef[j] < 0 else '+'} {written(abs(coef[j]))} * {words.term(j)}" for j in used)
    terms = terms[2:] if terms[0] == "+" else f"-{terms[2:]}"
    return words.rule(f"{terms} > {written(-intercept)}", used)


def _shortened(coef: Floats, intercept: float, X: Floats) -> tuple[Floats, float]:
    with np.errstate(over="ignore", invalid="ignore"):
        sides = np.where(X @ coef + intercept > 0, 1.0, -1.0)
        for digits in DIGITS:
            short, shift = np.array([_rounded(c, digits) for c in coef]), _rounded(intercept, digits)
            # Clear of rounding, so that the rule holds in decimal arithmetic too.
            if (sides * (X @ short + shift) > 1e-14 * (np.abs(X) @ np.abs(short) + abs(shift))).all():
                return short, shift
    return coef, intercept


def constant_rule(positive: bool) -> str:
    return "always positive" if positive else "always negative"


def _on_one_line(name: str) -> str:
    """A line break in a name would pass for one of the rule's own."""
    return name.replace("\n", "\\n")


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def written(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")
