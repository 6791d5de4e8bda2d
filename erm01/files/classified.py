"""A fully labelled table, whose label column holds the true class of every row."""

from dataclasses import replace

from ..disk.source import read_source
from ..errors import InputError
from ..options import RiskOptions
from ..wording import option
from .formats import read_table
from .instance import Instance
from .options import ReadOptions
from .reading import instance_of
from .spelling import BLANKS


def read_classified(path: str, reading: ReadOptions) -> Instance:
    table = read_table(read_source(path), reading.file, [reading.label, *reading.features])
    classes = table.require(reading.label, f"name the class column with {option('truth', ...)}")
    for row, cell in enumerate(classes.text().tolist()):
        if cell.strip().casefold() in BLANKS:  # as a PU label it would pass for unlabelled, and so negative
            raise InputError(
                f"{classes.holding(row)}, so its class is missing; fill it in or remove the row."
            )
    # With the truth named, another column called y stays a feature.
    return instance_of(table, replace(reading, truth=reading.label), RiskOptions(propensity=1.0))
