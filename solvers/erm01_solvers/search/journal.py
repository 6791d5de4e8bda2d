"""What searches leave for a later run."""

import hashlib
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np

# A search's state is a dataclass. This is the form in which a checkpoint holds it: plain numbers, text and
# arrays, in lists and dicts. So the name of each field of a state is part of the checkpoint's format.
Stored: TypeAlias = dict[str, Any]
State = TypeVar("State")


def stored(state: Any) -> Any:
    return {name: stored(value) for name, value in vars(state).items()} if is_dataclass(state) else state


def restored(plain: Stored, kind: type[State]) -> State:
    import msgspec  # only a resumed search waits for it to load

    return msgspec.convert(plain, kind, strict=False)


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


class SavedSearches:
    """The states of some searches, each under a digest of all that gives it its meaning.

    So a search that a later run sets up differently finds nothing, and starts afresh.
    """

    def __init__(self, earlier: Stored | None = None) -> None:
        self._earlier: Stored = earlier or {}
        self._followed: dict[str, Callable[[], Any]] = {}

    @property
    def is_resumed(self) -> bool:
        return bool(self._earlier)

    def earlier(self, key: str, kind: type[State]) -> State | None:
        return restored(self._earlier[key], kind) if key in self._earlier else None

    def follow(self, key: str, state: Callable[[], Any]) -> None:
        """From now on, save what `state` returns."""
        self._followed[key] = state

    def state(self) -> Stored:
        """What this run has not reached yet is kept as it was."""
        return self._earlier | {key: stored(state()) for key, state in self._followed.items()}

    def freeze(self) -> None:
        """Keep the states as they are now."""
        self._earlier, self._followed = self.state(), {}


class Journal(SavedSearches):
    """The outermost searches of a solve."""

    def __init__(self, earlier: Stored | None = None) -> None:
        super().__init__(earlier)
        self._last_state = self._earlier

    def state(self) -> Stored:
        self._last_state = super().state()
        return self._last_state

    def roll_back(self) -> None:
        """Keep only what was last written down, after a step that broke off."""
        self._earlier, self._followed = self._last_state, {}

    def offer(self) -> None:
        """Called between steps, where the state is whole and may be written down."""
