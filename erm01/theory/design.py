"""The grid of an experiment: one cell for each n, propensity, margin and d."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any

from ..checks import check_choice
from ..errors import InputError
from ..wording import option
from .assouad import Assouad
from .bounds import critical_margin
from .checks import check_margin, check_propensity
from .distributions import Distribution, Gaussians, Massart
from .labelling import Labelling
from .simulation import check_size, simulate
from .vc import vc_dimension

DISTRIBUTIONS = ("massart", "assouad", "gaussians")
AXES = ("n", "propensity", "margin", "d")


@dataclass(frozen=True, kw_only=True)
class Cell:
    """One point of the grid, in plain values, so that it can name a stored result."""

    distribution: str
    family: str
    labelling: str
    steepness: float
    separation: float | None
    n: int
    propensity: float
    margin: float
    d: int

    @property
    def vc(self) -> int:
        return vc_dimension(self.d, family=self.family)

    @property
    def critical_margin(self) -> float:
        return critical_margin(self.n, vc=self.vc, propensity=self.propensity)

    @property
    def members(self) -> int:
        """Assouad's light points are interchangeable, so a member is known by how many bits are 1."""
        return self.vc if self.distribution == "assouad" else 1

    def member(self, ones: int) -> Distribution:
        if self.distribution == "assouad":
            return Assouad.for_sample(
                self.n,
                d=self.d,
                family=self.family,
                margin=self.margin,
                propensity=self.propensity,
                bits=[int(bit < ones) for bit in range(self.vc - 1)],
            )
        if self.separation is not None:
            return Gaussians(d=self.d, family=self.family, separation=self.separation)
        return Massart(d=self.d, family=self.family, margin=self.margin)

    def labels(self) -> Labelling:
        return Labelling(self.labelling, propensity=self.propensity, steepness=self.steepness)


def grid(
    distribution: str,
    *,
    family: str,
    labelling: str,
    steepness: float,
    separation: float | None,
    n: Any,
    propensity: Any,
    margin: Any,
    d: Any,
) -> list[Cell]:
    """Every cell, checked here so that a mistake shows before any work starts."""
    margin, separation = _shape(distribution, margin, separation)
    cells = set()
    for rows, least, h, columns in product(*map(as_values, AXES, (n, propensity, margin, d))):
        check_size(rows, columns)
        check_propensity(least)
        check_margin(h)
        cell = Cell(
            distribution=distribution,
            family=str(family),
            labelling=labelling,
            steepness=float(Labelling(labelling, steepness=steepness).steepness),
            separation=separation,
            n=int(rows),
            propensity=float(least),
            margin=float(h),
            d=int(columns),
        )
        simulate(cell.member(0), 1, labelling=cell.labels())
        cells.add(cell)
    return sorted(cells, key=lambda cell: (cell.d, cell.margin, cell.propensity, cell.n))


def as_values(name: str, given: Any) -> list[Any]:
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not values:
        raise InputError(f"{option(name)} is empty; give at least one value.")
    return values


def _shape(distribution: str, margin: Any, separation: float | None) -> tuple[Any, float | None]:
    """The margin and the separation, with the distribution's defaults filled in."""
    check_choice("distribution", distribution, DISTRIBUTIONS)
    if distribution == "gaussians":
        if margin is not None:
            raise InputError("Overlapping Gaussians have no margin; leave it out, and set their separation.")
        return 0, float((Gaussians() if separation is None else Gaussians(separation=separation)).separation)
    if separation is not None:
        raise InputError("Only the Gaussians have a separation; leave it out, and set the margin.")
    default = Massart.margin if distribution == "massart" else 0
    return default if margin is None else margin, None
