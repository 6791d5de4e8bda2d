"""Dependent columns: smaller sets of coordinates that between them give every split of the rows.

Adding a multiple of a relation between the columns to a direction changes no row's side, and can zero a
coordinate. It may lower the direction's clearance, so the search must then cover a lower one.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Indices
from ...tolerances import ROUNDOFF

CLEARANCE, LEAST_CLEARANCE = 1e-12, 1e-13
FEWEST_COORDINATES, MOST_COORDINATES, MOST_FACES = 3, 30, 300
RANK_TOLERANCE, NOISE = 1e-12, 1e-9  # only for proposing a relation


class Faces(NamedTuple):
    """A direction of clearance above 1e-12 splits the rows as one above `clearance` on some face does."""

    coordinates: list[tuple[int, ...]]
    clearance: float = CLEARANCE


def independent_faces(z: Floats, coordinates: Indices, signs: Indices) -> Faces:
    """`z` has a row for each coordinate, the intercept among them, and `signs` an entry."""
    waiting = {tuple(coordinates.tolist()): CLEARANCE}
    faces: dict[tuple[int, ...], float] = {}
    while waiting:
        clearance = waiting.pop(face := max(waiting, key=len))
        is_tried = (
            FEWEST_COORDINATES < len(face) <= MOST_COORDINATES and len(waiting) + len(faces) < MOST_FACES
        )
        zeroed, left = _reduction(z[list(face)], signs[list(face)], clearance) if is_tried else ([], 0.0)
        if not left > LEAST_CLEARANCE:
            faces[face] = clearance
            continue
        for place in zeroed:
            smaller = face[:place] + face[place + 1 :]
            waiting[smaller] = min(waiting.get(smaller, left), left)
    return Faces(sorted(faces), min(faces.values()))


def _reduction(z: Floats, signs: Indices, clearance: float) -> tuple[list[int], float]:
    """Coordinates of which one can always be zeroed, and the clearance that is then left."""
    if (relation := proposed_relation(z)) is None:
        return [], 0.0
    involved = np.flatnonzero(relation)
    terms = z[involved] * relation[involved, None]
    sizes = np.abs(terms).sum(axis=0)
    miss = np.max(np.abs(terms.sum(axis=0)) / np.where(sizes > 0, sizes, 1)) + (len(terms) + 2) * ROUNDOFF
    for place, own in zip(involved.tolist(), np.abs(terms), strict=True):
        # Where the other terms never cancel, handing this one's coefficient to them makes no row larger.
        handed = -signs[place] * np.sign(relation * relation[place])
        keeps_signs = np.delete((signs == 0) | (relation == 0) | (signs == handed), place).all()
        if keeps_signs and (sizes <= 2.001 * own).all():
            return [place], (clearance - 2.002 * miss) / 1.002
    # The least multiple that zeroes any coordinate at most doubles the others, and turns no sign.
    return involved.tolist(), (clearance - miss) / 2.001


def proposed_relation(z: Floats) -> Floats | None:
    """Between the first coordinate that those before it explain, and them."""
    lengths = np.linalg.norm(z, axis=1)
    triangle = np.asarray(np.linalg.qr(z.T / lengths, mode="r"))
    last = int(np.append(np.abs(triangle.diagonal()) < RANK_TOLERANCE, True).argmax())
    if last == len(z):
        return None
    support = np.flatnonzero(np.abs(np.linalg.solve(triangle[:last, :last], triangle[:last, last])) > NOISE)
    relation = np.zeros(len(z))
    relation[last] = -1
    for _ in range(3):  # each fit is to what the last one left, as a share of each row's size
        sizes = np.abs(relation) @ np.abs(z) if relation[support].any() else np.ones(z.shape[1])
        weight = 1 / np.maximum(sizes, 1e-6 * sizes.max())
        relation[support] -= np.linalg.lstsq((z[support] * weight).T, relation @ z * weight)[0]
    return relation
