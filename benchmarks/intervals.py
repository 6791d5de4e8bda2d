"""How often `evaluate`'s and `compare`'s intervals cover: python -m benchmarks.intervals [SAMPLES]

Negatives are N(0, 1) and positives N(distance, 1). A rule calls the rows above a cut positive. The difference
is between the risks of two such rules, as `compare` gives it for two methods and a test set.
"""

import sys
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

import erm01
from erm01.problem.options import RiskOptions
from erm01.problem.terms import risk_terms
from erm01.studies.paired import differences

SAMPLES = 1000
OTHER_CUT = 0.5  # so far below the rule's


class Design(NamedTuple):
    rows: int = 500
    prior: float = 0.4
    distance: float = 2
    cut: float = 1
    propensity: Callable[[np.ndarray], Any] = lambda x: 0.5
    given: str = "propensity"  # or "labelled propensities", "prior" or "case-control"
    weight: Callable[[np.random.Generator, int], Any] = lambda random, rows: None
    miss_cost: float = 1


def rising(x: np.ndarray) -> np.ndarray:
    return 0.2 + 0.6 * ndtr(x - 2)


def seldom_missed(x: np.ndarray) -> np.ndarray:
    return np.where(x > 1, 0.6, 0.02)


def seldom_caught(x: np.ndarray) -> np.ndarray:
    return np.where(x > 1, 0.02, 0.6)


def steep(x: np.ndarray) -> np.ndarray:
    return 0.02 + 0.9 * expit(3 * (x - 2))


def skewed(random: np.random.Generator, rows: int) -> np.ndarray:
    return random.lognormal(size=rows)


DESIGNS = {
    "Propensity 0.5": Design(),
    "Propensity 0.5, 5000 rows": Design(rows=5000),
    "Propensities 0.2 to 0.8": Design(propensity=rising),
    "A prior": Design(given="prior"),
    "Case-control": Design(given="case-control"),
    "Full labels": Design(propensity=lambda x: 1),
    "Full labels, 20 rows": Design(rows=20, distance=4, cut=2, propensity=lambda x: 1),
    "Propensity 0.02": Design(propensity=lambda x: 0.02),
    "Propensities 0.02 to 0.9": Design(propensity=steep),
    "The same, on labelled rows only": Design(propensity=steep, given="labelled propensities"),
    "Missed positives at 0.02": Design(propensity=seldom_missed),
    "The same, on labelled rows only ": Design(propensity=seldom_missed, given="labelled propensities"),
    "Caught positives at 0.02": Design(propensity=seldom_caught),
    "2% positive": Design(rows=1000, prior=0.02, cut=2),
    "A near-perfect rule": Design(distance=5, cut=2.5, propensity=lambda x: 0.2),
    "A prior, 4 labels": Design(propensity=lambda x: 0.02, given="prior"),
    "Case-control, 5 labels": Design(propensity=lambda x: 0.025, given="case-control"),
    "Case-control, near-perfect": Design(distance=5, cut=2.5, given="case-control"),
    "Log-normal weights": Design(propensity=lambda x: 0.1, weight=skewed),
    "`miss_cost` 10": Design(propensity=steep, miss_cost=10),
}


def true_figures(design: Design, cut: float) -> dict[str, float]:
    recall = ndtr(design.distance - cut)
    found, alarms = design.prior * recall, (1 - design.prior) * ndtr(-cut)
    share = found + alarms
    return {
        "risk": design.miss_cost * (design.prior - found) + alarms,
        "recall": recall,
        "precision": found / share,
        "f1": 2 * found / (design.prior + share),
        "positive_share": share,
    }


def sample(design: Design, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
    """The feature, the labels and the risk options. Some row is labelled, or `evaluate` would refuse."""
    while True:
        y = random.random(design.rows) < design.prior
        x = random.normal(size=design.rows) + design.distance * y
        e = design.propensity(x)
        if (s := y & (random.random(design.rows) < e)).any():
            break
    if design.given == "case-control":
        s = np.arange(design.rows) < round(design.rows * design.prior * e)
        x = random.normal(size=design.rows) + design.distance * (y | s)
    given: dict[str, dict[str, Any]] = {
        "propensity": {"propensity": e},
        "labelled propensities": {"propensity": np.where(s, e, np.nan)},
        "prior": {"prior": design.prior},
        "case-control": {"prior": design.prior, "sampling": "case-control"},
    }
    weight = design.weight(random, design.rows)
    return x, s, given[design.given] | {"sample_weight": weight, "miss_cost": design.miss_cost}


def limits(design: Design, random: np.random.Generator) -> np.ndarray:
    """The low and the high limit of each figure, and last of the difference."""
    x, s, risk = sample(design, random)
    table = erm01.evaluate(erm01.Stump(0, design.cut, True, 1), x[:, None], s, **risk)
    called = {"rule": x[None] > design.cut, "other": x[None] > design.cut - OTHER_CUT}
    rule, other = (
        np.array([row["difference_low"], row["difference_high"]])
        for row in differences(risk_terms(s, RiskOptions(**risk)), called).values()
    )
    return np.vstack(
        [table.drop("lift")[["low", "high"]], other - rule[::-1]]
    )  # the better one's limits are 0


def coverage(design: Design, samples: int = SAMPLES) -> pd.DataFrame:
    """For each figure, the share of the intervals that `held` it, and their mean `width`."""
    true = true_figures(design, design.cut)
    true["difference"] = true_figures(design, design.cut - OTHER_CUT)["risk"] - true["risk"]
    random, truth = np.random.default_rng(0), np.array(list(true.values()))
    low, high = np.transpose([limits(design, random) for _ in range(samples)], (2, 0, 1))
    held = ((low <= truth) & (truth <= high)).sum(axis=0) / np.isfinite(low).sum(axis=0)
    return pd.DataFrame({"held": held, "width": np.nanmean(high - low, axis=0)}, index=list(true))


if __name__ == "__main__":
    warnings.simplefilter("ignore", erm01.PUWarning)
    for name, design in DESIGNS.items():
        table = coverage(design, *map(int, sys.argv[1:]))
        cells = (f"{100 * held:.1f} ({width:.3f})" for held, width in table.to_numpy())
        print(f"| {name.strip()} | {' | '.join(cells)} |", flush=True)
