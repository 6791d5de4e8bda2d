"""The folder of finished results, and of the checkpoints of unproved ones."""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypedDict

from .. import __version__
from ..disk.outputs import write_json
from ..disk.source import Source
from ..errors import InputError
from ..files.migrations.keys import filed_as
from ..files.records import Record
from ..wording import option
from .job import Answer

VERSION = 2
STORED_NAME = re.compile(r".*-(?P<ending>[0-9a-f]{16}\.(json|model\.json|checkpoint|proof))")


@dataclass(frozen=True)
class Entry:
    """A task as the store knows it. Its name decides where it is written, but not whether it is finished."""

    name: str
    options: dict[str, Any]  # those that are not at their defaults
    input_sha256: str | None

    @cached_property
    def filings(self) -> dict[str, dict[str, Any]]:
        """Each key that its files may have, with the options behind that. New files get the first."""
        return {_digest([options, self.input_sha256])[:16]: options for options in filed_as(self.options)}

    @property
    def key(self) -> str:
        return next(iter(self.filings))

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

    def find(self, entry: Entry, source: Source | None, unlabelled: Source | None) -> Answer | None:
        paths = dict.fromkeys([self._result_path(entry), *self._filed(entry, "json")])
        return next(filter(None, (_read(path, entry, source, unlabelled) for path in paths)), None)

    def save(self, entry: Entry, answer: Answer) -> None:
        # The result goes last: its presence says that the task is finished.
        if model := answer.record.get("classifier"):
            write_json(self.folder / f"{entry.stem}.model.json", model)
        write_json(self._result_path(entry), _document(entry, answer))

    def checkpoint_path(self, entry: Entry) -> Path:
        """One that was kept under another name, if the file has moved."""
        own, others = self.folder / f"{entry.stem}.checkpoint", self._filed(entry, "checkpoint")
        return others[0] if others and own not in others else own

    def proof_path(self, entry: Entry) -> Path:
        return self.folder / f"{entry.stem}.proof"

    def _filed(self, entry: Entry, suffix: str) -> list[Path]:
        return [path for key in entry.filings for path in self._stored.get(f"{key}.{suffix}", ())]

    def _result_path(self, entry: Entry) -> Path:
        return self.folder / f"{entry.stem}.json"


def make_way_for(outputs: Mapping[str, Path | None], folder: str | Path) -> None:
    """Refuse the outputs that would collide with a store, and make its folder for those that go there."""
    own = Path(os.path.realpath(folder))
    for name, path in outputs.items():
        if path is None:
            continue
        target = Path(os.path.realpath(path))
        # A stored checkpoint or proof may be named as one, since a weaker one never replaces it.
        is_stored = STORED_NAME.fullmatch(target.name) and target.suffix != f".{name}"
        if own.is_relative_to(target) or (target.parent == own and is_stored):
            raise InputError(f"{option(name)} is {path}, which {option('out')} needs; name another file.")
        if target.parent == own:
            Store(folder)


class _Document(TypedDict):
    format: Literal["erm01-result"]
    version: int
    input_sha256: str | None
    options: dict[str, Any]
    versions: dict[str, str]
    result: Record


def _document(entry: Entry, answer: Answer) -> dict[str, Any]:
    document = _Document(
        format="erm01-result",
        version=VERSION,
        input_sha256=entry.input_sha256,
        options=entry.filings[entry.key],
        versions=answer.versions,
        result=answer.record,
    )
    return {**document, "sha256": _digest(document)}


def _read(path: Path, entry: Entry, source: Source | None, unlabelled: Source | None) -> Answer | None:
    """None for a file that is absent, damaged or not this entry's: the task is then run again."""
    try:
        stored = json.loads(path.read_bytes())
        from ..disk.documents import validated  # help has no need of it

        document = validated(stored, _Document)
    except (OSError, ValueError, RecursionError):
        return None
    record, versions = document["result"], document["versions"]
    is_own = document["input_sha256"] == entry.input_sha256 and document["options"] in entry.filings.values()
    if not (is_own and {"instance", "warnings"} <= record.keys()):
        return None
    is_intact = document["version"] == VERSION and stored.get("sha256") == _digest(document)
    if is_intact and versions.get("erm01") == __version__:
        return Answer(record, versions)
    from ..files.migrations.results import upgraded

    record_today = upgraded(stored, is_intact, source, unlabelled)
    return Answer(record_today, versions) if record_today else None


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
