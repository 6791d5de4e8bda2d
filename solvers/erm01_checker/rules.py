"""The two questions that a family's module answers. Every objective comes down to one of them."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from . import Flags, Floats, Wholes
from .fields import Fields


class Losses(NamedTuple):
    """Does every rule lose at least `need`?

    A rule *loses* the size of a row's cost if it calls the row positive at a cost above 0, or negative at a
    cost below 0.
    """

    cost: Wholes  # for each row; the sizes sum to under 2**60
    cap: int  # under 2**52; no cost is larger in size, and no answer need be
    need: int  # from 0 to the cap


class Target(NamedTuple):
    """Does no rule have a gain of at least `least_gain` together with a load of at most `most_load`?

    A rule's gain and load are sums over the rows that it calls positive.
    """

    gain: Wholes  # for each row, at least 0; they sum to under 2**61, and so do the loads
    load: Wholes
    least_gain: int  # at most all the gain
    most_load: int  # at least 0


class Rules(ABC):
    """A family of rules on the caller's rows, and the one of them that the proof is about."""

    called: Flags  # the rows that this one calls positive, in exact arithmetic
    added_rows = 0  # how many rows of the cap's weight its answer adds; their sum leaves room for them
    too_fine = False  # set by an answer that counts for less, since the data is finer than its steps reach

    @abstractmethod
    def __init__(self, fields: Fields, X: Floats) -> None:
        """Reads what the family is, and then the rule, which must be in it."""

    @abstractmethod
    def least_loss(self, fields: Fields, losses: Losses) -> int:
        """Reads its steps, and returns a loss that no rule is below. The proof fails if that is too low."""

    @abstractmethod
    def rule_out(self, fields: Fields, target: Target) -> None:
        """Reads its steps, and raises `ProofError` unless they show that no rule reaches the target."""
