"""How many of the positives are caught as rows are reviewed from the highest score down."""

from typing import NamedTuple

import numpy as np

from erm01_solvers.arrays import Floats

from .evaluation import Sample

CUTS = 24


class Gains(NamedTuple):
    """The interval is that of `evaluate` for the recall at each workload."""

    workload: Floats
    recall: Floats
    low: Floats
    high: Floats


def gains(sample: Sample, scores: Floats) -> Gains:
    """No cut parts tied rows, so the curve is straight across them, as for a random pick among them."""
    terms = sample.terms
    levels, level = np.unique(-scores, return_inverse=True)
    # Even steps along the curve put most cuts where it is steep.
    along = np.bincount(level, terms.positive / terms.total_positive + terms.marginal / terms.total).cumsum()
    wanted = along.searchsorted(np.linspace(0, along[-1], CUTS + 1)[1:-1])
    cuts = range(len(levels)) if len(levels) <= CUTS else sorted({*wanted.tolist(), np.sum(levels < 0) - 1})
    points = [(0.0, 0.0, 0.0, 0.0)]
    for cut in cuts:
        if 0 <= cut < len(levels) - 1:
            figures = sample.intervals(level <= cut)
            points.append((figures["positive_share"].estimate, *figures["recall"]))
    return Gains(*np.transpose([*points, (1.0, 1.0, 1.0, 1.0)]))
