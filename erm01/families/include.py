"""`include`: columns that a rule's `max_features` must contain."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from erm01_solvers.arrays import Indices

from ..checks import is_whole
from ..columns.codes import Code
from ..errors import InputError
from ..problem.checked import Problem
from ..wording import listed, nearest, option
from .family import Family
from .signs import feature_named

Include = tuple[str | int, ...]


@dataclass(frozen=True, kw_only=True)
class IncludingFamily(Family):
    include: Include | None = None

    size_option = "max_features"

    def __post_init__(self) -> None:
        object.__setattr__(self, "include", checked_include(self.include))
        super().__post_init__()

    def included_features(self, problem: Problem) -> Indices:
        """Their positions, in rising order. There are at most `max_features`."""
        return included_features(problem, self.include, getattr(self, "max_features", None))

    def included_groups(self, problem: Problem) -> list[Indices]:
        """Each takes one of the `max_features`."""
        return list(self.included_features(problem)[:, None])

    def sizes(self, problem: Problem) -> range:
        return range(max(len(self.included_groups(problem)), 1), problem.X.shape[1] + 1)

    def in_fold(self, whole: Problem, part: Problem) -> Self:
        """A fold may lack a feature, or spell its category in another case."""
        columns, include = [code.name for code in part.encoding.codes] if part.encoding else [], []
        for name in (group_name(whole, group) for group in self.included_groups(whole)):
            if (j := feature_named(part.features, name)) is not None or name in columns:
                include.append(name if j is None else part.features[j])
        return replace(super().in_fold(whole, part), include=tuple(include))


def checked_include(include: Any) -> Include | None:
    if include is None:
        return None
    is_several = isinstance(include, Iterable) and not isinstance(include, str | Mapping)
    columns = list(include) if is_several else [include]
    if not all(isinstance(column, str) or (is_whole(column) and column >= 0) for column in columns):
        raise InputError(
            f"{option('include')} is {include!r}; use the names or positions of columns, as in ['age', 3]."
        )
    columns = sorted(columns, key=str) if isinstance(include, set | frozenset) else columns
    return tuple(dict.fromkeys(str(c) if isinstance(c, str) else int(c) for c in columns)) or None


def included_features(problem: Problem, include: Include | None, max_features: Any = None) -> Indices:
    if not include:
        return np.empty(0, np.int64)
    named = [own for column in include for own in _named(problem, column)]
    brought = ([own] if isinstance(own, int) else _beside_baseline(problem, own) for own in named)
    found = sorted({j for own in brought for j in own})
    _check_room([problem.features[j] for j in found], max_features)
    return np.array(found, np.int64)


def groups_by_column(problem: Problem, include: Include | None, max_features: Any) -> list[Indices]:
    """A category is one group, unless one of its values is named too. Any other feature is its own."""
    named = [own for column in include or () for own in _named(problem, column)]
    groups: set[tuple[int, ...]] = {(own,) for own in named if isinstance(own, int)}
    for code in named:
        if isinstance(code, Code):
            values = tuple(map(problem.features.index, code.value_features))
            if values and not any((j,) in groups for j in values):
                groups.add(values)
    found = [np.array(group) for group in sorted(groups)]
    _check_room([group_name(problem, group) for group in found], max_features)
    return found


def group_name(problem: Problem, group: Indices) -> str:
    """As `include` would give it."""
    first, codes = problem.features[group[0]], problem.encoding.codes if problem.encoding else ()
    return next((code.name for code in codes if len(group) > 1 and first in code.features), first)


def _check_room(names: list[str], max_features: Any) -> None:
    if is_whole(max_features) and len(names) > max_features:
        raise InputError(
            f"{option('include')} gives {len(names)} features, {listed(names)}, and "
            f"{option('max_features')} is {max_features}; raise that, or include fewer."
        )


def _named(problem: Problem, column: str | int) -> Iterator[int | Code]:
    """A feature's position, or a category."""
    encoding = problem.encoding
    given, codes = (encoding.given_columns, encoding.codes) if encoding else (problem.features, ())
    if isinstance(column, int) and column >= len(given):
        raise InputError(f"{option('include')} has position {column}, and there are {len(given)} columns.")
    name = given[column] if isinstance(column, int) else column
    named = [code for code in codes if code.name == name]
    named = named or [code for code in codes if code.name.casefold() == name.casefold()]
    if (position := feature_named(problem.features, name)) is not None:
        yield position
    elif len(named) == 1:
        yield named[0]
    elif "," in name:  # as a flag lists them
        for part in filter(None, map(str.strip, name.split(","))):
            yield from _named(problem, part)
    else:
        raise InputError(
            f"{option('include')} names {name!r}, which is not a feature; choose from "
            f"{listed(problem.features)}.{nearest(name, [*problem.features, *given])}"
        )


def _beside_baseline(problem: Problem, code: Code) -> list[int]:
    """A category's features. Where every row has one of them, the commonest is the others' baseline."""
    own = [problem.features.index(feature) for feature in code.features]
    if len(own) > 1 and problem.X[:, own].any(axis=1).all():
        del own[np.argmax(problem.terms.weight @ problem.X[:, own])]
    return own
