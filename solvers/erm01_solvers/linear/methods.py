"""The exact methods for linear classifiers, by name, and how `auto` chooses between them."""

from collections.abc import Iterator

import numpy as np

from ..bnb.anytime import AnytimeSearch
from ..bnb.circuits import CircuitSearch
from ..geometry.dependence import find_dependence
from ..geometry.incumbent import Incumbent
from ..geometry.prover import Method, Prover
from ..geometry.rows import Rows
from ..geometry.separation import Separator
from ..milp.backend import Backend
from ..milp.cover import CoverSearch
from ..runtime.control import Control
from ..runtime.pipeline import Pipeline
from ..runtime.simd import WIDTH

# By the number of independent columns: with up to this many lost rows, the cover model is the faster.
# Below these widths the boxes always are; above them, never.
LOST_ROWS_FOR_MILP = {9: 5, 10: 10, 11: 14}
TRIAL_WORK = 250_000_000


def method_named(solver: str) -> Method:
    if not solver.startswith("milp"):
        return Method("bnb", _branch_and_bound if solver == "bnb" else _automatic)
    backend = Backend.named(solver)
    return Method(
        backend.name,
        lambda rows, best, control, _: CoverSearch(rows, best, control, backend),
        False,
        backend.check,
    )


def _branch_and_bound(rows: Rows, incumbent: Incumbent, control: Control, pipeline: Pipeline) -> Prover:
    if rows.z.shape[1] <= WIDTH or _columns(rows, control) < WIDTH:
        return AnytimeSearch(rows, incumbent, control, pipeline)
    nothing, everything = np.zeros(len(rows), bool), np.arange(len(rows))
    return CircuitSearch(Separator(rows.z, control), rows.weight, incumbent, nothing, everything, 0.0)


def _automatic(rows: Rows, incumbent: Incumbent, control: Control, pipeline: Pipeline) -> Prover:
    if rows.z.shape[1] <= min(LOST_ROWS_FOR_MILP) or (columns := _columns(rows, control)) < min(
        LOST_ROWS_FOR_MILP
    ):
        return AnytimeSearch(rows, incumbent, control, pipeline)
    if columns > max(LOST_ROWS_FOR_MILP):
        return CoverSearch(rows, incumbent, control, Backend.named("milp"))
    return Trial(AnytimeSearch(rows, incumbent, control, pipeline), LOST_ROWS_FOR_MILP[columns])


def _columns(rows: Rows, control: Control) -> int:
    """The number of independent columns. Where that is too many for boxes, the number of all columns."""
    z = rows.z
    return (
        len(control.run_interruptibly(lambda: find_dependence(z, WIDTH), z.size * z.shape[1] ** 2).columns)
        - 1
    )


class Trial:
    """Search boxes for a while. If the incumbent then loses few rows, hand it to the cover model."""

    def __init__(self, boxes: AnytimeSearch, few_rows: int) -> None:
        self.boxes, self.few_rows = boxes, few_rows
        self.cover: CoverSearch | None = None

    @property
    def name(self) -> str:
        return (self.cover or self.boxes).name

    @property
    def work(self) -> int:
        return self.boxes.work + (self.cover.work if self.cover else 0)

    @property
    def bound(self) -> float:
        return max(self.boxes.bound, self.cover.bound if self.cover else 0.0)

    def steps(self) -> Iterator[None]:
        boxes = self.boxes
        for _ in boxes.steps():
            yield
            if boxes.work > TRIAL_WORK and self._lost_rows() <= self.few_rows:
                self.cover = CoverSearch(boxes.rows, boxes.incumbent, boxes.control, Backend.named("milp"))
                yield from self.cover.steps()
                return

    def _lost_rows(self) -> float:
        """About how many rows an optimum gives up: the lightest are the likeliest."""
        return self.boxes.incumbent.loss / float(np.median(self.boxes.rows.weight[:1000]))
