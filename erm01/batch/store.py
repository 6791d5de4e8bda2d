"""The folder of finished results, and of the checkpoints of unproved ones."""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..disk.writing import write_json
from ..errors import InputError
from .job import Answer
from .task import Record

FORMAT = "erm01-result"
UNSEALED_VERSION, VERSION = 1, 2  # the first had no checksum
STORED_NAME = re.compile(r".*-(?P<ending>[0-9a-f]{16}\.(json|checkpoint))")


@dataclass(frozen=True)
class Entry:
    """A task as the store knows it. Its name decides where it is written, but not whether it is finished."""

    name: str
    options: dict[str, Any]
    input_sha256: str | None

    @property
    def key(self) -> str:
        return _digest([self.options, self.input_sha256])[:16]

    @property
    def stem(self) -> str:
        readable = re.sub(r"[^A-Za-z0-9_.-]+", "_", os.path.basename(self.name)).lstrip(".-")[:80]
        return f"{readable or 'input'}-{_digest(self.name)[:8]}-{self.key}"


class Store:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self._stored: dict[str, list[Path]] = defaultdict(list)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            for path in sorted(self.folder.iterdir()):
                if match := STORED_NAME.fullmatch(path.name):
                    self._stored[match["ending"]].append(path)
        except OSError as error:
            raise InputError(
                f"Results cannot be stored in {folder}: {error.strerror}; give a folder."
            ) from None

    def find(self, entry: Entry, confirms: Callable[[Record], bool]) -> Answer | None:
        """`confirms` judges a record that has no checksum."""
        for path in (self._result_path(entry), *self._stored[f"{entry.key}.json"]):
            if (answer := _read(path, entry)) and (answer.sealed or confirms(answer.record)):
                return answer
        return None

    def save(self, entry: Entry, answer: Answer) -> None:
        # The result goes last: its presence says that the task is finished.
        if model := answer.record.get("classifier"):
            write_json(self.folder / f"{entry.stem}.model.json", model)
        write_json(self._result_path(entry), _document(entry, answer))

    def checkpoint_path(self, entry: Entry) -> Path:
        """One that was kept under another name, if the file has moved."""
        own, others = self.folder / f"{entry.stem}.checkpoint", self._stored[f"{entry.key}.checkpoint"]
        return others[0] if others and own not in others else own

    def proof_path(self, entry: Entry) -> Path:
        return self.folder / f"{entry.stem}.proof"

    def _result_path(self, entry: Entry) -> Path:
        return self.folder / f"{entry.stem}.json"


def _document(entry: Entry, answer: Answer) -> dict[str, Any]:
    document = {
        "format": FORMAT,
        "version": VERSION if answer.sealed else UNSEALED_VERSION,
        "input_sha256": entry.input_sha256,
        "options": entry.options,
        "versions": answer.versions,
        "result": answer.record,
    }
    return document | {"sha256": _digest(document)} if answer.sealed else document


def _read(path: Path, entry: Entry) -> Answer | None:
    """None for a file that is absent, damaged or not this entry's: the task is then run again."""
    try:
        document = json.loads(path.read_bytes())
        answer = Answer(
            dict(document["result"]), document["versions"], document["version"] != UNSEALED_VERSION
        )
        if document == _document(entry, answer) and "warnings" in answer.record:
            return answer
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return None


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
