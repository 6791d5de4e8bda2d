"""What is refused before the solve. Free of the checker, which a solve without a proof never loads."""

import os
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..families.search_options import SearchOptions, is_path
from ..families.table import family_named
from ..wording import option


def check_has_proofs(search: SearchOptions, name: str = "proof") -> None:
    if family_named(search.family).proof_covers is None:
        raise InputError(
            f"The {search.family} family has no proofs to write; leave out {option(name)}, "
            "or use hyperplanes or stumps."
        )


def check_proof(proof: Any, search: SearchOptions) -> None:
    check_has_proofs(search)
    if not is_path(proof):
        raise InputError(f"{option('proof')} is {proof!r}; use the path of a file.")
    path = Path(proof).resolve()
    if path.is_dir() or not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise InputError(
            f"{option('proof')} is {os.fspath(proof)!r}; name a file in a folder that you can write to."
        )
    if search.checkpoint is not None and Path(search.checkpoint).resolve() == path:
        raise InputError(f"{option('proof')} and {option('checkpoint')} are the same file; name two.")
