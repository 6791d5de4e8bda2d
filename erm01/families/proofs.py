"""What the writing and the checking of a proof need from a family."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, TypeVar

from erm01_checker.rules import Losses, Rules, Target
from erm01_solvers.proof_fields import Steps
from erm01_solvers.search.control import Control

from ..problem.checked import Problem
from .family import Guide, Provable

if TYPE_CHECKING:
    from .classifier import Classifier

OwnFamily = TypeVar("OwnFamily", bound=Provable)
OwnRules = TypeVar("OwnRules", bound=Rules)


class Words(NamedTuple):
    """The rules that a proof covers. The first two follow "No", and come before "has a risk below"."""

    plain: str  # for a reader who knows none of our terms
    exact: str
    caveat: str = ""  # sentences that end the plain claim
    definitions: str = ""  # and the exact one


class Proofs(ABC, Generic[OwnFamily, OwnRules]):
    """`rules` is always the checker's reading of a statement.

    The two searches may raise `Stopped`, or return None, where they have no steps to give.
    """

    code: ClassVar[int]  # in the checker's `FAMILIES`
    is_optimal = False  # whether the solve ran to its end, so that a search like it can too

    def __init__(self, family: OwnFamily, problem: Problem) -> None:
        self.family, self.problem = family, problem

    @abstractmethod
    def statement(self, classifier: "Classifier") -> bytes:
        """The fields that say what the family is, and which of its rules the proof is about."""

    @abstractmethod
    def prove_loss(self, rules: OwnRules, losses: Losses, control: Control) -> Steps | None:
        """Aims at `losses.need`, which the solver has shown to hold."""

    @abstractmethod
    def prove_target(
        self, rules: OwnRules, target: Target, control: Control, guide: Callable[[], Guide]
    ) -> bytes | None:
        """Packed steps. The solver has shown that they exist. The guide is in the target's units."""

    @abstractmethod
    def covers(self, rules: OwnRules) -> bool:
        """Whether a proof with this family's code is about just the rules that the caller asks about."""

    @classmethod
    @abstractmethod
    def family_of(cls, rules: OwnRules, problem: Problem) -> Provable:
        """The nearest that a caller can ask about."""

    @abstractmethod
    def classifier(self, rules: OwnRules) -> "Classifier": ...

    @abstractmethod
    def words(self, rules: OwnRules) -> Words: ...

    def why_not_covered(self) -> str:
        """Where no options ask about just what the proof covers."""
        return "The proof is for other classifiers than any options give here; solve again for a new proof."
