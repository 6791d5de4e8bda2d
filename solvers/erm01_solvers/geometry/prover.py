"""What every exact method for linear classifiers offers its driver."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

from ..runtime.control import Control
from ..runtime.pipeline import Pipeline
from .incumbent import Incumbent
from .rows import Rows


class Prover(Protocol):
    """Improves a shared incumbent in short steps, until nothing can beat it."""

    @property
    def name(self) -> str: ...

    @property
    def work(self) -> int: ...

    @property
    def bound(self) -> float:
        """No direction loses less than the smaller of this and the incumbent's cutoff. Valid after a stop."""
        ...

    def steps(self) -> Iterator[None]: ...


MakeProver = Callable[[Rows, Incumbent, Control, Pipeline], Prover]


@dataclass(frozen=True)
class Method:
    name: str
    prover: MakeProver
    by_boxes: bool = True
    check: Callable[[Control], None] = lambda _: None  # raises where the method cannot run here
    obstacle: Callable[[], str | None] = lambda: None  # what has kept it from a proof, if it knows
