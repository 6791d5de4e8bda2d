"""Distinct rows as signed vectors: a direction v gets row i right where z[i] . v > 0.

A *sign row* holds a coefficient to its sign: it is that column's axis, with no intercept, too heavy to lose.
A search needs the coefficient to be strictly on its side. That costs nothing, since a direction that clears
the other rows still clears them when a coefficient moves slightly off 0.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...compiling.jit import int64, kernel, subroutine
from ...preparing.equal_rows import Slots, empty_slots, find_or_add
from ...tolerances import RETURNED_CLEARANCE, ROUNDOFF
from .dependence import Dependence, find_dependence

MOST_AXES = 16  # of a box search, which is all that dropping dependent columns serves
_NO_FLAGS = np.empty(0, bool)


@dataclass(frozen=True)
class Rows:
    """The loss of a direction is the weight of the rows that it does not get right."""

    z: Floats  # (n, d + 1): -sign(cost) * (x, 1), and (x, 1) where the cost is 0
    weight: Floats  # (n,): |cost|

    def __len__(self) -> int:
        return len(self.weight)

    def take(self, chosen: Indices) -> "Rows":
        return Rows(self.z.take(chosen, axis=0), self.weight[chosen])

    def nonzero_weight(self) -> "Rows":
        return self if self.weight.all() else self.take(np.flatnonzero(self.weight))

    def on_columns(self, columns: Indices) -> tuple["Rows", float]:
        """The rows as the given columns and the intercept see them, and what merging them loses for good."""
        points = self.points
        merged, floor = _merged(points.z[:, columns] * points.z[:, -1:], points.cost)
        if points is self:
            return merged, floor
        held = np.flatnonzero(self.z[:, -1] == 0)
        held = held[self.z[held][:, columns].any(axis=1)]
        return merged.joined(Rows(self.z[held][:, [*columns, -1]], self.weight[held])), floor

    def joined(self, other: "Rows") -> "Rows":
        return Rows(np.ascontiguousarray(np.r_[self.z, other.z]), np.r_[self.weight, other.weight])

    def with_sign_rows(self, signs: Indices) -> "Rows":
        """With a sign row for each sign that is not 0. It outweighs a constant classifier's loss."""
        if not len(columns := np.flatnonzero(signs)):
            return self
        z = np.zeros((len(columns), self.z.shape[1]))
        # Any length is valid. One like the column's own keeps the proposals well conditioned.
        lengths = np.ldexp(0.5, np.frexp(np.abs(self.z[:, columns]).max(axis=0))[1])
        z[np.arange(len(columns)), columns] = signs[columns] * np.clip(lengths, 1e-300, None)
        return self.joined(Rows(z, np.full(len(columns), self.weight.sum())))

    @property
    def points(self) -> "Rows":
        """All but the sign rows."""
        return self if self.z[:, -1].all() else self.take(np.flatnonzero(self.z[:, -1]))

    @property
    def features(self) -> Floats:
        """Each row's x; all 0 for a sign row."""
        return self.z[:, :-1] * self.z[:, -1:]

    @property
    def cost(self) -> Floats:
        """Of calling each row positive."""
        return -self.z[:, -1] * self.weight

    @property
    def signs(self) -> Indices:
        return np.sign(self.z[self.z[:, -1] == 0, :-1].sum(axis=0)).astype(np.int64)

    @cached_property
    def dependence(self) -> Dependence:
        return find_dependence(self.z, MOST_AXES)

    @property
    def perfect_cost(self) -> float:
        """The cost of getting every row right. A direction's cost is this plus its loss."""
        return -float((self.weight * (self.z[:, -1] > 0)).sum())

    def embedded(self, direction: Floats, columns: Indices) -> Floats:
        """A direction on some columns and the intercept, as one on all of them."""
        full = np.zeros(self.z.shape[1])
        full[columns], full[-1] = direction[:-1], direction[-1]
        return full

    def loss(self, direction: Floats) -> tuple[float, bool]:
        """The loss, and whether every row is clear of the hyperplane."""
        return _recount(self.z, self.weight, direction, _NO_FLAGS)

    def right(self, direction: Floats) -> Flags:
        right = np.empty(len(self), bool)
        _recount(self.z, self.weight, direction, right)
        return right

    def is_clearly_right_on(self, chosen: Flags, direction: Floats) -> bool:
        """Whether it gets just these rows right, with every row clear of the hyperplane."""
        right = np.empty(len(self), bool)
        return _recount(self.z, self.weight, direction, right)[1] and bool((right == chosen).all())


def signed_rows(X: Floats, cost: Floats) -> Rows:
    return _merged(X, cost)[0]


def _merged(X: Floats, cost: Floats) -> tuple[Rows, float]:
    z = np.empty((len(X), X.shape[1] + 1))
    z[:, :-1] = X
    weight, floor = merge_rows(z, np.array(cost))
    return Rows(z[: len(weight)], weight), floor


@kernel("(f8[:, ::1], f8[::1])")
def merge_rows(z: Floats, cost: Floats) -> tuple[Floats, float]:
    """Merge equal points in place, in linear time, and sign them. The last column of `z` is written over.

    Returns the weights, and the weight that equal rows of opposite signs lose in every direction. Each
    side's costs are summed apart and with compensation, so every loss keeps its relative precision.
    """
    width, sums = z.shape[1], np.empty((len(z), 4))
    count = _sum_equal_points(z, cost, empty_slots(len(z)), sums)
    weight, floor, carry = np.empty(count), 0.0, 0.0
    for i in range(count):
        sign = -1.0 if sums[i, 1] > sums[i, 0] else 1.0
        for k in range(width - 1):
            z[i, k] *= sign
        z[i, width - 1], weight[i] = sign, abs(sums[i, 1] - sums[i, 0])
        floor, carry = _add(floor, carry, min(sums[i, 0], sums[i, 1]))
    return weight, floor


@subroutine
def _sum_equal_points(z: Floats, cost: Floats, slots: Slots, sums: Floats) -> int:
    """Moves the distinct points to the front, and returns their count."""
    count, width = int64(0), z.shape[1] - 1
    for i in range(len(z)):
        for k in range(width):
            z[count, k] = z[i, k] + 0.0  # -0.0 becomes 0.0
        row, side = find_or_add(slots, z, count, width), int64(cost[i] > 0)
        if row == count:
            sums[count, 0] = sums[count, 1] = sums[count, 2] = sums[count, 3] = 0.0
            count += 1
        sums[row, side], sums[row, side + 2] = _add(sums[row, side], sums[row, side + 2], abs(cost[i]))
    return count


@subroutine
def _add(total: float, carry: float, term: float) -> tuple[float, float]:
    """A step of Kahan's summation, which errs by 2 * ROUNDOFF of the terms' sizes however many there are."""
    term -= carry
    return total + term, (total + term - total) - term


@kernel("(f8[:, ::1], f8[::1], f8[::1], b1[::1])")
def _recount(z: Floats, weight: Floats, direction: Floats, flags: Flags) -> tuple[float, bool]:
    """Notes in `flags`, unless that is empty, which rows are right."""
    loss, carry, clear = 0.0, 0.0, True
    least = max(RETURNED_CLEARANCE, RETURNED_CLEARANCE / 2 + len(direction) * ROUNDOFF)
    for i in range(len(z)):
        value, size = 0.0, 0.0
        for k in range(len(direction)):
            value += z[i, k] * direction[k]
            size += abs(z[i, k] * direction[k])
        right = value > 0 or (value == 0 and z[i, -1] < 0)  # a row on a stump's threshold is negative
        if z[i, -1] == 0:
            right = _keeps_sign(z[i], direction)
        else:
            clear &= abs(value) > least * size + 1e-320
        loss, carry = _add(loss, carry, weight[i] * (not right))
        if len(flags):
            flags[i] = right
    return loss, clear


@subroutine
def _keeps_sign(row: Floats, direction: Floats) -> bool:
    """By comparing, since the product may underflow."""
    kept = True
    for k in range(len(direction)):
        kept &= (row[k] <= 0 or direction[k] >= 0) and (row[k] >= 0 or direction[k] <= 0)
    return kept
