"""What erm01 raises and warns."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from sys import _getframe
from typing import Any

_PACKAGE = str(Path(__file__).parent)
_HELD: ContextVar[list[str] | None] = ContextVar("held", default=None)


class InputError(ValueError):
    """The data or the options cannot be used. The message names the place and the cure."""


class ProofNotWrittenError(RuntimeError):
    """The solve ended, but the proof that it was asked for is not on the disk. `result` is the solve's."""

    def __init__(self, message: str, result: Any) -> None:
        super().__init__(message, result)
        self.result = result

    def __str__(self) -> str:
        return self.args[0]


class PUWarning(UserWarning):
    """The problem can be solved, but its answer deserves suspicion. Among the causes:

    - No row is labelled.
    - `mean(s / propensity)`, which estimates the share of positives, exceeds 1.
    - A single sample's prior is below its labelled share.
    - The risk is below 0 by more than three standard errors, plus the weight of three labelled rows for
      each column and for the intercept.
    - Three rows or fewer, each ten times the mean of the rest, hold over half of the weight.
    - A scorecard's column, over its whole range and at `max_points`, adds less than another column's mean
      distance from its median.
    - A data frame's column repeats a value far outside the rest, or has three or more unordered categories
      whose codes are used as numbers.
    """


@contextmanager
def held_warnings() -> Iterator[list[str]]:
    """Collects what `warn` would say on this thread, for work that may be thrown away."""
    messages: list[str] = []
    token = _HELD.set(messages)
    try:
        yield messages
    finally:
        _HELD.reset(token)


def warn(message: str) -> None:
    """A `PUWarning` that points at the first line outside erm01."""
    if (held := _HELD.get()) is not None:
        held.append(message)
        return
    level, frame = 1, _getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, PUWarning, stacklevel=level)
