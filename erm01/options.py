"""Checks on the options that steer the search."""

from numbers import Integral, Real

from .errors import InputError

OWN_SOLVER = {"linear": "bnb", "stump": "sweep"}


def check_search_options(
    family: str, solver: str, max_features: int | None, time_limit: float | None, threads: int | None
) -> None:
    check_family(family)
    known = isinstance(solver, str) and (
        solver in ("auto", "milp", OWN_SOLVER[family]) or solver[:5] == "milp:"
    )
    if not known:
        raise InputError(
            f"solver is {solver!r}; for the {family} family use 'auto', {OWN_SOLVER[family]!r}, 'milp', "
            "'milp:scip', 'milp:cp-sat', 'milp:cbc' or 'milp:' and the name of a PuLP solver."
        )
    for name, count in (("max_features", max_features), ("threads", threads)):
        if count is not None and not (isinstance(count, Integral) and count >= 1):
            raise InputError(f"{name} is {count!r}; use a whole number, 1 or more, or leave it out.")
    if time_limit is not None and not (isinstance(time_limit, Real) and time_limit >= 0):
        raise InputError(f"time_limit is {time_limit!r}; use a number of seconds, 0 or more.")


def check_family(family: str) -> None:
    if family not in tuple(OWN_SOLVER):
        raise InputError(f"family is {family!r}; use 'linear' or 'stump'.")


def check_margin(margin: object, name: str = "margin") -> None:
    if not (isinstance(margin, Real) and 0 < float(margin) < 1):
        raise InputError(f"{name} is {margin!r}; use a number between 0 and 1.")
