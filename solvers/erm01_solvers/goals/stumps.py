"""The best stump under a goal."""

from functools import partial

import numpy as np

from ..arrays import Floats, Indices
from ..search.control import Control
from ..search.pipeline import Pipeline
from ..solution import AxisSplit
from ..sweep import ROW_WORK, ROWS_WORTH_A_THREAD
from .bar import clears, lift, settled_bound
from .goal import Goal, Reached, Sums
from .thresholds import Cut, best_cuts


def best_stump_for(X: Floats, goal: Goal, control: Control, signs: Indices) -> Reached[AxisSplit]:
    """Ties go to a constant, then to the first column."""
    constants = {side: goal.sums(np.full(len(X), side)) for side in (False, True)}
    positive = goal.constant_is_positive
    best, bar = AxisSplit(0, -np.inf, positive), goal.bar(constants[positive])
    bound = goal.trivial_bound

    def offer(split: AxisSplit, sums: Sums) -> None:
        nonlocal best
        if clears(bar, *sums):
            lift(bar, *sums)
            best = split

    def merge(column: int, cuts: tuple[Cut, Cut]) -> None:
        for cut, above in zip(cuts, (True, False), strict=True):
            if np.isfinite(cut.threshold) and signs[column] != (-1 if above else 1):
                offer(AxisSplit(column, cut.threshold, above), cut.sums)

    offer(AxisSplit(0, -np.inf, not positive), constants[not positive])
    threads = control.threads if len(X) >= ROWS_WORTH_A_THREAD else 1
    with control.catching_ctrl_c(), control.until_stopped(), Pipeline(threads, control, X.size) as pipeline:
        for column in range(X.shape[1]):
            pipeline.make_room()
            control.check_work(ROW_WORK * len(X) * column)
            pipeline.submit(partial(best_cuts, X[:, column], goal), partial(merge, column))
        pipeline.merge_all()
        bound = settled_bound(bar)
    return Reached(best, bound, "sweep")
