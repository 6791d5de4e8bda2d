"""Which methods a comparison runs, and with which search options. It is checked before any data is read."""

from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..estimators.losses import LOSSES
from ..options import OWN_SOLVER, check_family, check_search_options

SURROGATES = {  # the loss and the risk
    prefix + loss: (loss, risk)
    for loss in LOSSES
    for prefix, risk in (("", "unbiased"), ("nn-", "non-negative"))
} | {"naive": ("logistic", "naive")}
RIVALS = {"linear": (*SURROGATES, "elkan-noto"), "stump": ("impurity-stump",)}
METHODS = {name: family for family, rivals in RIVALS.items() for name in (f"exact-{family}", *rivals)}


@dataclass(frozen=True)
class Contest:
    """One family's exact minimiser, which always takes part, and its rivals."""

    family: str
    rivals: tuple[str, ...]
    solver: str
    time_limit: float | None
    threads: int | None


def planned(
    *,
    methods: Any,
    family: str | None,
    sampling: str,
    solver: str,
    time_limit: float | None,
    threads: int | None,
) -> list[Contest]:
    wanted = _wanted_methods(methods, family, sampling)
    families = [name for name in RIVALS if name in {METHODS[method] for method in wanted}]
    contests = []
    for name in families:
        for_another_family = solver in [OWN_SOLVER[other] for other in families if other != name]
        own_solver = "auto" if for_another_family else solver
        check_search_options(name, own_solver, None, time_limit, threads)
        rivals = tuple(rival for rival in RIVALS[name] if rival in wanted)
        contests.append(Contest(name, rivals, own_solver, time_limit, threads))
    return contests


def _wanted_methods(methods: Any, family: str | None, sampling: str) -> list[str]:
    if family is not None:
        check_family(family)
    allowed = [name for name in METHODS if family in (None, METHODS[name])]
    if sampling == "case-control":  # Elkan and Noto's method assumes a single sample
        allowed = [name for name in allowed if name != "elkan-noto"]
    wanted = allowed if methods is None else [methods] if isinstance(methods, str) else list(methods)
    if unknown := [name for name in wanted if name not in allowed]:
        raise InputError(f"The method {unknown[0]!r} is not one of {', '.join(allowed)}; choose from those.")
    if not wanted:
        raise InputError(f"methods is empty; choose from {', '.join(allowed)}.")
    return wanted
