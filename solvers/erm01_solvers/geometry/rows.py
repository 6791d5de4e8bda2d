"""Distinct rows as signed vectors: a direction v gets row i right where z[i] . v > 0."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..runtime.jit import kernel

# A direction's clearance on a row is |z . v| / (|z| . |v|). Bounds cover every direction of clearance
# above 1e-12, and results have more than 1e-14. Both constants leave space for rounding.
PERTURBATION = 2.0**-42
CLEAR = 2e-14


@dataclass(frozen=True)
class Rows:
    """The loss of a direction is the weight of the rows that it does not get right."""

    z: Floats  # (n, d + 1): -sign(cost) * (x, 1), and (x, 1) where the cost is 0
    weight: Floats  # (n,): |cost|

    def __len__(self) -> int:
        return len(self.weight)

    def take(self, chosen: Indices) -> "Rows":
        return Rows(self.z.take(chosen, axis=0), self.weight[chosen])

    def weighty(self) -> "Rows":
        return self if self.weight.all() else self.take(np.flatnonzero(self.weight))

    def on_columns(self, columns: Indices) -> "Rows":
        """The rows as the given columns and the intercept see them."""
        return signed_rows(self.z[:, columns] * self.z[:, -1:], -self.z[:, -1] * self.weight)

    @property
    def perfect_cost(self) -> float:
        """The cost of getting every row right. A direction's cost is this plus its loss."""
        return -float(self.weight[self.z[:, -1] > 0].sum())

    def embedded(self, direction: Floats, columns: Indices) -> Floats:
        """A direction on some columns and the intercept, as one on all of them."""
        full = np.zeros(self.z.shape[1])
        full[columns], full[-1] = direction[:-1], direction[-1]
        return full

    def loss(self, direction: Floats) -> tuple[float, bool]:
        """The loss, and whether every row is clear of the hyperplane."""
        return _recount(self.z, self.weight, direction)

    def right(self, direction: Floats) -> Flags:
        with np.errstate(all="ignore"):
            values = self.z @ direction
        return (values > 0) | ((values == 0) & (self.z[:, -1] < 0))


def signed_rows(X: Floats, cost: Floats) -> Rows:
    """Merge equal rows, in linear time."""
    points = np.add(X, 0.0, order="C")  # -0.0 becomes 0.0, so equal rows have equal bits
    slots = np.full(2 << len(X).bit_length(), -1, dtype=np.int32)
    z, weight = np.empty((len(X), X.shape[1] + 1)), np.zeros(len(X))
    count = _merge(points, points.view(np.uint64), np.array(cost), slots, z, weight)
    return Rows(z[:count], weight[:count])


@kernel("(f8[:, ::1], u8[:, ::1], f8[::1], i4[::1], f8[:, ::1], f8[::1])")
def _merge(
    points: Floats, bits: np.ndarray, cost: Floats, slots: np.ndarray, z: Floats, weight: Floats
) -> int:
    rows, columns = points.shape
    count, mask = 0, len(slots) - 1
    for i in range(rows):
        key = np.uint64(0)
        for k in range(columns):
            key ^= bits[i, k]
            key = (key ^ key >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(key >> np.uint64(32)) & mask
        while slots[slot] >= 0:
            k = 0
            while k < columns and z[slots[slot], k] == points[i, k]:
                k += 1
            if k == columns:
                break
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            slots[slot] = count
            for k in range(columns):
                z[count, k] = points[i, k]
            count += 1
        weight[slots[slot]] += cost[i]
    for i in range(count):
        sign = -1.0 if weight[i] > 0 else 1.0
        for k in range(columns):
            z[i, k] *= sign
        z[i, columns], weight[i] = sign, abs(weight[i])
    return count


@kernel("(f8[:, ::1], f8[::1], f8[::1])")
def _recount(z: Floats, weight: Floats, direction: Floats) -> tuple[float, bool]:
    loss, carry, clear = 0.0, 0.0, True
    for i in range(len(z)):
        value, size = 0.0, 0.0
        for k in range(len(direction)):
            value += z[i, k] * direction[k]
            size += abs(z[i, k] * direction[k])
        clear &= abs(value) > CLEAR * size + 1e-320
        right = value > 0 or (value == 0 and z[i, -1] < 0)  # a row on a stump's threshold is negative
        term = weight[i] * (not right) - carry  # Kahan's summation
        carry = (loss + term - loss) - term
        loss += term
    return loss, clear
