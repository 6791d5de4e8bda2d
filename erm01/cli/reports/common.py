"""What the reports of several commands share."""

import json
from collections.abc import Iterable, Iterator, Sequence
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
    yield from about_the_miss_cost([record])
    if estimate := record["estimated_propensity"]:  # its note has the implied prior
        yield estimate["note"]
    elif record["implied_prior"] is not None:
        yield f"The propensities imply a prior of {record['implied_prior']:.3g}."


def about_the_miss_cost(records: Iterable[Record]) -> Iterator[str]:
    for cost in {record["miss_cost"] for record in records if "miss_cost" in record}:
        yield f"Each risk is a mean cost, with {cost:g} for a missed positive and 1 for a false alarm."


def table_of(fields: Sequence[str], rows: list[Record]) -> Table:
    """For people. Of the fields, it has those that some row has."""
    filled = [name for name in fields if any(row.get(name) is not None for row in rows)]
    return Table(filled, ([_rounded(row[name]) for name in filled] for row in rows))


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
