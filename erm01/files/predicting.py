"""A saved model's predictions for the rows of a file."""

from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..classifiers import Classifier, Stump
from ..model_file import Model
from ..one_hot import OneHotClassifier, source_columns
from .features import read_features
from .formats import read_table
from .numbers import NumberReader
from .options import FileOptions
from .reading import naming_file
from .source import read_source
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
        table = read_table(read_source(path), options, source_columns(_feature_names(classifier), one_hot))
        X, kept = _model_matrix(classifier, one_hot, table, options, drop_missing)
        ids = table.require(id_name, "check --id") if id_name else _usual_id(table)
    if ids is None:
        first = {"row": table.columns[0].rows[kept].tolist()}
    else:
        first = {"id" if ids.unnamed or ids.name == "prediction" else ids.name: ids.text()[kept].tolist()}
    return first | {"prediction": classifier.predict(X).tolist()}


def _feature_names(classifier: Classifier) -> tuple[str, ...]:
    return classifier.feature_names or tuple(f"x{j}" for j in range(classifier.n_features))


def _used_features(classifier: Classifier) -> list[str]:
    if isinstance(classifier, Stump):
        used = [classifier.feature] if classifier.threshold > -np.inf else []
    else:
        used = np.flatnonzero(classifier.coef).tolist()
    names = _feature_names(classifier)
    return [names[j] for j in used]


def _model_matrix(
    classifier: Classifier, one_hot: Any, table: Table, options: FileOptions, drop_missing: bool
) -> tuple[Floats, Flags]:
    """The columns that the rule does not use need not be in the file, and are 0 here."""
    needed = source_columns(_used_features(classifier), one_hot)
    if not needed:
        rows = len(table.columns[0].rows)
        return np.zeros((rows, classifier.n_features)), np.ones(rows, dtype=bool)
    columns = {name: table.require(name, "the model needs it") for name in needed}
    features = read_features(
        columns, NumberReader(table, options.decimal), one_hot, drop_missing, "correct it"
    )
    position = {name: j for j, name in enumerate(_feature_names(classifier))}
    X = np.zeros((len(features.X), classifier.n_features))
    X[:, [position[name] for name in features.names]] = features.X
    return X, features.kept


def _usual_id(table: Table) -> Column | None:
    index = table.columns[0] if table.columns[0].unnamed else None
    return next(filter(has_id_name, table.columns), index)
