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
    table: pd.DataFrame  # a row for each method and cell
    runs: pd.DataFrame  # a row for each solve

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
