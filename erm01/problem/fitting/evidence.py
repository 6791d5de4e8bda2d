"""How strongly each row speaks against calling it positive, in nats. See docs/internals/fitting.md."""

import numpy as np

from erm01_solvers.arrays import Floats

from ..risk import RiskTerms
from .robust_design import REACH

TRUST = 0.7
USUAL_WIDTH, WIDTH_POWER = 8, -0.2  # more columns fit more noise, and are trusted less
AMPLE = 1000.0  # beyond about this many rows' worth of evidence, it grows only as their square root
STEADYING = 0.7
RIDGE = 3.0


def evidence(terms: RiskTerms, features: Floats) -> Floats:
    """The costs, in nats. `features` are standardised."""
    # A weight counts rows. Where they average under 1 they are shares, since each row was seen once.
    counts = terms.weight / min(terms.weight.mean(), 1)
    cost = terms.cost / np.abs(terms.cost).max()
    calm = min(AMPLE / (_rate(cost, counts) * np.abs(cost).sum()), 1) ** 0.5
    # Rows count for less where labels are rare, and so noisy. That bends the risk, so it fades with noise.
    cost *= _trend_of_propensity(terms, features, counts) ** (STEADYING * calm)
    cost /= np.abs(cost).max()
    return cost * (_rate(cost, counts) * TRUST * calm * (features.shape[1] / USUAL_WIDTH) ** WIDTH_POWER)


def _rate(cost: Floats, counts: Floats) -> float:
    """Nats for a unit of cost: a typical loss and a typical gain are 2 apart."""
    return 2 / (_typical(cost, counts) + _typical(-cost, counts))


def _typical(cost: Floats, counts: Floats) -> float:
    """Of one row among those of positive cost, drawn by its cost."""
    cost = np.maximum(cost, 0)
    return float((cost / counts) @ cost / max(cost.sum(), np.finfo(float).tiny))


def _trend_of_propensity(terms: RiskTerms, features: Floats, counts: Floats) -> Floats:
    """A log-linear fit to the labelled rows' propensities, at every row. The others' are not known."""
    if terms.options.propensity is None:
        return np.ones(len(counts))
    logs, counts = np.log(terms.options.propensity[terms.labelled]), counts[terms.labelled]
    if logs.min() == logs.max():
        return np.ones(len(features))
    near = np.clip(features, -REACH, REACH)
    near -= np.average(near[terms.labelled], axis=0, weights=counts)
    known, level = near[terms.labelled], np.average(logs, weights=counts)
    gram = known.T @ (known * counts[:, None])
    ridge = (RIDGE + 1e-9 * np.trace(gram)) * np.eye(len(gram))
    slope = np.linalg.solve(gram + ridge, known.T @ (counts * (logs - level)))
    return np.exp(np.clip(level + near @ slope, logs.min(), logs.max()))
