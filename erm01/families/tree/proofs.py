"""Proofs for trees. They have no steps: the checker searches again, for a tree below the stated bound."""

from collections.abc import Callable

from erm01_checker.rules import Losses, Target
from erm01_checker.trees import rules as checked
from erm01_solvers.proof_fields import Steps, floats, whole
from erm01_solvers.search.control import Control

from ...problem.checked import Problem
from ..classifier import Classifier
from ..family import Guide, Provable
from ..proofs import Proofs, Words
from .classifier import Tree
from .family import Trees
from .nodes import Leaf, Node, Split


class TreeProofs(Proofs[Trees, checked.Trees]):
    code = 2

    def statement(self, classifier: Classifier) -> bytes:
        assert isinstance(classifier, Tree)
        return whole(self.family.max_depth) + _fields(classifier.root)

    def prove_loss(self, rules: checked.Trees, losses: Losses, control: Control) -> Steps:
        return Steps(b"", losses.need)

    def prove_target(
        self, rules: checked.Trees, target: Target, control: Control, guide: Callable[[], Guide]
    ) -> bytes:
        return b""

    def covers(self, rules: checked.Trees) -> bool:
        return rules.max_depth == self.family.max_depth

    @classmethod
    def family_of(cls, rules: checked.Trees, problem: Problem) -> Provable:
        return Trees(max_depth=rules.max_depth)

    def classifier(self, rules: checked.Trees) -> Classifier:
        return Tree(_node(rules.root), self.problem.X.shape[1], self.problem.names)

    def words(self, rules: checked.Trees) -> Words:
        questions = "one question" if rules.max_depth == 1 else f"{rules.max_depth} questions"
        return Words(
            f"decision tree that asks at most {questions} about a row",
            f"tree of depth at most {rules.max_depth}",
            "A question is whether one column is above a threshold.",
            "Each split compares any one column with any threshold, exactly, and each leaf has either class.",
        )


def _fields(node: Node) -> bytes:
    if isinstance(node, Leaf):
        return whole(checked.POSITIVE if node.score > 0 else checked.NEGATIVE)
    return whole(node.feature) + floats(node.threshold) + _fields(node.below) + _fields(node.above)


def _node(node: checked.Split | bool) -> Node:
    if isinstance(node, bool):
        return Leaf(1.0 if node else -1.0)
    return Split(node.column, node.threshold, _node(node.below), _node(node.above))
