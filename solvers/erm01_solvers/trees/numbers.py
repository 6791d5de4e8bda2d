"""A tree as plain numbers: a chain and a level for each node, in the order root, inside, outside.

Every node down to some depth has its place, and holds `LEAF` where the tree ends above it.
"""

from .chains import NO_CUT

Numbers = tuple[int, ...]

LEAF = (NO_CUT, NO_CUT)


def sides_of(tree: Numbers) -> tuple[Numbers, Numbers]:
    half = len(tree) // 2 + 1
    return tree[2:half], tree[half:]


def is_leaf(tree: Numbers) -> bool:
    return not tree or tree[0] == NO_CUT


def splits_of(tree: Numbers) -> int:
    return sum(chain != NO_CUT for chain in tree[::2])


def depth_of(tree: Numbers) -> int:
    return 0 if is_leaf(tree) else 1 + max(map(depth_of, sides_of(tree)))


def leaf(depth: int) -> Numbers:
    return LEAF * (2**depth - 1)
