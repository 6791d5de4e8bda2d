"""The folder of finished results."""

import hashlib
import json
import os
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..disk.writing import write_json
from ..errors import InputError
from .job import Answer

FORMAT = {"format": "erm01-result", "version": 1}
RESULT_NAME = re.compile(r".*-(?P<key>[0-9a-f]{16})\.json")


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
                if match := RESULT_NAME.fullmatch(path.name):
                    self._stored[match["key"]].append(path)
        except OSError as error:
            raise InputError(
                f"Results cannot be stored in {folder}: {error.strerror}; give a folder."
            ) from None

    def find(self, entry: Entry) -> Answer | None:
        for path in (self._result_path(entry), *self._stored[entry.key]):
            if answer := _read(path, entry):
                return answer
        return None

    def save(self, entry: Entry, answer: Answer) -> None:
        # The result goes last: its presence says that the task is finished.
        if model := answer.record.get("classifier"):
            write_json(self.folder / f"{entry.stem}.model.json", model)
        header = {"input_sha256": entry.input_sha256, "options": entry.options, "versions": answer.versions}
        write_json(self._result_path(entry), FORMAT | header | {"result": answer.record})

    def _result_path(self, entry: Entry) -> Path:
        return self.folder / f"{entry.stem}.json"


def _read(path: Path, entry: Entry) -> Answer | None:
    """None for a file that is absent, damaged or not this entry's: the task is then run again."""
    expected = FORMAT | {"input_sha256": entry.input_sha256, "options": entry.options}
    try:
        document = json.loads(path.read_bytes())
        if (
            all(document[name] == value for name, value in expected.items())
            and "warnings" in document["result"]
        ):
            return Answer(dict(document["result"]), document["versions"])
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return None


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
