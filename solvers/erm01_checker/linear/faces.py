"""Dependent columns. Adding a multiple of their relation to a direction changes no row's side.

That can zero a coefficient, so it is enough to search some *faces*: smaller sets of coordinates. It may lower
the direction's clearance, so the search must then cover a lower one.
"""

from collections.abc import Callable

import numpy as np

from .. import ROUNDOFF, Floats, Wholes, require

Face = tuple[int, ...]
# Reading floats as decimals and changing long columns take up to 0.2% off the claim's 1e-12.
CLEARANCE, LEAST_CLEARANCE = 0.997e-12, 0.99e-13
MOST_FACES = 1024


def faces(z: Floats, signs: Wholes, relation_on: Callable[[Face, float], Floats]) -> dict[Face, float]:
    """Each with the clearance to cover. `z` has a row for each coordinate. Zeros stand for no relation."""
    waiting, found = {tuple(range(len(z))): CLEARANCE}, {}
    while waiting:
        clearance = waiting.pop(face := max(waiting, key=len))
        if not (relation := relation_on(face, clearance)).any():
            found[face] = clearance
            continue
        zeroed, left = reduced(z[list(face)], signs[list(face)], relation, clearance)
        require(left > LEAST_CLEARANCE and len(face) > 1, "a relation between its columns does not hold")
        require(len(waiting) + len(found) <= MOST_FACES, "there are too many faces")
        for place in zeroed:
            smaller = face[:place] + face[place + 1 :]
            waiting[smaller] = min(waiting.get(smaller, left), left)
    return found


def reduced(z: Floats, signs: Wholes, relation: Floats, clearance: float) -> tuple[list[int], float]:
    """Coordinates of which one can always be zeroed, and the clearance that is then left."""
    involved = np.flatnonzero(relation)
    terms, ways, signs = z[involved] * relation[involved, None], np.sign(relation[involved]), signs[involved]
    sizes = np.abs(terms).sum(axis=0)
    miss = (np.abs(terms.sum(axis=0)) / np.where(sizes > 0, sizes, 1)).max() + (len(terms) + 2) * ROUNDOFF
    for place, own in enumerate(np.abs(terms)):
        # If the others' terms never cancel, they can take over this one's coefficient at no cost in size.
        keeps_signs = np.delete((signs == 0) | (signs == -signs[place] * ways * ways[place]), place).all()
        if keeps_signs and (sizes <= 2.001 * own).all():
            return [int(involved[place])], (clearance - 2.002 * miss) / 1.002
    # The least multiple that zeroes any coefficient turns no sign, and at most doubles the others.
    return involved.tolist(), (clearance - miss) / 2.001
