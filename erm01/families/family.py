"""All that the rest of erm01 knows of a family of classifiers. Free of numpy, so that help loads none."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from math import inf
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from ..checks import check_count, is_auto
from ..errors import InputError
from ..wording import option

if TYPE_CHECKING:
    from erm01_solvers.arrays import Floats
    from erm01_solvers.goals.goal import Goal, Reached
    from erm01_solvers.linear.milp.model import Model
    from erm01_solvers.search.control import Control
    from erm01_solvers.solution import Solution

    from ..problem.checked import Problem
    from .classifier import Classifier

SAFE_SHARE = 0.3  # of a limit, that an advised size should need by the forecast


@dataclass(frozen=True, kw_only=True)
class Family(ABC):
    """A set of classifiers to choose from. Its fields are its options, named as the public keywords are."""

    name: ClassVar[str]
    classifier: ClassVar[type["Classifier"]]
    solvers: ClassVar[tuple[str, ...]]  # besides "auto"; "milp" stands for all its back ends too
    size_option: ClassVar[str] = ""  # the field that may hold "auto", which no search of the family sees
    is_guided: ClassVar[bool] = True  # whether `search_for` gains from a `Guide`

    @abstractmethod
    def search(
        self, problem: "Problem", control: "Control", solver: str, start: "Classifier | None" = None
    ) -> "Found":
        """The classifier of least summed cost. A `start` of this family may save the search some work."""

    def search_for(
        self, problem: "Problem", goal: "Goal", control: "Control", guide: "Guide"
    ) -> "Reached[Classifier]":
        """The best classifier under a budget or above a recall floor."""
        raise InputError(f"The {self.name} family takes no {option('budget')} or {option('min_recall')}.")

    def favours_hull(self, problem: "Problem") -> bool:
        """Whether, under a limit, the hull is far likelier to give a proof than `search_for` is."""
        return False

    def constant(self, problem: "Problem", positive: bool) -> "Classifier":
        """Needed beside `search_for`, for F1 and for the trade-off."""
        raise InputError(f"The {self.name} family can be searched only for the least 0-1 risk.")

    def __post_init__(self) -> None:  # noqa: B027
        """Each family checks its own options, and then calls this."""

    def has_fine_data(self, problem: "Problem") -> bool:
        """Whether its search treats exact columns apart, since their last digits could pass for rounding."""
        return False

    def in_fold(self, whole: "Problem", part: "Problem") -> Self:
        """For some of the rows, which have learnt an encoding of their own."""
        return self

    def settled(self, problem: "Problem", control: "Control", for_trade_off: bool = False) -> "Family":
        """With all that it learns from the rows and their costs fixed, for any number of searches on them."""
        return self

    def claim(self, problem: "Problem") -> str | None:
        """A sentence on which classifiers a settled family holds, where its options do not tell."""
        return None

    @property
    def chooses_size(self) -> bool:
        return is_auto(getattr(self, self.size_option, None)) and self.is_changed_by(self.size_option)

    def sizes(self, problem: "Problem") -> range:
        """Those that "auto" chooses from."""
        raise NotImplementedError

    def size_within(self, problem: "Problem", seconds: float, excess: float | None) -> int | None:
        """A smaller size whose proof would likely take no more than these seconds of one core.

        By any forecast, this size's takes `excess` times as long.
        """
        if excess is None or not self.is_changed_by(self.size_option):
            return None
        sizes = self.sizes(problem)
        for size in range(min(getattr(self, self.size_option), sizes[-1]), sizes[0], -1):
            excess /= self._growth(problem, size)
            if excess < SAFE_SHARE or size - 1 == sizes[0]:
                return size - 1
        return None

    def _growth(self, problem: "Problem", size: int) -> float:
        """About how many times as long a proof takes as at one size less. Too low a figure is the safer."""
        raise NotImplementedError

    def of_size(self, size: int) -> Self:
        return replace(self, **{self.size_option: size})

    @classmethod
    def takes(cls, name: str) -> bool:
        return name in cls.__dataclass_fields__

    @classmethod
    def is_changed_by(cls, name: str) -> bool:
        """A family may take an option that all its classifiers meet anyway."""
        return cls.takes(name) and cls.__dataclass_fields__[name].compare

    @property
    def options(self) -> dict[str, Any]:
        """Those that change the search, so that spelling out a default makes no difference."""
        own = ((field, getattr(self, field.name)) for field in fields(self) if field.compare)
        return {field.name: value for field, value in own if value != field.default}

    def _check_count(self, name: str, least: int = 1, most: int | None = None) -> None:
        """It is kept as Python's own int, which JSON can hold."""
        if (value := getattr(self, name)) is not None:
            check_count(name, value, least, most, or_auto=name == self.size_option)
            object.__setattr__(self, name, value if is_auto(value) else int(value))


class Found(NamedTuple):
    classifier: "Classifier"
    solution: "Solution[Any]"  # its bound, and who proved it


class Guide(NamedTuple):
    """What the family's convex hull of (load, gain) has shown near a goal's limit."""

    corners: tuple["Classifier", ...] = ()  # the nearest first; some lie beyond the limit
    price: float | None = None  # the hull's slope at the limit: the ticks of load for each tick of gain
    least_cost: float = -inf  # no classifier of the family has a lower `load - price * gain`
    latest: Callable[[], "Guide"] | None = None  # where the hull is still being searched


@dataclass(frozen=True)
class Program:
    """A MILP whose objective is the summed cost of the rows called positive, less `offset`."""

    model: "Model"
    offset: float
    variables: list[str]
    notes: list[str]  # the first says what the model is


class Exportable(Family):
    @abstractmethod
    def program(self, X: "Floats", cost: "Floats", columns: list[str], margin: float) -> Program: ...


class Provable(Family):
    def settled(self, problem: "Problem", control: "Control", for_trade_off: bool = False) -> "Provable":
        return self

    proofs_at: ClassVar[str]  # its `Proofs`, by name, so that the checker loads only for those who need it

    def proofs(self, problem: "Problem") -> Any:
        return resolve_name(self.proofs_at)(self, problem)

    def check_provable(self, name: str) -> None:
        """Refuses those of its options that have no proof. `name` is the option that asks for one."""


class Averageable(Family):
    @abstractmethod
    def near_optima(self, problem: "Problem", best: "Floats", seed: int, control: "Control") -> "Floats":
        """Hyperplanes of nearly the least risk, one in each row. `best` is the exact search's."""
