"""A saved model's predictions for the rows of a file."""

from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..classifiers import Classifier, names_of
from ..disk.source import read_source
from ..families.table import family_of
from ..model_file import Model
from ..one_hot import OneHotClassifier, source_columns
from ..wording import option
from .features import read_features
from .formats import read_table
from .numbers import NumberReader
from .options import FileOptions
from .reading import naming_file
from .suspects import has_id_name
from .table import Column, Table


def predict_file(
    model: Model, path: str, options: FileOptions, id_name: str | None, drop_missing: bool
) -> dict[str, list[Any]]:
    """Two columns: the file's id, or else its row numbers, and the predictions."""
    classifier, one_hot = (
        (model.classifier, model.one_hot) if isinstance(model, OneHotClassifier) else (model, {})
    )
    with naming_file(path):
        table = read_table(read_source(path), options, source_columns(names_of(classifier), one_hot))
        X, kept = _model_matrix(classifier, one_hot, table, options, drop_missing)
        ids = table.require(id_name, f"check {option('id')}") if id_name else _usual_id(table)
    if ids is None:
        first = {"row": table.columns[0].rows[kept].tolist()}
    else:
        first = {"id" if ids.unnamed or ids.name == "prediction" else ids.name: ids.text()[kept].tolist()}
    return first | {"prediction": classifier.predict(X).tolist()}


def _model_matrix(
    classifier: Classifier, one_hot: Any, table: Table, options: FileOptions, drop_missing: bool
) -> tuple[Floats, Flags]:
    """The columns that the rule does not use need not be in the file, and are 0 here."""
    names = names_of(classifier)
    needed = source_columns([names[j] for j in family_of(classifier).used_columns(classifier)], one_hot)
    if not needed:
        rows = len(table.columns[0].rows)
        return np.zeros((rows, classifier.n_features)), np.ones(rows, dtype=bool)
    columns = {name: table.require(name, "the model needs it") for name in needed}
    features = read_features(
        columns, NumberReader(table, options.decimal), one_hot, drop_missing, lambda _: "correct it"
    )
    position = {name: j for j, name in enumerate(names)}
    X = np.zeros((len(features.X), classifier.n_features))
    X[:, [position[name] for name in features.names]] = features.X
    return X, features.kept


def _usual_id(table: Table) -> Column | None:
    index = table.columns[0] if table.columns[0].unnamed else None
    return next(filter(has_id_name, table.columns), index)
