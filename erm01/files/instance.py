"""A file's rows, ready to solve."""

from dataclasses import dataclass, field, replace

from erm01_solvers.arrays import Flags, Floats

from ..columns.cells import loose
from ..columns.encoding import EncodedMatrix, Encoding
from ..columns.inputs import NamedMatrix
from ..errors import InputError
from ..problem.checked import Problem
from ..problem.options import RiskOptions
from ..problem.propensity.clock import UNLIMITED, Allowance
from ..wording import listed, nearest, option


@dataclass(frozen=True, kw_only=True, eq=False)
class Instance:
    """A table as `read_instance` reads it.

    Give `named_X` to `solve`, so that the rule keeps the columns' names and types.

    Attributes:
        X, s: The features as numbers, and whether each row is labelled.
        features: The names of X's columns.
        propensity: A value for each row, or the number or estimator that was asked for, or None.
        sample_weight, truth, cost: A value for each row, or None.
        columns: The file's column for "label", "propensity", "sample_weight", "truth" and any "cost".
        one_hot: The categories of each encoded column.
        identifiers: The columns that were left out for being identifiers.
    """

    X: Floats
    s: Flags
    features: tuple[str, ...]
    propensity: Floats | float | str | None
    sample_weight: Floats | None
    truth: Flags | None
    columns: dict[str, str | None]
    one_hot: dict[str, tuple[str, ...]]
    cost: Floats | None = None
    identifiers: tuple[str, ...] = ()
    _encoded: EncodedMatrix | None = field(default=None, repr=False)  # X, with how it was read

    @property
    def named_X(self) -> NamedMatrix:
        """X with its column names, which `solve` then uses in the rule, and with any encoding."""
        return replace(self._encoded, values=self.X) if self._encoded else NamedMatrix(self.X, self.features)


def encoding_of(instance: Instance) -> Encoding:
    named = instance.named_X
    return (
        named.encoding
        if isinstance(named, EncodedMatrix)
        else Encoding.of_one_hot(instance.features, instance.one_hot)
    )


def problem_of(instance: Instance, risk: RiskOptions, allowance: Allowance = UNLIMITED) -> Problem:
    """`risk` has the options that the instance was read with, and so names columns."""
    if instance.cost is not None:
        return Problem.of_costs(instance.named_X, instance.cost, instance.sample_weight)
    values = replace(
        risk,
        propensity=instance.propensity,
        propensity_features=_named_features(instance, risk.propensity_features),
        sample_weight=instance.sample_weight,
    )
    values.require_labelling("There is no 'propensity' column. ")
    return Problem.checked(instance.named_X, instance.s, values, allowance=allowance)


def _named_features(instance: Instance, lists: list[str] | None) -> list[str] | None:
    """Names are matched as the reader matches them, and an encoded column stands for all its categories."""
    if not lists:
        return None
    known = {name: [name] for name in instance.features}
    known |= {code.name: list(code.features) for code in encoding_of(instance).codes}
    known = {loose(name): features for name, features in known.items()} | known
    chosen = []
    for names in lists:
        for name in [names] if loose(names) in known else names.split(","):
            if not (features := known.get(name) or known.get(loose(name))):
                raise InputError(
                    f"{option('propensity_features')} names {name!r}, which is not a feature; "
                    f"choose from {listed(instance.features)}.{nearest(name, known)}"
                )
            chosen += features
    return chosen
