"""What a proof claims: a classifier's risk, and a bound on the risk of its whole family.

Give row i the weight |cost_i|. A classifier *loses* the row if it calls it positive at a cost above 0, or
negative at a cost below 0. Its risk is that of losing no row, plus its lost weight over the total.
"""

import zlib
from gzip import BadGzipFile
from math import floor, frexp, fsum, ldexp
from typing import BinaryIO, NamedTuple

import numpy as np

from . import LARGEST, ROUNDOFF, SMALLEST, Flags, Floats, ProofError, Wholes, require
from .exact import changed, is_too_fine, long_columns
from .fields import CHANGED, Fields
from .risk import Risk
from .subsets import bound_subsets
from .table import Table

OPTIMAL_GAP = 1e-9
LEEWAY = 1e-10  # between the stated figures and those found, since estimates vary in their last digits


class Verdict(NamedTuple):
    """`lower_bound` holds for every stump with these signs.

    Unless `stumps_only`, it also holds for every hyperplane with these signs, on at most `max_features`
    columns, whose clearance is above 1e-12. `direction` has such signs and columns, and that `risk`.
    """

    direction: Floats  # the coefficients, then the intercept
    stumps_only: bool
    max_features: int
    signs: Wholes
    risk: float
    lower_bound: float
    optimal: bool
    too_fine: bool  # the rows hold exact data that is finer than the clearance, so the bound is a trivial one


class Claim:
    """A classifier on the caller's rows. Their weights become whole numbers of a tick, rounded down."""

    def __init__(
        self, X: Floats, risk: Risk, direction: Floats, signs: Wholes, differences: Wholes | None = None
    ) -> None:
        """With `differences`, even none, the steps are about the changed columns."""
        positive, weight = called_positive(X, direction), np.abs(risk.cost)
        self.risk = risk.numerator(positive) / risk.total
        self.scale = max(min(fsum(weight) / risk.total, 1), abs(self.risk))  # of the gaps that matter
        loss, self._total = fsum(weight[positive != (risk.cost < 0)]), risk.total
        self._least = risk.constant + fsum(risk.cost[risk.cost < 0]) - risk.error - 8 * ROUNDOFF * loss
        # No bound need exceed the classifier's loss, so no weight need either. That is under 2**52 ticks,
        # and all the weights together, with one such for each sign, are under 2**60.
        weight = np.minimum(weight, loss)
        self._exponent = max(frexp(loss)[1] - 52, frexp(fsum(weight) + loss * np.abs(signs).sum())[1] - 60)
        ticks = np.sign(risk.cost) * np.floor(np.ldexp(weight, -self._exponent))
        cap, self._long = floor(ldexp(loss, -self._exponent)), long_columns(X)
        self.table = self._given = Table.of(X, ticks.astype(np.int64), signs, cap)
        if differences is not None:
            X, signs, self._long = X.copy(), signs.copy(), changed(self._long, differences)
            for j, whole in self._long.items():
                X[:, j] = whole
            signs[differences[:, 1]] = 0  # a source's coefficient changes; a target's does not
            self.table = Table.of(X, ticks.astype(np.int64), signs, cap)

    def stumps(self) -> int:
        """They need no clearance, and no step."""
        return min(self._given.sweep(column, None) for column in range(len(self._given.values)))

    def is_too_fine(self, max_features: int) -> bool:
        return max_features > 1 and is_too_fine(list(self._long.values()))

    def risk_at(self, ticks: float) -> float:
        """No classifier that loses so many ticks has a lower risk."""
        return (self._least + ldexp(min(ticks, self.table.cap), self._exponent)) / self._total

    def ticks_at(self, risk: float) -> float:
        return float(np.ldexp(risk * self._total - self._least, -self._exponent))


def called_positive(X: Floats, direction: Floats) -> Flags:
    """In exact arithmetic, and so in any order of summation. A stump's one subtraction keeps its sign."""
    score = X @ direction[:-1] + direction[-1]
    if np.count_nonzero(direction[:-1]) > 1 or np.abs(direction[:-1]).max() not in (0, 1):
        size = np.abs(X) @ np.abs(direction[:-1]) + abs(direction[-1])
        clear = np.abs(score) > (np.count_nonzero(direction) + 2) * (ROUNDOFF * size + 5e-324)
        clear[~clear] = _adds_exactly(X[~clear], direction[:-1])
        require(clear.all(), "its classifier is within rounding of a row, so it was made for other rows")
    return score > 0


def _adds_exactly(X: Floats, coef: Floats) -> Flags:
    """Where all terms are multiples of a power of 2, and no sum of some of them reaches 2**53 times that."""
    X, coef = X[:, coef != 0], coef[coef != 0]
    largest = np.maximum((X * coef).clip(min=0).sum(axis=1), -(X * coef).clip(max=0).sum(axis=1))
    last_bits = [(top & -top) / bottom for top, bottom in map(float.as_integer_ratio, coef.tolist())]
    multiples = X % (np.ldexp(1.0, np.frexp(largest)[1] - 53)[:, None] / last_bits) == 0
    return np.asarray(multiples.all(axis=1) & (largest > SMALLEST) & (largest < LARGEST))


def check(file: BinaryIO, X: Floats, risk: Risk) -> Verdict:
    """X is finite, with a column at least. Raises `ProofError` unless the proof shows all that it states."""
    fields = Fields(file, X.size)
    try:
        with np.errstate(all="ignore"):  # an infinity or NaN fails every comparison that a bound rests on
            return _check(fields, X, risk)
    except (ProofError, BadGzipFile, EOFError, zlib.error) as error:
        why = error if isinstance(error, ProofError) else "the file is cut or altered, or not an erm01 proof"
        raise ProofError(f"The proof fails at {fields.step}: {why}.") from None


def _check(fields: Fields, X: Floats, risk: Risk) -> Verdict:
    version = fields.start()
    fields.begin("the claim")
    columns = fields.whole(1, 1 << 40)
    require(columns == X.shape[1], f"it is for {columns} columns, and these rows have {X.shape[1]}")
    stumps_only, max_features = bool(fields.whole(0, 1)), fields.whole(1, columns)
    signs, direction = fields.wholes(-1, 1, columns), fields.floats(columns + 1, any_size=True)
    stated_risk, stated_bound = fields.floats(2, any_size=True)
    require(max_features == 1 or not stumps_only, "a stump has one column")
    require(np.count_nonzero(direction[:-1]) <= max_features, "its classifier uses too many columns")
    require((signs * direction[:-1] >= 0).all(), "its classifier breaks a sign")
    differences = None
    if version == CHANGED:
        differences = fields.wholes(-(1 << 40), 1 << 40, 3 * fields.whole(0, 1024)).reshape(-1, 3)
        require(max_features == columns or not len(differences), "a difference takes several columns")
    claim = Claim(X, risk, direction, signs, differences)
    require(
        abs(claim.risk - stated_risk) <= LEEWAY * claim.scale,
        f"its classifier has a risk of {claim.risk:.10g} here, not {stated_risk:.10g}; "
        "give the rows and the risk options that it was made for",
    )
    need = claim.ticks_at(stated_bound - LEEWAY * claim.scale)
    stumps = claim.stumps()
    bound = stumps if stumps_only else min(stumps, bound_subsets(fields, claim.table, max_features, need))
    require(min(bound, claim.table.cap) >= need, "it states a higher bound than it shows")
    fields.end()
    too_fine = claim.is_too_fine(max_features)
    lower_bound = claim.risk_at(min(bound, claim.table.floor) if too_fine else bound)
    optimal = claim.risk - lower_bound <= OPTIMAL_GAP * claim.scale
    return Verdict(direction, stumps_only, max_features, signs, claim.risk, lower_bound, optimal, too_fine)
