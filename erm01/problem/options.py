"""The options that define the risk. Free of numpy, so that a command can check them before it loads any."""

from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any

from ..checks import check_choice
from ..errors import InputError
from ..wording import option

OBJECTIVES = ("risk", "f1")
SAMPLINGS = ("single", "case-control")
PROPENSITY_ESTIMATORS = ("auto", "elkan-noto", "sar-em")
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
    budget: float | None = None
    min_recall: float | None = None
    objective: str = "risk"

    def __post_init__(self) -> None:
        check_choice("sampling", self.sampling, SAMPLINGS)
        if type(self.miss_cost) is not int or self.miss_cost != 1:
            object.__setattr__(self, "miss_cost", checked_miss_cost(self.miss_cost))
        if not (self.budget is None and self.min_recall is None and self.objective == OBJECTIVES[0]):
            self._check_objective()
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

    def _check_objective(self) -> None:
        check_choice("objective", self.objective, OBJECTIVES)
        for name in ("budget", "min_recall"):
            if (share := getattr(self, name)) is not None:
                if isinstance(share, bool) or not (isinstance(share, Real) and 0 < float(share) <= 1):
                    raise InputError(
                        f"{option(name)} is {share!r}; use a share in (0, 1], such as 0.05 for 5%."
                    )
                object.__setattr__(self, name, float(share))
        given = [option(name) for name in self.objective_options]
        if given and self.miss_cost != 1:
            given.append(option("miss_cost"))
        if len(given) > 1:
            raise InputError(f"{given[0]} and {given[1]} each say which rule is best; give only one.")

    @property
    def objective_options(self) -> dict[str, Any]:
        """Those that put another figure in the place of the 0-1 risk."""
        given = {"budget": self.budget, "min_recall": self.min_recall, "objective": self.objective}
        return {name: value for name, value in given.items() if value not in (None, OBJECTIVES[0])}

    @property
    def is_plain(self) -> bool:
        return not self.has_limit and self.objective == OBJECTIVES[0]

    @property
    def has_limit(self) -> bool:
        return self.budget is not None or self.min_recall is not None

    @property
    def lacks_labelling(self) -> bool:
        return self.propensity is None and self.prior is None

    def without_objective(self) -> "RiskOptions":
        return replace(self, budget=None, min_recall=None, objective=OBJECTIVES[0])

    def require_labelling(self, lead: str = "") -> None:
        """Every risk needs a propensity or a prior, but for those under a budget or a recall floor."""
        if self.lacks_labelling and not self.has_limit:
            raise InputError(lead + no_labelling(self.sampling, self.objective))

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


def no_labelling(sampling: str, objective: str) -> str:
    known = (
        f"give {option('propensity', 'auto')} to estimate the chance that a positive is labelled, or that "
        f"chance itself (1 for fully labelled data), or {option('prior')}, the share of positives"
        if sampling == "single"
        else f"give {option('prior')}, the share of positives"
    )
    if objective == "f1":
        return f"F1 depends on how many positives are unlabelled, so {known}."
    return (
        f"Give {option('budget', 0.05)} for the rule that catches most among 5% of the rows; it needs no "
        f"propensity. For the rule of fewest errors, {known}."
    )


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
