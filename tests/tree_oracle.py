"""The best tree by trying every one, for whole costs. It shares no code with the product."""

import numpy as np

SCALE = 32  # a tree counts SCALE for each unit of cost, and 1 for each leaf


def best_tree(X, cost, depth):
    """The least summed cost of the rows called positive, and the fewest leaves that reach it."""
    cuts = _cuts(X).astype(float)
    return divmod(int(_least(cuts, SCALE * np.asarray(cost, dtype=float), depth, {})), SCALE)


def _cuts(X):
    return np.unique([column <= edge for column in X.T for edge in np.unique(column)], axis=0)


def _leaf(total):
    return np.minimum(total, 0) + 1


def _stump(below, total):
    return np.minimum(_leaf(total), (_leaf(below) + _leaf(total - below)).min(axis=0))


def _least(cuts, cost, depth, known):
    if (key := (cost.tobytes(), depth)) in known:
        return known[key]
    below, total = cuts @ cost, cost.sum()
    if depth == 1:
        return _stump(below, total)
    if depth == 2:
        both = (cuts * cost) @ cuts.T
        splits = _stump(both, below) + _stump(below[:, None] - both, total - below)
    else:
        splits = [
            sum(_least(cuts, np.where(cut == side, cost, 0), depth - 1, known) for side in (0, 1))
            for cut in cuts
        ]
    return known.setdefault(key, min(_leaf(total), *splits))


def every_front(X, sums, depth):
    """The gain and load of every tree that no other beats in both. `sums` has those of each row."""
    cuts, known = _cuts(X), {}

    def front(sums, depth):
        if (key := (sums.tobytes(), depth)) not in known:
            known[key] = listed(sums, depth)
        return known[key]

    def listed(sums, depth):
        if depth == 1:
            below, total = cuts @ sums, sums.sum(axis=0)
            return _unbeaten(np.vstack([below, total - below]))
        sides = ((front(sums * cut, depth - 1), front(sums * ~cut, depth - 1)) for cut in cuts[:, :, None])
        return _unbeaten(np.vstack([(one[:, None] + other).reshape(-1, 2) for one, other in sides]))

    return front(sums, depth)


def _unbeaten(points):
    points = points[np.lexsort((-points[:, 0], points[:, 1]))]
    return points[points[:, 0] > np.append(-1, np.maximum.accumulate(points[:-1, 0]))]
