"""A checkpoint on the disk: JSON with a checksum."""

import base64
import hashlib
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from filelock import FileLock, Timeout

from erm01_solvers.search.journal import Stored

from ..disk.documents import validated
from ..disk.limits import MAX_BYTES
from ..disk.outputs import write_json
from ..errors import InputError

# Raise the version whenever a search's state, or what it means, changes. A new field needs a default.
FORMAT, VERSION = "erm01-checkpoint", 2
CURE = "It was left as it is; name another file, or delete it to start again."


class Best(msgspec.Struct):
    """What the last run that ended had found."""

    classifier: dict[str, Any]
    bound: float
    solver: str


@dataclass(frozen=True)
class Contents:
    problem_sha256: str
    options: dict[str, Any]
    result: Best | None = None
    search: Stored | None = None  # None once the result is proved


class _Document(msgspec.Struct):
    format: str
    version: int
    problem_sha256: str
    options: dict[str, Any]
    result: Best | None
    search: str | None


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Of two runs at once, the one that ended last would replace what the other had proved."""
    target = Path(os.path.realpath(path))
    lock = FileLock(target.with_name(f".{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]}.lock"))
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"The checkpoint {path} is not a regular file; name one.")
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"The checkpoint {path} is in use by another run; let that end first.") from None
    except OSError as error:
        raise InputError(f"The checkpoint {path} cannot be used: {error.strerror}.") from None
    try:
        yield
    finally:
        with suppress(OSError):  # filelock gives no lock on a file that has been deleted
            os.unlink(lock.lock_file)
        lock.release()


def write_checkpoint(path: Path, contents: Contents) -> None:
    search = None if contents.search is None else packed(contents.search)
    fields = _Document(FORMAT, VERSION, contents.problem_sha256, contents.options, contents.result, search)
    document = msgspec.to_builtins(fields)
    write_json(path, document | {"sha256": _checksum(document)})


def read_checkpoint(path: Path) -> Contents | None:
    """None where there is none yet."""
    try:
        fields = _document(path)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"The checkpoint {path} cannot be read: {error.strerror}.") from None
    search = None if fields.search is None else unpacked(fields.search)
    return Contents(fields.problem_sha256, fields.options, fields.result, search)


def discard_checkpoint(path: Path) -> None:
    """Unless it is in use, damaged, or no checkpoint."""
    with suppress(InputError, OSError), locked(path):
        _document(path)
        path.unlink()


def _document(path: Path) -> _Document:
    try:
        document = json.loads(path.read_bytes()) if path.stat().st_size <= MAX_BYTES else None
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"The checkpoint {path} is damaged, or is some other kind of file. {CURE}")
    if document.get("version") not in range(1, VERSION + 1):
        raise InputError(f"The checkpoint {path} is in a version that this erm01 does not read. {CURE}")
    if document.pop("sha256", None) != _checksum(document):
        raise InputError(f"The checkpoint {path} is damaged: its checksum does not fit. {CURE}")
    return validated(document, _Document)


def _checksum(document: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


def packed(state: Stored) -> str:
    return base64.b64encode(zlib.compress(json.dumps(state, default=_plain).encode(), 1)).decode()


def unpacked(text: str) -> Stored:
    return json.loads(zlib.decompress(base64.b64decode(text)), object_hook=_array)


def _plain(value: np.ndarray | np.generic) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    return {"dtype": value.dtype.str, "shape": value.shape, "bytes": value.tobytes().hex()}


def _array(fields: dict[str, Any]) -> Any:
    if "dtype" not in fields:
        return fields
    array = np.frombuffer(bytes.fromhex(fields["bytes"]), fields["dtype"])
    return array.astype(array.dtype.newbyteorder("=")).reshape(fields["shape"])
