"""The work of `erm01 solve` on one file: its bytes in, its JSON record out."""

import io
import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from ..batch import Record
from ..disk.source import Source
from ..families.search_options import SearchOptions, SpareCheckpoint
from ..files.options import ReadOptions
from ..options import RiskOptions
from .consensus import Averaging, consensus_fields
from .estimation import estimate_record, implied_prior
from .miss_cost import miss_cost_fields
from .recount import agree, stored_classifier

if TYPE_CHECKING:
    from erm01_solvers.arrays import Flags

    from ..files.instance import Instance
    from ..problem import Problem
    from ..result import Progress, Result

LATER_FIELDS = ("note", "implied_prior")  # than the results that have no checksum


def solve_record(
    source: Source,
    *,
    reading: ReadOptions,
    risk: RiskOptions,
    search: SearchOptions,
    threads: int,
    checkpoint: str | None = None,
    averaging: Averaging | None = None,
    proving: bool = False,
    on_progress: Callable[["Progress"], None] | None = None,
) -> Record:
    from ..files.instance import problem_of
    from ..files.reading import load_instance
    from ..solving import solve_problem

    instance = load_instance(source, reading, risk)
    problem = problem_of(instance, risk)
    if instance.cost is None:
        problem.warn_of_doubts()
    search, fields = replace(search, threads=threads), {}
    if checkpoint:
        search = replace(search, checkpoint=SpareCheckpoint(checkpoint))
    if averaging:
        from ..consensus import consensus_of

        mean = consensus_of(problem, search, averaging.seed, on_progress)
        fields = consensus_fields(mean, problem, averaging)
        result = replace(
            mean.exact,
            classifier=mean.classifier,
            risk=mean.risk,
            lower_bound=mean.lower_bound,
            seconds=mean.seconds,
        )
    else:
        result = solve_problem(problem, search, on_progress)
    if proving:
        result, fields = _with_proof(result, problem, search, on_progress)
    problem.warn_if_too_good(result.classifier, result.risk)
    return _record(result, instance, problem) | fields


def _with_proof(
    result: "Result",
    problem: "Problem",
    search: SearchOptions,
    on_progress: Callable[["Progress"], None] | None,
) -> tuple["Result", Record]:
    from ..proofs.writing import UNWRITABLE, without_proof
    from ..solving import proved

    try:
        result, interrupted = proved(result, problem, search, proof := io.BytesIO(), on_progress)
    except UNWRITABLE as error:
        return without_proof(result, error), {"certified_bound": None}
    fields: Record = {"certified_bound": result.certified_bound, "proof": proof.getvalue()}
    return result, fields | {"proof_interrupted": True} if interrupted else fields


def confirms_solve(record: Record, source: Source, *, reading: ReadOptions, risk: RiskOptions) -> bool:
    """Whether the record's classifier, counted again on the file, gives that record."""
    from ..files.instance import problem_of
    from ..files.reading import load_instance
    from ..result import Result, Status

    instance = load_instance(source, reading, risk)
    problem = problem_of(instance, risk)
    classifier = stored_classifier(record)
    result = Result(
        classifier=classifier,
        risk=problem.risk_of(classifier),
        lower_bound=-math.inf if record["lower_bound"] is None else record["lower_bound"],
        status=Status(record["status"]),
        solver=record["solver"],
        seconds=float(record["seconds"]),
        estimated_propensity=problem.estimate,
    )
    counted = _record(result, instance, problem)
    if estimate := counted["estimated_propensity"]:  # its wording is no figure, and was once shorter
        estimate["note"] = str(record["estimated_propensity"]["note"])
    return all(agree(record[name], value) for name, value in counted.items() if name not in LATER_FIELDS)


def _record(result: "Result", instance: "Instance", problem: "Problem") -> Record:
    from ..classifiers import called_positive
    from ..model_file import model_document

    predictions = called_positive(result.classifier, problem.X)
    bounded = math.isfinite(result.lower_bound)
    return {
        "status": str(result.status),
        "note": result.note,
        "risk": result.risk,
        "lower_bound": result.lower_bound if bounded else None,
        "gap": result.gap if bounded else None,
        **miss_cost_fields(problem.terms.options),
        **_true_figures(predictions, instance, problem),
        "rule": result.classifier.rule(problem.X),
        "n": len(problem.X),
        "labelled": int(problem.terms.labelled.sum()) if instance.cost is None else None,
        "predicted_positive": int(predictions.sum()),
        "features": list(instance.features),
        "columns": instance.columns,
        "implied_prior": implied_prior(problem.terms),
        "estimated_propensity": estimate_record(result.estimated_propensity),
        "classifier": model_document(result.classifier, instance.one_hot),
        "solver": result.solver,
        "seconds": result.seconds,
    }


def _true_figures(predictions: "Flags", instance: "Instance", problem: "Problem") -> Record:
    terms, truth = problem.terms, None if instance.truth is None else instance.truth[problem.given.kept]
    figures = {"true_error": None if truth is None else terms.share(predictions != truth)}
    if terms.options.miss_cost != 1:
        figures["true_risk"] = None if truth is None else terms.true_risk(predictions, truth)
    return figures
