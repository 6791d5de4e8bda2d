"""What `erm01 solve --consensus` adds to a record and to its report."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..batch import Record
from ..disk.writing import atomic_writer, write_csv

if TYPE_CHECKING:
    from ..consensus import Consensus
    from ..problem import Problem

STATUS = "consensus"


@dataclass(frozen=True)
class Averaging:
    seed: int
    shares: bool  # whether the record has one for each row


def consensus_fields(consensus: "Consensus", problem: "Problem", averaging: Averaging) -> Record:
    """The exact search's status is not among them, so that nothing in the record reads as `optimal`."""
    exact, (*coef, intercept) = consensus.exact, consensus.spread.tolist()
    fields = {
        "status": str(exact.status) if exact.status == "interrupted" else STATUS,
        "note": exact.note and f"Of the exact search: {exact.note}",
        "exact_risk": exact.risk,
        "seed": averaging.seed,
        "near_optima": len(consensus.near_optima),
        "spread": {"coef": coef, "intercept": intercept},
    }
    if averaging.shares:
        fields["positive_shares"] = consensus.positive_share(problem.given.X).tolist()
    return fields


def coefficient_rows(record: Record) -> Iterator[list[str]]:
    model, spread = record["classifier"], record["spread"]
    for name, coef, deviation in zip(record["features"], model["coef"], spread["coef"], strict=True):
        if coef:
            yield [name, f"{coef:.4g}", f"{deviation:.2g}"]
    yield ["(intercept)", f"{model['intercept']:.4g}", f"{spread['intercept']:.2g}"]


def write_shares(path: Path, shares: list[float]) -> None:
    with atomic_writer(path) as stream:
        write_csv(stream, ["positive_share"], ([share] for share in shares))
