"""A file's rows, ready to solve."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..errors import InputError
from .options import RiskOptions


@dataclass(frozen=True, eq=False)
class NamedMatrix:
    """As much of a DataFrame as `solve` and `predict` need, without the time that pandas takes to load."""

    values: Floats
    columns: tuple[str, ...]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __getitem__(self, names: list[str]) -> "NamedMatrix":
        return NamedMatrix(self.values[:, [self.columns.index(name) for name in names]], tuple(names))


@dataclass(frozen=True, kw_only=True, eq=False)
class Instance:
    X: Floats
    s: Flags
    features: tuple[str, ...]
    propensity: Floats | float | str | None  # a column, or the number or estimator that was asked for
    sample_weight: Floats | None
    truth: Flags | None
    columns: dict[str, str | None]  # the file's name for "label", "propensity", "sample_weight" and "truth"
    one_hot: dict[str, tuple[str, ...]]  # the categories of each encoded column

    @property
    def named_X(self) -> NamedMatrix:
        """X with its column names, which `solve` then uses in the rule."""
        return NamedMatrix(self.X, self.features)


def risk_arguments(instance: Instance, risk: RiskOptions) -> dict[str, Any]:
    """The four risk options as `solve` takes them."""
    if instance.propensity is None and risk.prior is None:
        raise InputError(
            "There is no 'propensity' column. Give --propensity (a column, a number, or 1 for fully labelled "
            "data; elkan-noto or sar-em to estimate it) or --prior (the share of positives)."
        )
    return {
        "propensity": instance.propensity,
        "prior": risk.prior,
        "sampling": risk.sampling,
        "sample_weight": instance.sample_weight,
    }
