"""A rule of any family as nested tests on its features, from which it is written in another language."""

from typing import NamedTuple, TypeAlias


class Above(NamedTuple):
    """Whether `x[feature] > cut`."""

    feature: int
    cut: float


class Total(NamedTuple):
    """Whether the terms, added in their order, are above the threshold.

    A term is a weight times a feature, or times 1 where a test holds and 0 elsewhere.
    """

    terms: list[tuple[float, int | Above]]
    threshold: float


class Branch(NamedTuple):
    test: Above | Total
    then: "Formula" = True
    otherwise: "Formula" = False


Formula: TypeAlias = bool | Branch  # True for a positive row
