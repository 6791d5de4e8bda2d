"""The record of `erm01 evaluate`."""

from collections.abc import Iterator

from ...files.records import Record
from ..render import Block, Table, View, rule_lines
from .common import about_the_risk, about_the_rows, table_of

FIGURES = ("estimate", "low", "high", "true")
NO_LABELLING = (
    "Risk, precision and F1 depend on how many positives are unlabelled, so they have no estimate. "
    "Their range runs from there being none to there being as many as the labels allow.",
    "For estimates, give --prior, or in a single sample --propensity, which may be auto.",
)
OF_ONE_ESTIMATE = (
    "The intervals include the error of the estimated propensity: they hold at every prior in its range."
)
OF_VARYING_ESTIMATES = (
    "The intervals allow for any number of unlabelled positives, since the propensities are estimates."
)


def _page(record: Record) -> Iterator[Block]:
    yield from rule_lines("rule:", record["rule"])
    yield table_of(("metric", *FIGURES), [{"metric": name} | own for name, own in record["metrics"].items()])
    yield "Low to high is a 95% interval. It holds only if the model was not fitted or chosen on these rows."
    yield "positive_share is the workload, and lift is recall over workload; a random pick has 1."
    yield from about_the_rows(record)
    yield from about_the_risk(record)
    if "assumes_constant_propensity" in record:
        yield from NO_LABELLING
    if estimate := record["estimated_propensity"]:
        yield OF_VARYING_ESTIMATES if estimate["features"] else OF_ONE_ESTIMATE


def _sheet(records: list[Record]) -> Table:
    rows = ([name, *map(figures.get, FIGURES)] for name, figures in records[0]["metrics"].items())
    return Table(("metric", *FIGURES), rows)


EVALUATION = View(sheet=_sheet, page=_page)
