"""The chances as a rule keeps them: a few bands with their counts, and no row."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from erm01_solvers.arrays import Floats, Indices

LARGEST = float(np.finfo(float).max)


@dataclass(frozen=True)
class Curve:
    """Straight between its points, and level beyond them."""

    scores: tuple[float, ...]
    values: tuple[float, ...]


@dataclass(frozen=True)
class Chances:
    """Band i holds the places above `edges[i - 1]` and up to `edges[i]`. Each value is at least the last.

    With no `prior`, the values are lifts. With a `curve`, that gives each row its value, and a band has
    the mean of its training rows.
    """

    prior: float | None
    edges: tuple[float, ...]
    first_positive: int  # the lowest band that the rule calls positive
    rows: tuple[int, ...]
    labelled: tuple[int, ...]
    values: tuple[float, ...]
    curve: Curve | None = None

    @property
    def kind(self) -> str:
        return "lift" if self.prior is None else "chance"

    @property
    def is_sound(self) -> bool:
        """For those that were read from a file."""
        bands, curve = len(self.edges) + 1, self.curve or Curve((0.0,), (0.0,))
        most = LARGEST if self.prior is None else 1
        return (
            (self.prior is None or 0 < self.prior <= 1)
            and len(self.rows) == len(self.labelled) == len(self.values) == bands
            and len(curve.scores) == len(curve.values) > 0
            and all(0 <= labelled <= rows for labelled, rows in zip(self.labelled, self.rows, strict=True))
            and _rise(0, self.first_positive, bands)
            and all(_rise(-LARGEST, *places, LARGEST) for places in (self.edges, curve.scores))
            and all(_rise(0, *values, most) for values in (self.values, curve.values))
        )

    def at(self, places: Floats) -> Floats:
        if self.curve is None:
            return np.array(self.values)[self.bands_of(places)]
        values = self.curve.values
        return np.interp(comparable(places), self.curve.scores, values).clip(values[0], values[-1])

    def bands_of(self, places: Floats) -> Indices:
        return np.searchsorted(self.edges, comparable(places))


class Deferred:
    """Chances that are estimated when they are first read, so that a solve does not wait for them.

    Until then it holds the rows' scores and labels. A pickle or a deep copy gets only the chances.
    """

    def __init__(self, source: Chances | Callable[[], Chances]) -> None:
        self._source = source

    def get(self) -> Chances:
        source = self._source
        if not isinstance(source, Chances):
            source = self._source = source()
        return source

    def __reduce__(self) -> tuple[Any, ...]:
        return Deferred, (self.get(),)


def _rise(*values: float) -> bool:
    return all(low <= high for low, high in pairwise(values))


def comparable(scores: Floats) -> Floats:
    """A score that overflowed both ways is NaN, which `predict` calls negative."""
    return np.fmax(scores, -np.inf)
