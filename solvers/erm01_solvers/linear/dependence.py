"""Drop the columns that the others explain, and bound what that does to each row.

A row is explained where moving each entry by at most BLUR of itself makes all the relations exact at once.
That flips it for no direction of clearance 1e-12. A stray row needs more, as where centring has left
its entries near zero but not their rounding errors.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices
from .relations import propose_relations
from .rows import BLUR

SAMPLE = 2000
# Strays are counted by the share of directions that may flip each. These decide only the speed.
MOST_DOUBT, DOUBT_PER_ROW = 2.0, 0.001
_ROUNDING = 2.0**-53
_CLEARANCE_LEFT = 0.75e-12  # of 1e-12, once a row has been moved by BLUR


@dataclass(frozen=True)
class Relations:
    dropped: Indices
    mixes: Floats  # (dropped, width): each makes the scaled rows vanish, and is -1 on its own column
    exponents: Indices

    def blurs(self, z: Floats) -> Floats:
        """For each row, the share by which a kept entry must move; 0 where the dropped ones can do it all."""
        rows = np.abs(np.ldexp(z, -self.exponents))
        misses, sizes, doubt = self._misses(z)
        own, blurs = rows[:, self.dropped], np.zeros(len(z))
        hard = np.flatnonzero((np.abs(misses) + doubt * sizes > BLUR * own).any(axis=1))
        if len(self.dropped) == 1:
            blurs[hard] = (np.abs(misses[hard]) / sizes[hard] + doubt)[:, 0]
            return blurs
        for part in np.array_split(hard, len(hard) * self.mixes.size // 1_000_000 + 1):
            # Each row's least move solves its own small system, one equation a relation.
            size = sizes[part, :, None] + 1e-300
            system = self.mixes * rows[part, None, :] / size
            inverse = np.linalg.pinv(system, rcond=1e-14)
            moves = np.abs(inverse @ (misses[part, :, None] / size))[..., 0] + np.abs(inverse) @ doubt
            # The inverse takes equations for equal that differ only by a very slight entry of their own.
            merged = np.einsum("rjk,rkj->rj", system, inverse) < 1 - 1e-6
            slight = (own[part] > 0) & (own[part] < 1e-12 * sizes[part])
            blurs[part] = np.where((merged & slight).any(axis=1), np.inf, moves.max(axis=1, initial=0))
        return blurs

    def sway(self, strays: Floats, anchors: Floats) -> Floats:
        """The most that each dropped column adds to each stray's value, as a share of its anchor's value.

        The anchor is an explained row. Its clearance limits the coefficient on that column.
        """
        misses, sizes, doubt = self._misses(strays)
        entries = np.abs(np.ldexp(anchors, -self.exponents)[np.arange(len(anchors)), self.dropped])
        with np.errstate(all="ignore"):
            return np.asarray((np.abs(misses) + doubt * sizes) / entries / _CLEARANCE_LEFT)

    def _misses(self, z: Floats) -> tuple[Floats, Floats, Floats]:
        """What each relation leaves of each row, its terms' size, and its rounding as a share of that."""
        scaled = np.ldexp(z, -self.exponents)
        doubt = (np.count_nonzero(self.mixes, axis=1) + 1) * _ROUNDING
        return scaled @ self.mixes.T, np.abs(scaled) @ np.abs(self.mixes.T), doubt


@dataclass(frozen=True)
class Dependence:
    columns: Indices  # those kept, with the intercept last
    blur: float = 0.0  # the share of itself by which a kept entry of an explained row is uncertain
    relations: Relations | None = None  # given, with an anchor for each, only where some rows stray
    anchors: Floats | None = None

    def strays(self, z: Floats) -> tuple[Indices, Floats]:
        """Which of these rows stray, and their sway."""
        assert self.relations and self.anchors is not None
        strays = np.flatnonzero(~(2 * self.relations.blurs(z) <= self.blur))
        return strays, self.relations.sway(z[strays], self.anchors)


def find_dependence(z: Floats) -> Dependence:
    independent = Dependence(np.arange(z.shape[1]))
    hopeless = len(z) > SAMPLE and not propose_relations(z[:: len(z) // SAMPLE + 1])
    if hopeless or not (proposed := propose_relations(z)):
        return independent
    exponents = np.frexp(np.abs(z).max(axis=0))[1].astype(np.int64)
    # Entries this far below their column's largest would underflow in the check.
    usable = ~((np.abs(np.ldexp(z, -exponents)) < 1e-250) & (z != 0)).any(axis=0)

    def without(dropped: list[int]) -> Dependence | None:
        return _checked(z, Relations(np.array(dropped), np.array([proposed[j] for j in dropped]), exponents))

    candidates = [j for j, mix in proposed.items() if usable[mix != 0].all()]
    if candidates and (found := without(candidates)):
        return found
    alone = {j: found for j in candidates if (found := without([j]))}
    exact = [j for j, found in alone.items() if not found.blur and not found.relations]
    for dropped in (list(alone), exact, list(alone)[:1]):
        if 0 < len(dropped) < len(candidates) and (found := without(dropped)):
            return found
    return independent


def _checked(z: Floats, relations: Relations) -> Dependence | None:
    """None where the strays would leave a search too much in doubt."""
    columns, blurs = np.delete(np.arange(z.shape[1]), relations.dropped), relations.blurs(z)
    explained = blurs <= BLUR
    blur = 2 * float(blurs[explained].max(initial=0))  # the intercept's move shifts the others too
    if explained.all():
        return Dependence(columns, blur)
    if not explained.any():
        return None
    anchors = z[np.where(explained[:, None], np.abs(z[:, relations.dropped]), -1).argmax(axis=0)]
    doubt = np.fmin(relations.sway(z[~explained], anchors).sum(axis=1), 1).sum()
    if doubt > MOST_DOUBT + DOUBT_PER_ROW * len(z):
        return None
    return Dependence(columns, blur, relations, anchors)
