"""What a rule does on the rows that it was fitted to."""

from dataclasses import dataclass

import numpy as np

from erm01_solvers.arrays import Flags

from .risk import RiskTerms

SLIGHT_GAIN = 0.1  # of the risk of calling nobody positive


@dataclass(frozen=True)
class Effect:
    """`called` and `caught` count rows. `positive_share` and `recall` weigh them, as the risk does."""

    called: int
    caught: int  # of the labelled rows
    positive_share: float
    recall: float | None  # None where no row is labelled
    hardly_beats_nobody: bool

    @classmethod
    def of(cls, terms: RiskTerms, called: Flags, risk: float) -> "Effect":
        """`risk` is that of these predictions."""
        positives, options = terms.total_positive, terms.options
        risk_of_nobody = options.miss_cost * positives / terms.total
        is_slight = options.is_plain and positives > 0 and risk > (1 - SLIGHT_GAIN) * risk_of_nobody
        return cls(
            called=int(np.count_nonzero(called)),
            caught=int(np.count_nonzero(called & terms.labelled)),
            positive_share=float(terms.marginal @ called) / terms.total,
            recall=float(terms.positive @ called) / positives if positives else None,
            hardly_beats_nobody=bool(is_slight),
        )
