"""From the files, folders and globs on a command line to a list of files."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

SVMLIGHT_SUFFIXES = (".svm", ".svmlight", ".libsvm")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
SUFFIXES = (".csv", ".tsv", ".parquet", ".npz", *WORKBOOK_SUFFIXES, *SVMLIGHT_SUFFIXES)


def suffix(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def expand_paths(paths: Iterable[str]) -> list[str]:
    """Each file once, in the order given. What matches nothing is kept, to be reported in its turn."""
    files: dict[str, str] = {}
    for path in paths:
        matches = [path] if os.path.lexists(path) else sorted(glob.glob(path, recursive=True))
        found = [file for match in matches for file in (_inside(match) if os.path.isdir(match) else [match])]
        for file in found or [path]:
            files.setdefault(os.path.abspath(file), file)
    return list(files.values())


def _inside(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            # "~$" marks the lock file of a workbook that is open in Excel.
            if suffix(name) in SUFFIXES and not name.startswith((".", "~$")):
                yield os.path.join(parent, name)
