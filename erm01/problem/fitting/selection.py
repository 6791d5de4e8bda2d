"""A few columns of low surrogate risk: forward selection, then exchanges."""

from typing import NamedTuple

import numpy as np

from erm01_solvers.arrays import Flags, Floats, Indices

from .objective import WIDTHS, SurrogateRisk
from .signed import LEAST_GAIN, best_signed_direction

SHORTLIST = 4  # columns that are fitted at each step, of those that the gradient points to


class Subset(NamedTuple):
    columns: frozenset[int]
    direction: Floats
    risk: float


def best_columns(
    risk: SurrogateRisk, count: int, signs: Indices, kept: frozenset[int] = frozenset()
) -> Flags:
    """At most `count` columns, among them the `kept`, and the intercept, which comes last."""
    search = _Search(risk.rounded(WIDTHS[0]), signs)
    best = search.fitted(kept)
    while True:
        if len(best.columns) < count and (grown := search.grown(best)).risk < best.risk - LEAST_GAIN:
            best = grown
            continue
        exchanged = (search.grown(search.fitted(best.columns - {out})) for out in sorted(best.columns - kept))
        better = next((subset for subset in exchanged if subset.risk < best.risk - LEAST_GAIN), None)
        if better is None:
            return search.flags(best.columns)
        best = better


class _Search:
    def __init__(self, risk: SurrogateRisk, signs: Indices) -> None:
        self._risk, self._signs = risk, signs
        self._gram = (risk.rows.T * np.abs(risk.positive + risk.negative)) @ risk.rows + np.diag(risk.penalty)
        self._known: dict[frozenset[int], Subset] = {}

    def flags(self, columns: frozenset[int]) -> Flags:
        return np.isin(np.arange(len(self._signs)), [*columns, len(self._signs) - 1])

    def fitted(self, columns: frozenset[int]) -> Subset:
        if columns not in self._known:
            direction, _ = best_signed_direction(self._risk, self.flags(columns), self._signs, WIDTHS[:1])
            self._known[columns] = Subset(columns, direction, self._risk.value(direction))
        return self._known[columns]

    def grown(self, subset: Subset) -> Subset:
        """With the best column that can be added, if there is one."""
        used, gram = self.flags(subset.columns), self._gram
        gradient = self._risk.gradient(subset.direction)
        # What a column shares with the chosen ones promises nothing new.
        shared = np.sum(gram[used] * np.linalg.lstsq(gram[np.ix_(used, used)], gram[used])[0], axis=0)
        promise = np.abs(gradient) / np.sqrt(np.maximum(gram.diagonal() - shared, 1e-12 * gram.diagonal()))
        candidates = np.flatnonzero(~used & (self._signs * gradient <= 0))
        shortlist = candidates[np.argsort(-promise[candidates], kind="stable")[:SHORTLIST]]
        larger = (self.fitted(subset.columns | {column}) for column in shortlist.tolist())
        return min(larger, key=lambda found: found.risk, default=subset)
