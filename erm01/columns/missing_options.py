"""The option `missing`. Free of numpy, so that help loads none."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any


def listed_codes(missing: Any) -> tuple[str, ...]:
    """Each entry is a code for every column, or `COLUMN=CODE`. In `a=98,99`, both codes are for `a`."""
    if isinstance(missing, Mapping):
        return tuple(f"{column}={code}" for column, own in missing.items() for code in _texts(own) or [""])
    return tuple(dict.fromkeys(entry for codes in _texts(missing) for entry in _entries(codes)))


def split_entry(entry: str) -> tuple[str | None, str]:
    column, _, code = entry.rpartition("=")
    return (column.strip(), code.strip()) if any(map(str.isalnum, column)) else (None, entry)


def _texts(codes: Any) -> list[str]:
    if codes is None:
        return []
    return (
        list(map(str, codes)) if isinstance(codes, Iterable) and not isinstance(codes, str) else [str(codes)]
    )


def _entries(codes: str) -> Iterator[str]:
    column = None
    for entry in filter(None, map(str.strip, codes.split(","))):
        named, code = split_entry(entry)
        column = named or column
        yield f"{column}={code}" if column else code
