"""`--estimator`: the user's own classifiers, by their import paths."""

import hashlib
import os
import pkgutil
import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

from ... import __version__
from ...errors import InputError

ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")  # in a function's repr, and another in every run


class Imported(NamedTuple):
    estimator: Any
    sha256: str  # of its parameters and its module, for a stored result's key


def imported_estimators(flags: list[str]) -> dict[str, Imported]:
    found = {}
    for flag in flags:
        name, _, path = (part.strip() for part in flag.rpartition("="))
        name = name or re.split("[.:]", path)[-1]
        if name in found:
            raise InputError(f"Two estimators are named {name!r}; name each, as in NAME={path}.")
        found[name] = _imported(path)
    return found


def _imported(path: str) -> Imported:
    """The object may be an estimator, or a class or a function that gives one."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # last, so that a file here cannot stand in for a library
    try:
        found = pkgutil.resolve_name(path)
        is_maker = isinstance(found, type) or (callable(found) and not hasattr(found, "fit"))
        estimator = found() if is_maker else found
    except Exception as error:  # the user's module may raise anything
        raise InputError(
            f"--estimator {path} could not be loaded ({type(error).__name__}: {error}); "
            "give MODULE:OBJECT, such as sklearn.svm:LinearSVC, or models:forest for a models.py here."
        ) from None
    parameters = estimator.get_params() if hasattr(estimator, "get_params") else None
    module = sys.modules.get(path.partition(":")[0] if ":" in path else path.rpartition(".")[0])
    source = Path(getattr(module, "__file__", None) or "")
    # With the version, since a release may fit the same estimator otherwise.
    described = ADDRESS.sub("", f"{__version__} {path} {parameters!r}").encode()
    digest = hashlib.sha256(described + (source.read_bytes() if source.is_file() else b""))
    return Imported(estimator, digest.hexdigest())
