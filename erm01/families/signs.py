"""`signs`: coefficients held to be at least or at most 0."""

from collections.abc import Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

from ..checks import is_whole
from ..errors import InputError
from ..wording import listed, nearest, option

if TYPE_CHECKING:
    from erm01_solvers.arrays import Indices

    from ..problem import Problem

Signs = Mapping[Any, int]


def check_signs(name: str, signs: Any) -> None:
    if not isinstance(signs, Mapping):
        raise InputError(f"{option(name)} is {signs!r}; use a dict such as {{'dose': +1, 3: -1}}.")
    for column, sign in signs.items():
        if isinstance(sign, bool) or not (isinstance(sign, Real) and sign in (1, -1)):
            raise InputError(
                f"{option(name)} gives {column!r} the sign {sign!r}; use +1 for a coefficient of at least 0, "
                "or -1 for one of at most 0."
            )


def column_signs(problem: "Problem", signs: Signs | None) -> "Indices":
    """+1, -1 or 0 for each column of the problem's X."""
    import numpy as np  # here, so that help needs no numpy

    held = np.zeros(problem.X.shape[1], np.int64)
    for column, sign in (signs or {}).items():
        position = _position(problem, column)
        if held[position] == -sign:
            raise InputError(f"{option('signs')} gives {column!r} both signs; give one, or neither.")
        held[position] = sign
    return held


def _position(problem: "Problem", column: Any) -> int:
    """A position counts the columns as they were given, before any encoding."""
    from ..inputs import default_names

    features = problem.names or default_names(problem.X.shape[1])
    given = problem.encoding.columns if problem.encoding else features
    name = given[column] if is_whole(column) and 0 <= column < len(given) else column
    if name in features:
        return features.index(name)
    alike = [j for j, feature in enumerate(features) if feature.casefold() == str(name).casefold()]
    if isinstance(name, str) and len(alike) == 1:
        return alike[0]
    if categories := [feature for feature in features if feature.startswith(f"{name} is ")]:
        raise InputError(
            f"{option('signs')} names {name!r}, whose categories have no order; "
            f"give signs to any of {listed(categories)}."
        )
    raise InputError(
        f"{option('signs')} names {column!r}, which is not a feature; choose from {listed(features)}."
        f"{nearest(str(column), features)}"
    )
