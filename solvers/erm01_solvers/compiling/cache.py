"""Keep machine code on disk. A file that is stale, damaged or cannot be written only costs a compile."""

import hashlib
import os
import pickle
import re
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir

from .native import MachineCode, config, toolchain

LONGEST_CLAIM = 180  # seconds, after which the process that has one may well be suspended
_RELATIVE_IMPORT = re.compile(rb"^ *from (\.+)([\w.]+) import", re.MULTILINE)
_NO_MACHINE_CODE = re.compile(r"[\\/](search[\\/]\w+|compiling[\\/]kernels)\.py$")


class Entry:
    """One kernel's files. They are named by its source, the compiler and the CPU."""

    def __init__(self, name: str, source_digest: bytes) -> None:
        key = repr((source_digest, sys.implementation.cache_tag, toolchain()))
        self._stem = f"{name.removeprefix('erm01_solvers.')}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
        self._was_seen = False
        self._first_refused: float | None = None

    def read(self) -> MachineCode | None:
        return pickle.loads(data) if (data := self._whole_data()) else None

    def exists(self) -> bool:
        self._was_seen = self._was_seen or bool(self._whole_data())
        return self._was_seen

    def write(self, code: MachineCode) -> None:
        data = dumps(code)
        with suppress(OSError), tempfile.TemporaryDirectory(dir=writable_folder()) as scratch:
            Path(scratch, "code").write_bytes(_checksum(data) + data)
            Path(scratch, "code").replace(self._path(".nbc"))
            self._path(".plain").unlink(missing_ok=True)

    def plain_seconds(self) -> float:
        """For how long it has run as plain Python, in all processes."""
        try:
            return float(self._path(".plain").read_text())
        except (OSError, ValueError):
            return 0.0

    def add_plain_seconds(self, seconds: float) -> None:
        with suppress(OSError):
            self._path(".plain").write_text(f"{self.plain_seconds() + seconds:.3f}")

    @contextmanager
    def claimed(self) -> Iterator[bool]:
        """The right to compile it, unless another process has that. Without locks, each process has it."""
        from filelock import FileLock, Timeout  # here, since a warm start needs none

        with ExitStack() as held:
            is_ours = True
            try:
                held.enter_context(FileLock(self._path(".lock"), blocking=False))
            except Timeout:
                self._first_refused = self._first_refused or time.monotonic()
                is_ours = time.monotonic() > self._first_refused + LONGEST_CLAIM
            except (OSError, NotImplementedError):
                pass
            yield is_ours

    def _path(self, suffix: str) -> Path:
        return writable_folder() / (self._stem + suffix)

    def _whole_data(self) -> bytes:
        for folder in _folders():
            with suppress(OSError):
                stored = (folder / f"{self._stem}.nbc").read_bytes()
                if stored[:4] == _checksum(stored[4:]):  # damaged code would crash the process
                    return stored[4:]
        return b""


def writable_folder() -> Path:
    if not os.access(folder := _folders()[-1], os.W_OK):
        raise PermissionError("No folder for compiled code can be written. Name one in NUMBA_CACHE_DIR.")
    return folder


def _folders() -> list[Path]:
    """Up to the first that can be written. The others may hold what an install's owner compiled."""
    folders = []
    for folder in _candidates():
        folders.append(folder)
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                break
    return folders


def _candidates() -> Iterator[Path]:
    if config.CACHE_DIR:
        yield Path(config.CACHE_DIR, "erm01")
    yield Path(__file__).with_name("__pycache__")
    yield Path(user_cache_dir("erm01", appauthor=False))
    yield from _private_folder()


def _private_folder() -> list[Path]:
    """A cache holds code, so nobody else may be able to write to it."""
    try:
        folder = Path(tempfile.gettempdir(), f"erm01-cache-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
    except (OSError, AttributeError):
        return []
    return [folder] if status.st_uid == os.getuid() and status.st_mode & 0o777 == 0o700 else []


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data, 1).to_bytes(4)


@cache
def digest(file: str) -> bytes:
    """Of a module and all that it imports from this package, however indirectly, if it can shape code."""
    files, total = [file], hashlib.sha256()
    for found in files:
        checksum, imported = _scanned(found)
        total.update(checksum)
        files += [other for other in imported if other not in files]
    return total.digest()


@cache
def _scanned(file: str) -> tuple[bytes, list[str]]:
    source, folders = Path(file).read_bytes(), Path(file).parents
    names = dict.fromkeys(_RELATIVE_IMPORT.findall(source))
    imported = [
        os.path.join(folders[len(dots) - 1], *name.decode().split(".")) + ".py" for dots, name in names
    ]
    return hashlib.sha256(source).digest(), [path for path in imported if not _NO_MACHINE_CODE.search(path)]
