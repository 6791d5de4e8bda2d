"""Drop the columns that the others explain, and bound what that does to each row.

A row is explained where moving each entry by at most PERTURBATION of itself makes all the relations exact
at once. That flips it for no direction of clearance 1e-12. A stray row needs more, as where centring has
left its entries near zero but not their rounding errors.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ...arrays import Floats, Indices
from ...tolerances import CLEARANCE_LEFT, ROUNDOFF, SMALLEST
from .perturbation import row_perturbations
from .relations import Relations, propose_relations

# Strays are counted by the share of directions that may flip each. These decide only the speed.
MOST_DOUBT, DOUBT_PER_ROW = 2.0, 0.001
# Dividing a moved row by its intercept restores that, and at most doubles the other entries' moves.
INTERCEPT_FACTOR = 2.01


@dataclass(frozen=True)
class Dependence:
    columns: Indices  # those kept, with the intercept last
    perturbation: float = 0.0  # the share of itself by which a kept entry of an explained row is uncertain
    relations: Relations | None = None  # given, with an anchor for each, only where some rows stray
    anchors: Floats | None = None

    def strays(self, z: Floats) -> tuple[Indices, Floats]:
        """Which of these rows stray, and the dropped columns' influence on them."""
        assert self.relations and self.anchors is not None
        shares = INTERCEPT_FACTOR * row_perturbations(z, tuple(self.relations))
        strays = np.flatnonzero(~(shares <= self.perturbation))
        return strays, _influence(self.relations, z[strays], self.anchors)


def find_dependence(z: Floats, most_columns: int) -> Dependence:
    """Drops nothing where more than `most_columns` would be left, the intercept among them."""
    basis, dropped, mixes, scale = propose_relations(z, most_columns)
    if not len(dropped):
        return Dependence(basis)

    @cache  # the fallbacks below often name the same relations
    def without(*numbers: int) -> Dependence | None:
        return _checked(z, Relations(basis, dropped[list(numbers)], mixes[list(numbers)], scale))

    if found := without(*range(len(dropped))):
        return found
    alone = {j: found for j in range(len(dropped)) if (found := without(j))}
    exact = [j for j, found in alone.items() if not found.perturbation and not found.relations]
    for chosen in (list(alone), exact, list(alone)[:1]):
        if chosen and (found := without(*chosen)):
            return found
    return Dependence(np.arange(z.shape[1]))


def _checked(z: Floats, relations: Relations) -> Dependence | None:
    """None where the strays would leave a search too much in doubt."""
    columns, shares = (
        np.delete(np.arange(z.shape[1]), relations.dropped),
        row_perturbations(z, tuple(relations)),
    )
    explained = shares < np.inf
    perturbation = INTERCEPT_FACTOR * float(shares[explained].max(initial=0))
    if explained.all():
        return Dependence(columns, perturbation)
    if not explained.any():
        return None
    anchors = z[np.where(explained[:, None], np.abs(z[:, relations.dropped]), -1).argmax(axis=0)]
    doubt = np.fmin(_influence(relations, z[~explained], anchors).sum(axis=1), 1).sum()
    if doubt > MOST_DOUBT + DOUBT_PER_ROW * len(z):
        return None
    return Dependence(columns, perturbation, relations, anchors)


def _influence(relations: Relations, strays: Floats, anchors: Floats) -> Floats:
    """The most that each dropped column adds to each stray's value, as a share of its anchor's value.

    The anchor is an explained row. Its clearance limits the coefficient on that column, and the stray's
    value is off by that coefficient times the relation's miss. SMALLEST**2 covers terms that underflow.
    """
    basis, dropped, mixes, scale = relations
    with np.errstate(all="ignore"):
        kept, own = strays[:, basis] * scale[basis], strays[:, dropped] * scale[dropped]
        rounding = (len(basis) + 2) * ROUNDOFF * (np.abs(kept) @ np.abs(mixes.T) + np.abs(own))
        misses = np.abs(kept @ mixes.T - own) + rounding + SMALLEST**2 * (1 + np.abs(mixes).sum(axis=1))
        entries = np.abs(anchors[np.arange(len(dropped)), dropped]) * scale[dropped]
        return np.asarray(misses / entries / CLEARANCE_LEFT)
