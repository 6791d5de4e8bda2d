"""`signs`: coefficients held to be at least or at most 0."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np

from erm01_solvers.arrays import Floats, Indices

from ..checks import is_whole
from ..columns.codes import Code, Numbers, YesOrNo
from ..columns.encoding import Encoding
from ..errors import InputError
from ..problem.checked import Problem
from ..wording import listed, nearest, option
from .family import Family

Signs = Mapping[Any, int]
Names = tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class SignedFamily(Family):
    signs: Signs | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "signs", checked_signs(self.signs))
        super().__post_init__()

    def feature_signs(self, problem: Problem) -> Indices:
        return feature_signs(problem, self.signs)

    def in_fold(self, whole: Problem, part: Problem) -> Self:
        """A fold may lack a feature, or spell its category in another case."""
        given = given_signs(whole.features, whole.encoding, self.signs).tolist()
        held = dict(zip(whole.features, given, strict=True))
        respelt = {name.casefold(): sign for name, sign in held.items() if name not in part.features}
        own = {name: held.get(name, respelt.get(name.casefold(), 0)) for name in part.features}
        return replace(super().in_fold(whole, part), signs={name: sign for name, sign in own.items() if sign})


def checked_signs(signs: Any) -> Signs | None:
    if signs is None:
        return None
    if not isinstance(signs, Mapping):
        raise InputError(f"{option('signs')} is {signs!r}; use a dict such as {{'dose': +1, 3: -1}}.")
    for column, sign in signs.items():
        if isinstance(sign, bool) or not (isinstance(sign, Real) and sign in (1, -1)):
            raise InputError(
                f"{option('signs')} gives {column!r} the sign {sign!r}; use +1 for a coefficient of at "
                "least 0, or -1 for one of at most 0."
            )
    return {column: int(sign) for column, sign in signs.items()} or None


def feature_signs(problem: Problem, signs: Signs | None) -> Indices:
    """+1, -1 or 0 for each feature."""
    given = given_signs(problem.features, problem.encoding, signs)
    return _passed_on(given, problem.features, problem.encoding, problem.X)


def given_signs(features: Names, encoding: Encoding | None, signs: Signs | None) -> Indices:
    """Only those that the caller named."""
    held = np.zeros(len(features), np.int64)
    for column, sign in (signs or {}).items():
        position = _position(features, encoding, column)
        if held[position] == -sign:
            raise InputError(f"{option('signs')} gives {column!r} both signs; give one, or neither.")
        held[position] = sign
    return held


def implies_signs(
    features: Names, encoding: Encoding | None, signs: Signs | None, X: Floats | None = None
) -> bool:
    """Whether some feature is held that the caller did not name; without the rows, whether one may be."""
    given = given_signs(features, encoding, signs)
    return not np.array_equal(given, _passed_on(given, features, encoding, X))


def _passed_on(given: Indices, features: Names, encoding: Encoding | None, X: Floats | None) -> Indices:
    """Subtracting for one category is the same as adding for all the others.

    So the other values of a signed category's column get the opposite sign, or a rule could get round it.
    """
    held, position = given.copy(), {name: j for j, name in enumerate(features)}
    for code in encoding.codes if encoding and given.any() else ():
        own = [position[name] for name in code.features]
        if given[own].any() and _lacks_baseline(code, None if X is None else X[:, own]):
            held[own] = _against_the_others(given[own], code.name, code.features)
    return held


def _lacks_baseline(code: Code, values: Floats | None) -> bool:
    """Whether each of the column's values has a feature.

    Yes is set against no, and a number against smaller ones, which leaves their gaps free. But in a column of
    ticks, which are all yes or 1, the gap is the other value.
    """
    if isinstance(code, YesOrNo):
        return code.flagged and (values is None or bool(values.any(axis=1).all()))
    if isinstance(code, Numbers):
        return code.flagged and code.seen is not None and code.seen.low == code.seen.high == 1
    return True


def _against_the_others(signs: Indices, column: str, values: Names) -> Indices:
    if signs.all() or not signs.any():
        return signs
    if signs.min() < 0 < signs.max():  # no sign keeps a third value between a higher and a lower one
        unsigned = [value for value, sign in zip(values, signs, strict=True) if not sign]
        raise InputError(
            f"{option('signs')} puts some values of {column!r} above the rest and some below, and leaves "
            f"{listed(unsigned)} between. Give those a sign too, or keep only the + or only the - signs."
        )
    return np.where(signs == 0, -np.sign(signs.sum()), signs)


def feature_named(features: Names, name: str) -> int | None:
    """Its position. Another letter case will do, where it fits only one."""
    alike = [j for j, feature in enumerate(features) if feature.casefold() == name.casefold()]
    return features.index(name) if name in features else alike[0] if len(alike) == 1 else None


def _position(features: Names, encoding: Encoding | None, column: Any) -> int:
    given = encoding.given_columns if encoding else features
    name = given[column] if is_whole(column) and 0 <= column < len(given) else column
    if isinstance(name, str) and (position := feature_named(features, name)) is not None:
        return position
    for code in encoding.codes if encoding else ():
        if code.name == name and isinstance(code, YesOrNo):
            return features.index(code.features[0])
        if code.name == name:
            raise InputError(
                f"{option('signs')} names {name!r}, whose categories have no order; "
                f"give signs to any of {listed(code.features)}."
            )
    raise InputError(
        f"{option('signs')} names {column!r}, which is not a feature; choose from {listed(features)}."
        f"{nearest(str(column), features)}"
    )
