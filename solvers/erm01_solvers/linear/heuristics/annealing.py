"""Set up and cool a walk over the corners of the rows' arrangement."""

import numpy as np

from ...arrays import Floats
from ...search.control import Control
from .coordinates import Coordinates
from .walk import walk

WALK_ROWS = 600
WALK_SLICE = 20_000_000
FIRST_HEAT, LAST_HEAT = 0.5, 0.1  # in typical weights
CALM_ROWS = 250  # with more, the loss is rougher, and the walk is made hotter
MAGNIFICATION = 1e6  # of the walk's point, so that its levels only break ties


def step_work(space: Coordinates) -> int:
    return 1500 + min(len(space.weight), 2 * _walk_rows(space)) * (space.rank + 12) // 4


def anneal(
    space: Coordinates, point: Floats, steps: int, rng: np.random.Generator, control: Control
) -> Floats:
    """The best direction that a walk from this point finds."""
    rank, length = space.rank, np.linalg.norm(point)
    if rank == 1 or not 0 < length < np.inf:
        return space.direction(point)
    point = point / length
    unit, weight = _near(space, point, rng)
    tracked = np.concatenate([unit, np.eye(rank)])
    # The first edges are the axes at right angles to the point, by a Householder reflection.
    mirror = point + np.copysign(np.arange(rank) == 0, point[0])
    rates = np.ascontiguousarray(tracked.T[1:] - np.outer(mirror[1:] / abs(mirror[0]), tracked @ mirror))
    slack = MAGNIFICATION * tracked @ point - np.concatenate([rng.uniform(1, 2, len(unit)), np.zeros(rank)])
    roughness = min(max(np.sqrt(len(space.weight) / CALM_ROWS), 1), 4) ** rng.uniform(0.3, 1.1)
    heat = (
        FIRST_HEAT
        * roughness
        * 2.5 ** rng.uniform(-1, 1)
        * (LAST_HEAT / FIRST_HEAT) ** (np.arange(steps) / steps)
    )
    chance, least, stride = rng.uniform(size=steps), np.inf, WALK_SLICE // step_work(space) + 1
    for first in range(0, steps, stride):
        control.check()
        part = slice(first, first + stride)
        least = walk(rates, slack, weight, heat[part], chance[part], least, point)
    return space.direction(point)


def _walk_rows(space: Coordinates) -> int:
    return max(WALK_ROWS, 20 * space.rank)


def _near(space: Coordinates, point: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The rows nearest the hyperplane, and a thinning sample of the others to hold it in place."""
    unit, weight, wanted = space.unit, space.weight, _walk_rows(space)
    if len(weight) <= 1.5 * wanted:
        return unit, weight
    distance = np.abs(unit @ point) + 1e-12
    chance = np.minimum(np.partition(distance, wanted)[wanted] / distance, 1) ** 3
    chosen = rng.permutation(np.flatnonzero(rng.uniform(size=len(weight)) < chance))[: 4 * wanted]
    chosen = np.r_[chosen[~space.is_sign_row[chosen]], np.flatnonzero(space.is_sign_row)]
    return unit[chosen], weight[chosen]
