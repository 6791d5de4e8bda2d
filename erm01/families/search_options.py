"""The options that steer a search, checked against its family."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from numbers import Real
from typing import Any

from ..checks import check_count
from ..errors import InputError
from ..options import Options
from ..wording import option
from .family import Family
from .table import family_named

FOR_EVERY_FAMILY = ("family", "solver", "time_limit", "work_limit", "threads", "checkpoint", "scheduler")


@dataclass(frozen=True)
class SpareCheckpoint:
    """One that nobody named. A proved search leaves none, and one that cannot be used is no error."""

    path: str

    def __fspath__(self) -> str:
        return self.path


@dataclass(frozen=True, kw_only=True)
class SearchOptions(Options):
    """As `solve` documents them. An option that only some families take is None unless it was given."""

    family: str = "linear"
    max_features: int | None = None
    signs: Mapping[Any, int] | None = None
    max_depth: int | None = None
    max_points: int | None = None
    bins: int | None = None
    solver: str = "auto"
    time_limit: float | None = 60
    work_limit: float | None = None
    threads: int | None = None
    checkpoint: str | os.PathLike[str] | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        family = family_named(self.family)
        _check_solver(self.solver, family)
        for name, value in self.family_options.items():
            if name not in family.options:
                raise InputError(f"The {family.name} family takes no {option(name)}; leave it out.")
            family.options[name](name, value)
        if self.threads is not None:
            check_count("threads", self.threads)
        object.__setattr__(self, "time_limit", _limit("time_limit", self.time_limit, "seconds"))
        object.__setattr__(self, "work_limit", _limit("work_limit", self.work_limit, "units of work"))
        if self.work_limit is not None and self.solver.lower().partition(":")[2] not in ("", "cp-sat"):
            raise InputError(
                f"The back end {self.solver} does not count its work; leave out {option('work_limit')}, "
                f"or use {option('solver', 'milp')}."
            )
        if self.checkpoint is not None and not is_path(self.checkpoint):
            raise InputError(f"{option('checkpoint')} is {self.checkpoint!r}; use the path of a file.")
        if self.scheduler is not None:
            self._check_scheduler()

    @property
    def has_parts(self) -> bool:
        """Whether a cluster can share the search. Only branch and bound can be shared."""
        return "bnb" in family_named(self.family).solvers and not self.solver.startswith("milp")

    def _check_scheduler(self) -> None:
        if not (isinstance(self.scheduler, str) and self.scheduler):
            raise InputError(
                f"{option('scheduler')} is {self.scheduler!r}; use a Dask scheduler's address, as text. "
                "A client has it in client.scheduler.address."
            )
        if not self.has_parts:
            name = "solver" if self.solver.startswith("milp") else "family"
            raise InputError(
                f"A search with {option(name, getattr(self, name))} has no parts for a cluster to share; "
                f"leave out {option('scheduler')}."
            )

    @property
    def family_options(self) -> dict[str, Any]:
        """Those that were given. The family's search has the defaults of the others."""
        return {k: v for k, v in vars(self).items() if k not in FOR_EVERY_FAMILY and v is not None}


def is_path(value: Any) -> bool:
    path = os.fspath(value) if isinstance(value, os.PathLike) else value
    return isinstance(path, str) and path != "" and "\0" not in path


def _check_solver(solver: Any, family: Family) -> None:
    known = ("auto", *family.solvers)
    if isinstance(solver, str) and ("milp" if solver.startswith("milp:") else solver) in known:
        return
    back_ends = ", 'milp:scip', 'milp:cp-sat', 'milp:cbc' or 'milp:' and the name of a PuLP solver"
    raise InputError(
        f"{option('solver')} is {solver!r}; for the {family.name} family use "
        f"{', '.join(map(repr, known))}{back_ends if 'milp' in known else ''}."
    )


def _limit(name: str, limit: Any, unit: str) -> float | None:
    """In one form, which JSON can hold, since it is part of a stored result's key."""
    if limit is None:
        return None
    if not (isinstance(limit, float | int | Real) and float(limit) >= 0):
        raise InputError(f"{option(name)} is {limit!r}; use a number of {unit}, 0 or more.")
    return None if limit == inf else float(limit)
