"""The record of `erm01 evaluate`."""

from collections.abc import Iterator

from ...files.records import Record
from ..render import Block, Table, View, rule_lines
from .common import about_the_risk, about_the_rows, table_of

FIGURES = ("estimate", "low", "high", "true")


def _page(record: Record) -> Iterator[Block]:
    yield from rule_lines("rule:", record["rule"])
    yield table_of(("metric", *FIGURES), [{"metric": name} | own for name, own in record["metrics"].items()])
    yield "Low to high is a 95% interval. It holds only if the model was not fitted or chosen on these rows."
    yield from about_the_rows(record)
    yield from about_the_risk(record)


def _sheet(records: list[Record]) -> Table:
    rows = ([name, *map(figures.get, FIGURES)] for name, figures in records[0]["metrics"].items())
    return Table(("metric", *FIGURES), rows)


EVALUATION = View(sheet=_sheet, page=_page)
