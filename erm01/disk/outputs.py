"""The one way to write an output: checked before the work, and then written whole or not at all."""

import csv
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from ..errors import InputError
from ..wording import option, printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FilePath = str | os.PathLike[str]
FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
FIGURE_DPI = 120
PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def check_outputs(outputs: Mapping[str, Any], inputs: Iterable[FilePath] = ()) -> None:
    """Refuse a path that could not be written, or that would replace an input or another output.

    `outputs` has each path, or None, under the name of its option.
    """
    named = {name: path for name, path in outputs.items() if path is not None}
    for name, path in named.items():
        _check_writable(name, path)
    files = {name: path for name, path in named.items() if not _is_stream(path)}
    for given in inputs:
        for name, path in files.items():
            if _are_one_file(path, given):
                raise InputError(f"{option(name)} is {path}, which is also an input; name another file.")
    for first, second in combinations(files, 2):
        if _are_one_file(files[first], files[second]):
            raise InputError(
                f"{option(second)} and {option(first)} are both {files[second]}; name two files."
            )


def check_suffix(name: str, path: FilePath | None, suffixes: Sequence[str]) -> None:
    if path is not None and Path(path).suffix.lower() not in suffixes:
        *others, last = suffixes
        endings = f"{', '.join(others)} or {last}" if others else last
        raise InputError(f"{option(name)} is {path}; end the name in {endings}.")


def _check_writable(name: str, path: Any) -> None:
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or not text or "\0" in text:
        raise InputError(f"{option(name)} is {path!r}; use the path of a file.")
    folder = os.path.dirname(os.path.realpath(text))
    in_open_folder = os.path.isdir(folder) and os.access(folder, os.W_OK)
    if os.path.isdir(text) or not (in_open_folder or _is_stream(text)):
        raise InputError(f"{option(name)} is {text}; name a file in a folder that you can write to.")


def _is_stream(path: FilePath) -> bool:
    """A pipe or a device, which is written to and never replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


def _are_one_file(one: FilePath, other: FilePath) -> bool:
    if os.path.exists(one) and os.path.exists(other):
        return os.path.samefile(one, other)
    return os.path.normcase(os.path.realpath(one)) == os.path.normcase(os.path.realpath(other))


@contextmanager
def atomic_writer(path: FilePath) -> Iterator[TextIO]:
    """A UTF-8 stream whose content replaces `path` only once all of it is on the disk."""
    if _is_stream(path):
        with open(path, "w", encoding="utf-8", newline="") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        # Private at first: whoever opened a readable draft could go on reading it.
        draft.touch(0o600 if target.exists() else 0o666, exist_ok=False)
        with open(draft, "w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
            if target.exists():
                _copy_permissions(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_permissions(source: Path, draft: Path) -> None:
    status = source.stat()
    for owner in (-1, status.st_uid):  # a member may keep the group, and only root the owner too
        with suppress(OSError, AttributeError):  # Windows has no chown
            os.chown(draft, owner, status.st_gid)
    shutil.copystat(source, draft)


def write_bytes(path: FilePath, data: bytes) -> None:
    with atomic_writer(path) as stream:
        stream.buffer.write(data)


def write_figure(path: FilePath, figure: "Figure") -> None:
    with atomic_writer(path) as stream:
        figure.savefig(stream.buffer, format=Path(path).suffix[1:].lower(), dpi=max(figure.dpi, FIGURE_DPI))


def write_json(path: FilePath, document: Any) -> None:
    """A file that already holds this document is left alone."""
    text = json.dumps(document, indent=2, allow_nan=False) + "\n"
    if not (
        os.path.isfile(path)
        and os.path.getsize(path) == len(text)
        and Path(path).read_bytes() == text.encode()
    ):
        with atomic_writer(path) as stream:
            stream.write(text)


def write_csv(stream: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Floats keep every digit, None is a blank, and text that would be a formula gets a leading quote.

    On a terminal, control codes are written out.
    """
    writer = csv.writer(stream, lineterminator="\n")
    written = _for_terminal if stream.isatty() else _inert
    writer.writerow(map(written, header))
    writer.writerows(map(written, row) for row in rows)


def _for_terminal(cell: Any) -> Any:
    return printable(_inert(cell)) if isinstance(cell, str) else cell


def _inert(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    # Before Python 3.13, csv does not quote a lone carriage return, which would start a new row.
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    live = cell.lstrip().startswith(("=", "+", "-", "@")) and not PLAIN_NUMBER.fullmatch(cell)
    return f"'{cell}" if live else cell
