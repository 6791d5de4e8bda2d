"""Rule out a subset of columns with the least preparation. Most subsets need no more."""

import numpy as np

from ..arrays import Indices
from ..bnb.boxes import explore, faces, first_yields
from ..bnb.layout import generic_rotation, geometry_of
from ..geometry.dependence import Dependence
from ..geometry.frame import Frame, located_frame, whitening
from ..geometry.rows import Rows

BUDGET = 1_000_000  # for each face


class Screen:
    def __init__(self, whole: Rows, size: int) -> None:
        self.located = located_frame(whole.z, Dependence(np.arange(whole.z.shape[1])))
        self.rank = size + 1
        self.rotation, self.yields = generic_rotation(self.rank), first_yields(self.rank)
        self.faces = faces(self.rank, len(whole))

    def rules_out(self, rows: Rows, columns: Indices, cutoff: float) -> bool:
        """Whether one short search of each face shows that no direction loses less than `cutoff`."""
        kept, rank = np.append(columns, -1), self.rank
        centre, scale = self.located.centre[kept], self.located.scale[kept]
        frame = Frame(rank, Dependence(np.arange(rank)), centre, scale, np.eye(rank))
        frame = frame.mixed(whitening(frame.view(rows.z[:1000]).unit) @ self.rotation)
        geometry = geometry_of(rows, frame.view(rows.z), np.empty(0, np.int64))
        members, yields = np.arange(len(rows), dtype=np.int32), self.yields.copy()
        for face in self.faces:
            left_over, _, _, loss, _ = explore(geometry, members, 0.0, face, cutoff, BUDGET, True, yields)
            if len(left_over) or loss < cutoff:
                return False
        return True
