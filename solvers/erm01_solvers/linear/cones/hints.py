"""What is known before a search of cones, and may make it needless."""

from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

from ...arrays import Floats, Indices
from ...goals.bar import GAIN, LOAD
from ...goals.goal import Goal
from ...goals.knapsack import Knapsack
from .tallies import KNAPSACK_ROUNDING


class Hints(NamedTuple):
    """From other searches of the same hyperplanes."""

    directions: Sequence[Floats] = ()  # good rules, which need not keep to the limit
    # A price, and what no hyperplane's `load - price * gain` is below. They may improve as the cones go on.
    line: Callable[[], tuple[float, float]] = lambda: (0.0, -inf)
    news: Callable[[], Sequence[Floats]] = tuple  # the good rules that were found since it was last asked

    def on_columns(self, columns: Indices) -> "Hints":
        def narrowed(directions: Sequence[Floats]) -> list[Floats]:
            return [direction[[*columns, -1]] for direction in directions]

        return Hints(narrowed(self.directions), self.line, lambda: narrowed(self.news()))


class Ceiling:
    """The corners of a bar that no hyperplane at all can clear."""

    def __init__(self, goal: Goal, hints: Hints) -> None:
        self.hints, self._rows = hints, Knapsack(goal.gain.values, goal.load.values)

    def rules_out(self, bar: Indices, corner: int) -> bool:
        """A rule that clears a corner costs no more than it does, and has no more load."""
        gain, load = max(int(bar[GAIN + corner]), 0), int(bar[LOAD + corner])
        price, least_cost = self.hints.line()
        cost = load - price * gain + KNAPSACK_ROUNDING * (abs(load) + price * gain)
        return cost < least_cost or gain > self._rows.total_gain or self._rows.least_load(gain) > load
