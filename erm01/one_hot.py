"""Categories as columns of 0 and 1, the same way when solving and when predicting."""

import re
import unicodedata
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from erm01_solvers.arrays import Floats

from .classifiers import Classifier
from .errors import InputError, PUWarning
from .inputs import as_features, column_names

# "None", "NA" and "?" are often real categories, so only a blank is missing.
NO_CATEGORY = ("nan", "<NA>", "NaT")
WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


@dataclass(frozen=True)
class OneHotClassifier:
    """A classifier that encodes its text columns itself. It takes a DataFrame, or rows already encoded."""

    classifier: Classifier
    one_hot: Mapping[str, tuple[str, ...]]

    def decision_function(self, X: Any) -> Floats:
        return self.classifier.decision_function(self._encoded(X))

    def predict(self, X: Any) -> NDArray[np.int64]:
        return self.classifier.predict(self._encoded(X))

    def rule(self, X: Any = None) -> str:
        return self.classifier.rule(self._encoded(X))

    def __str__(self) -> str:
        return self.rule()

    def _encoded(self, X: Any) -> Any:
        given, features = column_names(X), self.classifier.feature_names or ()
        if not given or set(features) <= set(given):
            return X
        labels = dict(zip(given, X.columns, strict=True))
        columns: dict[str, Floats] = {}
        for name in source_columns(features, self.one_hot):
            if name not in labels:
                raise InputError(f"X lacks the column {name!r}, which the classifier was fitted on; add it.")
            if name not in self.one_hot:
                columns[name] = as_features(X[[labels[name]]])[0][:, 0]
                continue
            cells, levels = (
                categories_of(np.asarray(X[[labels[name]]], dtype=object)[:, 0]),
                self.one_hot[name],
            )
            if (cells == "").any():
                raise InputError(f"X, row {(cells == '').argmax()}, column {name!r} is missing; fill it in.")
            encoded = indicators(name, cells, levels)
            columns |= {encoded_name(name, level): encoded[:, j] for j, level in enumerate(levels)}
        return np.column_stack([columns[name] for name in features])


def encoded_name(column: str, level: str) -> str:
    return f"{column}={level}"


def source_columns(features: Sequence[str], one_hot: Mapping[str, Sequence[str]]) -> list[str]:
    """The table's columns that these features come from."""
    sources = {encoded_name(name, level): name for name, levels in one_hot.items() for level in levels}
    return list(dict.fromkeys(sources.get(feature, feature) for feature in features))


def categories_of(cells: np.ndarray) -> np.ndarray:
    """Each cell as text, "" where missing. Spacing, 3 or 3.0, and TRUE or True make no difference."""
    texts = ["" if cell is None else str(cell) for cell in cells.tolist()]
    names = {text: _category(" ".join(unicodedata.normalize("NFC", text).split())) for text in set(texts)}
    return np.array([names[text] for text in texts], dtype=object)


def indicators(name: str, cells: np.ndarray, levels: Sequence[str]) -> Floats:
    position = {level: j for j, level in enumerate(levels)}
    codes = np.array([position.get(cell, -1) for cell in cells], dtype=np.int64)
    if (unseen := codes < 0).any():
        warnings.warn(
            f"Column {name!r} holds {cells[unseen.argmax()]!r}, a category that the model has not seen. "
            f"Such rows ({unseen.sum()}) count as being in none of its categories.",
            PUWarning,
            stacklevel=2,
        )
    return (codes[:, None] == np.arange(len(levels))).astype(np.float64)


def _category(text: str) -> str:
    if text in NO_CATEGORY:
        return ""
    if match := WHOLE_NUMBER.fullmatch(text):
        return match[1]
    return text.upper() if text.upper() in ("TRUE", "FALSE") else text
