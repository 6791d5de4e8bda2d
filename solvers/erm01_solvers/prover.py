"""What every exact method for linear classifiers offers its driver."""

from collections.abc import Callable, Iterator
from typing import Protocol

from .control import Control
from .linear.incumbent import Incumbent
from .linear.rows import Rows
from .pipeline import Pipeline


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


def finish(prover: Prover) -> None:
    for _ in prover.steps():
        pass
