"""No hyperplane reaches a target: the checker splits cones of directions until none can hold one that does.

A *cone* is all positive mixes of some *rays*, which lie in one orthant. There a point's value and the summed
sizes of its terms are both linear in the direction. So a direction with clearance calls a point positive only
if some ray clearly does, and likewise negative. A point on which the rays disagree is *open*.
"""

from collections.abc import Callable, Iterable

import numpy as np

from .. import ROUNDOFF, Flags, Floats, Wholes, require
from ..rules import Target
from .batches import NEGATIVE, POSITIVE, Cones, Points
from .cuts import choose_cuts

# No terms cancel within an orthant, so a split moves each entry of a ray by at most 2 * ROUNDOFF of itself.
# The value of a point on up to 16 coordinates, and the sizes of its terms, err by less than 20 more.
SPLIT_ROUNDING, VALUE_ROUNDING = 2.01 * ROUNDOFF, 20 * ROUNDOFF
MOST_RAYS = 16
LEAST_ENTRY = 1e-150  # of a point or a ray, unless it is 0, so that no product underflows
AT_ONCE = 15_000  # open points; this decides only the speed


def close_all(
    points: Points, roots: Iterable[Cones], target: Target, clearance: float, watch: Callable[[], None]
) -> None:
    """Raises `ProofError` unless no direction in these cones with a greater clearance reaches the target."""
    roots, waiting = iter(roots), list[Cones]()
    while True:
        watch()
        batch, size = [], 0
        while size < AT_ONCE:
            if not waiting and (root := next(roots, None)):
                waiting.append(_settled(points, root, target))
            if not waiting:
                break
            batch.append(waiting.pop())
            size += len(batch[-1].point)
        if not size:
            return
        cones = Cones(*map(np.concatenate, zip(*batch, strict=True))) if len(batch) > 1 else batch[0]
        waiting += [_settled(points, half, target) for half in _halves(points, cones, target, clearance)]


def orthants(z: Floats, members: Wholes, signs: Wholes) -> Cones:
    """One for each row of `signs`, with all these points still open."""
    bits, none = 1 << np.arange(len(z)), np.zeros(len(signs), np.int64)
    above, below = bits @ (z[:, members] > 0), bits @ (z[:, members] < 0)
    turned = ((signs < 0) @ bits)[:, None] * (1 + (1 << 16))
    sides = (above | below << 16) & ~turned | (below | above << 16) & turned
    rays, point = signs[:, :, None] * np.eye(len(z)), np.tile(members, len(signs))
    return Cones(rays, none, none, none, none, none + len(members), point, sides.ravel())


def _halves(points: Points, cones: Cones, target: Target, clearance: float) -> Iterable[Cones]:
    """A positive mix of two rays replaces each of them in turn, so the halves cover the cone."""
    first, second, ratio, history = choose_cuts(points, cones, target)
    each, depth, near = np.arange(len(ratio)), cones.depth + 1, (1 / (1 + ratio))[:, None]
    far = ratio[:, None] * near
    ray = near * cones.rays[each, first] + far * cones.rays[each, second]
    clear = clearance - VALUE_ROUNDING - SPLIT_ROUNDING * depth.max()
    in_range = np.minimum(near, far).min() > LEAST_ENTRY and (np.abs(ray[ray != 0]) > LEAST_ENTRY).all()
    require(in_range and clear > clearance / 4, "some rows lie too nearly on one hyperplane")
    terms = points.z.take(cones.point, axis=1) * ray.T.repeat(cones.opens, axis=1)
    value, least = terms.sum(axis=0), clear * np.abs(terms, out=terms).sum(axis=0)
    differing = cones.sides ^ ((value > least) * POSITIVE | (value < -least) * NEGATIVE)
    for replaced in (first, second):
        rays, own = cones.rays.copy(), ((1 + (1 << 16)) << replaced).repeat(cones.opens)
        rays[each, replaced] = ray
        yield cones._replace(rays=rays, depth=depth, history=history, sides=cones.sides ^ differing & own)


def _settled(points: Points, cones: Cones, target: Target) -> Cones:
    """The cones that may still reach the target, with the points that are still open."""
    firsts = np.cumsum(cones.opens) - cones.opens
    positive, negative = cones.sides & POSITIVE != 0, cones.sides & NEGATIVE != 0
    is_open, caught = positive & negative, positive & ~negative
    own_gain, own_load = points.gain.take(cones.point), points.load.take(cones.point)
    gain = cones.gain + np.add.reduceat(own_gain * caught, firsts)
    load = cones.load + np.add.reduceat(own_load * caught, firsts)
    useful = np.flatnonzero(is_open & (own_gain > 0))
    needed, room = target.least_gain - gain, target.most_load - load
    kept = _may_reach(own_gain[useful], own_load[useful], useful.searchsorted(firsts), needed, room)
    kept &= np.minimum.reduceat(cones.sides, firsts) > 0  # or no direction of the cone clears that point
    count = np.add.reduceat(is_open, firsts)[kept]
    require(count.all(), "a hyperplane beats its bound, or is within rounding of doing so")
    left = np.flatnonzero(is_open & kept.repeat(cones.opens))
    own = cones.rays[kept], gain[kept], load[kept], cones.depth[kept], cones.history[kept]
    return Cones(*own, count, cones.point.take(left), cones.sides.take(left))


def _may_reach(gain: Wholes, load: Wholes, firsts: Wholes, needed: Wholes, room: Wholes) -> Flags:
    """For each run of points, in falling order of gain for their load: whether some may gain what is needed.

    None do so for less load than the first ones, with the last of those taken in part.
    """
    count = np.diff(firsts, append=len(gain))
    running = np.append(0, np.cumsum(gain))  # it may wrap around, but its differences within a run are right
    lacking = (needed + running[firsts]).repeat(count) - running[:-1]
    spent = np.bincount(np.arange(len(firsts)).repeat(count), (lacking / gain).clip(0, 1) * load, len(firsts))
    rounding = (count + 32) * ROUNDOFF  # in that sum, and where floats swapped two near-equal ratios
    return (running[firsts + count] - running[firsts] >= needed) & (spent * (1 - rounding) <= room)
