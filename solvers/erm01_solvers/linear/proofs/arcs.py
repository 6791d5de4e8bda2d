"""Find arcs on which the checker's bound for two shared coefficients reaches a target."""

import numpy as np

from erm01_checker import in_range
from erm01_checker.linear.arcs import losses, quadrants
from erm01_checker.linear.table import Table

from ...arrays import Floats

MOST_HALVINGS, MOST_SHORT = 7, 24


def arcs_for(table: Table, target: float) -> Floats | None:
    """The ends that `bound_by_arcs` takes. An arc that falls short is halved, within limits."""
    values = table.values[-2:]
    if min(map(len, values)) < 2:
        return None
    with np.errstate(all="ignore"):
        spread = np.array([own[ranks].std() for own, ranks in zip(values, table.ranks[-2:], strict=True)])
        steps, spans = (np.array([of(own) for own in values]) / spread for of in (_least_step, np.ptp))
        # A share is the second column's part in a direction, on columns of equal spread.
        low, high = steps[0] / (steps[0] + 1.1 * spans[1]), 1 - steps[1] / (steps[1] + 1.1 * spans[0])
        low, high = np.clip([low, high], 1e-15, 1 - 1e-15)

        def ends(shares: Floats) -> Floats:
            return np.stack([1 - shares, shares], axis=1) / spread

        is_spanned = (
            low * spans[1] * 1.01 < (1 - low) * steps[0] and (1 - high) * spans[0] * 1.01 < high * steps[1]
        )
        if not (is_spanned and in_range(outer := ends(np.array([low, high]))) and outer.all()):
            return None
    ways = np.repeat(quadrants(table), 2, axis=0)
    starts, stops = np.resize([low, 0.5], len(ways)), np.resize([0.5, high], len(ways))
    shares = {low, 0.5, high}
    for _ in range(MOST_HALVINGS):
        is_short = losses(table, ends(starts) * ways, ends(stops) * ways) < target
        if not is_short.any():
            return ends(np.array(sorted(shares)))
        if is_short.sum() > MOST_SHORT:
            break
        middles = (starts + stops)[is_short] / 2
        starts, stops = np.append(starts[is_short], middles), np.append(middles, stops[is_short])
        ways, shares = np.tile(ways[is_short], (2, 1)), shares | set(middles.tolist())
    return None


def _least_step(values: Floats) -> float:
    return float(np.diff(values).min())
