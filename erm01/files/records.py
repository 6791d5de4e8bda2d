"""A result as plain JSON: what every command prints, and what a batch stores."""

import math
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # a batch needs `Record` before it loads numpy
    import pandas as pd

    from ..problem.checked import Problem
    from ..problem.effect import Effect
    from ..problem.propensity.estimate import PropensityEstimate
    from ..solving.consensus import Consensus
    from ..solving.result import Result
    from ..solving.size_choice import SizeChoice
    from .instance import Instance

Record = dict[str, Any]


def record_of(instance: "Instance", problem: "Problem", **found: Any) -> Record:
    """What a command found, and then what every record says of the rows and the risk."""
    terms, risk = problem.terms, problem.terms.options
    common = {
        "n": len(problem.X),
        "labelled": int(terms.labelled.sum()) if instance.cost is None else None,
        "features": list(instance.features),
        "columns": instance.columns,
        "identifiers": list(instance.identifiers),
        **({} if risk.miss_cost == 1 else {"miss_cost": risk.miss_cost}),
        **risk.objective_options,
        **({"assumes_constant_propensity": True} if risk.has_limit and risk.lacks_labelling else {}),
        "implied_prior": None if risk.propensity is None else terms.total_positive / terms.total,
        "estimated_propensity": problem.estimate and _estimate_fields(problem.estimate),
    }
    return _as_json(found) | {name: value for name, value in common.items() if name not in found}


def result_record(result: "Result", instance: "Instance", problem: "Problem", **more: Any) -> Record:
    from ..problem.effect import Effect
    from ..problem.scorer import called_positive
    from .model_documents import model_document

    terms, called = problem.terms, called_positive(result.classifier, problem.X)
    truth = None if instance.truth is None else instance.truth[problem.given.kept]
    true_figures = {"true_error": None if truth is None else terms.share(called != truth)}
    if terms.options.miss_cost != 1 or not terms.options.is_plain:
        true_figures["true_risk"] = None if truth is None else terms.true_risk(called, truth)
    return record_of(
        instance,
        problem,
        status=str(result.status),
        note=result.note,
        risk=result.risk,
        lower_bound=result.lower_bound,
        gap=result.gap,
        **true_figures,
        rule=result.classifier.rule(problem.X),
        chances=result.classifier.chance_lines(problem.X),
        **effect_fields(Effect.of(terms, called, result.risk)),
        solver=result.solver,
        seconds=result.seconds,
        **({"size_choice": size_fields(result.size_choice)} if result.size_choice else {}),
        **more,
    ) | {"classifier": model_document(result.classifier)}


def size_fields(choice: "SizeChoice") -> Record:
    return vars(choice) | {"table": [trial._asdict() for trial in choice.table]}


def effect_fields(effect: "Effect") -> Record:
    fields = vars(effect).copy()
    return {"predicted_positive": fields.pop("called"), **fields}


def consensus_fields(consensus: "Consensus", seed: int) -> Record:
    """The exact search's status is not among them, so that nothing in the record reads as `optimal`."""
    *coef, intercept = consensus.spread.tolist()
    return {
        "exact_risk": consensus.exact.risk,
        "seed": seed,
        "near_optima": len(consensus.near_optima),
        "spread": {"coef": coef, "intercept": intercept},
    }


def proof_fields(result: "Result") -> Record:
    fields = {"note": result.note, "certified_bound": result.certified_bound}
    return fields | {"proof_interrupted": True} if result.proof and result.proof.interrupted else fields


def study_fields(table: "pd.DataFrame", name: str) -> Record:
    """A study's table under `name`. The status is that of its first unproved row."""
    from ..studies.fitted_estimator import FittedEstimator
    from .model_documents import model_document

    rows = table.to_dict("records")
    for row in rows:
        is_rule = not isinstance(row["classifier"], FittedEstimator)
        row["classifier"] = model_document(row["classifier"]) if is_rule else None
    statuses = (row["status"] for row in _as_json(rows))
    return {"status": next((s for s in statuses if s not in ("optimal", None)), "optimal"), name: rows}


def is_settled(record: Record) -> bool:
    """Whether a longer search could add nothing. A record without a status has no search."""
    status = record.get("status", "optimal")
    return status == "optimal" or (status == "consensus" and not record["note"])


def _estimate_fields(estimate: "PropensityEstimate") -> Record:
    return {
        "method": estimate.method,
        "features": list(estimate.features),
        "converged": estimate.converged,
        "min": float(estimate.values.min()),
        "max": float(estimate.values.max()),
        "prior_range": list(estimate.prior_range or ()),
        "cut_short": estimate.cut_short,
        "note": str(estimate),
    }


def _as_json(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(value, dict):
        return {key: _as_json(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_as_json, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
