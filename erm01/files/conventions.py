"""How a file is to be read: by its own cells, the caller's options and what a model kept."""

from dataclasses import replace

from ..columns.cells import loose
from ..columns.conventions import Conventions
from ..columns.encoding import Encoding
from ..columns.label import PositiveLabel
from ..columns.missing_codes import MissingCodes
from ..columns.spelling import NOT_POSITIVE, label_value
from ..errors import InputError
from ..wording import option
from .labels import looks_labelled
from .options import FileOptions, ReadOptions
from .table import Table


def conventions_of(table: Table, options: FileOptions) -> Conventions:
    return Conventions(table.columns, table.usual_decimal, options.decimal, options.date_order)


def with_all_codes(options: FileOptions, table: Table, like: Encoding | None = None) -> FileOptions:
    """The model's codes for a gap, and the caller's under their columns' exact names."""
    kept = like.missing if like else MissingCodes()
    trained = {name: name for name in like.columns} if like else {}
    trained = {loose(name): name for name in trained} | trained

    def exact(name: str) -> str:
        found = name if name in trained else table.require(name, f"check {option('missing')}").name
        return trained.get(found) or trained.get(loose(found), found)

    given = MissingCodes(tuple(entry for entry in options.missing if entry not in kept.codes))
    return replace(options, missing=kept.adding(given.renamed(exact).codes).codes)


def with_kept_label(reading: ReadOptions, table: Table, kept: PositiveLabel) -> ReadOptions:
    """What meant positive in training still does, unless the caller says otherwise."""
    if reading.label == ReadOptions.label and kept.column and not table.find(reading.label):
        reading = replace(reading, label=kept.column if table.find(kept.column) else reading.label)
    column = table.find(reading.label)
    if reading.positive is not None or not column:
        return reading
    if not (kept.column and loose(kept.column) == loose(column.name)):
        if not looks_labelled(column, kept.value).any():
            return reading
        if kept.column and label_value(kept.value) in NOT_POSITIVE:
            raise InputError(
                f"In training, {kept.value!r} meant positive in column {kept.column!r}; "
                f"say what does in column {column.name!r}, with {option('positive', ...)}."
            )
    return replace(reading, positive=kept.value)
