"""A file's bytes, read once so that what is hashed is what is solved."""

import gzip
import hashlib
import io
import os
import sys
import zlib
from dataclasses import dataclass, field
from typing import IO

from ..errors import InputError
from .limits import check_size

STANDARD_INPUT = "-"
BLOCK_BYTES = 2**22


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes = field(repr=False)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


def read_source(path: str | os.PathLike[str]) -> Source:
    name = os.fspath(path)
    if name == STANDARD_INPUT:
        return Source(name, _read_within_limit(sys.stdin.buffer))
    if os.path.isdir(name):
        raise InputError("This is a folder, and no instance file was taken from it; name a file.")
    try:
        with open(name, "rb") as file:
            check_size(size := os.fstat(file.fileno()).st_size)
            return Source(name, file.read() if size else _read_within_limit(file))  # a pipe tells no size
    except FileNotFoundError:
        raise InputError("There is no such file; check the path.") from None
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.") from None


def decompressed(data: bytes) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        # Measured first, so that a refusal costs no memory.
        size = 0
        with gzip.open(io.BytesIO(data)) as stream:
            while block := stream.read(BLOCK_BYTES):
                size += len(block)
                check_size(size)
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"The gzip data is damaged or cut short ({error}); copy the file again.") from None


def _read_within_limit(stream: IO[bytes]) -> bytes:
    content = io.BytesIO()
    while block := stream.read(BLOCK_BYTES):
        check_size(content.tell() + len(block))
        content.write(block)
    return content.getvalue()
