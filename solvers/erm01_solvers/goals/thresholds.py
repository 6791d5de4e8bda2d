"""The best threshold on any scores, under a goal."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..sweep import between
from .goal import Goal, Sums


class Cut(NamedTuple):
    threshold: float  # positive above it; -inf or inf for a constant
    sums: Sums


def best_cuts(scores: Floats, goal: Goal) -> tuple[Cut, Cut]:
    """The best rule that is positive above a threshold, and the best that is positive at or below one."""
    order = scores.argsort()
    ordered = scores[order]
    ends = np.append((ordered[:-1] < ordered[1:]).nonzero()[0], len(scores) - 1)
    gain, load = (np.append(0, ticks.values[order].cumsum()[ends]) for ticks in (goal.gain, goal.load))

    def threshold(below: int) -> float:
        """With so many distinct scores at or below it."""
        if below in (0, len(ends)):
            return np.inf if below else -np.inf
        return between(ordered[ends[below - 1]], ordered[ends[below - 1] + 1])

    above, sums_above = _best_prefix(gain[-1] - gain[::-1], load[-1] - load[::-1], goal)
    below, sums_below = _best_prefix(gain, load, goal)
    return Cut(threshold(len(ends) - above), sums_above), Cut(threshold(below), sums_below)


def _best_prefix(gain: np.ndarray, load: np.ndarray, goal: Goal) -> tuple[int, Sums]:
    """Both sums rise with the prefix: go as far as the limit asks, then along what ties the main figure."""
    if goal.caps_load:
        longest = load.searchsorted(goal.limit, "right") - 1
        best = gain.searchsorted(gain[longest] - goal.gain.tie)
    else:
        shortest = gain.searchsorted(goal.limit)
        best = load.searchsorted(load[shortest] + goal.load.tie, "right") - 1
    return int(best), Sums(int(gain[best]), int(load[best]))
