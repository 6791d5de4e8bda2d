"""The work of `erm01 compare` on one file: its bytes in, its JSON record out."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..batch import Record
from ..disk.source import Source
from ..files.options import ReadOptions
from ..options import RiskOptions
from .console import rule_lines
from .estimation import estimate_record, implied_prior, implied_prior_remarks
from .studies import Study

if TYPE_CHECKING:
    from ..files.instance import Instance
    from ..studies.plan import Contest

FIGURES = ("train_risk", "gap", "heldout_risk", "heldout_se", "true_error")


def _remarks(record: Record) -> Iterator[str]:
    held_out = f"{record['folds']}-fold cross-validation" if record["folds"] else "the test file"
    yield f"The held-out risk and any true error are from {held_out}."
    for row in record["methods"]:
        if row["method"].startswith("exact-"):
            reference = (
                "this optimum" if row["status"] == "optimal" else f"the bound {row['lower_bound']:.4f}"
            )
            heading = f"{row['method']} ({row['status']}; its family's gaps are from {reference}):"
            yield from rule_lines(heading, row["rule"])
    yield from implied_prior_remarks(record)
    if record["estimated_propensity"]:
        yield record["estimated_propensity"]["note"]
        yield "heldout_se leaves out the error of those estimates, which can be far larger."


COMPARISON = Study(
    rows_key="methods",
    table_fields=("method", *FIGURES, "true_risk", "seconds"),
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
    optional_csv_fields=("miss_cost", "true_risk"),
    remarks=_remarks,
    recount=lambda _, classifier, problem: {"train_risk": problem.risk_of(classifier)},
)


def compare_record(
    source: Source,
    *,
    reading: ReadOptions,
    risk: RiskOptions,
    contests: list["Contest"],
    test: Source | None,
    folds: int,
    seed: int,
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
        held_out = cross_validation(problem, instance.truth, folds, seed)
    else:
        given = replace(risk, propensity=instance.propensity)
        held_out = separate_rows(_test_rows(test, instance, reading, risk), problem, given)
    contests = [replace(contest, search=replace(contest.search, threads=threads)) for contest in contests]
    table = comparison_table(problem, contests, held_out)
    estimate = estimate_record(problem.estimate)
    return COMPARISON.record(
        table,
        instance,
        problem,
        folds=table.attrs["folds"],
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
