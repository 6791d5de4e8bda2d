"""What a solve reports, while it runs and when it ends."""

from dataclasses import dataclass
from enum import StrEnum

from ..families.classifier import Classifier
from ..problem.effect import Effect
from ..problem.propensity.estimate import PropensityEstimate


class Status(StrEnum):
    OPTIMAL = "optimal"
    TIME_LIMIT = "time_limit"
    WORK_LIMIT = "work_limit"
    INTERRUPTED = "interrupted"
    OUT_OF_MEMORY = "out_of_memory"
    UNPROVED = "unproved"  # the search ended, but floating point could not close the gap
    CONSENSUS = "consensus"  # the mean of the near-optima, which does not aim at the least risk


@dataclass(frozen=True)
class ProofFile:
    path: str
    interrupted: bool  # whether Ctrl-C cut its search short


@dataclass(frozen=True, kw_only=True)
class Result:
    """The best classifier found. No classifier of its family has a risk below `lower_bound`.

    Where `estimated_propensity` is set, the risk and the bound hold for those estimates.
    Unless the status is optimal, `note` says what would help towards a proof.
    Where a `proof` was written, `certified_bound` is the bound that it shows. A note says if that is lower.
    """

    classifier: Classifier
    risk: float
    lower_bound: float
    status: Status
    solver: str
    seconds: float
    estimated_propensity: PropensityEstimate | None = None
    note: str | None = None
    certified_bound: float | None = None
    proof: ProofFile | None = None
    effect: Effect | None = None  # what the rule does on the rows that it was fitted to

    @property
    def gap(self) -> float:
        return self.risk - self.lower_bound


@dataclass(frozen=True, kw_only=True)
class Progress:
    """A running solve. While `compiling` or `estimating`, the risk and the bound are infinite."""

    risk: float
    lower_bound: float
    seconds: float
    compiling: bool = False
    rules_found: int | None = None  # in a trade-off, which has no one risk or bound
    subsets_done: float | None = None  # with max_features: the share of the column subsets that are settled
    estimating: str | None = None  # the step of estimating the propensities, such as "fold 2 of 5"
