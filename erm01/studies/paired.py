"""Held-out figures, and each method's difference from the best on the same rows.

`called` has a row of predictions for each repeat. The repeats hold out the same rows, so they add no
data: an estimate is their mean, but its interval is as wide as that of one of them.
"""

from collections.abc import Mapping
from math import nan

import numpy as np

from erm01_solvers.arrays import Flags

from ..problem.metrics import TAIL, Shares, risk_difference, standard_error
from ..problem.risk import RiskTerms


def held_out_figures(terms: RiskTerms, called: Flags, truth: Flags | None) -> dict[str, float]:
    figures = {
        "heldout_risk": _mean_risk(terms, called),
        "heldout_se": _root_mean_square([standard_error(terms, once) for once in called]),
        "true_error": nan
        if truth is None
        else float(np.mean([terms.share(once != truth) for once in called])),
    }
    if terms.options.miss_cost != 1 or not terms.options.is_plain:
        costs = [nan if truth is None else terms.true_risk(once, truth) for once in called]
        figures["true_risk"] = float(np.mean(costs))
    return figures


def recall_and_precision(terms: RiskTerms, called: Flags) -> dict[str, float]:
    shares = Shares(*np.mean([Shares.estimated(terms, once) for once in called], axis=0).tolist())
    precision = nan if terms.options.lacks_labelling else shares.precision
    return {
        "heldout_recall": shares.recall,
        "heldout_precision": precision,
        "heldout_positive_share": shares.called,
    }


def differences(terms: RiskTerms, called: Mapping[str, Flags]) -> dict[str, dict[str, float]]:
    """Of each method's risk from the least, with a 95% interval."""
    risks = {method: _mean_risk(terms, own) for method, own in called.items()}
    best = min(risks, key=risks.__getitem__)
    # Any other method might have come out best, so the doubt is shared among them (Bonferroni).
    tail = TAIL / max(len(called) - 1, 1)
    found = {}
    for method, own in called.items():
        difference, low, high = risks[method] - risks[best], 0.0, 0.0
        if method != best:
            each = [risk_difference(terms, *pair, tail) for pair in zip(own, called[best], strict=True)]
            _, low, high = np.mean(each, axis=0).tolist()
        found[method] = {"difference": difference, "difference_low": low, "difference_high": high}
    return found


def _mean_risk(terms: RiskTerms, called: Flags) -> float:
    return float(np.mean([terms.risk(once) for once in called]))


def _root_mean_square(errors: list[float]) -> float:
    return float(np.hypot.reduce(errors) / np.sqrt(len(errors)))
