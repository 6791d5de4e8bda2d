"""What a sensitivity study varies. It is checked before any data is read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..problem.options import UNSTATED_PROPENSITY, RiskOptions, checked_miss_cost
from ..wording import option

# Each list that can be swept: the column that shows it, and an example.
SWEEPS = {
    "propensities": ("propensity", [0.2, 0.4, 0.6]),
    "priors": ("prior", [0.2, 0.4, 0.6]),
    "propensity_scales": ("propensity_scale", [0.8, 1, 1.25]),
    "miss_costs": ("miss_cost", [0.5, 1, 2, 4]),
}


@dataclass(frozen=True)
class Sweep:
    column: str
    values: list[float] | None  # None for the default ones, which depend on the rows
    sampling: str

    @property
    def sets_labelling(self) -> bool:
        """Whether each step brings its own propensity or prior."""
        return self.column in ("propensity", "prior")

    def start(self, risk: RiskOptions) -> RiskOptions:
        """The options that every step starts from. With a propensity of 1, each row stands for itself."""
        return (
            replace(risk, propensity=UNSTATED_PROPENSITY, sampling="single") if self.sets_labelling else risk
        )


def planned_sweep(lists: Mapping[str, Any], risk: RiskOptions) -> Sweep:
    """`lists` has each of `SWEEPS` by name, as None unless it was given."""
    given = [name for name in SWEEPS if lists[name] is not None]
    if len(given) > 1:
        raise InputError(f"Both {option(given[0])} and {option(given[1])} were given; sweep over only one.")
    name = given[0] if given else "priors" if risk.sampling == "case-control" else "propensities"
    sweep = Sweep(SWEEPS[name][0], _numbers(lists[name], name) if given else None, risk.sampling)
    if sweep.sets_labelling and (risk.propensity is not None or risk.prior is not None):
        raise InputError(
            f"{option('propensity' if risk.prior is None else 'prior')} would be replaced at every step; "
            f"leave it out, or sweep {option('miss_costs')} or {option('propensity_scales')}."
        )
    if name in ("propensities", "propensity_scales") and risk.sampling == "case-control":
        raise InputError(
            "Case-control sampling has no propensity; "
            f"give a prior in its place, with {option('priors', ...)}."
        )
    if name == "propensity_scales":
        if risk.prior is not None:
            raise InputError(f"{option(name)} needs propensities; to vary a prior, give {option('priors')}.")
        if not all(0 < value < np.inf for value in sweep.values or ()):
            raise InputError(f"{option(name)} is {lists[name]!r}; use finite numbers above 0.")
    if name == "miss_costs":
        if risk.miss_cost != 1:
            raise InputError(f"Both {option('miss_cost')} and {option(name)} were given; give only one.")
        for value in sweep.values or ():
            checked_miss_cost(value)
    return sweep


def _numbers(values: Any, name: str) -> list[float]:
    try:
        numbers = np.atleast_1d(np.asarray(values, dtype=float))
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.ndim != 1 or not len(numbers):
        raise InputError(f"{option(name)} is {values!r}; use a list of numbers, such as {SWEEPS[name][1]}.")
    return numbers.tolist()
