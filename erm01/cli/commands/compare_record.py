"""The work of `erm01 compare` on one file: its bytes in, its JSON record out."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ...disk.source import Source
from ...files.options import ReadOptions
from ...files.records import Record, record_of, study_fields
from ...problem.options import RiskOptions

if TYPE_CHECKING:
    from ...solving.controls import OnProgress
    from ...studies.plan import Plan


def compare_record(
    source: Source,
    *,
    reading: ReadOptions,
    risk: RiskOptions,
    plan: "Plan",
    test: Source | None,
    folds: int,
    repeats: int,
    on_progress: "OnProgress",
    threads: int,
) -> Record:
    from ...files.reading import load_problem, load_test_rows
    from ...solving.estimating import allowance_to_estimate
    from ...studies.comparison import comparison_table, require_both_kinds
    from ...studies.held_out import cross_validation, separate_rows

    allowance = allowance_to_estimate(plan.contests[0].search.time_limit, on_progress)
    instance, problem = load_problem(source, reading, risk, allowance=allowance)
    require_both_kinds(problem)
    problem.warn_of_doubts()
    if test is None:
        held_out = cross_validation(problem, instance.truth, folds, plan.seed, repeats)
    else:
        given = replace(risk, propensity=instance.propensity)
        held_out = separate_rows(load_test_rows(test, instance, reading, risk), problem, given)
    table = comparison_table(problem, plan.searching_with(threads=threads), held_out)
    return record_of(instance, problem, **study_fields(table, "methods"), **held_out.sizes)
