"""The boxes that a search has yet to close, in memory and written down."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...arrays import Floats, Indices
from .records import BOX, OPEN, UPDATING, Box, Members

FIGURES = ("bound", "centre_loss", "face", "stalled", "flat_size", "splits")


@dataclass(frozen=True)
class Node:
    """Boxes in which only `members` can be open. All but the first node have one box."""

    boxes: Box
    members: Members
    mode: int = UPDATING

    @cached_property
    def bound(self) -> float:
        return float(self.boxes["bound"][0])

    @property
    def is_stalled(self) -> bool:
        """Whether halving cannot settle it."""
        return bool(self.boxes["kind"][0] != OPEN)

    def with_all_rows(self, every_row: Members) -> Self:
        """With all rows as members and none lost, the kernel finds each box's open and lost rows again."""
        boxes = self.boxes.copy()
        boxes["lost"] = 0.0
        return replace(self, boxes=boxes, members=every_row)


@dataclass(frozen=True)
class PackedBoxes:
    """The fields of some boxes, without their rows, which take far more room."""

    bound: Floats
    centre_loss: Floats
    face: Indices
    stalled: Indices
    flat_size: Indices
    splits: Indices
    centre: Floats
    half: Floats
    axes: Indices
    parts: Floats
    modes: Indices


@dataclass(frozen=True)
class PackedStalledBox(PackedBoxes):
    """With its rows, so that the searches within it are the same ones again."""

    members: Members
    kind: int
    lost: float


@dataclass(frozen=True)
class PackedNodes:
    boxes: PackedBoxes
    stalled: PackedStalledBox | None  # only the first; any others are halved until they stall again

    @classmethod
    def of(cls, nodes: list[Node], rank: int) -> "PackedNodes":
        first = next((node for node in nodes if node.is_stalled), None)
        boxes = _packed([node for node in nodes if node is not first], rank)
        if first is None:
            return PackedNodes(boxes, None)
        kind, lost = first.boxes[["kind", "lost"]].item()
        own = vars(_packed([first], rank))
        return PackedNodes(boxes, PackedStalledBox(**own, members=first.members, kind=kind, lost=lost))

    def unpacked(self, every_row: Members) -> list[Node]:
        nodes = _unpacked(self.boxes, every_row)
        if stalled := self.stalled:
            nodes += _unpacked(stalled, stalled.members)
            nodes[-1].boxes["kind"], nodes[-1].boxes["lost"] = stalled.kind, stalled.lost
        return nodes


def _packed(nodes: list[Node], rank: int) -> PackedBoxes:
    """The fields that the kernel left unset become 0."""
    boxes = np.frombuffer(b"".join(node.boxes.tobytes() for node in nodes), BOX)
    splits = boxes["splits"][:, None]
    return PackedBoxes(
        **{name: boxes[name].copy() for name in FIGURES},
        centre=boxes["centre"][:, :rank].copy(),
        half=boxes["half"][:, :rank].copy(),
        axes=np.where(splits > 0, boxes["axes"], 0),
        parts=np.where(splits > 0, boxes["parts"], 0.0),
        modes=np.array([node.mode for node in nodes for _ in range(len(node.boxes))], np.int64),
    )


def _unpacked(packed: PackedBoxes, members: Members) -> list[Node]:
    """They have lost nothing outside the `members`."""
    boxes, rank = np.zeros(len(packed.modes), BOX), packed.centre.shape[1]
    for name in (*FIGURES, "axes", "parts"):
        boxes[name] = getattr(packed, name)
    boxes["centre"][:, :rank], boxes["half"][:, :rank], boxes["kind"] = packed.centre, packed.half, OPEN
    return [Node(boxes[k : k + 1], members, mode) for k, mode in enumerate(packed.modes.tolist())]
