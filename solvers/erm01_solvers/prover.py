"""What every exact method for linear classifiers offers its driver."""

from collections.abc import Iterator
from typing import Protocol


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


def finish(prover: Prover) -> None:
    for _ in prover.steps():
        pass
