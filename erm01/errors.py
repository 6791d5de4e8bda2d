"""What erm01 raises and warns."""

import warnings
from pathlib import Path
from sys import _getframe
from typing import Any

_PACKAGE = str(Path(__file__).parent)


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
    """The problem can be solved, but its answer deserves suspicion."""


def warn(message: str) -> None:
    """A `PUWarning` that points at the first line outside erm01."""
    level, frame = 1, _getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, PUWarning, stacklevel=level)
