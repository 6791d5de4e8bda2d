"""What the box search writes down for a proof: its tree, and what bounds each node.

Each kernel that can write takes a transcript or None. numba compiles the two apart, so a solve pays nothing.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import int64, subroutine
from .records import Box, Call, Members

NODE = np.dtype(
    (
        np.record,
        [
            ("bound", "f8"),  # by the lost weight, the lemmas `taken`, and conflicts `first` to `last`
            ("taken", "i8"),
            ("learnt", "i4"),  # how many lemmas the call had learnt by then, which fixes what the slots held
            ("first", "i4"),
            ("last", "i4"),
            ("code", "i4"),  # as in a proof: 0 for a leaf, 1 + the axis halved, or -1 - the row split on
            ("child", "i4"),  # the first of two
        ],
    ),
    align=True,
)
NODES, CONFLICTS, LEARNT = range(3)
# A call stops once it has this many nodes or members. One more box adds at most 850,000 of either.
FULL, CAPACITY = 1 << 18, 1 << 21


class Transcript(NamedTuple):
    nodes: np.ndarray
    shares: Floats
    starts: Indices  # conflict c has the members `starts[c]:starts[c + 1]`
    rows: Members
    multipliers: Floats  # of the unit rows
    counts: Indices  # of NODES, CONFLICTS and LEARNT lemmas
    mixes: Floats  # (conflicts, rows): the multipliers of a leaf's conflicts, while it branches


TRANSCRIPT = "Tuple((node[::1], f8[::1], i8[::1], i4[::1], f8[::1], i8[::1], f8[:, ::1]))"


@subroutine
def new_node(transcript: Transcript) -> int:
    number = transcript.counts[NODES]
    node, transcript.counts[NODES] = transcript.nodes[number], number + 1
    node.bound = 0.0
    node.taken = node.learnt = node.first = node.last = node.code = 0
    return number


@subroutine
def note_split(transcript: Transcript, number: int, code: int) -> int:
    """Returns the first child."""
    child = new_node(transcript)
    new_node(transcript)
    transcript.nodes[number].code, transcript.nodes[number].child = code, child
    return child


@subroutine
def note_halvings(transcript: Transcript, box: Box) -> None:
    first = box.node
    for split in range(box.splits):
        children = transcript.counts[NODES]
        for place in range(1 << split):
            note_split(transcript, first + place, 1 + box.axes[split])
        first = children


@subroutine
def node_of_part(transcript: Transcript, box: Box, part: int) -> int:
    number = box.node
    for split in range(box.splits):
        number = transcript.nodes[number].child + (part >> split & 1)
    return number


@subroutine
def note_bound(transcript: Transcript, number: int, bound: float, taken: int, first: int) -> None:
    """With the conflicts from `first` on. A node keeps its best."""
    node = transcript.nodes[number]
    if bound > node.bound:
        node.bound, node.taken, node.learnt = bound, taken, transcript.counts[LEARNT]
        node.first, node.last = first, transcript.counts[CONFLICTS]


@subroutine
def note_conflict(transcript: Transcript, share: float) -> None:
    """Its members follow."""
    number = transcript.counts[CONFLICTS]
    transcript.shares[number], transcript.starts[number + 1] = share, transcript.starts[number]
    transcript.counts[CONFLICTS] = number + 1


@subroutine
def note_member(transcript: Transcript, row: int, multiplier: float) -> None:
    place = transcript.starts[transcript.counts[CONFLICTS]]
    transcript.rows[place], transcript.multipliers[place] = row, multiplier
    transcript.starts[transcript.counts[CONFLICTS]] = place + 1


@subroutine
def stop_if_full(transcript: Transcript, call: Call) -> None:
    if max(transcript.counts[NODES], transcript.starts[transcript.counts[CONFLICTS]]) > FULL:
        call.budget = -int64(1 << 60)
