from contextlib import suppress
import numpy as np
from ..arrays import Floats
from ..control import Control, Stopped
from ..jit import load_kernels
from ..solution import Solution
from ..sweep import best_stump
from ..pipeline import Pipeline
from .rows import signed_rows
from .incumbent import Incumbent
from .heuristics import Heuristics
from .margin import widened
from ..bnb.search import BoxSearch


def best_hyperplane(X: Floats, cost: Floats, control: Control, solver: str, max_features: int | None) -> Solution:
    with control.off_the_clock():
        load_kernels(control)
    everything = signed_rows(X, cost)
    rows = everything.weighty()
    direction = best_stump(X, cost, control).classifier.as_direction(X.shape[1])
    incumbent = Incumbent(everything, everything.loss(direction)[0], direction)
    bound = 0.0
    if incumbent.loss > 0:
        h = Heuristics.on(rows)
        incumbent.offer(d := h.descend(0))
        incumbent.offer(h.anneal(d, 0, 500))
        with Pipeline(control.threads) as pipeline:
            search = BoxSearch(rows, incumbent, control, pipeline)
            with suppress(Stopped):
                for _ in search.steps():
                    pass
            bound = min(search.bound, incumbent.cutoff)
    return Solution(widened(everything, incumbent.direction, control), everything.perfect_cost + bound, "bnb")
