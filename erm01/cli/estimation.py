"""Estimated propensities in a record."""

from typing import TYPE_CHECKING

from ..batch import Record

if TYPE_CHECKING:
    from ..propensity.estimate import PropensityEstimate


def estimate_record(estimate: "PropensityEstimate | None") -> Record | None:
    if estimate is None:
        return None
    return {
        "method": estimate.method,
        "features": list(estimate.features),
        "converged": estimate.converged,
        "min": float(estimate.values.min()),
        "max": float(estimate.values.max()),
        "note": str(estimate),
    }


def estimated_by(record: Record) -> str | None:
    """The method's name, for one cell of a CSV."""
    return (record.get("estimated_propensity") or {}).get("method")
