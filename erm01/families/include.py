"""`include`: columns that a rule's `max_features` must contain."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from erm01_solvers.arrays import Indices
from erm01_solvers.linear.included import NO_COLUMNS

from ..checks import is_whole
from ..columns.codes import Code
from ..errors import InputError
from ..problem.checked import Problem
from ..wording import listed, nearest, option
from .family import Family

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

    def sizes(self, problem: Problem) -> range:
        return range(max(len(self.included_features(problem)), 1), problem.X.shape[1] + 1)

    def in_fold(self, whole: Problem, part: Problem) -> Self:
        """A fold may lack a feature, or spell its category in another case."""
        names = (whole.features[j] for j in self.included_features(whole))
        found = (_feature(part, name) for name in names)
        include = tuple(part.features[j] for j in found if j is not None)
        return replace(super().in_fold(whole, part), include=include)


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
        return NO_COLUMNS
    found = sorted({j for column in include for j in _features_of(problem, column)})
    if is_whole(max_features) and len(found) > max_features:
        names = listed([problem.features[j] for j in found])
        raise InputError(
            f"{option('include')} gives {len(found)} features, {names}, and {option('max_features')} is "
            f"{max_features}; raise that, or include fewer."
        )
    return np.array(found, np.int64)


def _features_of(problem: Problem, column: str | int) -> Iterator[int]:
    encoding = problem.encoding
    given, codes = (encoding.given_columns, encoding.codes) if encoding else (problem.features, ())
    if isinstance(column, int) and column >= len(given):
        raise InputError(f"{option('include')} has position {column}, and there are {len(given)} columns.")
    name = given[column] if isinstance(column, int) else column
    named = [code for code in codes if code.name == name]
    named = named or [code for code in codes if code.name.casefold() == name.casefold()]
    if (position := _feature(problem, name)) is not None:
        yield position
    elif len(named) == 1:
        yield from _beside_baseline(problem, named[0])
    elif "," in name:  # as a flag lists them
        for part in filter(None, map(str.strip, name.split(","))):
            yield from _features_of(problem, part)
    else:
        raise InputError(
            f"{option('include')} names {name!r}, which is not a feature; choose from "
            f"{listed(problem.features)}.{nearest(name, [*problem.features, *given])}"
        )


def _feature(problem: Problem, name: str) -> int | None:
    features = problem.features
    alike = [j for j, feature in enumerate(features) if feature.casefold() == name.casefold()]
    return features.index(name) if name in features else alike[0] if len(alike) == 1 else None


def _beside_baseline(problem: Problem, code: Code) -> list[int]:
    """A category's features. Where every row has one of them, the commonest is the others' baseline."""
    own = [problem.features.index(feature) for feature in code.features]
    if len(own) > 1 and problem.X[:, own].any(axis=1).all():
        del own[np.argmax(problem.terms.weight @ problem.X[:, own])]
    return own
