"""What every exact method for linear classifiers offers its driver."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from ...arrays import Floats
from ...search.control import Control
from ...search.journal import SavedSearches, digest, restored
from ...search.pipeline import Pipeline
from .incumbent import Incumbent
from .rows import Rows


class Prover(Protocol):
    """Improves a shared incumbent in short steps, until nothing can beat it.

    A checkpoint knows it by the name of its class, so that name must stay.
    """

    @property
    def state_type(self) -> Any: ...

    @property
    def name(self) -> str: ...

    @property
    def work(self) -> int: ...

    @property
    def bound(self) -> float:
        """No direction loses less than the smaller of this and the incumbent's cutoff. Valid after a stop."""
        ...

    def steps(self) -> Iterator[None]: ...

    def state(self) -> Any:
        """Its open work, between steps or after a stop."""
        ...

    def resume(self, state: Any) -> None:
        """Before the first step, on the same rows, and with a cutoff no higher than it was."""
        ...


@dataclass(frozen=True)
class SavedProver:
    direction: Floats | None
    cutoff: float
    state: Any  # of the prover's `state_type`, or as that was stored


def resume_and_follow(
    saved: SavedSearches, prover: Prover, incumbent: Incumbent, control: Control, *identity: Any
) -> None:
    """Take up an earlier run's work on the rows that `identity` stands for, and save this run's."""
    if not control.journal:
        return
    key = digest(type(prover).__name__, *identity)
    if earlier := saved.earlier(key, SavedProver):
        incumbent.adopt(earlier.direction)
        if incumbent.cutoff <= earlier.cutoff:  # or else what it ruled out may be of interest now
            prover.resume(restored(earlier.state, prover.state_type))
    saved.follow(key, lambda: SavedProver(incumbent.direction, incumbent.cutoff, prover.state()))


MakeProver = Callable[[Rows, Incumbent, Control, Pipeline], Prover]


@dataclass(frozen=True)
class Method:
    name: str
    prover: MakeProver
    by_boxes: bool = True
    check: Callable[[Control], None] = lambda _: None  # raises where the method cannot run here
    obstacle: Callable[[], str | None] = lambda: None  # what has kept it from a proof, if it knows
