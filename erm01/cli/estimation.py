"""Estimated propensities on the command line: the flag that chooses their columns, and their record."""

from typing import TYPE_CHECKING, Annotated

import typer

from ..batch import Record
from ..errors import InputError
from ..files.options import RiskOptions

if TYPE_CHECKING:
    from ..files.instance import Instance
    from ..propensity.estimate import PropensityEstimate

PropensityFeatures = Annotated[
    list[str] | None,
    typer.Option(
        metavar="A,B",
        help="For --propensity sar-em, the features that the labelling depends on. Default: all.",
        rich_help_panel="Risk",
    ),
]


def check_propensity_features(lists: list[str] | None, risk: RiskOptions) -> None:
    if lists and risk.propensity != "sar-em":
        raise typer.BadParameter("--propensity-features needs --propensity sar-em.")


def named_features(instance: "Instance", lists: list[str] | None) -> list[str] | None:
    """Names are matched as the reader matches them, and an encoded column stands for all its categories."""
    from ..files.table import listed, loose
    from ..one_hot import encoded_name

    if not lists:
        return None
    known = {name: [name] for name in instance.features}
    known |= {name: [encoded_name(name, v) for v in levels] for name, levels in instance.one_hot.items()}
    known = {loose(name): features for name, features in known.items()} | known
    chosen = []
    for names in lists:
        for name in [names] if loose(names) in known else names.split(","):
            if not (features := known.get(name) or known.get(loose(name))):
                raise InputError(
                    f"--propensity-features names {name!r}, which is not a feature; "
                    f"choose from {listed(instance.features)}."
                )
            chosen += features
    return chosen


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
