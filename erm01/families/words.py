"""The words that all rules share, with no more digits than their rows need."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from erm01_solvers.arrays import Floats

from ..columns.codes import Numbers
from ..columns.scales import Quantity, Scale
from ..columns.spelling import is_number, number_text
from ..problem.scorer import Scorer, names_of


@dataclass(frozen=True)
class Vocabulary:
    """How a rule speaks of its features, which it knows by position."""

    names: Sequence[str]
    statements: Mapping[str, str] = field(default_factory=dict)  # features of 0 and 1, with their denials
    fills: Mapping[str, float | None] = field(default_factory=dict)
    scales: Mapping[str, Scale] = field(default_factory=dict)

    def scale(self, feature: int) -> Scale:
        return self.scales.get(self.names[feature], Quantity())

    def is_statement(self, feature: int) -> bool:
        return self.names[feature] in self.statements

    def statement(self, feature: int, holds: bool) -> str:
        return _on_one_line(self.names[feature] if holds else self.statements[self.names[feature]])

    def term(self, feature: int) -> str:
        """As a number in a sum."""
        return _on_one_line(self.scale(feature).term(self.name(feature)))

    def name(self, feature: int) -> str:
        """A name that is a number would read as a constant."""
        name = self.names[feature]
        return _on_one_line(
            f"({name})" if name in self.statements else f"column {name}" if is_number(name) else name
        )

    def notes(self, used: Iterable[int]) -> list[str]:
        fills = ((j, self.fills.get(self.names[j])) for j in used)
        return [
            _on_one_line(f"a missing {self.name(j)} counts as {self.scale(j).text(fill)}")
            for j, fill in fills
            if fill is not None
        ]

    def rule(self, condition: str, used: Iterable[int]) -> str:
        return "; ".join([f"positive if {condition}", *self.notes(used)])


def vocabulary_of(classifier: Scorer) -> Vocabulary:
    if not (encoding := classifier.encoding):
        return Vocabulary(names_of(classifier))
    fills = {code.name: code.fill for code in encoding.codes if isinstance(code, Numbers) and code.flagged}
    return Vocabulary(names_of(classifier), encoding.statements, fills, encoding.scales)


def split_condition(
    feature: int, threshold: float, above: bool, words: Vocabulary, values: Floats | None
) -> str:
    if words.is_statement(feature) and 0 <= threshold < 1:
        return words.statement(feature, above)
    scale, threshold = words.scale(feature), float(threshold)
    if values is not None:
        shorter = scale.thresholds(threshold)
        threshold = next((t for t in shorter if np.array_equal(values > t, values > threshold)), threshold)
    return _on_one_line(scale.condition(words.name(feature), threshold, above))


def constant_rule(positive: bool) -> str:
    return "always positive" if positive else "always negative"


def _on_one_line(name: str) -> str:
    """A line break in a name would pass for one of the rule's own."""
    return name.replace("\n", "\\n")


def rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def written(value: float) -> str:
    return number_text(float(value) + 0.0)
