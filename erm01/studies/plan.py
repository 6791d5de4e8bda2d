"""Which methods a comparison runs, and with which search options. It is checked before any data is read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from ..checks import check_choice, check_count
from ..errors import InputError
from ..families.family import Family
from ..families.search_options import FOR_EVERY_FAMILY, SearchOptions
from ..families.table import FAMILIES, family_named
from ..wording import listed, option
from .own_estimators import named_estimators, one_or_several
from .rivals import CONSENSUS, DEFAULT_FAMILIES, ONE_COLUMN, RIVALS

DEFAULT = "default"  # among the methods, it stands for those that run when none is named
FAMILY_OPTIONS = tuple(field.name for field in fields(SearchOptions) if field.name not in FOR_EVERY_FAMILY)


@dataclass(frozen=True)
class Contest:
    """One family's exact minimiser, which always takes part, and its rivals, all within the same limits."""

    search: SearchOptions
    rivals: tuple[str, ...]
    suffix: str = ""  # of its methods' names, where several `max_features` are compared

    @property
    def exact(self) -> str:
        return f"exact-{self.search.family}{self.suffix}"

    @property
    def methods(self) -> list[str]:
        return [self.exact, *(rival + self.suffix for rival in self.rivals)]


@dataclass(frozen=True)
class Plan:
    contests: list[Contest]
    estimators: dict[str, Any]  # the user's own, by name
    seed: int
    max_features: list[int | None] | None

    @property
    def methods(self) -> list[str]:
        return [*(method for contest in self.contests for method in contest.methods), *self.estimators]

    def searching_with(self, **changes: Any) -> "Plan":
        return replace(
            self, contests=[replace(c, search=replace(c.search, **changes)) for c in self.contests]
        )

    def exemptions(self) -> Iterator[str]:
        """A sentence for each limit that holds only some of the methods."""
        if any(self.max_features or ()):
            others = [c for c in self.contests if "max_features" not in family_named(c.search.family).options]
            if free := [*(method for contest in others for method in contest.methods), *self.estimators]:
                yield f"{option('max_features')} is not applied to {listed(free)}, which may use more."
        if self.estimators and self.contests[0].search.signs:
            yield f"{option('signs')} is not applied to {listed(list(self.estimators))}."


def planned(methods: Any, estimators: Any, sampling: str, options: Mapping[str, Any]) -> Plan:
    """`options` has the seed and the search options by name. Each goes to the families that take it."""
    check_count("seed", options["seed"], least=0, most=2**32 - 1)
    wanted = _wanted_methods(methods, options["family"], sampling)
    families = [family_named(name) for name in FAMILIES if name in wanted.values()]
    _require_takers(families, options)
    sizes, contests = _sizes(options["max_features"]), []
    for family in families:
        rivals = tuple(name for name in (CONSENSUS, *RIVALS) if wanted.get(name) == family.name)
        search = _search_of(family, families, options)
        if sizes is None or family.name in ONE_COLUMN or "max_features" not in family.options:
            contests.append(Contest(search, rivals))
            continue
        for size in sizes:
            suffix = f"@{size}" if size and len(sizes) > 1 else ""
            contests.append(Contest(replace(search, max_features=size), rivals, suffix))
    plan = Plan(contests, named_estimators(estimators), int(options["seed"]), sizes)
    if taken := [
        name for name in plan.estimators if plan.methods.count(name) > 1 or name.startswith("exact-")
    ]:
        raise InputError(f"{taken[0]!r} is a name for one of erm01's methods; give your estimator another.")
    return plan


def _search_of(family: Family, families: list[Family], options: Mapping[str, Any]) -> SearchOptions:
    solver = options["solver"]
    if not _has_solver(family, solver) and any(_has_solver(other, solver) for other in families):
        solver = "auto"
    left_out = dict.fromkeys(name for name in FAMILY_OPTIONS if name not in family.options)
    return SearchOptions.among(
        {**options, **left_out, "family": family.name, "solver": solver, "max_features": None}
    )


def _has_solver(family: Family, solver: Any) -> bool:
    return str(solver).partition(":")[0] in family.solvers


def _require_takers(families: list[Family], options: Mapping[str, Any]) -> None:
    for name in FAMILY_OPTIONS:
        if options[name] is None:
            continue
        lacking = [f"exact-{family.name}" for family in families if name not in family.options]
        if lacking and name == "signs":  # knowledge of the subject, which no candidate may go against
            raise InputError(f"{lacking[0]} cannot be held to {option(name)}; leave out one or the other.")
        if len(lacking) == len(families):
            takers = [f"exact-{other}" for other in FAMILIES if name in family_named(other).options]
            raise InputError(
                f"None of the methods takes {option(name)}; leave it out, or name "
                f"{' or '.join(takers) or 'one that does'} in {option('methods')}."
            )


def _sizes(max_features: Any) -> list[int | None] | None:
    if max_features is None:
        return None
    sizes = one_or_several(max_features)
    if not sizes:
        raise InputError(f"{option('max_features')} is empty; give one number or several.")
    for size in sizes:
        if size is not None:
            check_count("max_features", size)
    return list(dict.fromkeys(size and int(size) for size in sizes))


def _allowed_methods(only: str | None, sampling: str) -> dict[str, str]:
    """Each with its family."""
    if only is not None:
        check_choice("family", only, FAMILIES)
    allowed = {}
    for family in [only] if only else FAMILIES:
        allowed[f"exact-{family}"] = family
        if family == "linear":
            allowed[CONSENSUS] = family
        for name, rival in RIVALS.items():
            if rival.family == family and (sampling == "single" or not rival.needs_single_sample):
                allowed[name] = family
    return allowed


def _wanted_methods(methods: Any, family: str | None, sampling: str) -> dict[str, str]:
    allowed = _allowed_methods(family, sampling)
    wanted = one_or_several(DEFAULT if methods is None else methods)
    if not wanted:
        raise InputError(f"{option('methods')} is empty; choose from {', '.join(allowed)}.")
    if unknown := [name for name in wanted if name not in [*allowed, DEFAULT]]:
        cure = f"give it in {option('estimators')}" if hasattr(unknown[0], "fit") else "choose from those"
        raise InputError(f"The method {unknown[0]!r} is not one of {', '.join(allowed)}; {cure}.")
    if DEFAULT in wanted:
        families = [family] if family else DEFAULT_FAMILIES
        wanted += [name for name in allowed if allowed[name] in families and name != CONSENSUS]
    return {name: allowed[name] for name in wanted if name != DEFAULT}
