"""The parts of a rule in words, for its table of chances and its picture."""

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


class Card(NamedTuple):
    """A rule that adds up its lines."""

    heads: tuple[str, str]
    lines: list[tuple[str, str]]  # a name and its figure
    verdict: str  # to follow "positive if"


def score_bands(chances: Chances, name: str = "score", zero: float = 0.0) -> list[Band]:
    """`zero` is what a score of 0 is called. Each band holds its upper end."""

    def words(low: str | None, high: str | None) -> str:
        if low is None or high is None:
            return f"{name} up to {high}" if low is None else f"{name} above {low}"
        return f"{name} {low} to {high}"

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
