"""A decision tree: how it predicts, its rule as indented lines, and its JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import msgspec
import numpy as np

from erm01_solvers.arrays import Floats, Indices

from ...disk.documents import Finite, Position, require_fit, validated
from ...errors import InputError
from ...problem.scorer import features_for
from ..bands import Path
from ..classifier import Classifier
from ..formula import Above, Branch, Formula
from ..words import Vocabulary, constant_rule, split_condition, vocabulary_of
from .nodes import Leaf, Node, Split, splits_of

INDENT = "    "
DEEPEST = 4


@dataclass(frozen=True)
class Tree(Classifier):
    """A decision tree with a `depth` and `n_leaves`. A constant one has a depth of 0.

    Its `root` is a split, with a `feature`, a `threshold` and the nodes `below` and `above`, or a leaf.
    `decision_function` gives the `score` of each row's leaf, from -1 to 1, which is positive above 0.
    With a propensity of 1, that is twice the leaf's share of positives, less 1. Under a budget or a recall
    floor, it is the leaf's recall / (recall + workload), less 1 for a negative leaf.
    """

    root: Node
    n_features: int
    feature_names: tuple[str, ...] | None = None

    @property
    def depth(self) -> int:
        return _depth(self.root)

    @property
    def n_leaves(self) -> int:
        return 1 + sum(1 for _ in splits_of(self.root))

    @property
    def used_features(self) -> list[int]:
        return sorted({split.feature for split in splits_of(self.root)})

    def _scores(self, X: Floats) -> Floats:
        return np.full(len(X), _scores(self.root, X))

    def rule(self, X: Any = None) -> str:
        """A line for each branch: every digit, or the fewest that send the rows of X to the same leaves."""
        rows = None if X is None else features_for(self, X)
        if isinstance(self.root, Leaf):
            return constant_rule(self.root.score > 0)
        words, reaching = vocabulary_of(self), np.arange(0 if rows is None else len(rows))
        used = dict.fromkeys(split.feature for split in splits_of(self.root))
        return "\n".join([*_lines(self.root, words, rows, reaching), *words.notes(used)])

    @property
    def _least_version(self) -> int:
        return 5 if self.depth > 3 else 0

    def _places(self, X: Floats) -> Floats:
        ranks = np.argsort([leaf.score for leaf in _leaves(self.root)], kind="stable").argsort()
        return np.full(len(X), _scores(_rescored(self.root, iter(ranks.tolist())), X))

    def _paths(self, X: Any = None) -> list[Path]:
        return list(_paths(self.root, vocabulary_of(self), None if X is None else features_for(self, X)))

    def cut_at(self, threshold: float) -> Self:
        return replace(self, root=_shifted(self.root, float(np.clip(threshold, -2, 2))), _chances=None)

    def formula(self) -> Formula:
        return _formula(self.root)

    def to_document(self) -> dict[str, Any]:
        root = msgspec.to_builtins(asdict(self.root), enc_hook=np.generic.item)
        return msgspec.to_builtins(_Document(root))

    @classmethod
    def from_document(cls, document: Mapping[str, Any], columns: int, names: tuple[str, ...] | None) -> Self:
        return cls(_read_node(validated(document, _Document).root, columns, DEEPEST), columns, names)


class _Document(msgspec.Struct, tag_field="family", tag="tree"):
    root: dict[str, Any]


class _LeafDocument(msgspec.Struct, forbid_unknown_fields=True):
    score: Finite


class _SplitDocument(msgspec.Struct):
    feature: Position
    threshold: Finite
    below: dict[str, Any]
    above: dict[str, Any]


def _read_node(document: dict[str, Any], columns: int, depth: int) -> Node:
    if "score" in document:
        return Leaf(validated(document, _LeafDocument).score)
    if not depth:
        raise InputError(f"The model's tree is deeper than {DEEPEST}, which is the most that erm01 reads.")
    split = validated(document, _SplitDocument)
    require_fit(split.feature < columns, "feature")
    below, above = (_read_node(child, columns, depth - 1) for child in (split.below, split.above))
    return Split(split.feature, split.threshold, below, above)


def _shifted(node: Node, by: float) -> Node:
    """Its scores keep their order, and their range."""
    if isinstance(node, Leaf):
        return Leaf((node.score - by) / (1 + abs(by)))
    return replace(node, below=_shifted(node.below, by), above=_shifted(node.above, by))


def _formula(node: Node) -> Formula:
    if isinstance(node, Leaf):
        return bool(node.score > 0)
    return Branch(Above(node.feature, float(node.threshold)), _formula(node.above), _formula(node.below))


def _leaves(node: Node) -> list[Leaf]:
    return [node] if isinstance(node, Leaf) else _leaves(node.below) + _leaves(node.above)


def _rescored(node: Node, scores: Iterator[float]) -> Node:
    if isinstance(node, Leaf):
        return Leaf(next(scores))
    return Split(node.feature, node.threshold, _rescored(node.below, scores), _rescored(node.above, scores))


def _paths(node: Node, words: Vocabulary, X: Floats | None, before: tuple[str, ...] = ()) -> Iterator[Path]:
    if isinstance(node, Leaf):
        yield Path(before, node.score)
        return
    values = None if X is None else X[:, node.feature]
    for above, child in ((False, node.below), (True, node.above)):
        condition = split_condition(node.feature, node.threshold, above, words, values)
        reaching = None if X is None else X[(X[:, node.feature] > node.threshold) == above]
        yield from _paths(child, words, reaching, (*before, condition))


def _depth(node: Node) -> int:
    return 0 if isinstance(node, Leaf) else 1 + max(_depth(node.below), _depth(node.above))


def _scores(node: Node, X: Floats) -> Floats | float:
    if isinstance(node, Leaf):
        return float(node.score)
    return np.where(X[:, node.feature] > node.threshold, _scores(node.above, X), _scores(node.below, X))


def _lines(split: Split, words: Vocabulary, X: Floats | None, rows: Indices) -> Iterator[str]:
    values = None if X is None else X[rows, split.feature]
    for above, child in ((False, split.below), (True, split.above)):
        condition = split_condition(split.feature, split.threshold, above, words, values)
        if isinstance(child, Leaf):
            yield f"if {condition}: {'positive' if child.score > 0 else 'negative'}"
        else:
            yield f"if {condition}:"
            reaching = rows if values is None else rows[(values > split.threshold) == above]
            yield from (INDENT + line for line in _lines(child, words, X, reaching))
