"""The size that was chosen, and the table behind it."""

from dataclasses import dataclass
from typing import NamedTuple

from ..wording import option


class SizeTrial(NamedTuple):
    """How the rules of one size did on rows that they had not seen."""

    size: int
    heldout_risk: float
    difference: float  # from the best size within reach
    standard_error: float  # of that difference
    within_reach: bool  # False where a proof of this size, or of a smaller one, took too much work


@dataclass(frozen=True)
class SizeChoice:
    """What "auto" chose. The result's status, bound and proof are for that size alone.

    Attributes:
        option: "max_features" or "max_depth".
        size: Its chosen value.
        table: A `SizeTrial` for each size that was tried. `pandas.DataFrame(table)` takes it.
        folds: Of the cross-validation. With 0, there was only one size, or too few rows to hold any out.
        cut_short: Whether a limit, Ctrl-C or a lack of memory ended the choice early.
    """

    option: str
    size: int
    table: tuple[SizeTrial, ...]
    folds: int
    cut_short: bool

    def __str__(self) -> str:
        return f"{self._reason()} The status and the bound are for that size alone.{self._beyond_reach()}"

    def _reason(self) -> str:
        chosen = option(self.option, self.size)
        if self.cut_short:
            return f"The choice of a size was cut short at {chosen}, and another run may choose otherwise."
        if not self.folds:
            return f"{chosen} is the smallest size, and no other could be tried on held-out rows."
        return f"{chosen} is the smallest size that held-out rows cannot tell from the best within reach."

    def _beyond_reach(self) -> str:
        if not (beyond := [trial.size for trial in self.table if not trial.within_reach]):
            return ""
        return (
            f" {option(self.option, beyond[0])} did better on held-out rows, but was too slow to prove; "
            "ask for that size, or give a higher limit."
        )
