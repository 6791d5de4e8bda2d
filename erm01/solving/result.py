"""What a solve reports, while it runs and when it ends."""

from dataclasses import dataclass
from enum import StrEnum

from ..families.classifier import Classifier
from ..problem.effect import Effect
from ..problem.propensity.estimate import PropensityEstimate
from .size_choice import SizeChoice


class Status(StrEnum):
    """How a search ended. Short of `optimal`, the result is the best rule so far, with a valid bound."""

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

    `seconds` leaves out compiling, estimating propensities and writing a proof, and `solver` names the
    method that gave the bound, such as "bnb" or "milp:cp-sat".
    `effect` says what the rule does on the training rows: how many it `called` positive, how many labelled
    ones it `caught`, its weighted `positive_share` and `recall`, and whether it `hardly_beats_nobody`.
    Where `estimated_propensity` is set, the risk and the bound hold for those estimates.
    Unless the status is optimal, `note` says what would help towards a proof. With `bins="auto"`, it
    lists the items that the bound covers.
    Where a size was "auto", `size_choice` has it and the table behind it. All else is for that size alone.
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
    effect: Effect | None = None
    size_choice: SizeChoice | None = None

    @property
    def gap(self) -> float:
        return self.risk - self.lower_bound


@dataclass(frozen=True, kw_only=True)
class Progress:
    """What `on_progress` receives during a search. A stump's sweep sends none.

    Attributes:
        risk, lower_bound, seconds: The best risk so far, the bound and the time. The first two are infinite
            while the solve is `compiling`, `estimating` or `choosing`, and throughout a trade-off.
        compiled: While `compiling`, about what share of that is done.
        rules_found: In a trade-off, the number of rules so far.
        subsets_done: With `max_features`, the share of the column subsets that are settled.
        seconds_left: A rough estimate of the time to a proof, once there is one; inf where none is in sight.
        warning: While that is far beyond the limit, sentences that say so, with a size that would finish.
        estimating: The step of estimating the propensities, such as "fold 2 of 5".
        steps_checked, checked: In `verify`, the steps so far, and the share of the work, where that is known.
        choosing: The step of choosing a size, such as "max_features=3, fold 2 of 5".
    """

    risk: float
    lower_bound: float
    seconds: float
    compiling: bool = False
    compiled: float | None = None
    rules_found: int | None = None
    subsets_done: float | None = None
    estimating: str | None = None
    steps_checked: int | None = None
    checked: float | None = None
    choosing: str | None = None
    seconds_left: float | None = None
    warning: str | None = None
