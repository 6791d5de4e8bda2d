"""The best rule in the caller's units, where float64 may not carry the one that a search found."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..search.control import Control
from ..sweep import as_ticks, between, constant_split
from ..tolerances import COST_ROUNDING, RETURNED_CLEARANCE, ROUNDOFF
from .columns import LongColumn

# Whole coefficients up to 5 are exact on epoch microseconds, and up to 4096 on milliseconds.
WHOLE_SCALES = (1, 2, 3, 4, 5, 16, 256, 4096)
FINISHING_SECONDS = 0.2  # past a stop, in which further variants of a rule are tried


class BestRule:
    """Takes coefficients, and finds the cheapest threshold that rounding cannot move a row across."""

    def __init__(self, X: Floats, cost: Floats, long: list[LongColumn], signs: Indices) -> None:
        self.X, self.signs, self._errors = X, signs, {column.position: column.error for column in long}
        self._ticks, self._tick = as_ticks(cost)
        self._tie = len(X) + COST_ROUNDING * float(np.abs(self._ticks).sum())
        self.least_cost = float(np.minimum(self._ticks, 0).sum()) * self._tick
        self.coef, self.ticks = np.zeros(X.shape[1]), min(int(self._ticks.sum()), 0)
        # Every threshold from the first of these, and below the second, gives the same classes.
        self.gap = (-1.0, 0.0) if constant_split(cost).positive_above else (0.0, 1.0)

    @property
    def threshold(self) -> float:
        return between(*self.gap)

    def reaches(self, cost: float) -> bool:
        return self.ticks <= cost / self._tick + self._tie

    def cost_of(self, positive: Flags) -> float:
        return int(self._ticks[positive].sum()) * self._tick

    def offer(self, coef: Floats) -> None:
        """Of two that tie, the earlier stays."""
        if not (found := self.gaps(coef)):
            return
        order, starts, ends = found
        above = self._ticks.sum() - self._ticks[order].cumsum()[:-1]
        if len(gaps := np.flatnonzero(starts < ends)) and (least := above[gaps].min()) < self.ticks - len(
            order
        ):
            gaps = gaps[above[gaps] == least]
            widest = gaps[(ends[gaps] - starts[gaps]).argmax()]
            self.coef, self.ticks, self.gap = coef, int(least), (float(starts[widest]), float(ends[widest]))

    def gaps(self, coef: Floats) -> tuple[Indices, Floats, Floats] | None:
        """The rows by their totals, and the range of safe thresholds after each, which may be empty."""
        if not coef.any() or (self.signs * coef < 0).any():
            return None
        with np.errstate(all="ignore"):
            totals, margins = self.totals(coef)
            low, high = totals - margins, totals + margins
        if not np.isfinite(high - low).all():
            return None
        order = low.argsort()
        return order, np.maximum.accumulate(high[order])[:-1], low[order][1:]

    def totals(self, coef: Floats) -> tuple[Floats, Floats]:
        """A threshold must keep its margin from each. That is 0 where data and arithmetic are exact."""
        used = np.flatnonzero(coef)
        values, coef = self.X[:, used], coef[used]
        terms = values * coef
        if len(used) == 1 and abs(coef[0]) == 1:
            return terms[:, 0], np.zeros(len(terms))
        totals, sizes = terms.sum(axis=1), np.abs(terms).sum(axis=1)
        clearance = 0.51 * RETURNED_CLEARANCE + (2 * len(used) + 4) * ROUNDOFF
        margins = clearance * (sizes + np.abs(totals)) + 1e-300
        # Rounding is no gap, so a float's distance from its decimal counts even in an exact sum.
        values = values[exact := _exact_rows(values, coef, terms)]
        errors = 4 * clearance * np.abs(values) * (values % 1 != 0)
        for place, j in enumerate(used.tolist()):
            errors[:, place] = self._errors.get(j, errors[:, place])
        margins[exact] = np.minimum(errors @ np.abs(coef), margins[exact])
        return totals, margins


def variants(coef: Floats, long: list[int]) -> Iterator[Floats]:
    """The coefficients as they are, and then rounded so that their arithmetic may be exact."""
    if not coef.any():
        return
    yield coef / np.abs(coef).max()
    if largest := np.abs(coef[long]).max():
        partly = coef / largest
        partly[long] = np.rint(partly[long])
        yield partly
        yield from (np.rint(coef / largest * scale) for scale in WHOLE_SCALES)


def _exact_rows(values: Floats, coef: Floats, terms: Floats) -> Indices:
    """The rows whose terms are all multiples of one power of 2, with no partial sum over 2**53 times that."""
    largest = np.maximum(terms.clip(min=0).sum(axis=1), -terms.clip(max=0).sum(axis=1))
    quantum = np.ldexp(1.0, np.frexp(largest)[1] - 53)
    fraction, exponent = np.frexp(coef)
    digits = np.ldexp(fraction, 53).astype(np.int64)
    last_bits = np.ldexp(digits & -digits, exponent - 53)
    rows = np.arange(len(values))
    for j in last_bits.argsort():  # the longest coefficient seldom leaves any row
        rows = rows[values[rows, j] % (quantum[rows] / last_bits[j]) == 0]
    return rows


@contextmanager
def as_side_search(control: Control) -> Iterator[None]:
    """For a search beside the main one. It keeps no checkpoint, and its bound is not the solve's."""
    kept = control.journal, control.on_bounds
    control.journal = control.on_bounds = None
    try:
        yield
    finally:
        control.journal, control.on_bounds = kept


@contextmanager
def reporting_at_most(control: Control, most: float) -> Iterator[None]:
    """For a search whose bound may not hold for all the rules."""
    if on_bounds := control.on_bounds:
        control.on_bounds = lambda cost, bound, done: on_bounds(cost, min(bound, most), done)
    try:
        yield
    finally:
        control.on_bounds = on_bounds
