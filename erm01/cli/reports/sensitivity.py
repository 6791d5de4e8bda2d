"""The records of `erm01 sensitivity`."""

from collections.abc import Iterator
from functools import partial

from ...files.records import Record
from ..render import Block, View
from .common import about_the_risk, about_the_rows, sheet_of, table_of

TABLE_FIELDS = (
    *(
        "propensity",
        "propensity_scale",
        "prior",
        "miss_cost",
        "recall",
        "precision",
        "max_features",
        "max_depth",
    ),
    *("risk", "status", "positive_share", "predicted_positive", "caught", "changed", "rule"),
)
CSV_FIELDS = (
    *("instance", "propensity", "prior", "risk", "lower_bound", "status", "positive_share", "changed"),
    *("rule", "features", "error"),
)
OPTIONAL_CSV_FIELDS = (
    "propensity_scale",
    "miss_cost",
    "recall",
    "precision",
    "estimated_propensity",
    "predicted_positive",
    "caught",
    "objective",
    "max_features",
    "max_depth",
)


def _page(record: Record) -> Iterator[Block]:
    yield table_of(TABLE_FIELDS, record["steps"])
    yield from about_the_rows(record)
    yield "'changed' is the share of rows that get another class than at the step before."
    yield "'predicted_positive' counts the rows called positive, and 'caught' the labelled ones among them."
    if "recall" in record["steps"][0]:
        yield "Recall and precision are estimated on the training rows, so they are optimistic."
    yield from about_the_risk(record)
    yield ""


SENSITIVITY = View(
    sheet=partial(sheet_of, fields=CSV_FIELDS, optional=OPTIONAL_CSV_FIELDS, rows_key="steps"), page=_page
)
