"""A rule's table of chances."""

from collections.abc import Iterator

from ...files.records import Record
from ...wording import chance_in_words
from ..render import Block, Table

MEANINGS = {
    "chance": "The chance is that of a new row being positive, labelled or not. Training rows are counted.",
    "lift": "The lift is the chance of being positive over a random row's. For chances, give --propensity.",
}


def about_the_chances(record: Record) -> Iterator[Block]:
    lines = record["chances"]
    kind = "chance" if "chance" in lines[0] else "lift"
    rows = (
        [
            chance_in_words(line[kind], kind),
            f"{line['rows']:,}",
            f"{line['labelled']:,}",
            "positive" if line["prediction"] else "negative",
            line["where"],
        ]
        for line in lines
    )
    yield Table((kind, "rows", "labelled", "called", "where"), rows)
    yield MEANINGS[kind]
    if kind == "chance" and record["estimated_propensity"]:
        yield "The chances rest on the estimated propensity, and rise and fall with the prior."
