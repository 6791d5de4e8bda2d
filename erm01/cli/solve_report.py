"""The records of `erm01 solve`, for people and for spreadsheets."""

import sys
from collections import Counter
from collections.abc import Iterator

from ..batch import Record
from ..disk.writing import write_csv
from ..wording import printable
from .consensus import STATUS as CONSENSUS
from .consensus import coefficient_rows
from .console import RulesBelow, note, print_table
from .estimation import estimated_by
from .miss_cost import miss_cost_remarks

CSV_FIELDS = (
    *("instance", "status", "risk", "lower_bound", "gap", "true_error", "rule"),
    *(
        "n",
        "labelled",
        "predicted_positive",
        "features",
        "solver",
        "seconds",
        "estimated_propensity",
        "error",
    ),
)
OPTIONAL_CSV_FIELDS = ("miss_cost", "true_risk", "exact_risk", "certified_bound", "proof")
STATUS_MEANINGS = {
    "optimal": "no classifier of this family has a lower risk",
    "time_limit": "the best so far",
    "work_limit": "the best so far",
    "interrupted": "the best so far",
    "unproved": "the search ended, but floating point could not close the gap",
    CONSENSUS: "the mean of the near-optima, which does not aim at the least risk",
}
NEGATIVE_RISK = (
    "A negative risk can come from chance and overfitting. "
    "Far below 0 on many rows, it points at too large a prior or too small propensities."
)
ON_TRAINING_ROWS = "on the training rows"
CONSTANT = "The rule gives every row the same class: no split that was found has a lower estimated risk."
CONSTANT_CONSENSUS = "The rule gives every row the same class: the near-optima agree on no split."


def print_details(record: Record) -> None:
    if record["status"] == "error":  # already told, on stderr
        return
    for name, value in _details(record):
        print(f"{name:<12} {printable(value)}")
    for remark in _remarks([record]):
        print(remark)
    if "spread" in record:
        print()
        print_table(("term", "coefficient", "spread"), coefficient_rows(record))


def print_summary(records: list[Record]) -> None:
    header = (
        "instance",
        "status",
        "risk",
        "lower bound",
        "true error",
        "rows",
        "seconds",
        "rule",
        "features",
    )
    rules = RulesBelow()
    print_table(header, (_summary_row(record, rules) for record in records))
    rules.print()
    if any(record.get("true_error") is not None for record in records):
        print(f"The true error is {ON_TRAINING_ROWS}.")
    for record in records:
        if record.get("note"):
            print(printable(f"{record['instance']}: {record['note']}"))
    for remark in _remarks(records):
        print(remark)


def print_csv(records: list[Record]) -> None:
    flat = (
        record
        | {"features": ", ".join(record.get("features", ())), "estimated_propensity": estimated_by(record)}
        for record in records
    )
    header = (
        *CSV_FIELDS,
        *(name for name in OPTIONAL_CSV_FIELDS if any(name in record for record in records)),
    )
    write_csv(sys.stdout, header, ([record.get(name) for name in header] for record in flat))


def print_totals(records: list[Record], total: int) -> None:
    counts = Counter(record["status"] for record in records)
    unproved = len(records) - counts["optimal"] - counts["error"] - counts[CONSENSUS]
    not_run = f", {total - len(records)} not run" if total > len(records) else ""
    sys.stdout.flush()
    done = f"{counts[CONSENSUS]} averaged" if counts[CONSENSUS] else f"{counts['optimal']} proved"
    tally = f"{done}, {unproved} unproved, {counts['error']} failed{not_run}"
    note(f"{total} instances: {tally}.")


def _details(record: Record) -> Iterator[tuple[str, str]]:
    yield "instance", record["instance"]
    for place, line in enumerate(record["rule"].split("\n")):
        yield "" if place else "rule", line
    yield "risk", _figure(record["risk"])
    if "exact_risk" in record:
        yield "exact risk", f"{_figure(record['exact_risk'])} (the least that the search found)"
    yield "lower bound", _figure(record["lower_bound"])
    yield "status", f"{record['status']} ({STATUS_MEANINGS[record['status']]})"
    if record.get("proof"):
        yield "proof", f"{record['proof']} (shows a lower bound of {_figure(record['certified_bound'])})"
    if record.get("note"):  # a result stored by version 0.1.0 has none
        yield "note", record["note"]
    if record["true_error"] is not None:
        yield "true error", f"{_figure(record['true_error'])} ({ON_TRAINING_ROWS})"
    if record.get("true_risk") is not None:
        yield "true risk", f"{_figure(record['true_risk'])} ({ON_TRAINING_ROWS})"
    if record.get("implied_prior") is not None:
        yield "prior", f"{record['implied_prior']:.3g} (as the propensities imply)"
    yield "time", f"{record['seconds']:.3f} s ({record['solver']})"
    labelled = "" if _is_of_costs(record) else f"{record['labelled']:,} labelled, "
    yield "rows", f"{record['n']:,} ({labelled}{record['predicted_positive']:,} called positive)"
    yield "features", ", ".join(record["features"])
    yield "columns", ", ".join(f"{role}: {name}" for role, name in record["columns"].items() if name)


def _summary_row(record: Record, rules: RulesBelow) -> list[str]:
    if record["status"] == "error":
        return [record["instance"], "error", "", "", "", "", "", record["error"], ""]
    figures = [_figure(record[name]) for name in ("risk", "lower_bound", "true_error")]
    size_and_time = [f"{record['n']:,}", f"{record['seconds']:.2f}"]
    return [
        record["instance"],
        record["status"],
        *figures,
        *size_and_time,
        rules.cell(record["rule"]),
        ", ".join(record["features"]),
    ]


def _remarks(records: list[Record]) -> Iterator[str]:
    solved = [record for record in records if record["status"] != "error"]
    yield from miss_cost_remarks(solved)
    if any(record["risk"] < 0 and not _is_of_costs(record) for record in solved):
        yield NEGATIVE_RISK
    if any(record["predicted_positive"] in (0, record["n"]) for record in solved):
        yield CONSTANT_CONSENSUS if "spread" in solved[0] else CONSTANT
    for record in solved:
        if estimate := record["estimated_propensity"]:
            yield printable(
                estimate["note"] if len(records) == 1 else f"{record['instance']}: {estimate['note']}"
            )


def _is_of_costs(record: Record) -> bool:
    return "cost" in record["columns"]


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.6g}"
