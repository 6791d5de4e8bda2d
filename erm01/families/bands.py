"""The words for the rows that share a line in a table of chances."""

import math
from itertools import pairwise
from typing import NamedTuple

from ..problem.chances.table import Chances
from .words import rounded, written

EVERY_ROW = "every row"


class Band(NamedTuple):
    where: str
    is_positive: bool


class Path(NamedTuple):
    """From the root of a tree to one leaf."""

    conditions: tuple[str, ...]
    score: float

    @property
    def band(self) -> Band:
        return Band(" and ".join(self.conditions) or EVERY_ROW, self.score > 0)


def score_bands(chances: Chances, name: str = "score", zero: float = 0.0) -> list[Band]:
    """`zero` is what a score of 0 is called."""

    def words(low: str | None, high: str | None) -> str:
        limits = low and f"above {low}", high and f"up to {high}"
        return f"{name} {', '.join(filter(None, limits))}"

    ends = [None, *(written(rounded(edge + zero, 12)) for edge in chances.edges), None]
    return _with_sides([words(*pair) for pair in pairwise(ends)], chances)


def total_bands(chances: Chances, threshold: float) -> list[Band]:
    """For whole totals."""

    def words(below: int | None, most: int | None) -> str:
        if below is None or most is None:
            return f"total {most} or less" if below is None else f"total {below + 1} or more"
        return f"total {most}" if most == below + 1 else f"total {below + 1} to {most}"

    ends = [None, *(math.floor(edge + threshold) for edge in chances.edges), None]
    return _with_sides([words(*pair) for pair in pairwise(ends)], chances)


def _with_sides(words: list[str], chances: Chances) -> list[Band]:
    words = words if chances.edges else [EVERY_ROW]
    return [Band(where, band >= chances.first_positive) for band, where in enumerate(words)]
