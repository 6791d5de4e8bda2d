"""The work of `erm01 compare` on one file: its bytes in, its JSON record out."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..batch import Record
from ..disk.source import Source
from ..files.options import ReadOptions
from ..options import RiskOptions
from .compare_report import print_held_out, remarks, with_own_status
from .estimation import estimate_record, implied_prior
from .studies import Study

if TYPE_CHECKING:
    from ..files.instance import Instance
    from ..studies.plan import Plan

FIGURES = ("train_risk", "gap", "heldout_risk", "heldout_se", "true_error")
HELD_OUT = (
    "heldout_recall",
    "heldout_precision",
    "difference",
    "difference_low",
    "difference_high",
    "chosen",
)


COMPARISON = Study(
    rows_key="methods",
    table_fields=("method", *FIGURES, "true_risk", "seconds", "status"),
    csv_fields=(
        "method",
        "family",
        "status",
        "lower_bound",
        *FIGURES,
        "seconds",
        "rule",
        "estimated_propensity",
    ),
    optional_csv_fields=("miss_cost", "true_risk", "proved", *HELD_OUT, "max_features"),
    remarks=remarks,
    print_more=print_held_out,
    shown=with_own_status,
    recount=lambda _, classifier, problem: {"train_risk": problem.risk_of(classifier)},
)


def compare_record(
    source: Source,
    *,
    reading: ReadOptions,
    risk: RiskOptions,
    plan: "Plan",
    test: Source | None,
    folds: int,
    repeats: int,
    threads: int,
) -> Record:
    from ..files.instance import problem_of
    from ..files.reading import load_instance
    from ..studies.comparison import comparison_table, require_both_kinds
    from ..studies.held_out import cross_validation, separate_rows

    instance = load_instance(source, reading, risk)
    problem = problem_of(instance, risk)
    require_both_kinds(problem)
    problem.warn_of_doubts()
    if test is None:
        held_out = cross_validation(problem, instance.truth, folds, plan.seed, repeats)
    else:
        given = replace(risk, propensity=instance.propensity)
        held_out = separate_rows(_test_rows(test, instance, reading, risk), problem, given)
    table = comparison_table(problem, plan.searching_with(threads=threads), held_out)
    estimate = estimate_record(problem.estimate)
    return COMPARISON.record(
        table,
        instance,
        problem,
        **held_out.sizes,
        implied_prior=implied_prior(problem.terms),
        estimated_propensity=estimate,
    )


def _test_rows(source: Source, train: "Instance", reading: ReadOptions, risk: RiskOptions) -> dict[str, Any]:
    from ..files.instance import encoding_of
    from ..files.naming import naming_file
    from ..files.reading import load_instance

    with naming_file(source.name):
        test = load_instance(source, replace(reading, unlabelled=None), risk, like=encoding_of(train))
    return {
        "X": test.named_X,
        "s": test.s,
        "propensity": None if isinstance(test.propensity, str) else test.propensity,
        "sample_weight": test.sample_weight,
        "truth": test.truth,
    }
