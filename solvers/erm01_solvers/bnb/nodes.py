"""The boxes that a search has yet to close, in memory and written down."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..runtime.journal import State
from .state import BOX, OPEN, UPDATING, Box, Members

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

    def with_all_rows(self, every_row: Members) -> Self:
        """With all rows as members and none lost, the kernel finds each box's open and lost rows again."""
        boxes = self.boxes.copy()
        boxes["lost"] = 0.0
        return replace(self, boxes=boxes, members=every_row)


def packed(nodes: list[Node], rank: int) -> State:
    """Without their rows, which take far more room, and without the fields that the kernel left unset."""
    boxes = np.frombuffer(b"".join(node.boxes.tobytes() for node in nodes), BOX)
    splits = boxes["splits"][:, None]
    modes = [node.mode for node in nodes for _ in range(len(node.boxes))]
    return {name: boxes[name].copy() for name in FIGURES} | {
        "centre": boxes["centre"][:, :rank].copy(),
        "half": boxes["half"][:, :rank].copy(),
        "axes": np.where(splits > 0, boxes["axes"], 0),
        "parts": np.where(splits > 0, boxes["parts"], 0.0),
        "modes": np.array(modes, np.int64),
    }


def unpacked(state: State, members: Members) -> list[Node]:
    """They have lost nothing outside the `members`."""
    boxes, rank = np.zeros(len(state["modes"]), BOX), state["centre"].shape[1]
    for name in (*FIGURES, "axes", "parts"):
        boxes[name] = state[name]
    boxes["centre"][:, :rank], boxes["half"][:, :rank], boxes["kind"] = state["centre"], state["half"], OPEN
    return [Node(boxes[k : k + 1], members, mode) for k, mode in enumerate(state["modes"].tolist())]


def packed_whole(node: Node, rank: int) -> State:
    """With its rows, so that the searches within it are the same ones again."""
    kind, lost = node.boxes[["kind", "lost"]].item()
    return packed([node], rank) | {"members": node.members, "kind": kind, "lost": lost}


def unpacked_whole(state: State) -> Node:
    (node,) = unpacked(state, state["members"])
    node.boxes["kind"], node.boxes["lost"] = state["kind"], state["lost"]
    return node
