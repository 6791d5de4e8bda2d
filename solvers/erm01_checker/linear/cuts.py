"""Where to split a cone. Any choice is valid, so a sceptic may skip this: only the speed depends on it."""

import numpy as np

from .. import Flags, Floats, Wholes
from ..rules import Target
from .batches import Cones, Points

FEWEST_DRAWN, MOST_DRAWN, GAIN_WEIGHT = 40, 96, 3
# A cone is stalled after PATIENCE splits for each ray that left most of its points open.
PATIENCE, MOST_POINTS, STALLS = 3, 0.9, 1 << 16


def choose_cuts(points: Points, cones: Cones, target: Target) -> tuple[Wholes, Wholes, Floats, Wholes]:
    """The two rays that disagree most, and the mix of them at which the middle one of those points turns.

    A stalled cone is cut along its first open point, which a few such cuts settle.
    """
    each, rank = np.arange(len(cones.opens)), cones.rays.shape[1]
    before, stalls = np.divmod(cones.history, STALLS)
    has_gained = (cones.opens < MOST_POINTS * before) | (before == 0)
    history = np.where(has_gained, cones.opens * STALLS, cones.history + 1)
    drawn = _drawn(points, cones, target, ~has_gained & (stalls >= PATIENCE * rank))
    bits = np.unpackbits(cones.sides[drawn].astype("<u4").view(np.uint8), bitorder="little")
    bits = bits.reshape(*drawn.shape, 32)
    positive, negative = bits[:, :, :rank].astype(np.float32), bits[:, :, 16 : 16 + rank].astype(np.float32)
    # Without a liking for long edges, the cones would shrink for ever towards a ray on which many points tie.
    lengths = np.abs(cones.rays[:, :, None] - cones.rays[:, None]) @ np.ones(rank)
    scores = positive.mT @ negative * np.sqrt(np.sqrt(lengths))
    first, second = np.divmod((scores + scores.mT).reshape(len(each), -1).argmax(axis=1), rank)
    sides = cones.sides[drawn]
    one, other = sides >> first[:, None], sides >> second[:, None]
    differs = (one & other >> 16 | other & one >> 16) & 1
    ends = np.stack([cones.rays[each, first], cones.rays[each, second]], axis=1)
    values = ends @ points.z.take(cones.point[drawn], axis=1).transpose(1, 0, 2)
    ratios = np.sort(
        np.abs(np.divide(values[:, 0], values[:, 1], np.full(drawn.shape, np.inf), where=differs > 0))
    )
    return first, second, ratios[each, differs.sum(axis=1) // 2], history


def _drawn(points: Points, cones: Cones, target: Target, is_stalled: Flags) -> Wholes:
    """Equally many open points of each cone, evenly spread over their weights."""
    price = GAIN_WEIGHT * (abs(target.most_load) + 1) / (abs(target.least_gain) + 1)
    running = np.cumsum(points.load.take(cones.point) + price * points.gain.take(cones.point))
    lasts = np.cumsum(cones.opens) - 1
    firsts, ends = lasts + 1 - cones.opens, running[lasts]
    size = int(np.clip(2 * np.sqrt(cones.opens.mean()) + cones.rays.shape[1], FEWEST_DRAWN, MOST_DRAWN))
    marks = ends[:, None] - np.diff(ends, prepend=0)[:, None] * (np.arange(size, 0, -1) - 0.5) / size
    return running.searchsorted(marks).clip(firsts[:, None], np.where(is_stalled, firsts, lasts)[:, None])
