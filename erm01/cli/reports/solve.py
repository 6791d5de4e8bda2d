"""The records of `erm01 solve`."""

from collections.abc import Iterator
from functools import partial

from ...files.records import Record
from ...wording import bound_in_words, option, printable
from ..render import Block, Fact, Table, View
from .chances import about_the_chances
from .common import about_the_objective, roles, sheet_of, size_table, some_of, what_it_does

CSV_FIELDS = (
    *("instance", "status", "risk", "lower_bound", "gap", "true_error", "rule", "n", "labelled"),
    *("predicted_positive", "features", "solver", "seconds", "estimated_propensity", "error"),
)
OPTIONAL_CSV_FIELDS = (
    "miss_cost",
    "true_risk",
    "exact_risk",
    "certified_bound",
    "proof",
    "proof_error",
    "budget",
    "min_recall",
    "objective",
    "caught",
    "recall",
    "positive_share",
    "chosen_size",
)
STATUS_MEANINGS = {
    "optimal": "no classifier of this family has a lower risk",
    "time_limit": "the best so far",
    "work_limit": "the best so far",
    "interrupted": "the best so far",
    "out_of_memory": "the best so far",
    "unproved": "the search ended, but floating point could not close the gap",
    "consensus": "the mean of the near-optima, which does not aim at the least risk",
}
OPTIMAL_MEANINGS = {
    "budget": "no rule of this family catches more within the budget",
    "min_recall": "no rule of this family reaches that recall with fewer rows",
    "objective": "no rule of this family has a higher F1",
}
NEGATIVE_RISK = (
    "A negative risk can come from chance and overfitting. "
    "Far below 0 on many rows, it points at too large a prior or too small propensities."
)
SLIGHT = (
    "The rule hardly beats calling nobody positive, as is usual where positives are rare. "
    "For the rule that catches most among the rows that you can review, give their share, as in --budget 5%."
)
ON_TRAINING_ROWS = "on the training rows"
CONSTANT = "The rule gives every row the same class: no split that was found has a lower estimated risk."
CONSTANT_CONSENSUS = "The rule gives every row the same class: the near-optima agree on no split."


def solve_view(files: int) -> View:
    sheet = partial(sheet_of, fields=CSV_FIELDS, optional=OPTIONAL_CSV_FIELDS)
    return View(sheet=sheet, summary=_summary) if files > 1 else View(sheet=sheet, page=_page)


def _page(record: Record) -> Iterator[Block]:
    yield from (Fact(*fact) for fact in _facts(record))
    yield from _remarks([record])
    if (choice := record.get("size_choice")) and choice["table"]:
        yield ""
        yield size_table(choice)
    if record.get("chances"):
        yield ""
        yield from about_the_chances(record)
    if "spread" in record:
        yield ""
        yield Table(("term", "coefficient", "spread"), _coefficients(record))


def _facts(record: Record) -> Iterator[tuple[str, str]]:
    yield "rule", record["rule"]
    yield "effect", what_it_does(record, record)
    if record["labelled"] and _differs_from_counts(record):
        yield "weighted", f"recall {record['recall']:.1%}, workload {record['positive_share']:.1%}"
    yield "risk", _figure(record["risk"])
    if "exact_risk" in record:
        yield "exact risk", f"{_figure(record['exact_risk'])} (the least that the search found)"
    yield "lower bound", _bound(record, "lower_bound")
    yield "status", f"{record['status']} ({_meaning(record)})"
    if record.get("proof"):
        yield (
            "proof",
            f"{printable(record['proof'])} (lower bound shown: {_bound(record, 'certified_bound')})",
        )
    if record["note"]:
        yield "note", record["note"]
    if record["true_error"] is not None:
        yield "true error", f"{_figure(record['true_error'])} ({ON_TRAINING_ROWS})"
    if record.get("true_risk") is not None:
        yield "true risk", f"{_figure(record['true_risk'])} ({ON_TRAINING_ROWS})"
    if record["implied_prior"] is not None:
        yield "prior", f"{record['implied_prior']:.3g} (as the propensities imply)"
    yield "time", f"{record['seconds']:.3f} s ({record['solver']})"
    yield "instance", printable(record["instance"])
    yield "features", printable(some_of(record["features"]))
    yield "columns", printable(", ".join(roles(record)))


def _differs_from_counts(record: Record) -> bool:
    """As under weights, per-row propensities or case-control sampling."""
    recall, workload = record["caught"] / record["labelled"], record["predicted_positive"] / record["n"]
    return max(abs(record["recall"] - recall), abs(record["positive_share"] - workload)) > 5e-4


def _meaning(record: Record) -> str:
    meaning = STATUS_MEANINGS[record["status"]]
    if record["status"] != "optimal":
        return meaning
    meaning = next((own for objective, own in OPTIMAL_MEANINGS.items() if objective in record), meaning)
    if choice := record.get("size_choice"):
        return f"at the chosen {option(choice['option'], choice['size'])}, {meaning}"
    return meaning


def _coefficients(record: Record) -> Iterator[list[str]]:
    model, spread = record["classifier"], record["spread"]
    for name, coef, deviation in zip(record["features"], model["coef"], spread["coef"], strict=True):
        if coef:
            yield [name, f"{coef:.4g}", f"{deviation:.2g}"]
    yield ["(intercept)", f"{model['intercept']:.4g}", f"{spread['intercept']:.2g}"]


def _summary(records: list[Record]) -> Iterator[Block]:
    header = (
        "instance",
        "status",
        "risk",
        "lower bound",
        "true error",
        "rows",
        "called",
        "caught",
        "seconds",
        "rule",
        "features",
    )
    yield Table(header, map(_summary_row, records))
    if any(record.get("true_error") is not None for record in records):
        yield f"The true error is {ON_TRAINING_ROWS}."
    yield from (f"{record['instance']}: {record['note']}" for record in records if record.get("note"))
    yield from _remarks(records)


def _summary_row(record: Record) -> list[str]:
    if record["status"] == "error":
        return [record["instance"], "error", *[""] * 7, record["error"], ""]
    figures = _figure(record["risk"]), _bound(record, "lower_bound"), _figure(record["true_error"])
    caught = f"{record['caught']:,} of {record['labelled']:,}" if record["labelled"] else ""
    size_and_time = (
        f"{record['n']:,}",
        f"{record['predicted_positive']:,}",
        caught,
        f"{record['seconds']:.2f}",
    )
    return [
        record["instance"],
        record["status"],
        *figures,
        *size_and_time,
        record["rule"],
        some_of(record["features"]),
    ]


def _remarks(records: list[Record]) -> Iterator[str]:
    solved = [record for record in records if record["status"] != "error"]
    yield from about_the_objective(solved)
    if any(record["risk"] < 0 and not _is_of_costs(record) for record in solved):
        yield NEGATIVE_RISK
    if any(record["predicted_positive"] in (0, record["n"]) for record in solved):
        yield CONSTANT_CONSENSUS if "spread" in solved[0] else CONSTANT
    for record in solved:
        if record["hardly_beats_nobody"]:
            yield SLIGHT if len(records) == 1 else f"{record['instance']}: {SLIGHT}"
    for record in solved:
        if estimate := record["estimated_propensity"]:
            yield estimate["note"] if len(records) == 1 else f"{record['instance']}: {estimate['note']}"


def _is_of_costs(record: Record) -> bool:
    return "cost" in record["columns"]


def _bound(record: Record, name: str) -> str:
    return "none yet" if record[name] is None else bound_in_words(record["risk"], record[name])


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.6g}"
