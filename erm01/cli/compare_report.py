"""What `erm01 compare` prints, besides its first table. Records of version 0.1.0 lack some of the fields."""

import json
import sys
from collections.abc import Iterator

from ..batch import Record
from ..disk.writing import write_csv
from .console import rule_lines
from .estimation import implied_prior_remarks
from .options import Format
from .studies import print_rows

FEATURES_SHOWN = 8


def with_own_status(row: Record) -> Record:
    """A record's `status` is the family's, and would read as a rival's own."""
    return row if _is_exact(row) else row | {"status": None}


def print_held_out(record: Record) -> None:
    if not _has_differences(record):
        return
    ranked = _ranked(record)
    rows = [
        {
            "best first": row["method"],
            "difference": row["difference"],
            "95% interval": None if row is ranked[0] else _interval(row),
            "recall": row["heldout_recall"],
            "precision": row["heldout_precision"],
        }
        for row in ranked
    ]
    print()
    print_rows(list(rows[0]), rows)
    every = dict.fromkeys(record["features"], 1).items()
    if choosy := [row for row in ranked if row["chosen"] is not None and not every <= row["chosen"].items()]:
        heading = "share of the folds that chose each feature" if record["folds"] else "features chosen"
        print()
        print_rows(["of", heading], [{"of": row["method"], heading: _chosen(row, record)} for row in choosy])
    print()


def remarks(record: Record) -> Iterator[str]:
    held_out = f"{record['folds']}-fold cross-validation" if record["folds"] else "the test file"
    if (repeats := record.get("repeats") or 1) > 1:
        held_out += f", repeated {repeats} times"
    yield f"The held-out risk and any true error are from {held_out}."
    yield _verdict(record)
    for row in filter(_is_exact, record["methods"]):
        reference = "this optimum" if row["status"] == "optimal" else f"the bound {row['lower_bound']:.4f}"
        heading = f"{row['method']} ({row['status']}; its family's gaps are from {reference}):"
        yield from rule_lines(heading, row["rule"])
    if not _is_exact(best := _ranked(record)[0]):
        yield from rule_lines(f"{best['method']}:", best["rule"])
    yield from implied_prior_remarks(record)
    if record["estimated_propensity"]:
        yield record["estimated_propensity"]["note"]
        yield "heldout_se leaves out the error of those estimates, which can be far larger."


def print_summary(records: list[Record], output: Format) -> None:
    import pandas as pd

    from ..studies.summary import summarise_comparisons

    rows = summarise_comparisons(pd.DataFrame(record["methods"]) for record in records).to_dict("records")
    if output == Format.JSON:
        print(*map(json.dumps, rows), sep="\n")
    elif output == Format.CSV:
        write_csv(sys.stdout, list(rows[0]), (list(row.values()) for row in rows))
    else:
        print(f"Over {len(records)} instance{'s' * (len(records) > 1)}, by held-out risk:")
        print_rows(list(rows[0]), rows)


def _is_exact(row: Record) -> bool:
    return row["method"].startswith("exact-")


def _has_differences(record: Record) -> bool:
    return all("difference" in row for row in record["methods"])


def _ranked(record: Record) -> list[Record]:
    return sorted(record["methods"], key=lambda row: row["heldout_risk"])


def _interval(row: Record) -> str:
    return f"{row['difference_low']: .4f} to {row['difference_high']:.4f}"


def _chosen(row: Record, record: Record) -> str:
    named = [f"{name} {share:.0%}" if record["folds"] else name for name, share in row["chosen"].items()]
    more = f" and {len(named) - FEATURES_SHOWN} more" if len(named) > FEATURES_SHOWN else ""
    return ", ".join(named[:FEATURES_SHOWN]) + more if named else "none"


def _verdict(record: Record) -> str:
    if not _has_differences(record):
        return "An earlier version stored this, without recall or differences; for those, use another --out."
    best, *others = _ranked(record)
    close = [row["method"] for row in others if row["difference_low"] <= 0]
    verdict = f"{best['method']} has the least held-out risk"
    if not close:
        return f"{verdict}{', and every other method is clearly worse' * bool(others)}."
    named = "any other method" if len(close) == len(others) > 1 else ", ".join(close)
    return f"{verdict}, but these rows cannot tell it from {named}."
