"""The arrays that `cones.py` works on. It takes many cones at once, since numpy is slow to call."""

from typing import NamedTuple

from .. import Floats, Wholes

POSITIVE, NEGATIVE = 0xFFFF, 0xFFFF << 16  # the bits of a point's sides


class Points(NamedTuple):
    z: Floats  # (coordinates, points): no entry is above 1 in size
    gain: Wholes
    load: Wholes


class Cones(NamedTuple):
    """The last two arrays list the open points, cone by cone, and those of most gain for their load first."""

    rays: Floats  # (cones, rays, coordinates)
    gain: Wholes  # of the points that are positive all over the cone
    load: Wholes
    depth: Wholes
    history: Wholes  # for `choose_cuts`
    opens: Wholes  # how many of its points are open
    point: Wholes
    sides: Wholes  # bit k is set if ray k clearly calls it positive, and bit 16 + k if negative
