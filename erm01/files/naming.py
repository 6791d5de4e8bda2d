"""An error that says which file it is about."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from ..disk.source import STANDARD_INPUT, Source, read_source
from ..errors import InputError


@contextmanager
def naming_file(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        name = os.fspath(path)
        raise InputError(f"{'standard input' if name == STANDARD_INPUT else name}: {error}") from None


def read_named(path: str | os.PathLike[str]) -> Source:
    with naming_file(path):
        return read_source(path)
