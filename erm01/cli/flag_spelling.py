"""Options as the command line spells them, for the messages of every layer."""

import re
from typing import Any

PLAIN_ARGUMENT = re.compile(r"[\w.,:-]+")


def as_flag(name: str, value: Any) -> str:
    flag = f"--{name.replace('_', '-')}"
    if value is None or value is ... or value is True:
        return flag
    argument = ",".join(value) if isinstance(value, list) else str(value)
    return f"{flag} {argument}" if PLAIN_ARGUMENT.fullmatch(argument) else f'{flag} "{argument}"'
