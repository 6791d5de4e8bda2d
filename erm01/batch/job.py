"""One task as a worker runs it: whatever happens, a record comes back."""

import json
import platform
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

from .. import __version__
from ..errors import InputError, ProofNotWrittenError
from ..files.records import Record
from ..wording import Spelling, current_spelling, option, spelled
from .task import BeforeProof

LIBRARIES = ("numpy", "numba", "scipy", "sklearn", "ortools", "pulp")


@dataclass(frozen=True)
class Answer:
    record: Record
    versions: dict[str, str] = field(default_factory=dict)  # the worker's, which may not be ours
    prove: Callable[..., Record] | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Job:
    index: int
    work: Callable[..., Record | BeforeProof]
    spelling: Spelling = field(default_factory=current_spelling)  # the caller's, carried to the worker
    files: Mapping[str, str] = field(default_factory=dict)  # that the work may read and replace, by keyword

    def run(self, threads: int) -> Answer:
        with spelled(self.spelling), _COLLECTOR.collecting() as messages:
            try:
                done = self.work(threads=threads, **self.files)
                record, prove = done if isinstance(done, BeforeProof) else (done, None)
                # Through JSON, so that a fresh record equals a stored one.
                record = json.loads(json.dumps(record, allow_nan=False))
            except Exception as error:
                record, prove = error_record(describe(error)), None
        return Answer(record | {"warnings": list(dict.fromkeys(messages))}, _versions(), prove)


Deliver = Callable[[int, Answer], None]


def error_record(message: str) -> Record:
    return {"status": "error", "error": message, "warnings": []}


def describe(error: BaseException) -> str:
    if isinstance(error, InputError | ProofNotWrittenError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"There is not enough memory; use fewer rows, columns or {option('jobs')}."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"Unexpected {type(error).__name__}: {error}"


def _versions() -> dict[str, str]:
    loaded = {name: getattr(sys.modules.get(name), "__version__", None) for name in LIBRARIES}
    return {"erm01": __version__, "python": platform.python_version()} | {
        k: v for k, v in loaded.items() if v
    }


class _WarningCollector:
    """Warnings by thread. `catch_warnings` alone would mix up the tasks of a threaded Dask worker."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._messages: dict[int, list[str]] = {}
        self._installed = ExitStack()

    @contextmanager
    def collecting(self) -> Iterator[list[str]]:
        with self._lock:
            if not self._messages:
                self._install()
            messages = self._messages[threading.get_ident()] = []
        try:
            yield messages
        finally:
            with self._lock:
                del self._messages[threading.get_ident()]
                if not self._messages:
                    self._installed.close()

    def _install(self) -> None:
        self._installed.enter_context(warnings.catch_warnings())
        warnings.simplefilter("always", UserWarning)  # ours, and ConvergenceWarning
        show_as_usual = warnings.showwarning

        def show(message: Any, *details: Any, **more: Any) -> None:
            messages = self._messages.get(threading.get_ident())
            if messages is None:
                show_as_usual(message, *details, **more)
            else:
                messages.append(str(message))

        warnings.showwarning = show


_COLLECTOR = _WarningCollector()
