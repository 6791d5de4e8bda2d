"""From the caller's labels and risk options to the checked terms of that risk."""

from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..columns.frames import require_same_order
from ..columns.inputs import as_classes, as_labels, as_row_values, require_length, require_outcomes
from ..errors import InputError
from ..wording import option
from .objectives import ObjectiveTerms
from .options import RiskOptions
from .risk import RiskTerms, checked_weights

LEAST_PROPENSITY = 1e-200


def sar_risk(
    predictions: Any,
    s: Any,
    *,
    propensity: Any = None,
    prior: float | None = None,
    sampling: str = "single",
    sample_weight: Any = None,
    miss_cost: float = 1,
    budget: float | None = None,
    min_recall: float | None = None,
    objective: str = "risk",
    pos_label: Any = None,
) -> float:
    """The unbiased estimate of the predictions' true error, or with `miss_cost` their mean cost.

    It may be negative. The options are those of `solve`.
    """
    terms = risk_terms(
        s,
        RiskOptions(
            propensity,
            None,
            prior,
            sampling,
            sample_weight,
            miss_cost,
            pos_label,
            budget,
            min_recall,
            objective,
        ),
    )
    require_same_order(s=s, predictions=predictions, propensity=propensity, sample_weight=sample_weight)
    called_positive = as_classes(predictions, "predictions", s, pos_label)
    require_length(len(called_positive), len(terms.labelled), "predictions", "s")
    return terms.risk(called_positive)


def risk_terms(s: Any, risk: RiskOptions) -> RiskTerms:
    """Checks the labels, and the options that have a value for each row."""
    risk.require_labelling()
    labelled = as_labels(s, "s", risk.pos_label)
    if risk.labels_every_positive:
        require_outcomes(s, labelled)
    weight = checked_weights(risk.sample_weight, len(labelled))
    chance = None if risk.propensity is None else _propensities(risk.propensity, labelled)
    checked: dict[str, Any] = {"propensity": chance, "sample_weight": weight, "pos_label": None}
    kind = RiskTerms if risk.is_plain else ObjectiveTerms
    return kind.of(labelled, RiskOptions(**vars(risk) | checked))  # `replace` would slow every small solve


def _propensities(propensity: Any, labelled: Flags) -> Floats:
    chance = as_row_values(propensity, len(labelled), "propensity")
    if isinstance(propensity, float | int) and LEAST_PROPENSITY <= propensity <= 1:
        return chance
    if not 0 < chance[0] <= 1 and np.ndim(propensity) == 0:
        raise InputError(
            f"{option('propensity')} is {propensity!r}; use a number in (0, 1], or one for each row. "
            "Where the features are given too, 'auto' estimates it."
        )
    given = chance[labelled]
    if np.count_nonzero((given >= LEAST_PROPENSITY) & (given <= 1)) == len(given):
        return chance
    if (bad := labelled & ~((chance > 0) & (chance <= 1))).any():
        row = bad.argmax()
        shown = "missing" if np.isnan(chance[row]) else chance[row]
        raise InputError(f"propensity, row {row} is {shown}, and the row is labelled; give it one in (0, 1].")
    row = (labelled & (chance < LEAST_PROPENSITY)).argmax()
    raise InputError(f"propensity, row {row} is {chance[row]}, too small to weigh by; drop the row.")
