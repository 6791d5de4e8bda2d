"""A linear program with integer variables, in the one form that every back end is given."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Flags, Floats, Indices


@dataclass(frozen=True)
class Model:
    """Minimise cost @ x, with A @ x >= at_least and lower <= x <= upper.

    Row r of A holds `entries[starts[r]:starts[r + 1]]` in the matching `columns`.
    """

    cost: Floats
    lower: Floats
    upper: Floats
    integer: Flags
    starts: Indices
    columns: Indices
    entries: Floats
    at_least: Floats

    @classmethod
    def binary(
        cls, cost: Floats, lengths: Indices, columns: Indices, entries: Floats, at_least: Floats
    ) -> "Model":
        size, starts = len(cost), np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
        return cls(
            cost, np.zeros(size), np.ones(size), np.ones(size, bool), starts, columns, entries, at_least
        )

    def with_cost(self, cost: Floats) -> "Model":
        return replace(self, cost=cost)

    def plus_constant(self, constant: float) -> "Model":
        """As the cost of a last variable fixed at 1: solvers disagree on an objective's constant."""
        return replace(
            self,
            cost=np.append(self.cost, constant),
            lower=np.append(self.lower, 1),
            upper=np.append(self.upper, 1),
            integer=np.append(self.integer, False),
        )

    def row(self, r: int) -> tuple[list[int], list[float]]:
        span = slice(self.starts[r], self.starts[r + 1])
        return self.columns[span].tolist(), self.entries[span].tolist()

    def activity(self, x: Floats) -> Floats:
        terms = self.entries * x[self.columns]
        return np.asarray(np.bincount(self.row_of_entry, terms, len(self.at_least)), np.float64)

    @property
    def row_of_entry(self) -> Indices:
        return np.repeat(np.arange(len(self.at_least)), np.diff(self.starts))


@dataclass(frozen=True)
class Request:
    model: Model
    solver: str
    seconds: float
    threads: int = 1
    hint: Floats | None = None
    work_limit: float = np.inf  # in CP-SAT's deterministic seconds


@dataclass(frozen=True)
class Reply:
    """A back end's answer, yet to be checked."""

    values: Floats | None = None
    bound: float = -np.inf
    duals: Floats | None = None
    engine: str = ""  # the back end's name in the table of vetted ones
    status: str = ""
    out_of_work: bool = False
