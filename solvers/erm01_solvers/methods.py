"""The exact methods for linear classifiers, by name."""

import numpy as np

from .bnb.circuits import CircuitSearch
from .bnb.lanes import WIDTH
from .bnb.search import BoxSearch
from .control import Control
from .linear.incumbent import Incumbent
from .linear.rows import Rows
from .linear.separation import Separator
from .pipeline import Pipeline
from .prover import Prover


class Method:
    name = "bnb"

    def prepare(self, control): pass

    def scouting(self, columns): return 0.05 if columns < 9 else 0.3 if columns < 16 else 2

    def prover(self, rows: Rows, incumbent: Incumbent, control: Control, pipeline: Pipeline) -> Prover:
        if rows.z.shape[1] <= WIDTH:
            return BoxSearch(rows, incumbent, control, pipeline)
        nothing = np.zeros(len(rows), bool)
        return CircuitSearch(Separator(rows.z, control), rows.weight, incumbent, nothing, np.arange(len(rows)), 0.0)


def method_named(solver):
    return Method()
