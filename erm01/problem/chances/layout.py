"""The shape of a rule, and how much noise a search for that shape can fit."""

from math import log
from typing import NamedTuple

# The noise that a search finds with one split or one term, as a likelihood ratio statistic. Picking it from
# many adds twice the logarithm of their number.
SPLIT_FREEDOM, TERM_FREEDOM = 3.0, 1.5


class Layout(NamedTuple):
    """What the estimate needs to know of a rule."""

    freedom: float  # the contrast that its search would find in pure noise
    leaf_scores: list[float] | None = None  # in rising order, where places are the leaves' ranks
    threshold: float | None = None  # where a score is a total of whole points, less this


def freedom_of_splits(splits: int, features: int) -> float:
    """The splits of a tree are chosen together, so each finds more than a stump's."""
    return splits * (SPLIT_FREEDOM + 2 * log(features) + log(splits)) if splits else 0.0


def freedom_of_terms(terms: int, choices: int) -> float:
    """Of a sum of so many terms, each with a coefficient, which were picked from so many."""
    return terms * (TERM_FREEDOM + 2 * log(choices / terms)) if terms else 0.0
