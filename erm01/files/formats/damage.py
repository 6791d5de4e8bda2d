"""Whatever a library raises on a damaged file, as an error of that file alone."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...errors import InputError


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError, ImportError, Warning):
        raise
    except BaseException as error:
        # A library in Rust panics with a class that is no Exception, and that cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise InputError(f"The file is damaged or not a table ({error}); save or export it again.") from error
