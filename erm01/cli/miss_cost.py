"""A miss cost in a record, which holds one only where it is not 1."""

from collections.abc import Iterable, Iterator

from ..batch import Record
from ..options import RiskOptions


def miss_cost_fields(risk: RiskOptions) -> Record:
    return {} if risk.miss_cost == 1 else {"miss_cost": risk.miss_cost}


def miss_cost_remarks(records: Iterable[Record]) -> Iterator[str]:
    for cost in {record["miss_cost"] for record in records if "miss_cost" in record}:
        yield f"Each risk is a mean cost, with {cost:g} for a missed positive and 1 for a false alarm."
