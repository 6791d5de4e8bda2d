"""`--signs` as people type it."""

import re

from ...errors import InputError

# A name may hold commas and equals signs, so each entry is known by how it ends.
ENTRY = re.compile(r"\s*(.+?)\s*[=:]\s*([-+\u2212\u2013]1?|1)\s*(?:,\s*|$)")


def typed_signs(lists: list[str] | None) -> dict[str, int] | None:
    signs: dict[str, int] = {}
    for typed in lists or ():
        if ENTRY.sub("", typed) or not typed:
            raise InputError(f"--signs is {typed!r}; give each column its sign, as in dose=+,age=-")
        for name, mark in ENTRY.findall(typed):
            sign = 1 if mark[0] in "+1" else -1
            if signs.setdefault(name, sign) != sign:
                raise InputError(f"--signs gives {name!r} both signs; give one, or neither.")
    return signs or None
