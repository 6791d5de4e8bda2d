"""A checkpoint on the disk: JSON with a checksum."""

import base64
import hashlib
import json
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from erm01_solvers.runtime.journal import State

from ..disk.limits import MAX_BYTES
from ..disk.writing import write_json
from ..errors import InputError
from ..wording import option

# Raise the version whenever a search's state, or what it means, changes.
FORMAT, VERSION = "erm01-checkpoint", 1
CURE = "It was left as it is; name another file, or delete it to start again."


@dataclass(frozen=True)
class Contents:
    problem_sha256: str
    options: dict[str, Any]
    result: dict[str, Any] | None = None  # of the last run that ended
    search: State | None = None  # None once the result is proved


def write_checkpoint(path: Path, contents: Contents) -> None:
    search = None if contents.search is None else packed(contents.search)
    document = {"format": FORMAT, "version": VERSION} | vars(contents) | {"search": search}
    write_json(path, document | {"sha256": _checksum(document)})


def read_checkpoint(path: Path, wanted: Contents) -> Contents | None:
    """None where there is none yet. Any that is not of the `wanted` problem and options is refused."""
    try:
        if not path.exists():
            _check_folder(path)
            return None
        document = _document(path)
    except OSError as error:
        raise InputError(f"The checkpoint {path} cannot be read: {error.strerror}.") from None
    for name in sorted(wanted.options | document["options"]):
        if (earlier := document["options"].get(name)) != wanted.options.get(name):
            how = f"without {option(name)}" if earlier is None else f"with {option(name, earlier)}"
            raise InputError(f"The checkpoint {path} is of a search with other options, {how}. {CURE}")
    if document["problem_sha256"] != wanted.problem_sha256:
        raise InputError(f"The checkpoint {path} is of other data, or of other options for the risk. {CURE}")
    search = None if document["search"] is None else unpacked(document["search"])
    return Contents(wanted.problem_sha256, wanted.options, document["result"], search)


def discard_checkpoint(path: Path) -> None:
    """Unless it is damaged, or no checkpoint."""
    with suppress(InputError, OSError):
        _document(path)
        path.unlink()


def _check_folder(path: Path) -> None:
    folder = Path(os.path.realpath(path)).parent
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"The checkpoint {path} cannot be written; name a file in a folder that can be.")


def _document(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"The checkpoint {path} is not a regular file; name one.")
    try:
        document = json.loads(path.read_bytes()) if path.stat().st_size <= MAX_BYTES else None
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"The checkpoint {path} is damaged, or is some other kind of file. {CURE}")
    if document.get("version") != VERSION:
        raise InputError(f"The checkpoint {path} is in a version that this erm01 does not read. {CURE}")
    if document.pop("sha256", None) != _checksum(document):
        raise InputError(f"The checkpoint {path} is damaged: its checksum does not fit. {CURE}")
    return document


def _checksum(document: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


def packed(state: State) -> str:
    return base64.b64encode(zlib.compress(json.dumps(state, default=_plain).encode(), 1)).decode()


def unpacked(text: str) -> State:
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
