"""Which methods a comparison runs, and with which search options. It is checked before any data is read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..checks import check_count, is_whole
from ..errors import InputError
from ..families.family import Averageable, Family
from ..families.registry import family_class, family_classes, family_named
from ..families.signs import Signs, checked_signs
from ..problem.checked import Problem
from ..solving.options import SearchOptions
from ..wording import listed, option
from .own_estimators import named_estimators, one_or_several
from .rivals import CONSENSUS, DEFAULT_FAMILIES, RIVALS

DEFAULT = "default"  # among the methods, it stands for those that run when none is named


class Limits(NamedTuple):
    """Of every exact fit."""

    solver: str
    time_limit: float | None
    work_limit: float | None
    threads: int | None = None


@dataclass(frozen=True)
class Contest:
    """One family's exact minimiser, which always takes part, and its rivals, all within the same limits."""

    search: SearchOptions
    rivals: tuple[str, ...]
    size: int | str | None = None  # its `max_features`, where the caller gave one
    suffix: str = ""  # of its methods' names, where several sizes are compared

    @property
    def exact(self) -> str:
        return f"exact-{self.search.family.name}{self.suffix}"

    @property
    def methods(self) -> list[str]:
        return [self.exact, *(rival + self.suffix for rival in self.rivals)]


@dataclass(frozen=True)
class Plan:
    contests: list[Contest]
    estimators: dict[str, Any]  # the user's own, by name
    seed: int
    max_features: list[int | str | None] | None
    signs: Signs | None  # which every contest has

    @property
    def methods(self) -> list[str]:
        return [*(method for contest in self.contests for method in contest.methods), *self.estimators]

    def searching_with(self, **changes: Any) -> "Plan":
        return replace(
            self, contests=[replace(c, search=replace(c.search, **changes)) for c in self.contests]
        )

    def in_fold(self, whole: Problem, part: Problem) -> "Plan":
        def held(search: SearchOptions) -> SearchOptions:
            return replace(search, family=search.family.in_fold(whole, part))

        return replace(self, contests=[replace(c, search=held(c.search)) for c in self.contests])

    def exemptions(self) -> Iterator[str]:
        """A sentence for each limit that holds only some of the methods."""
        if any(self.max_features or ()) and (free := self._free_of("max_features")):
            yield f"{option('max_features')} is not applied to {listed(free)}, which may use more."
        if any("include" in c.search.family.options for c in self.contests) and (
            free := self._free_of("include")
        ):
            yield f"{option('include')} is not applied to {listed(free)}."
        if self.estimators and self.signs:
            yield f"{option('signs')} is not applied to {listed(list(self.estimators))}."

    def _free_of(self, name: str) -> list[str]:
        others = [contest for contest in self.contests if not contest.search.family.takes(name)]
        return [*(method for contest in others for method in contest.methods), *self.estimators]


def planned(
    methods: Any,
    estimators: Any,
    sampling: str,
    only_family: str | None,
    max_features: Any,
    options: Mapping[str, Any],
    limits: Limits,
    seed: int,
) -> Plan:
    """`options` has the families' other options by name. Each goes to the families that take it."""
    check_count("seed", seed, least=0, most=2**32 - 1)
    wanted = _wanted_methods(methods, only_family, sampling)
    kinds = [kind for kind in family_classes() if kind in wanted.values()]
    _require_takers(kinds, {"max_features": max_features, **options})
    sizes, contests = _sizes(max_features), []
    for kind in kinds:
        rivals = tuple(name for name in (CONSENSUS, *RIVALS) if wanted.get(name) is kind)
        own = {name: value for name, value in options.items() if kind.takes(name)}
        for size in sizes if sizes and kind.is_changed_by("max_features") else [None]:
            family = family_named(kind.name, **own, max_features=size)
            search = SearchOptions(family, _solver_of(kind, kinds, limits.solver), *limits[1:])
            suffix = f"@{size}" if size and sizes != [size] else ""
            contests.append(Contest(search, rivals, size, suffix))
    plan = Plan(contests, named_estimators(estimators), int(seed), sizes, checked_signs(options["signs"]))
    if taken := [
        name for name in plan.estimators if plan.methods.count(name) > 1 or name.startswith("exact-")
    ]:
        raise InputError(f"{taken[0]!r} is a name for one of erm01's methods; give your estimator another.")
    return plan


def _solver_of(kind: type[Family], kinds: list[type[Family]], solver: Any) -> str:
    """A solver that only the other families have is theirs alone."""
    takers = [other for other in kinds if str(solver).partition(":")[0] in other.solvers]
    return "auto" if takers and kind not in takers else solver


def _require_takers(kinds: list[type[Family]], options: Mapping[str, Any]) -> None:
    for name, value in options.items():
        if value is None:
            continue
        lacking = [f"exact-{kind.name}" for kind in kinds if not kind.takes(name)]
        if lacking and name == "signs":  # knowledge of the subject, which no candidate may go against
            raise InputError(f"{lacking[0]} cannot be held to {option(name)}; leave out one or the other.")
        if len(lacking) == len(kinds):
            takers = [f"exact-{kind.name}" for kind in family_classes() if kind.takes(name)]
            raise InputError(
                f"None of the methods takes {option(name)}; leave it out, or name "
                f"{' or '.join(takers) or 'one that does'} in {option('methods')}."
            )


def _sizes(max_features: Any) -> list[int | str | None] | None:
    if max_features is None:
        return None
    sizes = one_or_several(max_features)
    if not sizes:
        raise InputError(f"{option('max_features')} is empty; give one number or several.")
    for size in sizes:
        if size is not None:
            check_count("max_features", size, or_auto=True)
    return list(dict.fromkeys(int(size) if is_whole(size) else size for size in sizes))


def _allowed_methods(only: str | None, sampling: str) -> dict[str, type[Family]]:
    """Each with its family."""
    allowed = {}
    for kind in family_classes() if only is None else [family_class(only)]:
        allowed[f"exact-{kind.name}"] = kind
        if issubclass(kind, Averageable):
            allowed[CONSENSUS] = kind
        for name, rival in RIVALS.items():
            if rival.family is kind and (sampling == "single" or not rival.needs_single_sample):
                allowed[name] = kind
    return allowed


def _wanted_methods(methods: Any, family: str | None, sampling: str) -> dict[str, type[Family]]:
    allowed = _allowed_methods(family, sampling)
    wanted = one_or_several(DEFAULT if methods is None else methods)
    if not wanted:
        raise InputError(f"{option('methods')} is empty; choose from {', '.join(allowed)}.")
    if unknown := [name for name in wanted if name not in [*allowed, DEFAULT]]:
        cure = f"give it in {option('estimators')}" if hasattr(unknown[0], "fit") else "choose from those"
        raise InputError(f"The method {unknown[0]!r} is not one of {', '.join(allowed)}; {cure}.")
    if DEFAULT in wanted:
        families = [family_class(family)] if family else DEFAULT_FAMILIES
        wanted += [name for name in allowed if allowed[name] in families and name != CONSENSUS]
    return {name: allowed[name] for name in wanted if name != DEFAULT}
