"""Drop the columns that the others explain, and bound what that does to each row.

A row is explained where moving each entry by at most PERTURBATION of itself makes all the relations exact
at once. That flips it for no direction of clearance 1e-12. A stray row needs more, as where centring has
left its entries near zero but not their rounding errors.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import Floats, Indices
from .relations import propose_relations, spanning_columns
from .rows import PERTURBATION

WIDEST, MOST_WORK = 1000, 500_000_000  # past these, the check would cost more than it saves
# Strays are counted by the share of directions that may flip each. These decide only the speed.
MOST_DOUBT, DOUBT_PER_ROW = 2.0, 0.001
_ROUNDING = 2.0**-53
_CLEARANCE_LEFT = 0.75e-12  # of 1e-12, once a row has been moved by PERTURBATION


@dataclass(frozen=True)
class Relations:
    dropped: Indices
    involved: Indices  # sorted, with the dropped columns among them
    mixes: Floats  # (dropped, involved): each makes the scaled rows vanish, and is -1 on its own column
    exponents: Indices

    def perturbations(self, z: Floats) -> Floats:
        """For each row, the share by which a kept entry must move; 0 where the dropped ones can do it all."""
        rows, perturbations = self._scaled(z), np.zeros(len(z))
        misses, sizes = self._misses(rows)
        hard = np.flatnonzero(
            (np.abs(misses) + self._doubt * sizes > PERTURBATION * self._own(rows)).any(axis=1)
        )
        if len(self.dropped) == 1:
            perturbations[hard] = (np.abs(misses[hard]) / sizes[hard] + self._doubt)[:, 0]
        elif len(hard):
            distinct, copies = _distinct(rows[hard] * z[hard, -1:] + 0.0)
            work = len(distinct) * len(self.dropped) * self.mixes.size
            parts = np.array_split(distinct, len(distinct) * self.mixes.size // 1_000_000 + 1)
            perturbations[hard] = (
                np.inf if work > MOST_WORK else np.concatenate([*map(self._joint, parts)])[copies]
            )
        return perturbations

    def influence(self, strays: Floats, anchors: Floats) -> Floats:
        """The most that each dropped column adds to each stray's value, as a share of its anchor's value.

        The anchor is an explained row. Its clearance limits the coefficient on that column.
        """
        misses, sizes = self._misses(self._scaled(strays))
        entries = np.diag(self._own(self._scaled(anchors)))
        with np.errstate(all="ignore"):
            return np.asarray((np.abs(misses) + self._doubt * sizes) / entries / _CLEARANCE_LEFT)

    def _joint(self, rows: Floats) -> Floats:
        """Each row's least move solves its own small system, one equation a relation."""
        (misses, sizes), own = self._misses(rows), self._own(rows)
        divisor = sizes[..., None] + 1e-300
        system = self.mixes * np.abs(rows[:, None, :]) / divisor
        inverse = np.linalg.pinv(system, rcond=1e-14)
        moves = np.abs(inverse @ (misses[..., None] / divisor))[..., 0] + np.abs(inverse) @ self._doubt
        # The inverse takes equations for equal that differ only by a very slight entry of their own.
        merged = np.einsum("rjk,rkj->rj", system, inverse) < 1 - 1e-6
        slight = (own > 0) & (own < 1e-12 * sizes)
        return np.where((merged & slight).any(axis=1), np.inf, moves.max(axis=1, initial=0))

    @property
    def _doubt(self) -> Floats:
        """The rounding of each relation's miss, as a share of the size of its terms."""
        return np.asarray((np.count_nonzero(self.mixes, axis=1) + 1) * _ROUNDING)

    def _scaled(self, z: Floats) -> Floats:
        return np.ldexp(z[:, self.involved], -self.exponents)

    def _own(self, rows: Floats) -> Floats:
        return np.abs(rows[:, np.searchsorted(self.involved, self.dropped)])

    def _misses(self, rows: Floats) -> tuple[Floats, Floats]:
        """What each relation leaves of each scaled row, and the size of its terms."""
        return rows @ self.mixes.T, np.abs(rows) @ np.abs(self.mixes.T)


@dataclass(frozen=True)
class Dependence:
    columns: Indices  # those kept, with the intercept last
    perturbation: float = 0.0  # the share of itself by which a kept entry of an explained row is uncertain
    relations: Relations | None = None  # given, with an anchor for each, only where some rows stray
    anchors: Floats | None = None

    def strays(self, z: Floats) -> tuple[Indices, Floats]:
        """Which of these rows stray, and their influence."""
        assert self.relations and self.anchors is not None
        strays = np.flatnonzero(~(2 * self.relations.perturbations(z) <= self.perturbation))
        return strays, self.relations.influence(z[strays], self.anchors)


def find_dependence(z: Floats, most_columns: float = np.inf) -> Dependence:
    """Drops nothing where more than `most_columns` would be left, the intercept among them."""
    independent, columns = Dependence(np.arange(z.shape[1])), spanning_columns(z)
    if len(columns) == z.shape[1] or len(columns) > most_columns or z.shape[1] > WIDEST:
        return independent
    others, mixes = propose_relations(z, columns)
    exponents = np.frexp(np.abs(z).max(axis=0))[1].astype(np.int64)
    # Entries this far below their column's largest would underflow in the check.
    unusable = ((np.abs(np.ldexp(z, -exponents)) < 1e-250) & (z != 0)).any(axis=0)

    @cache  # the fallbacks below often name the same relations
    def without(*numbers: int) -> Dependence | None:
        chosen = list(numbers)
        involved = np.flatnonzero(mixes[chosen].any(axis=0))
        return _checked(
            z, Relations(others[chosen], involved, mixes[chosen][:, involved], exponents[involved])
        )

    candidates = np.flatnonzero(~mixes[:, unusable].any(axis=1)).tolist()
    if candidates and (found := without(*candidates)):
        return found
    alone = {j: found for j in candidates if (found := without(j))}
    exact = [j for j, found in alone.items() if not found.perturbation and not found.relations]
    for chosen in (list(alone), exact, list(alone)[:1]):
        if chosen and (found := without(*chosen)):
            return found
    return independent


def _checked(z: Floats, relations: Relations) -> Dependence | None:
    """None where the strays would leave a search too much in doubt."""
    columns, perturbations = np.delete(np.arange(z.shape[1]), relations.dropped), relations.perturbations(z)
    explained = perturbations <= PERTURBATION
    perturbation = 2 * float(
        perturbations[explained].max(initial=0)
    )  # the intercept's move shifts the others too
    if explained.all():
        return Dependence(columns, perturbation)
    if not explained.any():
        return None
    anchors = z[np.where(explained[:, None], np.abs(z[:, relations.dropped]), -1).argmax(axis=0)]
    doubt = np.fmin(relations.influence(z[~explained], anchors).sum(axis=1), 1).sum()
    if doubt > MOST_DOUBT + DOUBT_PER_ROW * len(z):
        return None
    return Dependence(columns, perturbation, relations, anchors)


def _distinct(rows: Floats) -> tuple[Floats, Indices]:
    """One-hot columns repeat a few patterns over many rows."""
    keys = np.ascontiguousarray(rows).view(f"V{8 * rows.shape[1]}")[:, 0]
    _, firsts, copies = np.unique(keys, return_index=True, return_inverse=True)
    return rows[firsts], copies
