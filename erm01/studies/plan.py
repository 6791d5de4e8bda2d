"""Which methods a comparison runs, and with which search options. It is checked before any data is read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..checks import check_choice
from ..errors import InputError
from ..families.search_options import SearchOptions
from ..families.table import FAMILIES, family_named
from ..wording import option
from .rivals import RIVALS


@dataclass(frozen=True)
class Contest:
    """One family's exact minimiser, which always takes part, and its rivals."""

    search: SearchOptions
    rivals: tuple[str, ...]


def planned(methods: Any, sampling: str, options: Mapping[str, Any]) -> list[Contest]:
    """`options` has search options by name. A family of None there stands for all that have a method."""
    wanted = _wanted_methods(methods, options["family"], sampling)
    families = [family_named(name) for name in FAMILIES if name in wanted.values()]
    solver, contests = options["solver"], []
    for family in families:
        for_others = solver not in family.solvers and any(solver in other.solvers for other in families)
        search = SearchOptions.among(
            {**options, "family": family.name, "solver": "auto" if for_others else solver}
        )
        contests.append(Contest(search, tuple(name for name in RIVALS if wanted.get(name) == family.name)))
    return contests


def _allowed_methods(only: str | None, sampling: str) -> dict[str, str]:
    """Each with its family."""
    if only is not None:
        check_choice("family", only, FAMILIES)
    allowed = {}
    for family in [only] if only else FAMILIES:
        allowed[f"exact-{family}"] = family
        for name, rival in RIVALS.items():
            if rival.family == family and (sampling == "single" or not rival.needs_single_sample):
                allowed[name] = family
    return allowed


def _wanted_methods(methods: Any, family: str | None, sampling: str) -> dict[str, str]:
    allowed = _allowed_methods(family, sampling)
    wanted = list(allowed) if methods is None else [methods] if isinstance(methods, str) else list(methods)
    if unknown := [name for name in wanted if name not in list(allowed)]:
        raise InputError(f"The method {unknown[0]!r} is not one of {', '.join(allowed)}; choose from those.")
    if not wanted:
        raise InputError(f"{option('methods')} is empty; choose from {', '.join(allowed)}.")
    return {name: allowed[name] for name in wanted}
