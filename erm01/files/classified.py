"""A fully labelled table, whose label column holds the true class of every row."""

from dataclasses import replace

from ..columns.missing_codes import MissingCodes
from ..disk.source import read_source
from ..errors import InputError
from ..problem.options import RiskOptions
from ..wording import option
from .conventions import with_all_codes
from .formats import read_table
from .instance import Instance
from .labels import is_blank_label
from .options import ReadOptions
from .reading import instance_of
from .roles import assign_roles


def read_classified(path: str, reading: ReadOptions) -> Instance:
    table = read_table(read_source(path), reading.file, [reading.label, *reading.features])
    classes = table.require(reading.label, f"name the class column with {option('truth', ...)}")
    reading = replace(reading, file=with_all_codes(reading.file, table))
    missing = MissingCodes(reading.file.missing).of(classes.name)
    for row, cell in enumerate(classes.text().tolist()):
        if is_blank_label(cell, missing):  # as a PU label it would pass for unlabelled, and so negative
            raise InputError(
                f"{classes.holding(row)}, so its class is missing; fill it in or remove the row."
            )
    risk = RiskOptions(propensity=1.0)
    # With the truth named, another column called y stays a feature.
    return instance_of([assign_roles(table, replace(reading, truth=reading.label), risk)], reading, risk)
