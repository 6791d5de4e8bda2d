"""A saved model's predictions for the rows of a file."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..columns.encoding import Encoding
from ..columns.familiarity import notice
from ..columns.feature import features_of
from ..columns.identifiers import has_id_name
from ..columns.missing_codes import MissingCodes
from ..columns.reading import read_as_learnt
from ..disk.source import read_source
from ..errors import warn
from ..families.classifier import Classifier, with_encoding
from ..problem.scorer import names_of
from ..wording import option
from .conventions import conventions_of, with_all_codes
from .formats import read_table
from .naming import naming_file
from .options import FileOptions
from .review import top_rows
from .suspects import identifies_rows
from .table import Column, Table, require_sound


@dataclass(frozen=True)
class Wanted:
    """What to give besides the predictions."""

    score: bool = False
    chance: bool = False
    top: int | Fraction | None = None  # a number of rows, or a share of them


def predict_file(
    model: Classifier,
    path: str,
    options: FileOptions,
    id_name: str | None,
    drop_missing: bool,
    wanted: Wanted,
    lenient: bool,
) -> dict[str, list[Any]]:
    """The file's id, or else its row numbers, then the predictions and whatever else is wanted."""
    classifier = with_encoding(model)
    assert classifier.encoding
    with naming_file(path):
        table = read_table(read_source(path), options, classifier.encoding.columns)
        X, kept = _model_matrix(classifier, classifier.encoding, table, options, drop_missing, lenient)
        ids = table.require(id_name, f"check {option('id')}") if id_name else _usual_id(table)
        require_sound(ids)
    columns = _figures(classifier, X, wanted)
    if ids is None:
        first = {"row": table.columns[0].rows[kept]}
    else:
        first = {"id" if ids.unnamed or ids.name in columns else ids.name: ids.text()[kept]}
    listed = slice(None) if wanted.top is None else top_rows(columns["score"], wanted.top)
    return {name: values[listed].tolist() for name, values in (first | columns).items()}


def _figures(classifier: Classifier, X: Floats, wanted: Wanted) -> dict[str, np.ndarray]:
    scores = classifier._scores(X)
    columns: dict[str, np.ndarray] = {"prediction": (scores > 0).astype(int)}
    if wanted.score or wanted.top is not None:  # JSON has no infinity
        columns["score"] = np.nan_to_num(scores)
    if wanted.chance:
        chances = classifier.require_chances()
        if chances.prior is None:
            warn(
                f"The model had no {option('propensity')} or {option('prior')}, so each row has "
                "its lift in place of a chance: how many times as likely it is to be positive as any row."
            )
        columns[chances.kind] = chances.at(classifier._places(X))
    return columns


def _model_matrix(
    classifier: Classifier,
    encoding: Encoding,
    table: Table,
    options: FileOptions,
    drop_missing: bool,
    lenient: bool,
) -> tuple[Floats, Flags]:
    """The columns that the rule does not use need not be in the file, and are 0 here."""
    names = names_of(classifier)
    for name in (
        encoding.columns if table.numbered else ()
    ):  # without names, one that is absent shifts the rest
        table.require(name, "without a header, give the columns in the places that they had when solving")
    missing = MissingCodes(with_all_codes(options, table, encoding).missing)
    needed = encoding.needed_for([names[j] for j in classifier.used_features])
    if not needed.codes:
        rows = len(table.columns[0].rows)
        return np.zeros((rows, classifier.n_features)), np.ones(rows, dtype=bool)
    columns = [table.require(name, "the model needs it") for name in needed.columns]
    require_sound(*columns)
    features = features_of(needed.columns, [(conventions_of(table, options), columns)], missing)
    matrix, kept = read_as_learnt(features, needed, drop_missing, lenient)
    notice(matrix, needed.features, lenient, every_gap=True)
    position = {name: j for j, name in enumerate(names)}
    X = np.zeros((len(matrix.values), classifier.n_features))
    X[:, [position[name] for name in matrix.columns]] = matrix.values
    return X, kept


def _usual_id(table: Table) -> Column | None:
    index = table.columns[0] if table.columns[0].unnamed else None
    named = [column for column in table.columns if has_id_name(column.name)]
    return next(filter(identifies_rows, named or table.columns), named[0] if named else index)
