"""Estimated propensities in a record, and the prior that any propensities imply."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..batch import Record

if TYPE_CHECKING:
    from ..propensity.estimate import PropensityEstimate
    from ..risk import RiskTerms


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


def implied_prior(terms: "RiskTerms") -> float | None:
    return None if terms.options.propensity is None else terms.total_positive / terms.total


def implied_prior_remarks(record: Record) -> Iterator[str]:
    """An estimate's note says it already. A result stored by version 0.1.0 has no implied prior."""
    if record.get("implied_prior") is not None and not record["estimated_propensity"]:
        yield f"The propensities imply a prior of {record['implied_prior']:.3g}."


def estimated_by(record: Record) -> str | None:
    """The method's name, for one cell of a CSV."""
    return (record.get("estimated_propensity") or {}).get("method")
