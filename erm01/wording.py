"""How a message names an option: as a keyword, unless the caller has set another spelling."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

Spelling = Callable[[str, Any], str]


def _keyword(name: str, value: Any) -> str:
    return name if value is None else f"{name}={'' if value is ... else repr(value)}"


_SPELLING: ContextVar[Spelling] = ContextVar("spelling", default=_keyword)


def option(name: str, value: Any = None) -> str:
    """The option alone, or set to a value. `...` stands for a value that the caller must choose."""
    return _SPELLING.get()(name, value)


def current_spelling() -> Spelling:
    return _SPELLING.get()


@contextmanager
def spelled(spelling: Spelling) -> Iterator[None]:
    token = _SPELLING.set(spelling)
    try:
        yield
    finally:
        _SPELLING.reset(token)
