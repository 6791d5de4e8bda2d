"""The options that define the risk. Free of numpy, so that a command can check them before it loads any."""

from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

from ..checks import check_choice
from ..errors import InputError
from ..wording import option

SAMPLINGS = ("single", "case-control")
PROPENSITY_ESTIMATORS = ("elkan-noto", "sar-em")
# Much further from 1, the rounding of the dearer errors' sum would leave a gap that no search can close.
LEAST_MISS_COST, MOST_MISS_COST = 1e-4, 1e4


class _Unstated(float):
    pass


# Where the propensity is not known yet, 1 lets each row stand for itself, and says nothing of its class.
UNSTATED_PROPENSITY = _Unstated(1)


@dataclass(frozen=True, eq=False)
class RiskOptions:
    """As `solve` documents them. Until a file is read, a column's name stands for its values."""

    propensity: Any = None
    propensity_features: Any = None
    prior: float | None = None
    sampling: str = "single"
    sample_weight: Any = None
    miss_cost: float = 1
    pos_label: Any = None

    def __post_init__(self) -> None:
        check_choice("sampling", self.sampling, SAMPLINGS)
        if type(self.miss_cost) is not int or self.miss_cost != 1:
            object.__setattr__(self, "miss_cost", checked_miss_cost(self.miss_cost))
        if self.propensity is not None and self.prior is not None:
            raise InputError(f"Both {option('propensity')} and {option('prior')} were given; give only one.")
        if self.prior is not None and not (isinstance(self.prior, Real) and 0 < self.prior <= 1):
            raise InputError(
                f"{option('prior')} is {self.prior!r}; use the share of positives, a number in (0, 1]."
            )
        if self.propensity is not None and self.sampling == "case-control":
            raise InputError(
                "Case-control sampling has no propensity; "
                f"give a prior in its place, with {option('prior', ...)}."
            )
        if self.propensity_features is not None and self.estimator != "sar-em":
            raise InputError(
                f"{option('propensity_features')} needs {option('propensity', 'sar-em')}; "
                "use that, or leave it out."
            )

    def check_beside_cost(self) -> None:
        """A column of costs leaves only the weights a part to play."""
        for field in fields(self):
            value = getattr(self, field.name)
            is_given = value is not None if field.default is None else value != field.default
            if is_given and field.name != "sample_weight":
                raise beside_cost(field.name)

    @property
    def labels_every_positive(self) -> bool:
        """Whether the caller gave a propensity of 1."""
        return (
            isinstance(self.propensity, Real)
            and self.propensity == 1
            and type(self.propensity) is not _Unstated
        )

    @property
    def estimator(self) -> str | None:
        """The method that is to estimate the propensities, if one was named."""
        named = isinstance(self.propensity, str) and self.propensity in PROPENSITY_ESTIMATORS
        return self.propensity if named else None


def beside_cost(name: str) -> InputError:
    return InputError(
        f"{option('cost')} takes the place of the labels and their risk; leave {option(name)} out."
    )


def checked_miss_cost(value: Any) -> float:
    if isinstance(value, bool) or not (
        isinstance(value, Real) and LEAST_MISS_COST <= float(value) <= MOST_MISS_COST
    ):
        raise InputError(
            f"{option('miss_cost')} is {value!r}; use the number of false alarms that one missed positive "
            f"is worth, from {LEAST_MISS_COST:g} to {MOST_MISS_COST:g}."
        )
    return float(value)
