"""A classifier as plain JSON. Every float is written with the digits that restore it exactly."""

from dataclasses import replace
from typing import Annotated, Any

import msgspec

from ..columns.codes import OneHot
from ..columns.document import EncodingDocument, encoding_document, encoding_from
from ..columns.encoding import Encoding
from ..columns.label import PositiveLabel
from ..disk.documents import require_fit, validated
from ..families.classifier import Classifier
from ..families.registry import FAMILIES, family_class
from ..problem.chances.table import Chances, Deferred
from ..problem.scorer import names_of

FORMAT = "erm01-model"
# A model takes the lowest version that can hold it, so that earlier releases read all they can.
PLAIN_VERSION, CHANCES_VERSION, VERSION = 3, 4, 5


class _Document(msgspec.Struct):
    """The fields of every family."""

    format: str
    version: int
    family: str
    n_features: Annotated[int, msgspec.Meta(ge=1)]
    features: tuple[str, ...] | None
    one_hot: dict[str, Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]]  # repeats the encoding's
    encoding: EncodingDocument | None
    label: PositiveLabel | None


def model_document(classifier: Classifier) -> dict[str, Any]:
    own, encoding = classifier.to_document(), classifier.encoding
    document = _Document(
        format=FORMAT,
        version=max(CHANCES_VERSION if classifier.chances else PLAIN_VERSION, classifier._least_version),
        family=own["family"],
        n_features=int(classifier.n_features),
        features=tuple(map(str, classifier.feature_names)) if classifier.feature_names else None,
        one_hot=_one_hot_levels(encoding),
        encoding=encoding_document(encoding) if encoding else None,
        label=classifier.label,
    )
    chances = {"chances": msgspec.to_builtins(classifier.chances)} if classifier.chances else {}
    return msgspec.to_builtins(document) | own | chances


def classifier_from(document: dict[str, Any]) -> Classifier:
    """For a document of version 3 or later."""
    fields = validated(document, _Document)
    names = fields.features
    require_fit(names is None or len(set(names)) == len(names) == fields.n_features, "features")
    require_fit(fields.family in FAMILIES, "family")
    classifier = family_class(fields.family).classifier.from_document(document, fields.n_features, names)
    encoding = encoding_from(fields.encoding) if fields.encoding else None
    require_fit(encoding is None or sorted(encoding.features) == sorted(names_of(classifier)), "encoding")
    require_fit(fields.one_hot == _one_hot_levels(encoding), "one_hot")
    chances = Deferred(_chances_from(document["chances"], classifier)) if "chances" in document else None
    return replace(classifier, encoding=encoding, label=fields.label, _chances=chances)


def _chances_from(document: Any, classifier: Classifier) -> Chances:
    chances, leaves = validated(document, Chances), classifier._layout().leaf_scores
    fits_leaves = leaves is None or (len(leaves) == len(chances.values) and chances.curve is None)
    require_fit(chances.is_sound and fits_leaves, "chances")
    return chances


def _one_hot_levels(encoding: Encoding | None) -> dict[str, tuple[str, ...]]:
    codes = encoding.codes if encoding else ()
    return {code.name: code.levels for code in codes if isinstance(code, OneHot)}
