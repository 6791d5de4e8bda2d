"""The work of `erm01 compare` on one file: its bytes in, its JSON record out."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...disk.source import Source
from ...files.options import ReadOptions
from ...files.records import Record, record_of, study_fields
from ...problem.options import RiskOptions

if TYPE_CHECKING:
    from ...files.instance import Instance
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
    threads: int,
) -> Record:
    from ...files.reading import load_problem
    from ...studies.comparison import comparison_table, require_both_kinds
    from ...studies.held_out import cross_validation, separate_rows

    instance, problem = load_problem(source, reading, risk)
    require_both_kinds(problem)
    problem.warn_of_doubts()
    if test is None:
        held_out = cross_validation(problem, instance.truth, folds, plan.seed, repeats)
    else:
        given = replace(risk, propensity=instance.propensity)
        held_out = separate_rows(_test_rows(test, instance, reading, risk), problem, given)
    table = comparison_table(problem, plan.searching_with(threads=threads), held_out)
    return record_of(instance, problem, **study_fields(table, "methods"), **held_out.sizes)


def _test_rows(source: Source, train: "Instance", reading: ReadOptions, risk: RiskOptions) -> dict[str, Any]:
    from ...files.instance import encoding_of
    from ...files.naming import naming_file
    from ...files.reading import load_instance

    with naming_file(source.name):
        test = load_instance(source, replace(reading, unlabelled=None), risk, like=encoding_of(train))
    return {
        "X": test.named_X,
        "s": test.s,
        "propensity": None if isinstance(test.propensity, str) else test.propensity,
        "sample_weight": test.sample_weight,
        "truth": test.truth,
    }
