"""The arrays and records that the box kernels share."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats
from ..geometry.rows import MOST_AXES

Members = NDArray[np.int32]
Singles = NDArray[np.float32]
# Each is one record of its type below, or an array of them.
Box: TypeAlias = Any
Tile: TypeAlias = Any
Call: TypeAlias = Any

MOST_SPLITS = 3  # halvings made at once
LEMMA_SLOTS = 62  # one bit each in a row's mask
SIZE_CLASSES = 64


class Geometry(NamedTuple):
    """The rows of one search. Read-only, and shared between threads."""

    unit: Floats  # (n, rank): the rows in the search's frame
    weight: Floats
    z: Floats  # the rows in their own units, where circuits and relations are confirmed
    length: Floats
    slack: Floats  # added to each row's value, in its favour, for the dropped columns; or empty
    noise: float  # bounds the error of a row's value and radius together


GEOMETRY = "Tuple((f8[:, ::1], f8[::1], f8[:, ::1], f8[::1], f8[::1], f8))"


def _record(*fields: tuple) -> np.dtype:
    return np.dtype((np.record, list(fields)), align=True)


# A box of directions, on a face of the cube [-1, 1]^rank.
BOX = _record(
    ("bound", "f8"),
    ("lost", "f8"),  # the weight lost all over the box
    ("centre_loss", "f8"),
    ("kind", "i8"),
    ("face", "i8"),  # the axis that is held at 1 or -1
    ("stalled", "i8"),  # halvings since a row last closed
    ("flat_size", "i8"),  # the fewest open rows that were solved as a flat, to no avail
    ("splits", "i8"),  # how many halvings part it; 0 until they are chosen
    ("axes", "i8", MOST_SPLITS),
    ("parts", "f8", 1 << MOST_SPLITS),  # each part's bound, or inf once it is searched
    ("start", "i8"),  # where its open rows are listed, once it is handed back
    ("end", "i8"),
    ("node", "i8"),  # its place in a transcript
    ("centre", "f8", MOST_AXES),
    ("half", "f8", MOST_AXES),
)
OPEN, ON_FLAT, STUCK, UNTOUCHED = range(4)

# Where a box's open rows lie in the buffer of `tiles`, and what they have lost of each lemma.
TILE = _record(
    ("offset", "i8"),
    ("stride", "i8"),
    ("count", "i8"),
    ("halvings", "i8"),  # since it was loaded from float64
    ("reach", "f8", MOST_AXES),  # each half-width, as a share of what it was then
    ("live", "i8"),  # the lemmas that still add to the bound, as bits
    ("lemma_lost", "f8", LEMMA_SLOTS),
)

# One call of the kernel: what it is asked, and what it has found.
CALL = _record(
    ("cutoff", "f8"),  # only points that lose less are of interest
    ("tie", "f8"),
    ("budget", "i8"),
    ("mode", "i8"),
    ("give_up", "f8"),  # a bound below this is of no use
    ("weight_scale", "f8"),
    ("work", "i8"),
    ("best", "f8"),  # the loss of `point`, or inf
    ("point", "f8", MOST_AXES),
    ("handed_back", "i8"),
    ("listed", "i8"),
    ("yields", "f8", SIZE_CLASSES),  # the share of the wrong open weight that conflicts tend to prove
    # These decide only the speed. Tests lower them, so that tiny instances take every path.
    ("leaf_rows", "i8"),
    ("lemma_rows", "i8"),
    ("lemma_slots", "i8"),
    ("lemma_budget", "i8"),
    ("tile_halvings", "i8"),
    ("block_rows", "i8"),
    ("deepest", "i8"),
    ("lookahead_levels", "i8"),  # 0 for none, or from 2 to MOST_LEVELS
    ("conflict_rows", "i8", MOST_AXES + 1),  # by rank: halving is the quicker on more
)
# UPDATING prunes by the points that it finds, so its outcome stands only if the best one recounts.
# FIXED keeps its cutoff, and hands promising boxes back. BOUNDING hands nothing back: it lowers its cutoff
# to whatever it cannot rule out, so that the cutoff ends as a lower bound.
UPDATING, FIXED, BOUNDING = range(3)
