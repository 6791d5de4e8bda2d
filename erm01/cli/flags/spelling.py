"""Options as the command line spells them, for the messages of every layer."""

import os
import re
import shlex
from collections.abc import Iterable
from typing import Any

PLAIN_ARGUMENT = re.compile(r"[\w.,:/=+-]+")
LIVE_IN_QUOTES = re.compile(r'["$`!\\]')


def as_flag(name: str, value: Any) -> str:
    flag = f"--{name.replace('_', '-')}"
    if value is None or value is ... or value is True:
        return flag
    if isinstance(value, dict):  # signs
        value = [f"{column}={'+' if sign > 0 else '-'}" for column, sign in value.items()]
    argument = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return f"{flag} {_quoted(argument)}"


def as_typed(arguments: Iterable[str]) -> str:
    return " ".join(map(_quoted, arguments))


def _quoted(argument: str) -> str:
    """Double quotes serve every shell, unless they would leave a part of the text live."""
    if PLAIN_ARGUMENT.fullmatch(argument):
        return argument
    return (
        shlex.quote(argument) if os.name == "posix" and LIVE_IN_QUOTES.search(argument) else f'"{argument}"'
    )
