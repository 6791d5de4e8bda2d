"""From the files, folders and globs on a command line to a list of files."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

SVMLIGHT_SUFFIXES = (".svm", ".svmlight", ".libsvm")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
SUFFIXES = (".csv", ".tsv", ".parquet", ".npz", ".arff", ".dta", *WORKBOOK_SUFFIXES, *SVMLIGHT_SUFFIXES)


def suffix(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def expand_paths(paths: Iterable[str]) -> list[str]:
    """Each file once, in the order given. What matches nothing is kept, to be reported in its turn."""
    files: dict[str, str] = {}
    for path in paths:
        matches = [path] if os.path.lexists(path) else _matching(path)
        found = [file for match in matches for file in (_inside(match) if os.path.isdir(match) else [match])]
        for file in found or [path]:
            files.setdefault(os.path.abspath(file), file)
    return list(files.values())


def _matching(pattern: str) -> list[str]:
    return sorted(
        path for path in glob.glob(pattern, recursive=True) if not _is_hidden(os.path.basename(path))
    )


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$"))  # the latter is the lock file of a workbook that is open in Excel


def _inside(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        for name in sorted(names):
            if suffix(name) in SUFFIXES and not _is_hidden(name):
                yield os.path.join(parent, name)
