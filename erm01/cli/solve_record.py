"""The work of `erm01 solve` on one file: its bytes in, its JSON record out."""

import math
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING

from ..batch import Record
from ..files.options import ReadOptions, RiskOptions
from ..files.source import Source
from .estimation import estimate_record, named_features
from .options import SearchOptions

if TYPE_CHECKING:
    from erm01_solvers.arrays import Flags

    from ..files.instance import Instance
    from ..result import Progress, Result


def solve_record(
    source: Source,
    *,
    reading: ReadOptions,
    risk: RiskOptions,
    search: SearchOptions,
    threads: int,
    propensity_features: list[str] | None = None,
    on_progress: Callable[["Progress"], None] | None = None,
) -> Record:
    from ..files.instance import risk_arguments
    from ..files.reading import load_instance
    from ..solving import solve

    instance = load_instance(source, reading, risk)
    options = risk_arguments(instance, risk) | asdict(search)
    options["propensity_features"] = named_features(instance, propensity_features)
    result = solve(instance.named_X, instance.s, **options, threads=threads, on_progress=on_progress)
    return _record(result, instance, risk)


def _record(result: "Result", instance: "Instance", risk: RiskOptions) -> Record:
    from ..model_file import model_document

    predictions = result.classifier.predict(instance.X) == 1
    bounded = math.isfinite(result.lower_bound)
    return {
        "status": str(result.status),
        "risk": result.risk,
        "lower_bound": result.lower_bound if bounded else None,
        "gap": result.gap if bounded else None,
        "true_error": _true_error(predictions, instance, risk),
        "rule": result.classifier.rule(instance.X),
        "n": len(instance.s),
        "labelled": int(instance.s.sum()),
        "predicted_positive": int(predictions.sum()),
        "features": list(instance.features),
        "columns": instance.columns,
        "estimated_propensity": estimate_record(result.estimated_propensity),
        "classifier": model_document(result.classifier, instance.one_hot),
        "solver": result.solver,
        "seconds": result.seconds,
    }


def _true_error(predictions: "Flags", instance: "Instance", risk: RiskOptions) -> float | None:
    """Over the rows that stand for the population, weighted as the risk weighs them."""
    import numpy as np

    if instance.truth is None:
        return None
    weight = np.ones(len(instance.s)) if instance.sample_weight is None else instance.sample_weight
    if risk.sampling == "case-control":
        weight = weight * ~instance.s
    return float(np.average(predictions != instance.truth, weights=weight))
