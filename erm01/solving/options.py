"""What a solve is asked for, and within which limits. Free of numpy, so that help loads none."""

from dataclasses import dataclass, replace
from math import inf
from numbers import Real
from typing import Any

from ..checks import check_count
from ..disk.outputs import FilePath, check_outputs
from ..errors import InputError
from ..families.family import Averageable, Family, Provable
from ..problem.options import RiskOptions
from ..wording import option
from .size_choice import SizeChoice


@dataclass(frozen=True)
class AutoCheckpoint:
    """One that nobody named. A proved search writes none, and one that cannot be used is no error."""

    path: str

    def __fspath__(self) -> str:
        return self.path


@dataclass(frozen=True)
class SearchOptions:
    """As `solve` documents them."""

    family: Family
    solver: str = "auto"
    time_limit: float | None = 60
    work_limit: float | None = None
    threads: int | None = None
    checkpoint: FilePath | None = None
    scheduler: str | None = None
    proof: FilePath | None = None
    consensus_seed: int | None = None  # with one, the result is the consensus of the near-optima

    def __post_init__(self) -> None:
        _check_solver(self.solver, self.family)
        if self.threads is not None:
            check_count("threads", self.threads)
        object.__setattr__(self, "time_limit", checked_limit("time_limit", self.time_limit, "seconds"))
        object.__setattr__(self, "work_limit", checked_limit("work_limit", self.work_limit, "units of work"))
        if self.work_limit is not None and self.solver.lower().partition(":")[2] not in ("", "cp-sat"):
            raise InputError(
                f"The back end {self.solver} does not count its work; leave out {option('work_limit')}, "
                f"or use {option('solver', 'milp')}."
            )
        if self.scheduler is not None:
            self._check_scheduler()
        if self.consensus_seed is not None and not isinstance(self.family, Averageable):
            raise InputError(
                f"The consensus averages hyperplanes; leave out {option('family', self.family.name)}."
            )
        if self.proof is not None:
            self.require_proofs("proof")
        if self.proof is not None or self.checkpoint is not None:
            named = None if isinstance(self.checkpoint, AutoCheckpoint) else self.checkpoint
            check_outputs({"checkpoint": named, "proof": self.proof})

    @property
    def has_parts(self) -> bool:
        """Whether a cluster can share the search. Only branch and bound can be shared."""
        return "bnb" in self.family.solvers and not self.solver.startswith("milp")

    def at_chosen_size(self, choice: SizeChoice | None) -> "SearchOptions":
        return replace(self, family=self.family.of_size(choice.size)) if choice else self

    def check_beside(self, risk: RiskOptions) -> None:
        for name in risk.objective_options:
            if risk.has_limit and self.solver.startswith("milp"):
                raise InputError(
                    f"The MILP takes no {option(name)}; leave out {option('solver', self.solver)}."
                )

    def require_one_size(self) -> None:
        if self.family.chooses_size:
            name = self.family.size_option
            raise InputError(
                "A trade-off has one size for all its rules, and the best size depends on the budget; give "
                f"{option(name)} a number, such as the one that 'auto' chooses in a solve with your budget."
            )

    def require_proofs(self, name: str) -> None:
        """`name` is the option that asks for them."""
        if self.consensus_seed is not None:
            raise InputError(f"A consensus is not optimal, so it has no proof; leave out {option(name)}.")
        if not isinstance(self.family, Provable):
            raise InputError(
                f"The {self.family.name} family has no proofs to write; leave out {option(name)}."
            )
        self.family.check_provable(name)

    def _check_scheduler(self) -> None:
        if not (isinstance(self.scheduler, str) and self.scheduler):
            raise InputError(
                f"{option('scheduler')} is {self.scheduler!r}; use a Dask scheduler's address, as text. "
                "A client has it in client.scheduler.address."
            )
        if not self.has_parts:
            cause = (
                ("solver", self.solver) if self.solver.startswith("milp") else ("family", self.family.name)
            )
            raise InputError(
                f"A search with {option(*cause)} has no parts for a cluster to share; "
                f"leave out {option('scheduler')}."
            )


def _check_solver(solver: Any, family: Family) -> None:
    known = ("auto", *family.solvers)
    if isinstance(solver, str) and ("milp" if solver.startswith("milp:") else solver) in known:
        return
    back_ends = ", 'milp:scip', 'milp:cp-sat', 'milp:cbc' or 'milp:' and the name of a PuLP solver"
    raise InputError(
        f"{option('solver')} is {solver!r}; for the {family.name} family use "
        f"{', '.join(map(repr, known))}{back_ends if 'milp' in known else ''}."
    )


def checked_limit(name: str, limit: Any, unit: str) -> float | None:
    """In one form, which JSON can hold, since it is part of a stored result's key."""
    if limit is None:
        return None
    if not (isinstance(limit, float | int | Real) and float(limit) >= 0):
        raise InputError(f"{option(name)} is {limit!r}; use a number of {unit}, 0 or more.")
    return None if limit == inf else float(limit)
