"""How a message names a cell, a list and an option, which is a keyword unless spelled otherwise."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

CONTROL_CODES = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")  # XML takes none of these
NAMES_SHOWN = 40
TIME_UNITS = ("second", 1, 55), ("minute", 60, 55), ("hour", 3600, 35), ("day", 86_400, 650)


class Spelling(NamedTuple):
    option: Callable[[str, Any], str]
    command: str | None = None  # the one that is running, as it would be typed


def _keyword(name: str, value: Any) -> str:
    return name if value is None else f"{name}={'' if value is ... else repr(value)}"


_KEYWORDS = Spelling(_keyword)
_SPELLING: ContextVar[Spelling] = ContextVar("spelling", default=_KEYWORDS)


def option(name: str, value: Any = None) -> str:
    """The option alone, or set to a value. `...` stands for a value that the caller must choose."""
    return _SPELLING.get().option(name, value)


def again_with(*options: str) -> str:
    """The end of a message. A command has no full stop after it, so that it can be copied."""
    command = _SPELLING.get().command
    return f"run: {command} {' '.join(options)}" if command else f"give {', '.join(options)}."


def current_spelling() -> Spelling:
    return _SPELLING.get()


@contextmanager
def spelled(spelling: Spelling) -> Iterator[None]:
    token = _SPELLING.set(spelling)
    try:
        yield
    finally:
        _SPELLING.reset(token)


def shown(cell: str) -> str:
    return repr(cell if len(cell) <= 60 else f"{cell[:57]}...")


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
    return ", ".join(map(shown, names[:NAMES_SHOWN])) + more


def nearest(name: str, names: Iterable[str]) -> str:
    """A sentence that offers the most similar name, after a space; nothing if none is similar."""
    import difflib

    folded = {other.casefold(): other for other in names}
    close = difflib.get_close_matches(name.casefold(), folded, n=1)
    return f" Did you mean {folded[close[0]]!r}?" if close else ""


def bound_in_words(risk: float, bound: float) -> str:
    """A bound below 0 is true, but tells a reader nothing of a risk above 0."""
    return "none above 0 yet" if bound < 0 < risk else f"{bound:.6g}"


def chance_in_words(value: float, kind: str) -> str:
    """A chance or a lift. An estimate is never shown as a certainty."""
    if kind == "lift":
        return f"{value:.2f}" if value < 1 else f"{value:.1f}"
    if not 0.001 <= value <= 0.99:
        return "<0.1%" if value < 0.5 else ">99%"
    return f"{value:.1%}" if value < 0.0995 else f"{value:.0%}"


def duration(seconds: float) -> str:
    """For a forecast, which is good to one digit at best."""
    for unit, length, most in TIME_UNITS:
        if seconds < most * length:
            count = max(int(float(f"{seconds / length:.1g}")), 1)
            return f"about {count} {unit}{'s' * (count > 1)}"
    return "years"


def printable(text: str) -> str:
    """With terminal codes written out."""
    return CONTROL_CODES.sub(lambda code: repr(code[0])[1:-1], text)
