"""The records that 0.1.0 stored. One that cannot be vouched for is solved again."""

import json
import math
import warnings
from dataclasses import fields, replace
from typing import Any

from ...columns.missing_options import split_entry
from ...disk.source import Source
from ...families.chances import with_chances
from ...families.registry import family_class
from ...families.signs import implies_signs
from ...problem.checked import Problem
from ...problem.effect import Effect
from ...problem.options import UNSTATED_PROPENSITY, RiskOptions
from ...problem.scorer import called_positive
from ...solving.result import Result, Status
from ..instance import Instance, encoding_of
from ..model_documents import classifier_from, model_document
from ..options import FileOptions, ReadOptions
from ..reading import load_problem
from ..records import Record, effect_fields, record_of, result_record
from .keys import Options
from .models import as_version_3

# What a record of each command may lack, and what the rows of a comparison may.
LATER_FIELDS: dict[str, Record] = {
    "solve": {"note": None, "implied_prior": None, "chances": None},
    "compare": {"implied_prior": None, "repeats": None},
    "sensitivity": {"implied_prior": None, "estimated_propensity": None},
}
LATER_OF_ESTIMATE: Record = {"prior_range": None, "cut_short": False}
LATER_FIGURES = (
    "heldout_recall",
    "heldout_precision",
    "heldout_positive_share",
    "difference_low",
    "difference_high",
)
EFFECT = ("caught", "recall", "positive_share", "hardly_beats_nobody")
FIRST_FIGURES = {
    "methods": {
        "method",
        "family",
        "lower_bound",
        "gap",
        "heldout_risk",
        "heldout_se",
        "true_error",
        "seconds",
    },
    "steps": {"propensity", "prior", "lower_bound", "positive_share", "changed"},
}


def upgraded(
    document: dict[str, Any], is_intact: bool, source: Source | None, unlabelled: Source | None
) -> Record | None:
    """For a document of another release, or one whose checksum is missing or wrong."""
    record, options, is_first_version = document["result"], document["options"], document["version"] == 1
    if not (is_intact or (is_first_version and "sha256" not in document)):  # which had no checksum
        return None
    is_from_0_1 = is_first_version or document["versions"].get("erm01") == "0.1.0"
    if not is_from_0_1 or (command := options.get("command")) not in LATER_FIELDS or source is None:
        return record
    record = record | {name: value for name, value in LATER_FIELDS[command].items() if name not in record}
    if estimate := record.get("estimated_propensity"):
        record["estimated_propensity"] = LATER_OF_ESTIMATE | estimate
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the record has them
        try:
            if command == "compare":
                later = dict.fromkeys((*LATER_FIGURES, "chosen"))
                least = min(row["heldout_risk"] for row in record["methods"])
                record["methods"] = [
                    row | later | {"difference": row["heldout_risk"] - least} | row
                    for row in record["methods"]
                ]
            instance, problem = _read_again(source, unlabelled, options)
            record["identifiers"] = list(instance.identifiers)
            today = record_of(instance, problem)
            if any(record[name] != today[name] for name in ("n", "labelled", "features", "columns")):
                return None  # the file is now read another way, as without an identifier
            if _has_codes_of_its_own(instance):
                return None
            for row in _rules(record):
                _learn_todays_columns(row, problem)
            if is_first_version and not _recounts(record, options, instance, problem):
                return None
            if not _keeps_signs(record, options) or _may_be_false(record, options, problem):
                return None
            if command != "sensitivity":  # whose steps each have a risk of their own
                _add_chances(record, problem)
            return _with_effects(record, problem)
        except Exception:  # a damaged record can fail in any way, and solving again tells of other errors
            return None


def _with_effects(record: Record, problem: Problem) -> Record:
    for row in _rules(record):
        effect = dict.fromkeys(("predicted_positive", "caught"))
        if row["classifier"]:
            called = called_positive(classifier_from(row["classifier"]), problem.X)
            every = effect_fields(Effect.of(problem.terms, called, record.get("risk", 0)))
            effect = every if row is record else {name: every[name] for name in effect}
        row.update(effect)
    return record


def _add_chances(record: Record, problem: Problem) -> None:
    """Or else a run with the same folder could never save a model that has them."""
    for row in _rules(record):
        if row["classifier"]:
            classifier = with_chances(classifier_from(row["classifier"]), problem, row is record)
            row["classifier"] = json.loads(json.dumps(model_document(classifier)))
            if row is record:
                record["chances"] = classifier.chance_lines(problem.X)


def _rules(record: Record) -> list[Record]:
    return record.get("methods") or record.get("steps") or [record]


def _may_be_false(record: Record, options: Options, problem: Problem) -> bool:
    """Its search could miss rules on the last digits of exact columns, and misstate large costs."""
    kinds = {family_class(row["classifier"]["family"]) for row in _rules(record) if row["classifier"]}
    given = {name: options[name] for name in ("max_points", "bins") if options.get(name)}
    families = (kind(**{f.name: given[f.name] for f in fields(kind) if f.name in given}) for kind in kinds)
    return problem.terms.has_large_costs or any(family.has_fine_data(problem) for family in families)


def _has_codes_of_its_own(instance: Instance) -> bool:
    """Such a column had its codes used as measurements, even where it had the features that it has now."""
    entries = map(split_entry, encoding_of(instance).missing.codes)
    return any(column for column, _ in entries)


def _learn_todays_columns(row: Record, problem: Problem) -> None:
    """So that a model that is saved from it keeps how the file is written."""
    if row["classifier"]:
        earlier = classifier_from(as_version_3(row["classifier"]))
        today = problem.for_raw_rows(earlier)
        if row["rule"] == earlier.rule(problem.X):  # any other is left for the recount to judge
            row["rule"] = today.rule(problem.X)
        row["classifier"] = json.loads(json.dumps(model_document(today)))


def _keeps_signs(record: Record, options: Options) -> bool:
    """A rule could get round the sign of a category through the other values of its column."""
    if not options.get("signs"):
        return True
    for row in _rules(record):
        encoding = row["classifier"] and classifier_from(row["classifier"]).encoding
        if encoding and implies_signs(encoding.features, encoding, options["signs"]):
            return False
    return True


def _read_again(source: Source, unlabelled: Source | None, options: Options) -> tuple[Instance, Problem]:
    def taken_by(group: Any) -> Options:
        return {field.name: options[field.name] for field in fields(group) if field.name in options}

    reading = replace(
        ReadOptions(**taken_by(ReadOptions)), file=FileOptions(**options["file"]), unlabelled=unlabelled
    )
    risk = RiskOptions(**taken_by(RiskOptions))
    if options["command"] == "sensitivity" and not (
        options.get("miss_costs") or options.get("propensity_scales")
    ):  # each step brings its own
        risk = replace(risk, propensity=UNSTATED_PROPENSITY, sampling="single")
    return load_problem(source, reading, risk)


def _recounts(record: Record, options: Options, instance: Instance, problem: Problem) -> bool:
    """Whether every field is there, and each classifier gives its rule and its risk again."""
    if options["command"] == "solve":
        return _solve_recounts(record, instance, problem)
    key = "methods" if options["command"] == "compare" else "steps"
    if key == "methods" and "folds" not in record:
        return False
    for row in record[key]:
        classifier = classifier_from(row["classifier"])
        risk = row["train_risk"] if key == "methods" else row["risk"]
        counted = (problem if key == "methods" else _step(row, problem)).risk_of(classifier)
        if not (
            FIRST_FIGURES[key] <= set(row)
            and _agree([risk, row["rule"]], [counted, classifier.rule(problem.X)])
        ):
            return False
    unproved = [Status(row["status"]) for row in record[key] if row["status"] != "optimal"]
    return bool(record["status"] == [*unproved, "optimal"][0])


def _solve_recounts(record: Record, instance: Instance, problem: Problem) -> bool:
    classifier = classifier_from(record["classifier"])
    result = Result(
        classifier=classifier,
        risk=problem.risk_of(classifier),
        lower_bound=-math.inf if record["lower_bound"] is None else record["lower_bound"],
        status=Status(record["status"]),
        solver=record["solver"],
        seconds=float(record["seconds"]),
    )
    counted = json.loads(json.dumps(result_record(result, instance, problem)))
    if estimate := counted["estimated_propensity"]:  # its wording is no figure, and was once shorter
        estimate |= LATER_OF_ESTIMATE | {"note": str(record["estimated_propensity"]["note"])}
    return all(
        _agree(record[name], counted[name]) for name in counted.keys() - {*LATER_FIELDS["solve"], *EFFECT}
    )


def _step(step: Record, counted: Problem) -> Problem:
    if step["propensity"] is None:
        return counted.under(propensity=None, prior=step["prior"], sampling="case-control")
    if 0 < step["prior"] <= 1:  # in a single sample, a prior and the propensity that it implies give one risk
        return counted.under(propensity=None, prior=step["prior"])
    return counted.under(propensity=step["propensity"])


def _agree(stored: Any, counted: Any) -> bool:
    """Another machine may sum in another order."""
    if isinstance(counted, dict):
        return stored.keys() == counted.keys() and all(_agree(stored[key], counted[key]) for key in counted)
    if isinstance(counted, list):
        return len(stored) == len(counted) and all(map(_agree, stored, counted))
    if isinstance(counted, float):
        return math.isclose(stored, counted, rel_tol=1e-9, abs_tol=1e-12)
    return bool(stored == counted)
