"""The records of `erm01 trade-off`."""

from collections.abc import Iterator
from functools import partial

from ...files.records import Record
from ..render import Block, View
from .common import about_the_risk, about_the_rows, sheet_of, table_of

RANGES = {
    "propensity": "Each rule has the least risk over the range of propensities shown, if it has one.",
    "miss_cost": "Each rule has the least risk over the range of miss costs shown, if it has one.",
    "prior": "Each rule has the least risk over the range of priors shown, if it has one.",
}
CSV_FIELDS = (
    "instance",
    "positive_share",
    "recall",
    "predicted_positive",
    "caught",
    "status",
    "rule",
    "error",
)
OPTIONAL_CSV_FIELDS = (
    *("heldout_positive_share", "heldout_recall"),
    *(f"{name}_{end}" for name in RANGES for end in ("low", "high")),
)


def _page(record: Record) -> Iterator[Block]:
    ranged = next(name for name in RANGES if f"{name}_low" in record["rules"][0])
    rows = [
        {
            "number": number,
            "workload": _percent(rule["positive_share"]),
            "recall": _percent(rule["recall"]),
            "called": f"{rule['predicted_positive']:,}",
            "caught": f"{rule['caught']:,}",
            "held-out workload": _percent(rule.get("heldout_positive_share")),
            "held-out recall": _percent(rule.get("heldout_recall")),
            ranged.replace("_", " "): _range(rule[f"{ranged}_low"], rule[f"{ranged}_high"]),
            "status": rule["status"],
            "rule": rule["rule"],
        }
        for number, rule in enumerate(record["rules"])
    ]
    yield table_of(list(rows[0]), rows)
    yield from about_the_rows(record)
    yield "'called' counts the rows called positive, and 'caught' the labelled ones among them."
    yield RANGES[ranged]
    if "heldout_recall" not in record["rules"][0]:
        yield "Recall on the training rows is optimistic; --test FILE tries each rule on other rows."
    if record["status"] != "optimal":
        yield "There may be better rules near those that are not proved; a longer --time-limit may find them."
    yield from about_the_risk(record)
    yield ""


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.1%}"


def _range(low: float | None, high: float | None) -> str | None:
    if low is None:
        return None
    return f"{low:.3g} or more" if high is None else f"{low:.3g} to {high:.3g}"


TRADE_OFF = View(
    sheet=partial(sheet_of, fields=CSV_FIELDS, optional=OPTIONAL_CSV_FIELDS, rows_key="rules"), page=_page
)
