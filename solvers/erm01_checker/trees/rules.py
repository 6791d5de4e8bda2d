"""The trees of at most some depth, each of whose splits is any threshold on any column.

A tree does no better on more rows. So take two cuts of one column. With any cut between them as its root, a
tree does no better than the best on the rows before the first cut, plus the best on those after the second.
"""

from collections import deque
from typing import Any, NamedTuple

import numpy as np

from .. import Flags, Floats, require
from ..fields import Fields
from ..rules import Losses, Rules, Target
from .floors import Fronts, Measure, Totals
from .table import Table

DEEPEST = 4
NEGATIVE, POSITIVE = -1, -2  # the codes of a leaf; that of a split is its column


class Split(NamedTuple):
    """A row goes above where its value exceeds the threshold. A leaf is its class."""

    column: int
    threshold: float
    below: "Split | bool"
    above: "Split | bool"


class Trees(Rules):
    def __init__(self, fields: Fields, X: Floats) -> None:
        self.X, self.max_depth = X, fields.whole(1, DEEPEST)
        self.root = _read_node(fields, X.shape[1], self.max_depth)
        self.called = np.full(len(X), _called(self.root, X))

    def least_loss(self, fields: Fields, losses: Losses) -> int:
        table = Table.of(self.X, losses.cost[None], fields.watch)
        cancelled = int(np.abs(losses.cost).sum() - np.abs(table.amounts).sum()) // 2  # between equal rows
        _search(fields, Totals(), table, self.max_depth, losses.need - cancelled, is_claim=True)
        return losses.need

    def rule_out(self, fields: Fields, target: Target) -> None:
        table = Table.of(self.X, np.array([target.gain, target.load]), fields.watch)
        most_missed = int(target.gain.sum()) - target.least_gain
        bar = np.array([[0, most_missed + 1], [target.most_load + 1, 0]])
        _search(fields, Fronts(), table, self.max_depth, bar, is_claim=True)


def _read_node(fields: Fields, columns: int, depth: int) -> Split | bool:
    if (code := fields.whole(POSITIVE, columns - 1)) < 0:
        return code == POSITIVE
    require(depth > 0, "its tree is too deep")
    (threshold,) = fields.floats(1, any_size=True).tolist()
    return Split(code, threshold, *(_read_node(fields, columns, depth - 1) for _ in range(2)))


def _called(node: Split | bool, X: Floats) -> Flags | bool:
    if isinstance(node, bool):
        return node
    return np.where(X[:, node.column] > node.threshold, _called(node.above, X), _called(node.below, X))


class Span(NamedTuple):
    """The cuts from `low` up to `high`, all of one column, and a floor for each side of any of them."""

    low: int
    high: int
    before: Any
    after: Any


def _search(
    fields: Fields, measure: Measure, table: Table, depth: int, bar: Any, is_claim: bool = False
) -> Any:
    """Returns a floor for the trees of this depth: the bar, lowered to each tree that gets under it.

    Where the bar is the proof's claim, no tree may.
    """

    def lowered(before: Any, after: Any) -> Any:
        if not measure.gets_under(before, after, bar):
            return bar
        require(not is_claim, "another tree does better than its bound")
        return measure.lowered(bar, before, after)

    stumps, nothing = measure.stumps_of(table), measure.nothing
    bar = lowered(*stumps(np.ones((table.size, 1), np.int64), bar)[0])
    spans = deque(Span(low, high, nothing, nothing) for low, high in table.columns if depth > 1)
    at_once, cuts_left = table.lanes if depth == 2 else 1, len(table.ends)
    while spans:
        fields.watch(1 - cuts_left / len(table.ends) if is_claim else None)
        batch: list[tuple[int, Span]] = []
        while spans and len(batch) < at_once:
            span = spans.pop() if is_claim else spans.popleft()  # wide spans first lower a bar sooner
            if span.low < span.high and measure.gets_under(span.before, span.after, bar):
                batch.append(((span.low + span.high) // 2, span))
            else:
                cuts_left -= span.high - span.low
        if not batch:
            break
        if depth == 2:
            floors = stumps(table.sides([cut for cut, _ in batch]), bar)
        else:  # a side need be searched only as far as it could matter beside the other
            ((cut, span),), is_before = batch, np.zeros(table.size, bool)
            is_before[table.before(cut)] = True
            before = _search(fields, measure, table.on(is_before), depth - 1, measure.less(bar, span.after))
            room = measure.less(bar, span.before if span.low < cut else before)
            floors = [(before, _search(fields, measure, table.on(~is_before), depth - 1, room))]
        for (cut, span), (before, after) in zip(batch, floors, strict=True):
            bar, cuts_left = lowered(before, after), cuts_left - 1
            spans += Span(span.low, cut, span.before, after), Span(cut + 1, span.high, before, span.after)
    return bar
