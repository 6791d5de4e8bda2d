"""What an experiment found, and its files."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..checks import check_choice
from ..disk.outputs import atomic_writer, write_csv, write_figure
from ..errors import InputError
from .design import AXES
from .slopes import fit_slopes

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False)
class Rates:
    """What `rates` measured. `save` writes the three tables as CSV files, and the figure as rates.png.

    A *cell* is one combination of `method`, `distribution`, `family`, `labelling`, `n`, `propensity`,
    `margin`, `d` and `vc`.

    Attributes:
        table: rates.csv, with a row for each cell. It has the mean `excess_risk` with its `standard_error`
            and 95% interval from `low` to `high`; the solves that were `proved`, `unproved` and `failed`;
            and the theory's `critical_margin`, `upper_rate` and `minimax_lower_bound`.
        slopes: slopes.csv, with a row for each line of the grid. It has the axis `against`, the number of
            `cells`, the least-squares log-log `slope` from `low` to `high`, and the theory's
            `upper_rate_slope` and `minimax_lower_bound_slope`.
        runs: runs.csv, with a row for each solve. It has the cell, `member`, `repeat`, `status`,
            `excess_risk`, and the `seed` with which `simulate` draws that sample.

    A mean has Student's interval, which needs about ten repeats. Excess risks are skewed, so its upper limit
    also allows for one more sample as bad as the worst. A slope's interval covers sampling error, and not a
    bend in the curve. On Assouad's family, V members are run, of which member k has its first k bits set.
    A cell shows the largest of their means, with an interval that holds for all of them at once.
    Where rules tie, the figures are for the one that erm01 returns on one thread.
    """

    table: pd.DataFrame
    runs: pd.DataFrame

    @property
    def slopes(self) -> pd.DataFrame:
        """A log-log slope for each line of the grid."""
        return fit_slopes(self.table)

    def figure(self, against: str | None = None) -> "Figure":
        """Against "n", "propensity", "margin" or "d": by default, the first of them that varies."""
        from .figure import draw

        return draw(self.table, figure_axis(self.table, against))

    def save(self, folder: str | Path, against: str | None = None) -> None:
        """Write rates.csv, slopes.csv, runs.csv and rates.png."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for name, frame in (("rates", self.table), ("slopes", self.slopes), ("runs", self.runs)):
            with atomic_writer(folder / f"{name}.csv") as stream:
                write_csv(stream, list(frame.columns), plain_rows(frame))
        write_figure(folder / "rates.png", self.figure(against))


def figure_axis(cells: pd.DataFrame, against: str | None) -> str:
    """The column to plot against. d is shown as its VC dimension."""
    if against is None:
        against = next((axis for axis in AXES if cells[axis].nunique() > 1), "n")
    check_choice("against", against, AXES)
    if not cells[against].any():
        raise InputError("Every margin is 0, which a log axis cannot show; plot against another axis.")
    return "vc" if against == "d" else against


def plain_rows(frame: pd.DataFrame) -> list[list[Any]]:
    """Python's own numbers, and None for what is missing."""
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
