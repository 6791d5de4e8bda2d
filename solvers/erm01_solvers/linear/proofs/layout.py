"""A frame that the checker accepts, and the rows in it as the box kernel takes them."""

from dataclasses import dataclass
from fractions import Fraction
from math import frexp, lcm

import numpy as np

from erm01_checker import SMALLEST, in_range, require
from erm01_checker.linear.frame import mapped

from ...arrays import Flags, Floats, Indices
from ...proof_fields import floats, subset, whole
from ...tolerances import BOX_ROUNDING
from ..boxes.layout import choose_axes, order_for_conflicts
from ..boxes.records import Box, Geometry
from ..geometry.relations import NOISE, Relations

# The checker's own rounding may differ from ours, by as much as its noise again.
LEEWAY = 2.01
MOST_DENOMINATOR = 100_000


@dataclass(frozen=True)
class Layout:
    step: bytes
    a: Floats  # the checker's rows in the frame, and their noise
    noise: Floats
    # The checker's number for each row of the geometry, which leaves out those of no known side.
    names: Indices
    geometry: Geometry

    def sides(self, box: Box) -> tuple[Flags, Flags]:
        """The checker's rows that are lost all over the box, and those that are right."""
        a, rank = self.a, self.a.shape[1]
        value, radius = (
            a @ box["centre"][:rank],
            np.abs(a) @ box["half"][:rank] + 2 * LEEWAY * self.noise,
        )
        return value < -radius, value > radius


def lay_out(z: Floats, weight: Indices, relations: Relations) -> Layout:
    kept = relations.basis
    centre, scale, mixing = choose_axes(z, weight.astype(np.float64), kept)
    mixing = scale[:, None] * mixing
    centre, mixing, factors = (
        _without_tiny_values(values) for values in (centre[:-1], mixing, _factors(relations))
    )
    with np.errstate(all="ignore"):
        a, noise = mapped(z, kept, centre, mixing, factors)
        if len(factors) and np.isinf(noise).any():
            factors = _without_tiny_values(np.array([_in_whole_numbers(relation) for relation in factors]))
            a, noise = mapped(z, kept, centre, mixing, factors)
        length = np.sqrt(np.einsum("ij,ij->i", a, a))
        names = (noise < length).nonzero()[0]
    unit = a.take(names, axis=0) / length[names, None]
    if (order := order_for_conflicts(unit, z[names, -1])) is not None:
        names, unit = names[order], unit[order]
    most_noise = LEEWAY * float((noise[names] / length[names]).max(initial=0)) + BOX_ROUNDING
    geometry = Geometry(
        unit, weight[names].astype(np.float64), z.take(names, axis=0), length[names], np.empty(0), most_noise
    )
    step = whole(1) + subset(kept[:-1]) + floats(centre) + floats(mixing) + floats(factors)
    return Layout(step, a, noise, names, geometry)


def _factors(relations: Relations) -> Floats:
    basis, dropped, mixes, scale = relations
    if not len(dropped):
        return np.empty((0, len(basis) + 1))
    return np.concatenate([mixes * scale[basis], -scale[dropped, None]], axis=1)[dropped.argsort()]


def _in_whole_numbers(factors: Floats) -> list[float]:
    """A relation between whole numbers may need a factor like 1/3. Times 3, it holds exactly."""
    parts = [frexp(factor) for factor in factors.tolist()]
    ratios = [Fraction(fraction).limit_denominator(MOST_DENOMINATOR) for fraction, _ in parts]
    common = lcm(*(ratio.denominator for ratio in ratios))
    if common > MOST_DENOMINATOR**2 or any(
        abs(r - f) > NOISE for r, (f, _) in zip(ratios, parts, strict=True)
    ):
        return factors.tolist()
    return [float(ratio * common) * 2.0**power for ratio, (_, power) in zip(ratios, parts, strict=True)]


def _without_tiny_values(values: Floats) -> Floats:
    if not in_range(values):
        values = values * (np.abs(values) >= SMALLEST)
        require(in_range(values), "the frame spans too many powers of 10")
    return values
