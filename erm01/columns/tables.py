"""The caller's data frame, array or lists, taken through the reader of cells."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from erm01_solvers.arrays import Floats

from ..errors import InputError
from ..wording import nearest, option
from .codes import Numbers
from .conventions import Conventions
from .encoding import EncodedMatrix, Encoding, RawTable
from .familiarity import notice
from .feature import Feature, features_of
from .frames import FrameColumn, cells_of, column_names, selected
from .identifiers import without_identifiers
from .inputs import NamedMatrix, as_columns, default_names, given_cells, require_length
from .learning import learnt, taken_as_it_stands, warn_of_categories
from .long_integers import require_unmerged
from .missing_codes import MissingCodes
from .missing_options import listed_codes
from .numbers import Trained
from .reading import read_as_learnt, read_to_learn
from .scales import PERCENT, Quantity
from .words import Words


def encoded_to_fit(X: Any, weight: Floats, encode: bool, missing: Any, source: str = "s") -> EncodedMatrix:
    """`source` names the argument that has a row for each weight."""
    entries = listed_codes(missing)
    if isinstance(X, EncodedMatrix):
        if entries:
            raise InputError(f"These rows are already read; give {option('missing')} to read_instance.")
        if encode and X.encoding.one_hot == {}:  # read as plain numbers, which have no fills yet
            require_length(len(weight), len(X.raw), source, "X")
            return replace(learnt(X.raw, weight), label=X.label)
        return X
    columns = as_columns(X := without_identifiers(X) if encode else X)
    names = column_names(X) or default_names(len(columns))

    def named(name: str) -> str:
        if name not in names and not (name.isdigit() and int(name) < len(names)):
            raise InputError(f"{option('missing')} names {name!r}, which X lacks.{nearest(name, names)}")
        return name if name in names else names[int(name)]

    codes = MissingCodes(entries).renamed(named)
    raw, _ = read_to_learn(_features(names, columns, codes), codes, encode)
    for j, (name, cells) in enumerate(raw.cells.items()):
        if isinstance(X, list | tuple) and not isinstance(cells, Words):  # numpy has rounded those by now
            require_unmerged(name, cells, partial(given_cells, X, j))
    require_length(len(weight), len(raw), source, "X")
    matrix = learnt(raw, weight) if encode else taken_as_it_stands(raw, weight)
    warn_of_categories(matrix)
    return matrix


def encoded(X: Any, encoding: Encoding, used: Collection[str] = (), lenient: bool = False) -> Any:
    """New rows as the features of the encoding. Rows that are already encoded come back as they are.

    Input that looks broken is refused where it feeds a feature that is `used`.
    """
    if isinstance(X, EncodedMatrix):
        if X.encoding is encoding or not _fits(X, encoding) or X.encoding == encoding:
            return X
        matrix = encoding.applied(X.raw.without(encoding.missing))
    else:
        if names := column_names(X):
            has_features = set(encoding.features) <= set(names)
            if has_features and (isinstance(X, NamedMatrix) or not set(encoding.columns) <= set(names)):
                return X
            columns = as_columns(X if names == encoding.columns else selected(X, encoding.columns))
        elif encoding.one_hot == {} or _are_features(columns := as_columns(X), encoding):
            return X
        features = _features(encoding.columns, columns, encoding.missing)
        matrix, _ = read_as_learnt(features, encoding, lenient=lenient)
    notice(matrix, used, lenient)
    return matrix


def _features(names: Sequence[str], columns: list[FrameColumn], missing: MissingCodes) -> dict[str, Feature]:
    cells = [cells_of(name, column) for name, column in zip(names, columns, strict=True)]
    return features_of(names, [(Conventions(cells), cells)], missing)


def _fits(X: EncodedMatrix, encoding: Encoding) -> bool:
    """For a file that was read on its own, and so may have been read otherwise than the training rows."""
    if not all(
        code.name in X.raw.cells and isinstance(X.raw.cells[code.name], Words) == code.takes_words
        for code in encoding.codes
    ):
        return False
    for code in encoding.codes:
        if isinstance(code, Numbers) and not _is_read_alike(code, X.raw):
            raise InputError(
                f"Column {code.name!r} is not written as in the training rows; give its cells in a data "
                "frame, or use `erm01 predict`, which read them as the model does."
            )
    return True


def _is_read_alike(code: Numbers, raw: RawTable) -> bool:
    trained, own, values = code.scale, raw.scales.get(code.name, code.scale), raw.cells[code.name]
    if not (isinstance(trained, Quantity) and isinstance(own, Quantity)) or isinstance(values, Words):
        return trained in (own, Quantity())
    if {trained.decimal, own.decimal} == {".", ","}:
        largest = np.nan_to_num(np.abs(values)).max()
        if not Trained(trained, code.seen).could_hold([largest]):
            return False
    units = {trained.unit, own.unit}
    return None in units or len(units) == 1 or ("" in units and PERCENT not in units)


def _are_features(columns: list[FrameColumn], encoding: Encoding) -> bool:
    """For rows without names, which their number of columns usually tells."""
    counts = len(encoding.columns), len(encoding.features)
    if len(columns) not in counts:
        raise InputError(
            f"X has {len(columns)} columns, but the classifier was fitted on {counts[0]}, encoded as "
            f"{counts[1]}; give the same columns in the same order."
        )
    numeric = all(column.cells.dtype.kind in "biuf" for column in columns)
    were_numbers = all(isinstance(c, Numbers) and isinstance(c.scale, Quantity) for c in encoding.codes)
    return len(columns) != counts[0] or (counts[0] == counts[1] and numeric and not were_numbers)
