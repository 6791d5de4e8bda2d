"""Well-conditioned coordinates for rows and directions, with a bound on their rounding error."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import int64, kernel, subroutine
from ...sampling import spread_sample
from ...tolerances import LARGEST, ROUNDOFF, SMALLEST
from .dense import diagonal
from .dependence import Dependence
from .relations import propose_relations, reciprocal_power

CHUNK = 64


@dataclass(frozen=True)
class Frame:
    """Maps a row z to `((z[columns] - sign * centre) * scale) @ mixing`, and then to unit length."""

    width: int
    dependence: Dependence
    centre: Floats
    scale: Floats
    mixing: Floats

    @classmethod
    def located(cls, z: Floats, dependence: Dependence) -> "Frame":
        return cls(z.shape[1], dependence, *locate(z, dependence.columns), np.eye(len(dependence.columns)))

    @property
    def columns(self) -> Indices:
        return self.dependence.columns

    @property
    def rank(self) -> int:
        return len(self.columns)

    def view(self, z: Floats) -> "View":
        arrays = self.columns, self.centre, self.scale, self.mixing
        return View(self, *transform(z, *arrays, self.dependence.perturbation))

    def direction(self, point: Floats) -> Floats:
        """The direction, in the rows' own units, that has these coordinates."""
        direction = np.zeros(self.width)
        _unmap(self.mixing @ point, self.columns, self.centre, self.scale, direction)
        return direction


@dataclass(frozen=True)
class View:
    """Rows as a frame sees them."""

    frame: Frame
    unit: Floats  # (n, rank)
    length: Floats  # (n,): what each row was divided by
    noise: float  # bounds the error of unit[i] @ point, for points in [-1, 1]

    def slack(self, z: Floats) -> Floats:
        """What dropped columns may add to that error on each of these same rows; empty if none stray."""
        dependence = self.frame.dependence
        if dependence.anchors is None:
            return np.empty(0)
        (strays, influence), anchors = dependence.strays(z), self.frame.view(dependence.anchors)
        sizes = np.abs(anchors.unit).sum(axis=1)
        slack = np.zeros(len(z))
        with np.errstate(all="ignore"):
            values = np.where(sizes > 0, anchors.length * (sizes + anchors.noise), np.inf)
            slack[strays] = np.fmin(influence @ values / self.length[strays], self.frame.rank + 1)
        return slack


def rough_view(z: Floats) -> View:
    """For proposals only: its columns are unchecked, so its noise bounds nothing."""
    columns, centre, scale, mixing, seen = _roughly_framed(z)
    return View(Frame(z.shape[1], Dependence(columns), centre, scale, mixing), *seen)


@kernel("(f8[:, ::1],)")
def _roughly_framed(z: Floats) -> tuple:
    columns = propose_relations(z, z.shape[1])[0]
    centre, scale = locate(z, columns)
    mixing = diagonal(len(columns), len(columns), np.float64(1))
    return columns, centre, scale, mixing, transform(z, columns, centre, scale, mixing, np.float64(0))


@kernel("(f8[:, ::1], i8[::1])")
def locate(z: Floats, columns: Indices) -> tuple[Floats, Floats]:
    """A centre and a scale for each column, by figures that outliers do not move."""
    sample = spread_sample(z, min(31 + len(z) // 32, 1001))
    centre, scale, values = np.empty(len(columns)), np.empty(len(columns)), np.empty(len(sample))
    for k in range(len(columns) - 1):
        column, points, count, spread = columns[k], 0, 0, 0.0
        for i in range(len(sample)):
            values[points] = sample[i, column] * sample[i, -1]
            points += sample[i, -1] != 0
        centre[k] = quantile(values[:points], 0.5) if points else 0.0
        for i in range(points):
            values[count] = abs(values[i] / 2 - centre[k] / 2)
            count += values[count] > 0
        for i in range(0 if count else len(z)):  # the sample saw only the commonest value
            spread = max(spread, abs((z[i, column] / 2 - centre[k] / 2 * z[i, -1]) * z[i, -1]))
        # Not the median: where half of the values are equal, that can be their tiny step to the centre.
        spread = 0.6 * quantile(values[:count], 0.75) if count else spread
        scale[k] = reciprocal_power(spread if spread > 0 else abs(centre[k])) / 2
    centre[-1], scale[-1] = 0.0, 1.0
    return centre, scale


@subroutine
def quantile(values: Floats, share: float) -> float:
    """By Hoare's selection, which reorders the values."""
    low, high, middle = 0, len(values) - 1, int64(share * len(values))
    while low < high:
        pivot, i, j = values[middle], low, high
        while i <= j:
            while values[i] < pivot:
                i += 1
            while pivot < values[j]:
                j -= 1
            if i <= j:
                values[i], values[j], i, j = values[j], values[i], i + 1, j - 1
        low, high = i if j < middle else low, j if middle < i else high
    return values[middle]


@kernel("(f8[:, ::1], i8[::1], f8[::1], f8[::1], f8[:, ::1], f8)")
def transform(
    z: Floats, columns: Indices, centre: Floats, scale: Floats, mixing: Floats, perturbation: float
) -> tuple[Floats, Floats, float]:
    """The fields of a `View`. Centring, and each sum of `rank` products, errs by a share of its terms."""
    rank, noise = len(columns), 0.0
    unit, length = np.empty((len(z), rank)), np.empty(len(z))
    # A few rows at a time, by columns, which makes the inner loops vector instructions.
    centred, mixed, figures = np.empty((rank, CHUNK)), np.empty((rank, CHUNK)), np.empty((3, CHUNK))
    reach, rounding, errors, squares, shrink = (
        np.empty(rank),
        (rank + 5) * ROUNDOFF,
        figures[0],
        figures[1],
        figures[2],
    )
    for k in range(rank):
        reach[k] = 0.0
        for j in range(rank):
            reach[k] += abs(mixing[k, j])
    for first in range(0, len(z), CHUNK):
        rows, units = z[first : first + CHUNK], unit[first : first + CHUNK]
        for i in range(len(rows)):
            errors[i], squares[i], shrink[i] = 0.0, 0.0, rows[i, -1]
        for k in range(rank):
            column, middle, factor, weight = np.uint64(columns[k]), centre[k], scale[k], reach[k]
            for i in range(len(rows)):
                centred[k, i] = rows[i, column]
            for i in range(len(rows)):
                entry = centred[k, i]
                centred[k, i] = (entry - shrink[i] * middle) * factor
                errors[i] += (rounding * abs(centred[k, i]) + perturbation * (abs(entry) * factor)) * weight
        for j in range(rank):
            for i in range(len(rows)):
                mixed[j, i] = 0.0
            for k in range(rank):
                factor = mixing[k, j]
                for i in range(len(rows) if factor != 0 else 0):
                    mixed[j, i] += factor * centred[k, i]
            for i in range(len(rows)):
                squares[i] += mixed[j, i] * mixed[j, i]
        for i in range(len(rows)):
            size = squares[i] = math.sqrt(squares[i])
            shrink[i] = 1 / size if (size > SMALLEST) & (size < LARGEST) & (errors[i] < np.inf) else 0.0
        for i in range(len(rows)):
            length[first + i], noise = squares[i], max(noise, errors[i] * shrink[i] if shrink[i] else 0.0)
        for j in range(rank):
            for i in range(len(rows)):
                units[i, j] = (
                    mixed[j, i] * shrink[i] if shrink[i] else 0.0
                )  # a zero row is never lost or safe
    return unit, length, noise


@kernel("(f8[::1], i8[::1], f8[::1], f8[::1], f8[::1])")
def _unmap(scaled: Floats, columns: Indices, centre: Floats, scale: Floats, direction: Floats) -> None:
    low, high, shift = 1.0, 1.0, 0.0
    for k in range(len(scale)):
        low, high = min(low, scale[k]), max(high, scale[k])
    # Any multiple will do: this one neither overflows nor underflows on columns of extreme size.
    balance = math.sqrt(low) * math.sqrt(high)
    for k in range(len(scale)):
        direction[columns[k]] = scaled[k] * (scale[k] / balance)
        shift += direction[columns[k]] * centre[k]
    direction[-1] -= shift
