"""All that the rest of erm01 knows of a family of classifiers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from erm01_solvers.arrays import Floats
    from erm01_solvers.milp.model import Model
    from erm01_solvers.solution import Solution

    from ..classifiers import Classifier
    from .fields import Fields


@dataclass(frozen=True)
class Program:
    """A MILP whose objective is the summed cost of the rows called positive, less `offset`."""

    model: "Model"
    offset: float
    variables: list[str]
    notes: list[str]  # the first says what the model is


@dataclass(frozen=True, kw_only=True)
class Family:
    name: str
    classifier: type["Classifier"]  # which predicts, and prints its own rule
    solvers: tuple[str, ...]  # besides "auto"; "milp" stands for all its back ends too
    # Its own fields of SearchOptions, each with a check that takes the name and the value.
    options: Mapping[str, Callable[[str, Any], None]]
    # (problem, control, solver, **own options), giving the classifier and the solution behind it.
    search: Callable[..., tuple["Classifier", "Solution[Any]"]]
    used_columns: Callable[[Any], list[int]]
    # Its part of the model file, and back from that, given the number and the names of the columns.
    to_fields: Callable[[Any], dict[str, Any]]
    from_fields: Callable[["Fields", int, tuple[str, ...] | None], "Classifier"]
    # The coefficients and then the intercept, or None of a classifier that is no half-space.
    direction: Callable[[Any], "Floats | None"] = lambda _: None
    # (X, cost, column names, margin), where it can be exported.
    program: Callable[["Floats", "Floats", list[str], float], Program] | None = None
    # What the checker's proofs claim for it, where it has them.
    proof_covers: Literal["hyperplanes", "stumps"] | None = None
