"""The exact methods for linear classifiers, by name, and how `auto` chooses between them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import Indices
from ..preparing.ranks import Ranked
from ..search.control import Control
from ..search.forecast import MOST_PROBED_ROWS
from ..search.journal import SavedSearches, Stored
from ..search.pipeline import Pipeline
from .blocks import BLOCK_COLUMNS, BlockSearch, find_blocks
from .boxes.anytime import AnytimeSearch
from .boxes.circuits import CircuitSearch
from .geometry.incumbent import Incumbent
from .geometry.prover import MakeProver, Method, Prover, resume_and_follow
from .geometry.rows import MOST_AXES, Rows
from .geometry.separation import Separator
from .milp.backend import Backend
from .milp.cover import CoverSearch

# By the number of independent columns: with up to this many lost rows, the cover model beats the boxes.
# Below these widths it never does; above them, always.
LOST_ROWS_FOR_MILP = {9: 5, 10: 10, 11: 14}
# Above them, branching on circuits beats the cover model, and the boxes, with up to this many.
LOST_ROWS_FOR_CIRCUITS = {"milp": 8, "boxes": 14}
# Two-valued columns make circuits short and many, so on few distinct rows the cover model wins sooner.
DISCRETE_COLUMNS, DISCRETE_ROWS, DISCRETE_LEVELS = 7, 1000, 2.3
TRIAL_WORK = 250_000_000


def method_named(solver: str) -> Method:
    if not solver.startswith("milp"):
        return Method("bnb", partial(_in_blocks, _branch_and_bound if solver == "bnb" else _automatic))
    backend = Backend.named(solver)

    def cover(rows: Rows, incumbent: Incumbent, control: Control, _: Pipeline) -> Prover:
        return CoverSearch(rows, incumbent, control, backend)

    return Method(backend.name, cover, False, backend.check, lambda: backend.obstacle)


def foresee(prover: Prover, incumbent: Incumbent, control: Control) -> None:
    """Feed the forecast. Circuits and the MILP have no parts to probe."""
    if isinstance(prover, Trial):
        foresee(prover.provers[-1], incumbent, control)
    elif isinstance(prover, BlockSearch):
        if running := prover.running:
            foresee(*running, control)
    elif isinstance(prover, AnytimeSearch):
        if len(prover.rows) <= MOST_PROBED_ROWS:
            control.forecast.note_parts(prover.search)
    else:
        control.forecast.note_gap(prover, max(incumbent.cutoff - prover.bound, 0))


def _in_blocks(
    make: MakeProver, rows: Rows, incumbent: Incumbent, control: Control, pipeline: Pipeline
) -> Prover:
    if _columns(rows, control) in BLOCK_COLUMNS or not rows.z[:, -1].all():
        blocks = control.run_interruptibly(partial(find_blocks, rows), rows.z.size * rows.z.shape[1])
        if len(blocks) > 1:
            return BlockSearch(rows, blocks, make, incumbent, control, pipeline)
    return make(rows, incumbent, control, pipeline)


def _branch_and_bound(rows: Rows, incumbent: Incumbent, control: Control, pipeline: Pipeline) -> Prover:
    columns, circuits = _columns(rows, control), partial(_circuits, rows, incumbent, control)
    if columns >= MOST_AXES:
        return circuits()
    boxes = AnytimeSearch(rows, incumbent, control, pipeline)
    if columns <= max(LOST_ROWS_FOR_MILP):
        return boxes
    return Trial(boxes, circuits, rows, incumbent, control, LOST_ROWS_FOR_CIRCUITS["boxes"])


def _automatic(rows: Rows, incumbent: Incumbent, control: Control, pipeline: Pipeline) -> Prover:
    columns = _columns(rows, control)
    discrete = is_discrete(columns, len(rows), lambda: Ranked.of(rows.features).levels)
    if columns < min(LOST_ROWS_FOR_MILP) and not discrete:
        return AnytimeSearch(rows, incumbent, control, pipeline)
    cover = partial(CoverSearch, rows, incumbent, control, Backend.named("milp"))
    if columns > max(LOST_ROWS_FOR_MILP):
        circuits = partial(_circuits, rows, incumbent, control)
        return Trial(cover(), circuits, rows, incumbent, control, LOST_ROWS_FOR_CIRCUITS["milp"])
    boxes = AnytimeSearch(rows, incumbent, control, pipeline)
    return Trial(boxes, cover, rows, incumbent, control, np.inf if discrete else LOST_ROWS_FOR_MILP[columns])


def _circuits(rows: Rows, incumbent: Incumbent, control: Control) -> Prover:
    nothing, everything = np.zeros(len(rows), bool), np.arange(len(rows))
    return CircuitSearch(Separator(rows.z, control), rows.weight, incumbent, nothing, everything, 0.0)


def is_discrete(columns: int, rows: int, levels: Callable[[], Indices | list[int]]) -> bool:
    """Whether a table is mostly flags, on few rows. `levels` counts each column's distinct values."""
    return (
        columns >= DISCRETE_COLUMNS and rows <= DISCRETE_ROWS and bool(np.mean(levels()) <= DISCRETE_LEVELS)
    )


def _columns(rows: Rows, control: Control) -> int:
    """The number of independent columns. Where that is too many for boxes, the number of all columns."""
    return len(control.run_interruptibly(lambda: rows.dependence, 20 * rows.z.size).columns) - 1


@dataclass(frozen=True)
class TrialState:
    searches: Stored
    trial_work: int
    handed_over: bool


class Trial:
    """Run one method for a while. Once the incumbent then loses few rows, hand it to another."""

    state_type = TrialState

    def __init__(
        self,
        first: Prover,
        make_second: Callable[[], Prover],
        rows: Rows,
        incumbent: Incumbent,
        control: Control,
        few_rows: float,
    ) -> None:
        self.provers, self.make_second, self.incumbent = [first], make_second, incumbent
        self.control, self._saved, self._trial_work, self._handed_over = (
            control,
            SavedSearches(),
            TRIAL_WORK,
            False,
        )
        # An optimum gives up about its loss over the typical weight.
        self.small_loss = few_rows * float(np.median(rows.weight))

    @property
    def name(self) -> str:
        return self.provers[-1].name

    @property
    def work(self) -> int:
        return sum(prover.work for prover in self.provers)

    @property
    def bound(self) -> float:
        return max(prover.bound for prover in self.provers)

    def steps(self) -> Iterator[None]:
        if not self._handed_over:
            resume_and_follow(self._saved, self.provers[0], self.incumbent, self.control)
            for _ in self.provers[0].steps():
                yield
                if (
                    self.work > self._trial_work
                    and self.bound < self.incumbent.cutoff
                    and self.incumbent.loss <= self.small_loss
                ):
                    self._saved, self._handed_over = SavedSearches(), True
                    break
        if self._handed_over:
            resume_and_follow(self._saved, second := self.make_second(), self.incumbent, self.control)
            self.provers.append(second)
            yield from second.steps()

    def state(self) -> TrialState:
        return TrialState(self._saved.state(), self._trial_work - self.work, self._handed_over)

    def resume(self, state: TrialState) -> None:
        self._saved = SavedSearches(state.searches)
        self._trial_work, self._handed_over = state.trial_work, state.handed_over
