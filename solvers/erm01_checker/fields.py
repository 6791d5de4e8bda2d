"""A proof is a run of fields, each a list of numbers. Each has its length and range checked before use."""

import gzip
import struct
from collections.abc import Callable
from io import BufferedReader, RawIOBase
from typing import BinaryIO

import numpy as np

from . import MOST, Floats, Wholes, in_range, require

MAGIC, VERSIONS = b"erm01 proof ", [b"1\n", b"2\n", b"3\n"]
TYPES = [np.dtype(name) for name in ("<i1", "<i2", "<i4", "<i8", "<f8")]
PREFIX = struct.Struct("<BI")  # a field's type and length
LOOK_AHEAD = 1 << 26  # bytes unpacked at once, so that gzip finds damage before a long check
# Work is in about the microseconds that a small table takes. A file must pay for it with its packed size.
FIELD_WORK, NUMBERS_A_UNIT, FREE_WORK, WORK_A_BYTE = 25, 8, 500_000, 40

Watch = Callable[[], None]
# Gets the number of steps so far, and the share of the work that is done, if known. It may raise, to stop.
OnProgress = Callable[[int, float | None], None]


class _Counted(RawIOBase):
    def __init__(self, file: BinaryIO) -> None:
        self._file, self.size = file, 0

    def read(self, size: int = -1) -> bytes:
        self.size += len(data := self._file.read(size))
        return data


class Fields:
    def __init__(self, file: BinaryIO, longest: int, on_progress: OnProgress | None = None) -> None:
        self._file, self._work = _Counted(file), -FREE_WORK - longest
        self._stream = BufferedReader(gzip.GzipFile(fileobj=self._file, mode="rb"), LOOK_AHEAD)
        self._longest, self._steps, self.step = longest + MOST, 0, "its start"
        self._on_progress, self.version = on_progress, 0
        self._done: float | None = None

    def begin(self, step: str) -> None:
        self._steps += 1
        self.step = f"step {self._steps} ({step})"

    def watch(self, done: float | None = None) -> None:
        """Every long loop calls this, and so does each field, so that the caller can keep to a deadline."""
        self._done = self._done if done is None else done
        if self._on_progress:
            self._on_progress(self._steps, self._done)

    def spend(self, work: int) -> None:
        """Steps that repeat pack into next to nothing, so a small file could otherwise ask for any work."""
        self._work += work
        require(self._work <= WORK_A_BYTE * self._file.size, "it repeats itself more than any proof needs to")

    def start(self) -> None:
        require(self._stream.read(len(MAGIC)) == MAGIC, "this is not an erm01 proof")
        require((version := self._stream.read(2)) in VERSIONS, "it is of a later version; upgrade erm01")
        self.version = VERSIONS.index(version) + 1

    def end(self) -> None:
        require(not self._stream.read(1), "there is more after the last step")

    def wholes(self, low: int, high: int, count: int | None = None) -> Wholes:
        values = self._field(range(4), count).astype(np.int64)
        require(not len(values) or low <= values.min() <= values.max() <= high, "a number is out of range")
        return values

    def whole(self, low: int, high: int) -> int:
        value = int(self._field(range(4), 1)[0])
        require(low <= value <= high, "a number is out of range")
        return value

    def subset(self, size: int) -> Wholes:
        """Distinct numbers below `size`, given by their steps up from -1."""
        members = np.cumsum(self.wholes(1, size)) - 1
        require(not len(members) or members[-1] < size, "a number is out of range")
        return members

    def floats(self, count: int, any_size: bool = False) -> Floats:
        values = self._field(range(4, 5), count)
        require(np.isfinite(values).all() if any_size else in_range(values), "a number is out of range")
        return values

    def _field(self, types: range, count: int | None) -> np.ndarray:
        self.watch()
        kind, length = PREFIX.unpack(self._exactly(PREFIX.size))
        require(length <= self._longest, "a field is too long")
        self.spend(FIELD_WORK + length // NUMBERS_A_UNIT)
        require(kind in types and count in (None, length), "a field has the wrong type or length")
        return np.frombuffer(self._exactly(length * TYPES[kind].itemsize), TYPES[kind])

    def _exactly(self, size: int) -> bytes:
        require(len(data := self._stream.read(size)) == size, "it ends too soon")
        return data
