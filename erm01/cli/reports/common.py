"""What the reports of several commands share."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from ...files.records import Record
from ..render import Table

FEATURES_SHOWN = 8


def some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - FEATURES_SHOWN} more" if len(names) > FEATURES_SHOWN else ""
    return ", ".join(names[:FEATURES_SHOWN]) + more


def roles(record: Record) -> list[str]:
    left_out = [f"identifier: {name} (left out)" for name in record.get("identifiers", ())]
    return [*(f"{role}: {name}" for role, name in record["columns"].items() if name), *left_out]


def about_the_rows(record: Record) -> Iterator[str]:
    yield f"{record['instance']}: {record['n']:,} rows, {record['labelled']:,} labelled"
    yield "; ".join([f"features: {some_of(record['features'])}", *roles(record)])


def about_the_risk(record: Record) -> Iterator[str]:
    yield from about_the_objective([record])
    if estimate := record["estimated_propensity"]:  # its note has the implied prior
        yield estimate["note"]
    elif record["implied_prior"] is not None:
        yield f"The propensities imply a prior of {record['implied_prior']:.3g}."


def about_the_objective(records: list[Record]) -> Iterator[str]:
    """The records of one command share it."""
    record = records[0] if records else {}
    if cost := record.get("miss_cost"):
        yield f"Each risk is a mean cost, with {cost:g} for a missed positive and 1 for a false alarm."
    if budget := record.get("budget"):
        yield f"The risk is 1 - recall, with at most {percent(budget)} of the training rows called positive."
    if floor := record.get("min_recall"):
        yield f"The risk is the share called positive, with a training recall of at least {percent(floor)}."
    if "objective" in record:
        yield "The risk is 1 - F1."
    if any("assumes_constant_propensity" in one for one in records):
        yield "With no propensity given, every positive is assumed to have had the same chance of a label."


def what_it_does(record: Record, figures: Record) -> str:
    """`figures` are those of a rule on the record's rows."""
    called, caught, labelled = figures["predicted_positive"], figures["caught"], record["labelled"]
    words = f"calls {called:,} of {record['n']:,} rows positive ({called / record['n']:.1%})"
    return (
        f"{words}, and catches {caught:,} of the {labelled:,} labelled ones ({caught / labelled:.1%})"
        if labelled
        else words
    )


def size_table(choice: Record) -> Table:
    def row(trial: Record) -> list[Any]:
        figures = (f"{trial[name]:.4f}" for name in ("heldout_risk", "difference", "standard_error"))
        remark = "chosen" if trial["size"] == choice["size"] else "" if trial["within_reach"] else "too slow"
        return [trial["size"], *figures, remark]

    return Table(
        ("size", "held-out risk", "behind the best", "standard error", ""), map(row, choice["table"])
    )


def percent(share: float) -> str:
    return f"{100 * share:.6g}%"


def table_of(fields: Sequence[str], rows: list[Record]) -> Table:
    """For people. Of the fields, it has those that some row has."""
    filled = [name for name in fields if any(row.get(name) is not None for row in rows)]
    return Table(filled, ([_rounded(row.get(name)) for name in filled] for row in rows))


def sheet_of(
    records: list[Record], fields: Sequence[str], optional: Sequence[str], rows_key: str | None = None
) -> Table:
    """For CSV: a line for each record, or for each row under its `rows_key`.

    The `optional` fields are those that only some options bring.
    """
    lines = [
        record
        | {
            "features": ", ".join(record.get("features", ())),
            "estimated_propensity": (record.get("estimated_propensity") or {}).get("method"),
            "chosen_size": record.get("size_choice", {}).get("size"),
        }
        | row
        for record in records
        for row in record.get(rows_key or "", [{}])
    ]
    header = (*fields, *(name for name in optional if any(line.get(name) is not None for line in lines)))
    return Table(header, ([_in_one_cell(line.get(name)) for name in header] for line in lines))


def _rounded(value: Any) -> Any:
    return f"{value: .4f}" if isinstance(value, float) else value


def _in_one_cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value
