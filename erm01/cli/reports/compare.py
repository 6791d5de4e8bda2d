"""The records of `erm01 compare`."""

from collections.abc import Iterator
from functools import partial

from ...files.records import Record
from ...wording import bound_in_words
from ..render import Block, Format, Table, View, print_blocks, print_rows, rule_lines
from .common import about_the_risk, about_the_rows, sheet_of, some_of, table_of, what_it_does

FIGURES = ("train_risk", "gap", "heldout_risk", "heldout_se", "true_error")
TABLE_FIELDS = ("method", "max_features", *FIGURES, "true_risk", "seconds", "status")
CSV_FIELDS = (
    *("instance", "method", "family", "status", "lower_bound", *FIGURES, "seconds", "rule"),
    *("estimated_propensity", "features", "error"),
)
OPTIONAL_CSV_FIELDS = (
    *("miss_cost", "true_risk", "proved", "heldout_recall", "heldout_precision"),
    *("difference", "difference_low", "difference_high", "chosen", "max_features"),
    *("heldout_positive_share", "budget", "min_recall", "objective"),
)
BASELINES = {
    "naive": "naive is a baseline that treats every unlabelled row as negative.",
    "elkan-noto": "elkan-noto is a baseline that estimates one propensity for itself.",
}


def _page(record: Record) -> Iterator[Block]:
    ranked = sorted(record["methods"], key=lambda row: row["heldout_risk"])
    yield from rule_lines(f"{ranked[0]['method']}:", ranked[0]["rule"])
    if ranked[0]["caught"] is not None:
        yield f"On the training rows it {what_it_does(record, ranked[0])}."
    yield _verdict(ranked)
    yield ""
    # A row's `status` is its family's, and would read as a rival's own.
    yield table_of(
        TABLE_FIELDS, [row if _is_exact(row) else row | {"status": None} for row in record["methods"]]
    )
    yield ""
    yield from _held_out(ranked, record)
    yield from about_the_rows(record)
    held_out = f"{record['folds']}-fold cross-validation" if record["folds"] else "the test file"
    if (repeats := record["repeats"] or 1) > 1:
        held_out += f", repeated {repeats} times"
    yield f"The held-out figures come from {held_out}."
    methods = {row["method"].partition("@")[0] for row in record["methods"] if row["family"]}
    yield from (remark for method, remark in BASELINES.items() if method in methods)
    yield from _exact_rules(record, ranked[0])
    yield from about_the_risk(record)
    if record["estimated_propensity"]:
        yield "heldout_se and the intervals leave out the error of those estimates, which can be far larger."
    yield ""


def _held_out(ranked: list[Record], record: Record) -> Iterator[Block]:
    rows = [
        {
            "best first": row["method"],
            "difference": row["difference"],
            "95% interval": None if row is ranked[0] else _interval(row),
            "recall": row["heldout_recall"],
            "precision": row["heldout_precision"],
            "workload": row["heldout_positive_share"],
        }
        for row in ranked
    ]
    yield from (table_of(list(rows[0]), rows), "")
    every = dict.fromkeys(record["features"], 1).items()
    if choosy := [row for row in ranked if row["chosen"] is not None and not every <= row["chosen"].items()]:
        heading = "share of the folds that chose each feature" if record["folds"] else "features chosen"
        yield from (Table(("method", heading), [(row["method"], _chosen(row, record)) for row in choosy]), "")


def _exact_rules(record: Record, best: Record) -> Iterator[str]:
    yield "Each gap is a method's training risk minus its family's optimum, or else minus the lower bound."
    for row in filter(_is_exact, record["methods"]):
        status = row["status"]
        if status != "optimal":
            status += f"; lower bound: {bound_in_words(row['train_risk'], row['lower_bound'])}"
        yield from rule_lines(
            f"{row['method']} ({status}):", "the rule above" if row is best else row["rule"]
        )


def print_summary(records: list[Record], output: Format) -> None:
    import pandas as pd

    from ...studies.summary import summarise_comparisons

    rows = summarise_comparisons(pd.DataFrame(record["methods"]) for record in records).to_dict("records")
    if output == Format.TABLE:
        heading = f"Over {len(records)} instance{'s' * (len(records) > 1)}, by held-out risk:"
        print_blocks([heading, table_of(list(rows[0]), rows)])
    else:
        print_rows(Table(list(rows[0]), (list(row.values()) for row in rows)), output)


def _is_exact(row: Record) -> bool:
    return row["method"].startswith("exact-")


def _interval(row: Record) -> str | None:
    if row["difference_low"] is None:
        return None
    return f"{row['difference_low']: .4f} to {row['difference_high']:.4f}"


def _chosen(row: Record, record: Record) -> str:
    named = [f"{name} {share:.0%}" if record["folds"] else name for name, share in row["chosen"].items()]
    return some_of(named) or "none"


def _verdict(ranked: list[Record]) -> str:
    """A method without an interval cannot be told from the best."""
    best, *others = ranked
    close = [row["method"] for row in others if (row["difference_low"] or 0) <= 0]
    verdict = f"{best['method']} has the least held-out risk"
    if not close:
        return f"{verdict}{', and every other method is clearly worse' * bool(others)}."
    named = "any other method" if len(close) == len(others) > 1 else ", ".join(close)
    return f"{verdict}, but these rows cannot tell it from {named}."


COMPARISON = View(
    sheet=partial(sheet_of, fields=CSV_FIELDS, optional=OPTIONAL_CSV_FIELDS, rows_key="methods"), page=_page
)
