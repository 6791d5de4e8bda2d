"""What searches leave for a later run."""

import hashlib
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

# Plain numbers, text and arrays, in lists and dicts. A checkpoint holds one, and so does a cluster's task.
State: TypeAlias = dict[str, Any]


def digest(*identity: Any) -> str:
    """Of arrays, and of values that print alike everywhere."""
    hashed = hashlib.sha256()
    for value in identity:
        if isinstance(value, np.ndarray):
            hashed.update(repr((value.dtype.str, value.shape)).encode())
            hashed.update(np.ascontiguousarray(value).data)
        else:
            hashed.update(f"{value!r},".encode())
    return hashed.hexdigest()


class Shelf:
    """The states of some searches, each under a digest of all that gives it its meaning.

    So a search that a later run sets up differently finds nothing, and starts afresh.
    """

    def __init__(self, earlier: State | None = None) -> None:
        self.earlier: State = earlier or {}
        self.followed: dict[str, Callable[[], State]] = {}

    def state(self) -> State:
        """What this run has not reached yet is kept as it was."""
        return self.earlier | {key: state() for key, state in self.followed.items()}

    def freeze(self) -> None:
        self.earlier, self.followed = self.state(), {}


class Journal(Shelf):
    """The outermost shelf of a solve."""

    def __init__(self, earlier: State | None = None) -> None:
        super().__init__(earlier)
        self._last_state = self.earlier

    def state(self) -> State:
        self._last_state = super().state()
        return self._last_state

    def roll_back(self) -> None:
        """Keep only what was last written down, after a step that broke off."""
        self.earlier, self.followed = self._last_state, {}

    def offer(self) -> None:
        """Called between steps, where the state is whole and may be written down."""
