"""Files that appear whole or not at all, and CSV that a spreadsheet will not run."""

import csv
import json
import os
import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from ..wording import printable

PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


@contextmanager
def atomic_writer(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """A UTF-8 stream whose content replaces `path` only once all of it is on the disk."""
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or device must not be replaced
        with open(path, "w", encoding="utf-8", newline="") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with open(draft, "x", encoding="utf-8", errors="backslashreplace", newline="") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: str | os.PathLike[str], document: Any) -> None:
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
