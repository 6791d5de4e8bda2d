"""The rows as a search of cones sees them: one subset of the columns at a time, with equal rows merged."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import comb
from typing import Self

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...compiling.jit import int64, kernel
from ...goals.goal import Goal
from ...preparing.equal_rows import empty_slots, find_or_add
from ...sampling import seeded
from ...tolerances import ROUNDOFF
from ..geometry.rows import Rows
from ..included import NO_COLUMNS
from .explore import LEAST_ENTRY, MOST_RAYS
from .faces import CLEARANCE, Faces, independent_faces
from .tiles import Points

MOST_ROOTS = 2**62  # no search gets through as many


@dataclass(frozen=True, eq=False)
class Table:
    """A *subset* is some coordinates: columns, and mostly the intercept. A *root* is one of its orthants.

    Roots are numbered, and subsets of the first columns come first.
    """

    X: Floats
    goal: Goal
    signs: Indices
    columns: Indices  # those to choose from
    size: int  # the most that a rule may use
    faces: Faces | None = None  # if given, they are the subsets
    included: int = 0  # every subset holds so many of the last columns

    def by_faces(self) -> Self:
        """Where a rule may use all the columns, those that others explain need not be searched at once."""
        if self.size < len(self.columns) or not self.is_in_range:
            return self
        return replace(self, faces=independent_faces(self._z, self._coordinates(self.columns), self._signs))

    @cached_property
    def rank(self) -> int:
        """Of the largest subset."""
        return max(map(len, self.faces.coordinates)) if self.faces else self.size + 1

    @property
    def orthants(self) -> int:
        return 1 << self.rank

    @property
    def roots(self) -> int:
        subsets = (
            len(self.faces.coordinates)
            if self.faces
            else comb(len(self.columns) - self.included, self.size - self.included)
        )
        return min(subsets * self.orthants, MOST_ROOTS)

    @property
    def is_too_wide(self) -> bool:
        return self.rank > MOST_RAYS

    @cached_property
    def is_in_range(self) -> bool:
        least = np.abs(self.X).min(axis=0, where=self.X != 0, initial=np.inf)
        return bool((least * self._scale[:-1] > LEAST_ENTRY)[self.columns].all())

    def subset(self, root: int) -> Indices:
        """In colexicographic order."""
        number, place = root // self.orthants, len(self.columns) - self.included
        places = list(range(place, len(self.columns)))
        if self.faces:
            return np.array(self.faces.coordinates[number])
        for size in range(self.size - self.included, 0, -1):
            place -= 1
            while comb(place, size) > number:
                place -= 1
            number -= comb(place, size)
            places.append(place)
        return self._coordinates(self.columns[places])

    def points(self, subset: Indices) -> tuple[Points, Indices]:
        """With a row of X for each."""
        z, gain, load, rows = _merged(self._z, subset, self.goal.gain.values, self.goal.load.values)
        gainful = gain.nonzero()[0]
        by_ratio = gainful[(load[gainful] / gain[gainful]).argsort(kind="stable")]
        order = np.concatenate([by_ratio, (gain == 0).nonzero()[0]])
        clearance = self.faces.clearance if self.faces else CLEARANCE
        return Points(z.take(order, axis=0), gain[order], load[order], clearance), rows[order]

    def cones(self, subset: Indices, first: int, stop: int) -> Floats:
        """These roots of one subset, but for those that break a sign, or that a small face lacks."""
        rank, numbers = len(subset), np.arange(first, stop) % self.orthants
        sides = 1 - 2 * (numbers[numbers >> rank == 0, None] >> np.arange(rank) & 1)
        sides = sides[(sides * self._signs[subset] >= 0).all(axis=1)]
        cones = np.zeros((len(sides), rank + 1, rank))
        cones[:, range(rank), range(rank)] = sides
        return cones

    def direction(self, subset: Indices, scaled: Floats) -> Floats:
        direction = np.zeros(len(self._scale))
        direction[subset] = scaled * self._scale[subset]
        return direction

    def signed_rows(self, subset: Indices, rows: Indices, positive: Flags) -> tuple[Floats, Indices]:
        """What a rule with these classes gets right, on all the coordinates that the subset stands for."""
        whole = self._coordinates(self.columns) if self.faces else subset
        z = np.ascontiguousarray(self._z[np.ix_(whole, rows)].T * np.where(positive, 1.0, -1.0)[:, None])
        return Rows(z, np.ones(len(z))).with_sign_rows(self.signs[whole[:-1]]).z, whole

    def _coordinates(self, columns: Indices) -> Indices:
        return np.append(np.sort(columns), self.X.shape[1])

    @cached_property
    def _signs(self) -> Indices:
        return np.append(self.signs, 0)

    @cached_property
    def _scale(self) -> Floats:
        """Powers of two, which change no clearance. They take each column's largest size into [1, 2)."""
        return np.ldexp(1.0, np.minimum(1 - np.frexp(np.append(np.abs(self.X).max(axis=0), 1))[1], 1023))

    @cached_property
    def _z(self) -> Floats:
        """Scaled, with a row for each coordinate."""
        return np.ascontiguousarray(np.vstack([self.X.T, np.ones(len(self.X))]) * self._scale[:, None])


def distinct_columns(X: Floats, signs: Indices, first: Indices = NO_COLUMNS) -> Indices:
    """All but the constant ones, and multiples of another whose sign allows as much.

    Adding such a column's term to the intercept, or to the other's term, lowers no clearance.
    One of the `first` gives way only to another of them.
    """
    kept: list[int] = []
    alike: dict[float, list[int]] = {}
    probe = seeded().random(len(X))
    varying = np.flatnonzero(X.min(axis=0) < X.max(axis=0))
    for j in varying[np.argsort(~np.isin(varying, first), kind="stable")].tolist():
        shape, sign = _shape(X[:, j], signs[j])
        twins = alike.setdefault(float(np.float32(shape @ probe)), [])
        if not any(
            held in (0, sign) and (np.abs(shape - other) <= 8 * ROUNDOFF * np.abs(shape)).all()
            for other, held in (_shape(X[:, i], signs[i]) for i in twins)
        ):
            twins.append(j)
            kept.append(j)
    return np.array(kept, np.int64)


def _shape(column: Floats, sign: int) -> tuple[Floats, int]:
    """The column over its largest entry, and the sign of a coefficient on that. NaN where it underflows."""
    largest = column[np.abs(column).argmax()]
    shape = column / largest
    return np.where((column == 0) | (np.abs(shape) > LEAST_ENTRY), shape, np.nan), sign * np.sign(largest)


@kernel("(f8[:, ::1], i8[::1], i8[::1], i8[::1])")
def _merged(by_columns: Floats, subset: Indices, gain: Indices, load: Indices) -> tuple:
    rows, width, count = len(gain), len(subset), int64(0)
    z, gains, loads = np.empty((rows, width)), np.empty(rows, np.int64), np.empty(rows, np.int64)
    slots, firsts = empty_slots(rows), np.empty(rows, np.int64)
    for i in range(rows):
        for k in range(width):
            z[count, k] = by_columns[subset[k], i]
        point = find_or_add(slots, z, count, width)
        if point == count:
            firsts[count], gains[count], loads[count] = i, 0, 0
            count += 1
        gains[point] += gain[i]
        loads[point] += load[i]
    return z[:count], gains[:count], loads[:count], firsts[:count]
